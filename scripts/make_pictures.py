"""Take the manual's pictures anew, from made-up games. It needs Chromium, and the extra `test`."""

import shutil
import subprocess
import sys
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlencode

from playwright.sync_api import Page, sync_playwright

import counterplay as cp
from counterplay import cli
from counterplay.companion import made_up

ROOT = Path(__file__).resolve().parents[1]
WIDTH, MARGIN = 1180, 12


def photograph(tab: Page, name: str, first: str, last: str) -> None:
    """The part of the page from the top of one element to the foot of another."""
    top, foot = (tab.locator(f"{each} >> visible=true").first.bounding_box() for each in (first, last))
    height = foot["y"] + foot["height"] - top["y"]
    clip = {"x": 0, "y": max(top["y"] - MARGIN, 0), "width": WIDTH, "height": height + 2 * MARGIN}
    tab.screenshot(path=ROOT / "docs/pictures" / f"{name}.png", clip=clip, full_page=True)


def of_the_app(tab: Page) -> None:
    made_up.fill(games := cp.Library("library/made-up"))
    lost = next(each for each in games.search(plan="2 hatch muta") if each.winner == "Example Zerg")
    notes = {"matchup": "ZvT", "at": "3:30", "seen": ["12 hatch@1:50", "lair 40%@3:30", "no den@3:30"]}
    Path("replays").mkdir()
    options = ("replays", "--library=library", "--port=0", "--no-browser")
    with subprocess.Popen(
        [sys.executable, "-m", "counterplay", "app", *options], stdout=subprocess.PIPE
    ) as app:
        try:
            address = app.stdout.readline().decode().strip()
            tab.goto(f"{address}game?id={lost.id}#at=82")
            photograph(tab, "review", ".masthead", ".now")
            tab.goto(f"{address}opponent?name=Example+Zerg")
            photograph(tab, "dossier", "h1", "section .card + .card")
            tab.goto(f"{address}pad?{urlencode(notes, doseq=True)}")
            photograph(tab, "pad", "h1", ".card:has-text('I have begun')")
        finally:
            app.terminate()


def open_page(tab: Page, command: str, place: str = "") -> None:
    if cli.run([*command.split(), "--html=page.html"]):
        sys.exit(f"`counterplay {command}` failed")
    tab.goto("about:blank")
    tab.goto(f"{Path('page.html').resolve().as_uri()}#{place}")


def of_the_offline_pages(tab: Page) -> None:
    open_page(tab, "predict examples/zvt.rep", "at=21")
    photograph(tab, "forecast", "#controls", "section > .card")
    open_page(tab, "soccer scout examples/match.rcg.gz --team=Example")
    photograph(tab, "soccer-scout", "#formation", "#passes + .grid > .card")
    open_page(tab, "soccer predict examples/match.rcg.gz --team=Example", "at=12")
    photograph(tab, "soccer-forecast", "#heading", ".grid > .card")

    for name, games, seed in ("old.csv", "150", "1"), ("new.csv", "100", "2"):
        log = subprocess.check_output([sys.executable, "examples/skirmish/generate.py", games, seed])
        Path(name).write_bytes(log)
    cp.train(cp.read_games("old.csv")).save("skirmish.safetensors")
    open_page(tab, "evaluate new.csv --model=skirmish.safetensors --fog=scouted")
    photograph(tab, "evaluation", "h1", ".grid > .card")


if __name__ == "__main__":
    with TemporaryDirectory() as folder, chdir(folder), sync_playwright() as playwright:
        shutil.copytree(ROOT / "examples", "examples")
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        tab = browser.new_page(viewport={"width": WIDTH, "height": 945}, color_scheme="dark")
        tab.set_default_timeout(90_000)  # In milliseconds. A first run compiles.
        of_the_app(tab)
        of_the_offline_pages(tab)
