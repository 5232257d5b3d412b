"""Fixtures that every part of the suite uses."""

import json
import shutil
from dataclasses import dataclass
from pathlib import Path

import pytest

from counterplay import cli


@pytest.fixture(scope="session")
def shared():
    """The real data, in a folder beside the checkout. Tests that need it are skipped without it."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not (folder / "broodwar").is_dir():
        pytest.skip("the real data is not beside the checkout")
    return folder


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def records(self):
        return [json.loads(line) for line in self.out.splitlines()]


@pytest.fixture
def command(capsys):
    """Run `counterplay ARGUMENT...` in this process."""

    def run(*arguments):
        capsys.readouterr()
        status = cli.run([str(argument) for argument in arguments])
        return Outcome(status, *capsys.readouterr())

    return run


@pytest.fixture
def browse():
    """Open a file in Chromium. The test fails if the page has a script error or asks for anything more."""
    chromium = shutil.which("chromium")
    if chromium is None:
        pytest.skip("chromium is not on the PATH")
    from playwright.sync_api import sync_playwright

    faults = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)

        def open_page(path, width=1200, **device):
            page = browser.new_page(viewport={"width": width, "height": 900}, **device)
            page.on("pageerror", lambda error: faults.append(error))
            page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
            page.on("request", lambda request: request.url.startswith("http") and faults.append(request.url))
            page.goto(Path(path).resolve().as_uri())
            return page

        yield open_page
        browser.close()
    assert not faults
