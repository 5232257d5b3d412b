import random

import pytest
from library.made_up import LURKER, MUTA, QUIT, duel, save

import counterplay as cp
from counterplay.broodwar import bundled

HOSTILE = "</script><b id=x>Emu"
frames = bundled.rulebook().catalog.clock.frames


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    """Fox plays Lurkers in every third game. The others get their Lair 50 seconds after he does."""
    root, rng = tmp_path_factory.mktemp("scout"), random.Random(0)
    his = [
        duel(
            day,
            "[AB]Fox" if day < 20 else "Vixen",
            HOSTILE if day == 0 else "Owl",
            MUTA if day % 3 else LURKER,
            map_name="<img src=x onerror=alert(1)>" if day < 4 else f"Python 1.{day}",
            terran_adds=[(8900, QUIT)] * (day < 5),
        )
        for day in range(24)
    ]
    late = MUTA.replace("4:05", "4:55").replace("5:25", "6:15")
    others = [
        duel(day, "Heron", plan=late.replace("2:55", f"3:{rng.randint(44, 46)}")) for day in range(30, 45)
    ]
    odd = [
        duel(50, "Vixen", frames=1500),
        duel(53, "Vixen", frames=500),
        duel(51, "Vixen", minerals=50_000),
        duel(52, "Rich", minerals=50_000),
    ]
    odd += [duel(-5000, "Elder", plan=LURKER, generation="legacy")]
    library = cp.Library(root / "library")
    library.ingest(save(root / "in", his + others + odd))
    return library


@pytest.fixture(scope="module")
def dossier(library):
    return cp.scout(["fox", "VIXEN"], library)


def test_aliases_make_one_player(dossier):
    assert repr(dossier) == "Dossier('[AB]Fox', games={'ZvT': 25})"
    assert dossier.names == {"[AB]Fox": 20, "Vixen": 5}
    assert (dossier.sample.won, dossier.sample.lost, dossier.sample.eras) == (5, 0, {"remastered": 25})


def test_a_money_map_and_a_restart_are_left_out(dossier):
    money, restart = dossier.left_out
    assert "money map" in money and "within a minute" in restart
    assert [*dossier.left_out.values()] == [1, 1]
    assert dossier.chapters[0].threats[0].share.games == 25


def test_habits_count_settled_games_against_others_of_the_same_era(dossier):
    [chapter] = dossier.chapters
    spire, lurker = chapter.strategies
    assert (spire.label, str(spire.share), str(spire.everybody)) == ("2 hatch spire", "16 of 24", "15 of 15")
    assert (spire.share.low, spire.share.high) == pytest.approx((0.467, 0.820), abs=1e-3)
    assert (lurker.label, str(lurker.everybody)) == ("lurker", "0 of 15")
    assert spire.next_game > cp.Opponent("ZvT").forecast(0).strategy["2 hatch spire"]
    assert next((each.map, each.sample.games) for each in chapter.maps) == ("Python", 20)
    assert [game.date.day for game in chapter.games[:3]] == [20, 24, 23]


def test_timings_and_threats(dossier):
    [chapter] = dossier.chapters
    timings = {each.key: each for each in chapter.timings}
    assert (timings["lair"].own.median, timings["lair"].own.games) == (
        pytest.approx(frames("2:55"), abs=24),
        24,
    )
    assert timings["lair"].lead == pytest.approx(frames("0:50"), abs=25)
    assert timings["extractor"].lead is None
    cloak, air, drop = chapter.threats
    assert (str(air.share), air.own.earliest) == ("16 of 25", pytest.approx(frames("5:25") + 600, abs=24))
    assert air.possible < air.own.median < air.everybody.median
    assert (cloak.own.median, cloak.everybody, drop.own) == (
        pytest.approx(frames("5:50") + 600, abs=24),
        None,
        None,
    )


def test_one_cause_gives_one_tell(dossier):
    [tell] = dossier.chapters[0].tells
    assert (tell.key, tell.frame) == ("spawning_pool", frames("1:30"))
    assert (tell.if_there.games, tell.if_not.games, abs(tell.if_there.value - tell.if_not.value)) == (
        8,
        16,
        1,
    )


def test_conditions_limit_his_games(library, command):
    call = "scout", "fox", "--library", library.path, "--json"
    [record] = command(*call, "--matchup", "ZvT", "--map", "python", "--since", "2024-01-15").records
    [chapter] = record["chapters"]
    assert (len(chapter["games"]), chapter["tells"], chapter["compared_games"]) == (6, [], 20)
    assert chapter["sample"]["first"] == "2024-01-15T12:00:00+00:00"


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["fox", "Vixn"], 2, "no player is called 'Vixn'. Did you mean 'Vixen'"),
        ([], 2, "give the name"),
        (["fox", "--matchup", "TvZ"], 1, "In all he has 20 ZvT"),
        (["rich"], 1, "1 left out, as it is on a money map"),
    ],
)
def test_no_dossier_and_why(library, command, arguments, status, message):
    done = command("scout", *arguments, "--library", library.path)
    assert (done.status, done.out) == (status, "")
    assert message in done.err


def test_the_terminal(library, command):
    text = " ".join(command("scout", "fox", "vixen", "--library", library.path).out.split())
    for line in (
        "ZvT: 25 games, Jan 2024 to Feb 2024, remastered era",
        "2 hatch muta 16 of 24 67% 47 to 82% 100%",
        "Lair at 2:55: 0:50 earlier than everybody, in 24 games",
        "lurker 8 of 24 33% 18 to 53% 0%",
        "Left out 1 game: it is on a money map",
    ):
        assert line in text


@pytest.mark.parametrize(
    "who", [["Vixen", "--since", "2024-02"], ["Elder"]], ids=["nothing settled", "nobody else"]
)
def test_a_single_game_makes_a_dossier(library, command, tmp_path, who):
    assert "It takes 10 games" in command("scout", *who, "--library", library.path).out
    assert command("scout", *who, "--library", library.path, "--html", tmp_path / "page.html").status == 0


def test_a_dossier_does_not_say_where_its_maker_keeps_his_files(library, command, tmp_path):
    done = command("scout", "fox", "--library", library.path, "--json", "--html", tmp_path / "page.html")
    for text in done.out, (tmp_path / "page.html").read_text("utf-8"):
        assert "0003.rep" in text
        assert library.path.parent.name not in text


def test_the_page_works_offline_on_a_phone_and_names_stay_text(library, command, tmp_path, browse):
    command("scout", "fox", "vixen", "--library", library.path, "--html", tmp_path / "page.html")
    page = browse(tmp_path / "page.html", width=360)
    assert page.locator(".chart .dot").count() > 100
    assert page.locator("#x, img").count() == 0
    page.locator("summary").click()
    assert HOSTILE in page.inner_text("main")
    assert "Spawning Pool at 1:30 points to" in page.inner_text("dl")
    assert page.evaluate("document.documentElement.scrollWidth") == 360
