"""Each screen's job in Chromium: on a desktop in the light, and at 360 px in the dark."""

import re
import shutil
from urllib.parse import urljoin

import pytest
from axe_playwright_python.sync_playwright import Axe
from library.made_up import RUSH, played, save
from playwright.sync_api import expect, sync_playwright

DEVICES = {"desktop": (1200, "light"), "phone": (360, "dark")}
PATIENCE_MS = 180_000
"""The first test may wait for the kernels to be compiled."""
expect.set_options(PATIENCE_MS)


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture(params=DEVICES)
def visit(request, browser):
    """The test fails if a page has a script error, or asks anybody but the app for anything."""
    width, theme = DEVICES[request.param]
    context, faults = browser.new_context(viewport={"width": width, "height": 800}, color_scheme=theme), []
    context.set_default_timeout(PATIENCE_MS)
    context.grant_permissions(["clipboard-read", "clipboard-write"])

    def open_page(app, path=""):
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda sent: sent.url.startswith(app.address) or faults.append(sent.url))
        page.goto(urljoin(app.address, path))
        return page

    yield open_page
    context.close()
    assert not faults


def audit(page):
    """Nothing serious by axe-core, and nothing wider than the window."""
    found = Axe().run(page, options={"resultTypes": ["violations"], "iframes": False}).response["violations"]
    serious = [each for each in found if each["impact"] in ("serious", "critical")]
    assert [(each["id"], each["nodes"][0]["html"]) for each in serious] == []
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]


def press(control):
    """By keyboard: Tab must be able to reach it."""
    assert control.evaluate("(control) => control.tabIndex") >= 0
    control.press("Enter")


def button(page, name):
    return page.get_by_role("button", name=name, exact=True).first


def link(page, name):
    return page.get_by_role("link", name=name).first


def test_my_games(tmp_path, start, visit):
    page = visit(start(tmp_path / "library"))
    audit(page)
    folder = save(
        tmp_path / "in", [played(day, "Fox", RUSH, (f"Owl{day}", "0:48 pylon")) for day in range(2)]
    )
    page.get_by_label("A folder of replays").fill(str(folder))
    page.keyboard.press("Enter")
    expect(page.get_by_text("You play as")).to_contain_text("Fox, it seems")
    save(folder, {"new.rep": played(5, "Fox", RUSH, ("Newest", "0:48 pylon"))})
    expect(page.locator(".latest")).to_contain_text("against Newest")
    audit(page)

    page.get_by_label("Fox", exact=True).press("Space")
    page.get_by_label("Another name of yours").fill("newest")
    page.keyboard.press("Enter")
    expect(page.get_by_text("You play as")).to_contain_text("Newest.")
    page.reload()
    press(link(page, "Review it"))
    expect(page.locator("h1")).to_have_text("Newest v Fox")


def test_made_up_games_and_the_theme(tmp_path, start, visit, made_up_games, monkeypatch):
    monkeypatch.setattr(
        "counterplay.companion.made_up.fill", lambda to: shutil.copytree(made_up_games, to.path)
    )
    page = visit(start(tmp_path))
    press(button(page, "Look around with made-up games"))
    expect(page.get_by_text("These games are made up")).to_be_visible()
    paper = "getComputedStyle(document.body).backgroundColor"
    before = page.evaluate(paper)
    press(page.locator("#theme"))
    press(link(page, "TvP"))
    expect(page.locator(".tiles [aria-current]")).to_contain_text("TvP")
    assert page.evaluate(paper) != before
    audit(page)
    press(button(page, "Remove them"))
    expect(page.get_by_text("Where are your replays?")).to_be_visible()


def test_search_and_aliases(app, library, visit):
    page = visit(app, "/search")
    page.get_by_label("A name, a build or a plan").fill("Example Zerg, lurker")
    page.keyboard.press("Enter")
    lurkers = len(library.search(player="Example Zerg", plan="lurker"))
    expect(page.locator(".games li")).to_have_count(lurkers)
    press(page.locator("summary"))
    page.get_by_label("Timings").fill("spyre before 5:00")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("'spyre' is not an item")
    audit(page)
    page.go_back()
    page.reload()
    expect(page.locator(".games li")).to_have_count(lurkers)

    press(link(page, "Opponents"))
    for name in "Example Protoss", "Pretend Templar":
        page.get_by_label(f"Tick {name}").press("Space")
    press(button(page, "These are one player"))
    expect(page.locator("#aliases")).to_contain_text("Pretend Templar")
    audit(page)


