"""The app, running in this process on a free port of the loopback."""

import shutil
import threading
import time
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

import httpx
import pytest

import counterplay as cp
from counterplay.app.desk import Desk
from counterplay.app.instance import address_of, claim
from counterplay.app.server import serve
from counterplay.companion import made_up


@dataclass
class Running:
    desk: Desk
    address: str
    client: httpx.Client

    def get(self, path="", **query):
        return self.client.get(path, params=query or None)

    def post(self, path, **form):
        return self.client.post(path, data=form)

    def shows(self, text, *, is_shown=True):
        """Wait until My games does."""
        deadline = time.monotonic() + 120
        while (text in (page := self.get().text)) != is_shown:
            assert time.monotonic() < deadline, page.partition("<main>")[2].partition("<script>")[0]
            time.sleep(0.05)


@contextmanager
def running(library):
    desk = Desk(library)
    with claim(desk.own.path, 0) as listener:
        address = address_of(listener)
        server = threading.Thread(target=serve, args=[desk, listener])
        server.start()
        with httpx.Client(base_url=address, follow_redirects=True, timeout=240, trust_env=False) as client:
            client.get("status")
            try:
                yield Running(desk, address, client)
            finally:
                desk.quit()
                server.join()
                desk.follower.join()


@pytest.fixture
def start():
    with ExitStack() as stack:
        yield lambda library: stack.enter_context(running(library))


@pytest.fixture(scope="session")
def made_up_games(tmp_path_factory):
    made_up.fill(library := cp.Library(tmp_path_factory.mktemp("made-up")))
    return library.path


@pytest.fixture
def library(made_up_games, tmp_path):
    """A copy of the made-up games, as his own."""
    return cp.Library(shutil.copytree(made_up_games, tmp_path / "library"))


@pytest.fixture
def app(start, library):
    return start(library.path)


@pytest.fixture(autouse=True)
def without_the_games_own_folder(monkeypatch):
    monkeypatch.setattr("counterplay.companion.following.game_folders", list)
