import pytest
from soccer.scripted_match import scripted_match
from soccer.support import DATA, written

from counterplay.soccer import Action, Mover, Player, Prediction, Situation, Step
from counterplay.soccer.hindsight import misses, running_means
from counterplay.soccer.physics.forward import outcome

AT_HIS_FEET = Situation(Mover(0.5, 0.0), Player(0.0, 0.0))


@pytest.mark.parametrize(
    ("guess", "real", "found"),
    [
        (Action("kick", 15, 0), Action("kick", 15, 134), {"direction": "the kick was 134° off"}),
        (Action("kick", 15, 175), Action("kick", 15, -175), {}),
        (Action("turn", 0, 175), Action("turn", 0, -175), {"direction": "the turn was 350° off"}),
        (Action("kick", 2, 0), Action("kick", 2, 134), {}),
        (Action("dash", 100, 180), Action("dash", 40, 180), {"power": "its power was 60 off"}),
        (
            Action("turn"),
            Action("kick", 100),
            {"type": "a kick, not a turn", "place": "the ball was 2.6 m off"},
        ),
    ],
)
def test_a_miss_says_how(guess, real, found):
    ball, player, _ = outcome(AT_HIS_FEET, real)
    step = Step(AT_HIS_FEET, real, ball, player, None)
    assert misses(step, Prediction.of_action(AT_HIS_FEET, guess), None) == found


def test_a_running_mean_covers_the_last_cases():
    assert running_means([1.0] * 10 + [0.0] * 10, 10, 4) == [(10, 1.0), (16, 0.4)]


@pytest.fixture
def page(command, browse, tmp_path):
    command("soccer", "predict", DATA / "twolegs.rcg.gz", "--html", tmp_path / "page.html")
    page = browse(tmp_path / "page.html", width=360, has_touch=True)
    page.wait_for_selector("#heading:text('Cycle 1,')")
    return page


def type_cycle(page, cycle):
    page.locator("#cycle").select_text()
    page.keyboard.type(cycle)
    page.keyboard.press("Enter")


def test_misses_of_one_kind_are_walked_both_ways_on_a_phone(page):
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert "A miss is a wrong type of action; a direction more than 30° off" in page.inner_text("main")
    page.select_option("#miss-kind", "direction")
    seen = []
    for button in ("#next-miss", "#next-miss", "#previous-miss"):
        page.tap(button)
        seen.append(int(page.input_value("#cycle")))
        assert "° off" in page.inner_text("#verdict")
    assert seen[2] == seen[0] < seen[1]
    type_cycle(page, "199")
    assert page.is_disabled("#next-miss")


def test_a_typed_cycle_leads_to_the_nearest_case_and_back_returns_to_it(page):
    type_cycle(page, "9999")
    assert page.input_value("#cycle") == "199"
    type_cycle(page, "150")
    page.select_option("#miss-kind", "power")
    past = page.inner_text("#precedents a").split()[1]
    page.click("#precedents a")
    page.wait_for_selector(f"#heading:text('Cycle {past},')")
    page.go_back()
    page.wait_for_selector("#heading:text('Cycle 150,')")
    page.goto("about:blank")
    page.go_back()
    page.wait_for_selector("#heading:text('Cycle 150,')")
    assert (page.input_value("#cycle"), page.input_value("#miss-kind")) == ("150", "power")


@pytest.mark.parametrize("side", ["l", "r"])
def test_a_pass_shows_its_receivers_and_paths(command, browse, tmp_path, side):
    log = written(tmp_path, scripted_match(side=side))
    command("soccer", "predict", log, "--team", "Us", "--html", tmp_path / "page.html")
    page = browse(tmp_path / "page.html")
    page.wait_for_selector("#heading:text('Cycle 8, player 10, kick off')")
    assert page.inner_text("#played") == "What happened: he passed to 6."
    chances = page.locator("#receivers .number").all_inner_texts()
    assert chances == page.locator("#whole text[fill='#ffd23f']").all_text_contents() != []
    real = page.get_attribute("#whole polyline[stroke='#ff5d8f']", "points").split()
    assert (len(real), real[-1]) == (11, "-10,0" if side == "l" else "10,0")
    assert len(page.get_attribute("#whole polyline[stroke='#ffd23f']", "points").split()) == 11
