"""Other sites, odd requests, odd names, and a disk that misbehaves."""

import html
import os
import re
import shutil
import socket
import subprocess
import sys

import httpx
import pytest
import watchfiles
from app.conftest import running
from library.made_up import duel, save

import counterplay as cp
from counterplay.app.instance import claim
from counterplay.app.site import SCREENS
from counterplay.companion.following import follow

ADDRESSES = [each.split() for each in SCREENS]


def files_of(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "example.com"},
        {"Host": "localhost.example.com:{port}"},
        {"Origin": "https://example.com"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "script"},
        {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "iframe"},
    ],
    ids=str,
)
def test_another_site_is_refused_everywhere(tmp_path, start, headers):
    app = start(tmp_path)
    headers = {name: value.format(port=app.client.base_url.port) for name, value in headers.items()}
    for method, path in [*ADDRESSES, ("GET", "/status")]:
        assert app.client.request(method, path, headers=headers).status_code == 403


def test_another_site_may_link_to_a_page_but_not_post_to_one(app):
    link = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}
    answer = app.client.get("/", headers=link)
    assert answer.status_code == 200 and "frame-ancestors 'self'" in answer.headers["content-security-policy"]
    assert app.client.post("/quit", headers=link).status_code == 403
    assert app.address.startswith("http://127.0.0.1:")


def test_a_get_changes_nothing(app, library):
    app.shows("Your latest game")
    before, game = files_of(library.path), library.search(limit=1)[0].id
    asking = {
        "id": game,
        "seat": 1,
        "guess": "lurker",
        "run": "start",
        "name": ["Example Zerg", "Paper Pilot"],
    }
    for _, path in ADDRESSES:
        app.get(path, **asking, folder=str(library.path.parent), start_over="")
    assert files_of(library.path) == before
    assert app.desk.broadcast.game is None and app.get("status").is_success


def test_no_file_is_served_by_its_path(app, library, tmp_path):
    save(tmp_path / "other", {"private.rep": duel(0, "Secret", "Player")})
    for path in "people.json", "%2e%2e/other/private.rep", "app/app.css", "static/../people.json":
        assert app.get(path).status_code == 404
    for key in tmp_path / "other" / "private.rep", "../other/private.rep":
        answer = app.get("game", id=str(key))
        assert answer.status_code == 400 and "Secret" not in answer.text


def test_names_stay_text(tmp_path, start):
    name, rival = "<i id=x>'&\"#?=/", "</script><b id=x>"
    replays = [duel(day, name, f"{rival}{day}", map_name="<u id=x>{{7*7}}") for day in range(3)]
    app = start(tmp_path / "library")
    app.post("folders", folder=str(save(tmp_path / "in", replays)))
    app.shows("Your latest game")
    app.post("caster", id=app.desk.library.search()[0].id)
    pages = ["/", "/search", "/players", "/caster", "/overlay", "/game"]
    pages += {html.unescape(link) for link in re.findall(r'href="(/[^"]*\?[^"]*)"', app.get().text)}
    for page in pages:
        answer = app.get(page)
        assert answer.is_success and not re.search("<[ibu] id=x", answer.text), page
        assert "id=x" in answer.text