def test_a_dossier_leads_to_its_games(app, library, visit):
    page = visit(app, "/opponent?name=example+zerg")
    audit(page)
    press(page.locator(".habits").get_by_role("link", name="lurker"))
    expect(page.locator(".games li")).to_have_count(len(library.search(player="Example Zerg", plan="lurker")))
    page.go_back()
    press(link(page, "first at"))
    expect(page.locator(".games li").first).to_contain_text(re.compile("Mutalisks|Lurkers"))
    audit(page)
    page.go_back()
    for key in "End", "Enter":
        page.locator(".crowded").press(key)
    expect(page.locator("h1")).to_have_text("Example Zerg v Example Terran")


def test_a_game_from_either_side(app, library, visit):
    page = visit(app, f"/game?id={library.search(player='Example Zerg')[0].id}")
    expect(page.locator("#pace")).to_contain_text("Example Terran against his own wins")
    audit(page)
    press(button(page, "Copy the build"))
    expect(button(page, "Copied")).to_be_visible()
    assert "Supply Depot" in page.evaluate("navigator.clipboard.readText()")
    page.get_by_label("Time in the game").fill("60")
    page.get_by_role("radio").first.press("ArrowRight")
    expect(page.locator("#pace")).to_contain_text("Example Zerg against his own wins")
    expect(page.locator("#time")).to_have_text("5:00")
    page.go_back()
    page.reload()
    expect(page.locator(".story")).to_contain_text("TvZ")
    expect(page.locator("#time")).to_have_text("5:00")


def test_the_scout_pad(app, visit):
    page = visit(app, "/pad")
    advice, notes = page.locator("#advice"), page.locator("#notes button")
    page.get_by_label("Name").fill("Example Zerg")
    page.get_by_label("What you saw").fill("12 hatch@1:50, spyre@2:00, lair@3:10")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("spire")
    expect(advice).to_contain_text("ZvT at 3:10, starting from his")
    expect(page.get_by_label("What you saw")).to_have_value("spyre@2:00")
    page.get_by_label("Time").fill("4:20")
    press(button(page, "Spire"))
    for _ in range(2):
        press(button(page, "Zergling"))
    expect(notes).to_have_text(["12 hatch@1:50 ✕", "lair@3:10 ✕", "Spire@4:20 ✕", "2 Zergling@4:20 ✕"])
    expect(button(page, "Zergling")).to_be_focused()
    expect(advice.locator(".chances").last.locator("li").first).to_contain_text("muta")
    expect(advice).to_contain_text(re.compile(r"Mutalisks.*start", re.DOTALL))
    audit(page)
    page.go_back()
    expect(notes.last).to_have_text("Zergling@4:20 ✕")
    page.reload()
    press(notes.first)
    expect(notes).to_have_count(3)
    page.get_by_label("Name").fill("a stranger")
    press(button(page, "Run the clock"))
    expect(advice).not_to_contain_text("at 4:20")
    expect(page.get_by_role("alert")).to_contain_text("The forecast is for anybody")
    first = re.search(r"ZvT at \d:\d\d", advice.inner_text())[0]
    expect(advice).not_to_contain_text(first)


def test_the_drill(app, library, visit):
    page = visit(app, "/drill?matchup=ZvT")
    game = library.game(re.search("id=(\\w+)", page.url)[1])
    assert game.players[1].name not in page.locator("main").inner_text()
    audit(page)
    press(button(page, game.players[1].plan))
    expect(page.locator("#reveal")).to_contain_text("Right")
    page.reload()
    expect(page.locator("#score")).to_contain_text(re.compile(r"You\s*1 of 1"))
    audit(page)
    press(link(page, "Next game"))
    press(button(page, "crazy zerg"))
    expect(page.locator("#score")).to_contain_text(re.compile(r"You\s*1 of 2"))


def test_the_overlay_follows_the_casters_clock(app, visit):
    overlay, desk = visit(app, "/overlay"), visit(app, "/caster?player=Example+Zerg&against=Example+Terran")
    stage = overlay.locator("#stage")
    press(button(desk, "Cast it"))
    desk.get_by_label("A time on the game").fill("2:00")
    desk.keyboard.press("Enter")
    expect(stage).to_contain_text("Spawning Pool")
    assert not re.search(r"\b(won|lost|winner)\b", stage.inner_text(), re.I)
    assert "Lair" not in overlay.locator("table").last.inner_text()
    assert overlay.evaluate("getComputedStyle(document.body).backgroundColor") == "rgba(0, 0, 0, 0)"
    audit(desk)
    press(button(desk, "Start"))
    expect(overlay.locator("#now")).not_to_have_text("2:00")
    press(button(desk, "Pause"))
    expect(button(desk, "Start")).to_be_focused()
    overlay.reload()
    expect(overlay.locator("#now")).to_have_text(desk.locator("#now").inner_text())
