"""Write `docs/app.png`: the app's review of a made-up game. It needs Chromium."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

import counterplay as cp
from counterplay.companion import made_up

PICTURE = Path(__file__).parents[1] / "docs" / "app.png"


def main(library: Path) -> None:
    made_up.fill(games := cp.Library(library / "made-up"))
    lost = next(each for each in games.search(plan="2 hatch muta") if each.winner == "Example Zerg")
    (no_replays := library / "replays").mkdir()
    start = (
        sys.executable,
        "-m",
        "counterplay",
        "app",
        no_replays,
        "--library",
        library,
        "--port=0",
        "--no-browser",
    )
    with subprocess.Popen(start, stdout=subprocess.PIPE, text=True) as app, sync_playwright() as playwright:
        try:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            tab = browser.new_page(viewport={"width": 1180, "height": 945}, color_scheme="dark")
            tab.goto(f"{app.stdout.readline().strip()}game?id={lost.id}#at=79", timeout=0)
            tab.screenshot(path=PICTURE)
        finally:
            app.terminate()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