def test_a_game_arrives_once_its_file_is_whole(tmp_path, start):
    folder, replay = save(tmp_path / "in", []), duel(0)
    app = start(tmp_path / "library")
    app.shows("Where are your replays?")
    assert "is not a folder" in app.post("folders", folder=str(tmp_path / "typo")).text
    app.post("folders", folder=f'"{folder}"')
    app.shows("No games yet")
    save(folder / "AutoSave" / "today", {"game.rep": replay[: len(replay) // 3]})
    app.shows("1 file could not be used")
    save(folder / "AutoSave" / "today", {"game.rep": replay})
    app.shows("<bdi>Fox</bdi>")
    app.shows("could not be used", is_shown=False)
    assert [*files_of(folder).values()] == [replay]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems allow only valid text in a name")
def test_a_name_in_another_code_page_does_not_end_the_following(tmp_path, start, monkeypatch):
    monkeypatch.setattr("counterplay.companion.following._RETRY_SECONDS", 0.1)
    app, odd = start(tmp_path / "library"), os.fsdecode("여우".encode("cp949"))
    app.post("folders", folder=str(folder := save(tmp_path / "in", [duel(0)])))
    app.shows("<bdi>Fox</bdi>")
    save(folder, {f"{odd}.rep": duel(1, "Badger")})
    app.shows("<bdi>Badger</bdi>")
    with pytest.raises(cp.UsageError, match="another code page"):
        follow(app.desk.own, [save(tmp_path / odd, [])])


def test_a_folder_that_reports_no_changes_is_still_followed(tmp_path, start, monkeypatch):
    watch = watchfiles.watch
    monkeypatch.setattr(watchfiles, "watch", lambda *_, **options: watch(**options))
    monkeypatch.setattr("counterplay.companion.following._TICKS_A_SWEEP", 2)
    app = start(tmp_path / "library")
    app.post("folders", folder=str(folder := save(tmp_path / "in", [duel(0)])))
    app.shows("<bdi>Fox</bdi>")
    save(folder, {"later.rep": duel(1, "Badger")})
    app.shows("<bdi>Badger</bdi>")


def test_a_request_that_is_half_sent_does_not_hold_up_quitting(tmp_path, monkeypatch):
    monkeypatch.setattr("counterplay.app.server._QUITTING_SECONDS", 0.1)
    with socket.socket() as stalled, running(tmp_path) as app:
        stalled.connect(("127.0.0.1", port := app.client.base_url.port))
        stalled.sendall(b"POST /me HTTP/1.1\r\nHost: 127.0.0.1:%d\r\nContent-Length: 9\r\n\r\nna" % port)
        assert app.get("status").is_success
    assert not app.desk.follower.is_alive()


def test_a_request_past_the_limits_is_refused(app):
    assert "up to 300 fields" in app.get("search", player=["fox"] * 301).text
    assert "1,000 characters" in app.get("search", map="a " * 501).text
    assert app.post("me", other="a" * 70_000).status_code == 413


def test_a_library_that_a_later_release_takes_over_says_so(app, library):
    (library.path / "counterplay-library.json").write_text('{"format": "counterplay library", "version": 99}')
    for answer in app.get(), app.get("status"):
        assert answer.status_code == 409 and "upgrade counterplay" in answer.text


def test_a_folder_that_vanishes_is_taken_up_again(tmp_path, start):
    app = start(tmp_path / "library")
    app.post("folders", folder=str(folder := save(tmp_path / "in", [duel(0)])))
    app.shows("<bdi>Fox</bdi>")
    shutil.rmtree(folder)
    app.shows("is not there")
    assert "Spawning Pool" in app.get("game").text
    save(folder, [duel(1, "Badger")])
    app.shows("<bdi>Badger</bdi>")
    app.shows("is not there", is_shown=False)


def test_made_up_games_stay_out_of_his_library(tmp_path, start, command, made_up_games):
    shutil.copytree(made_up_games, tmp_path / "library" / "made-up")
    app = start(tmp_path / "library")
    app.shows("These games are made up")
    assert command("ingest", save(tmp_path / "in", [duel(0)]), "--library", tmp_path / "library").status == 0
    app.shows("These games are made up", is_shown=False)
    assert len(cp.Library(tmp_path / "library").search()) == 1


def test_a_library_that_needs_repair_gets_it(library, start):
    (library.path / "counterplay-library.json").write_text("{")
    (app := start(library.path)).shows("Your latest game")
    (library.path / "counterplay-library.json").write_text("{")
    app.shows("Your latest game")


def test_a_library_of_a_later_release_is_refused(tmp_path, command):
    (tmp_path / "counterplay-library.json").write_text('{"format": "counterplay library", "version": 99}')
    done = command("app", "--library", tmp_path, "--no-browser", "--port=0")
    assert done.status == 1 and "upgrade counterplay" in done.err


def test_a_taken_port_is_named(tmp_path, command):
    with socket.create_server(("127.0.0.1", 0)) as other:
        port = other.getsockname()[1]
        done = command("app", "--library", tmp_path, "--port", port, "--no-browser")
    assert done.status == 1 and f"port {port} is taken" in done.err


def test_answers_are_not_held_back_for_an_acknowledgement(tmp_path):
    with (
        claim(tmp_path, 0) as listener,
        socket.create_connection(listener.getsockname()),
        listener.accept()[0] as accepted,
    ):
        assert accepted.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)


def test_a_terminated_app_leaves_no_temporary_files(library, tmp_path):
    (scratch := tmp_path / "scratch").mkdir()
    program = [
        sys.executable,
        "-m",
        "counterplay",
        "app",
        "--library",
        library.path,
        "--port=0",
        "--no-browser",
    ]
    with subprocess.Popen(program, stdout=subprocess.PIPE, env=os.environ | {"TMPDIR": str(scratch)}) as app:
        try:
            httpx.get(app.stdout.readline().decode().strip(), trust_env=False, timeout=120)
            assert [*scratch.iterdir()]
        finally:
            app.terminate()
    assert not [*scratch.iterdir()]


def test_a_second_start_a_kill_and_quit(tmp_path, command, monkeypatch):
    arguments = "app", "--library", str(tmp_path / "library"), "--port=0"

    def start():
        program = [sys.executable, "-m", "counterplay", *arguments, "--no-browser"]
        return subprocess.Popen(program, stdout=subprocess.PIPE, text=True)

    opened = []
    monkeypatch.setattr("webbrowser.open", opened.append)
    with start() as first:
        try:
            address = first.stdout.readline().strip()
            second = command(*arguments, save(tmp_path / "in", []))
            assert (second.status, second.out.strip(), opened) == (0, address, [address])
        finally:
            first.kill()
    with start() as third, httpx.Client(trust_env=False, timeout=120) as client:
        try:
            address = third.stdout.readline().strip()
            assert html.escape(str(tmp_path / "in")) in client.get(address).text
            assert "has quit" in client.post(f"{address}quit").text
            assert third.wait(120) == 0
        finally:
            third.kill()
