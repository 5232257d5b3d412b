"""Every site here is a server that the test starts on loopback."""

import gzip
import io
import os
import random
import subprocess
import sys
import threading
import time
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import pairwise

import pytest
from library.made_up import duel

import counterplay as cp

httpx = pytest.importorskip("httpx")

from counterplay.library.crawl import Limits, crawl, journal, site  # noqa: E402
from counterplay.library.crawl.links import links  # noqa: E402

QUICK = Limits(delay_seconds=0)


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        self.server.times.append(time.monotonic())
        answer = self.server.routes.get(self.path, (404, {}, b""))
        answer = answer() if callable(answer) else answer
        status, headers, body = (200, {}, answer) if isinstance(answer, bytes) else answer
        self.send_response(status)
        for header in headers.items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def serve(monkeypatch):
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    servers = []

    def start(routes):
        server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        server.routes, server.asked, server.times = routes, [], []
        server.url, server.handle_error = f"http://127.0.0.1:{server.server_port}", lambda *_: None
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        servers.append(server)
        return server

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


def page(*targets, head=""):
    return (
        200,
        {"Content-Type": "text/html"},
        (head + "".join(f'<a href="{to}">x</a>' for to in targets)).encode(),
    )


def moved(to):
    return 302, {"Location": to}, b""


def offered(name, body):
    return 200, {"Content-Disposition": f'attachment; filename="{name}"', "Content-Type": "text/html"}, body


def zipped(name, body):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr(name, body)
    return packed.getvalue()


def names(folder):
    return sorted(path.name for path in folder.iterdir() if not path.name.startswith("."))


def test_replays_and_zips_are_collected_for_an_ingest(serve, tmp_path, command):
    server = serve(
        {
            "/": page(
                "a.rep#top",
                "/list/",
                "get?id=1&amp;x=2",
                "logo.png",
                "maps.zip",
                "/",
                "gone.rep",
                "login.rep",
            ),
            "/list/": page("pack.zip", "../a.rep", head='<base href="/files/">'),
            "/a.rep": duel(0),
            "/get?id=1&x=2": offered("final.rep", duel(1)),
            "/files/pack.zip": zipped("inner.rep", duel(2)),
            "/maps.zip": zipped("map.scx", b"x"),
            "/login.rep": page(),
        }
    )
    done = command("crawl", server.url, "--out", tmp_path / "out", "--delay", 0)
    assert names(tmp_path / "out") == ["a.rep", "final.rep", "pack.zip"]
    assert len(server.asked) == len(set(server.asked)) == 9
    assert done.status == 1
    assert "gone.rep: the site answers 404" in done.err
    assert "login.rep: is empty" in done.err
    assert cp.Library(tmp_path / "library").ingest(tmp_path / "out").added == 3


def test_robots_txt_holds_for_links_and_redirects(serve, tmp_path):
    routes = {
        "/": page("private/a.rep", "hop", "b.rep", "shy"),
        "/hop": moved("/private/c.rep"),
        "/b.rep": duel(0),
    }
    routes["/shy"] = page("d.rep", head='<meta name="ROBOTS" content="noindex, nofollow">')
    server = serve(routes | {"/robots.txt": b"\xef\xbb\xbfUser-agent: *\r\nDisallow: /private/\r\n"})
    assert crawl(server.url, tmp_path, QUICK).out_of_bounds == 2
    assert server.asked == ["/robots.txt", "/", "/hop", "/b.rep", "/shy"]


@pytest.mark.parametrize(
    ("robots", "message"),
    [
        (b"User-agent: counterplay\nDisallow: /", "robots.txt forbids it"),
        ((500, {}, b""), "Without its robots.txt"),
        ((403, {}, b""), "answers 403. Without its robots.txt"),
        ((401, {}, b""), "answers 401. Without its robots.txt"),
    ],
)
def test_a_closed_site_is_not_crawled(serve, tmp_path, command, robots, message):
    server = serve({"/robots.txt": robots, "/": page()})
    done = command("crawl", server.url, "--out", tmp_path, "--delay", 0)
    assert (done.status, server.asked) == (1, ["/robots.txt"])
    assert message in done.err


@pytest.mark.parametrize("scheme", ["socks4", "socks", "socks5"])
def test_a_proxy_that_cannot_be_used_is_named(serve, tmp_path, command, monkeypatch, scheme):
    server = serve({"/": page()})
    monkeypatch.setitem(sys.modules, "socksio", None)
    monkeypatch.setenv("all_proxy", server.url.replace("http", scheme))
    done = command("crawl", server.url, "--out", tmp_path)
    assert (done.status, server.asked) == (1, [])
    assert "the proxy in ALL_PROXY" in done.err


@pytest.mark.parametrize("kept", [40, len(duel(0)) // 2, len(duel(0)) - 1])
def test_a_replay_that_was_cut_short_is_not_kept_and_is_fetched_again(serve, tmp_path, kept):
    server = serve({"/": page("a.rep"), "/a.rep": duel(0)[:kept]})
    (error,) = crawl(server.url, tmp_path, QUICK).errors
    assert "a.rep: is cut short" in str(error) and not names(tmp_path)
    server.routes["/a.rep"] = duel(0)
    assert crawl(server.url, tmp_path, QUICK).saved == (tmp_path / "a.rep",)
    (tmp_path / "a.rep").write_bytes(duel(0)[:kept])  # As release 0.2.0 left it.
    crawl(server.url, tmp_path, QUICK)
    assert [(tmp_path / name).read_bytes() for name in names(tmp_path)] == [duel(0)]


def test_no_other_site_is_asked(serve, tmp_path):
    other = serve({"/a.rep": duel(0)})
    away = f"{other.url}/a.rep"
    routes = {"/hop": moved("/away"), "/away": moved(away), "/loop": moved("/loop")}
    server = serve(
        routes | {"/": page(away, away.removeprefix("http:"), "hop", "loop", "mailto:x", "http://[")}
    )
    result = crawl(server.url, tmp_path, QUICK)
    assert (other.asked, result.saved, result.out_of_bounds) == ([], (), 1)
    assert [str(error) for error in result.errors] == [f"{server.url}/loop: redirects more than 10 times"]


@pytest.mark.parametrize(("delay", "robots"), [(0.1, b""), (0, b"User-agent: *\nCrawl-delay: 0.1")])
def test_requests_keep_their_distance(serve, tmp_path, delay, robots):
    server = serve({"/robots.txt": robots, "/": page("hop"), "/hop": moved("/a.rep"), "/a.rep": duel(0)})
    crawl(server.url, tmp_path, Limits(delay_seconds=delay))
    assert [later - earlier >= 0.1 for earlier, later in pairwise(server.times)] == [True] * 3


def test_a_busy_site_gets_its_pause_or_is_left(serve, tmp_path):
    answers = iter([(429, {"Retry-After": "3600"}, b""), (503, {"Retry-After": "0"}, b""), duel(0)])
    server = serve({"/": page("a.rep"), "/a.rep": lambda: next(answers)})
    with pytest.raises(cp.CounterplayError, match=r"the site is busy \(429\)"):
        crawl(server.url, tmp_path, QUICK)
    assert crawl(server.url, tmp_path, QUICK).saved == (tmp_path / "a.rep",)


def test_depth(serve, tmp_path):
    routes = {f"/{n}": page(n + 1, f"{n}.rep") for n in range(5)} | {f"/{n}.rep": duel(n) for n in range(5)}
    server = serve(routes)
    crawl(f"{server.url}/0", tmp_path, Limits(delay_seconds=0, depth=1))
    assert (names(tmp_path), "/2" in server.asked) == (["0.rep", "1.rep"], False)


def test_sizes(serve, tmp_path):
    big = duel(0) + bytes(1 << 20)
    routes = {"/told.rep": (200, {"Content-Length": len(big)}, big), "/untold.rep": big, "/a.rep": duel(1)}
    server = serve(routes | {"/": page("told.rep", "untold.rep", "a.rep")})
    result = crawl(server.url, tmp_path / "a", Limits(delay_seconds=0, file_bytes=1 << 19))
    assert [str(error).endswith("past the limit of 0.5 MiB") for error in result.errors] == [True, True]
    assert names(tmp_path / "a") == ["a.rep"]
    assert crawl(server.url, tmp_path / "b", Limits(delay_seconds=0, total_bytes=1 << 19)).waiting == 2


def test_a_site_that_compresses_unasked(serve, tmp_path):
    once = gzip.compress(duel(0))
    routes = {
        "/once.rep": (200, {"Content-Encoding": "gzip"}, once),
        "/twice.rep": (200, {"Content-Encoding": "gzip, gzip"}, gzip.compress(once)),
    }
    result = crawl(serve(routes | {"/": page(*routes)}).url, tmp_path, QUICK)
    assert [path.read_bytes() for path in result.saved] == [duel(0)]
    assert ["was not asked for" in str(error) for error in result.errors] == [True]


def test_no_name_leaves_the_folder_or_takes_another_files_place(serve, tmp_path):
    proposals = [
        "../../up.rep",
        "..\\..\\back.rep",
        f"{tmp_path}/root.rep",
        "..",
        "NUL.rep",
        "x" * 999,
        "mine.rep",
    ]
    proposals += ["link.rep", journal.NAME]
    routes = {f"/{n}": offered(name, duel(n)) for n, name in enumerate(proposals)}
    routes["/%2e%2e%2fescaped.rep"] = duel(20)
    out = tmp_path / "deep" / "out"
    out.mkdir(parents=True)
    (out / "mine.rep").write_bytes(b"mine")
    (out / "link.rep").symlink_to(tmp_path / "target.rep")
    result = crawl(serve(routes | {"/": page(*routes)}).url, out, QUICK)
    assert len(set(result.saved)) == len(routes)
    assert {path.parent for path in tmp_path.rglob("*") if path.is_file()} == {out}
    assert (out / "mine.rep").read_bytes() == b"mine"
    assert not (out / "NUL.rep").exists()


def test_a_killed_crawl_goes_on_and_a_finished_one_looks_for_new_files(serve, tmp_path):
    routes = {f"/{n}.rep": duel(n) for n in range(4)}
    server = serve(routes | {"/": page("0.rep", "1.rep", "2.rep"), "/1.rep": lambda: process.kill() or b""})
    call = [sys.executable, "-m", "counterplay", "crawl", server.url, "--out", tmp_path, "--delay", "0"]
    process = subprocess.Popen(call)
    assert process.wait(120) != 0
    server.routes |= routes | {"/": page(*routes)}
    for asked, waiting in (["/1.rep"], 1), (["/2.rep"], 0), (["/"], 1), (["/3.rep"], 0):
        server.asked.clear()
        assert crawl(server.url, tmp_path, Limits(delay_seconds=0, requests=1)).waiting == waiting
        assert server.asked == ["/robots.txt", *asked]
    assert [(tmp_path / name).read_bytes() for name in names(tmp_path)] == list(routes.values())


def test_a_journal_of_format_1_opens_and_a_newer_one_is_refused(tmp_path):
    stored = '{"version": 1, "saved": {"http://a.invalid/a": "a.rep"}, '
    stored += '"start": "", "depth": 3, "waiting": {}, "done": []}'
    (tmp_path / journal.NAME).write_text(stored)
    assert journal.Journal.read(tmp_path).saved == {"http://a.invalid/a": "a.rep"}
    (tmp_path / journal.NAME).write_text(stored.replace("1", "2"))
    with pytest.raises(cp.InputError, match="is of format 2"):
        journal.Journal.read(tmp_path)


@pytest.mark.parametrize("text", ["", "replays", "ftp://a.invalid/", "http://", "http://a:b"])
def test_only_web_addresses_are_taken(text):
    with pytest.raises(cp.UsageError, match="is not a web address"):
        site.start_url(text)


def test_fuzzed_pages():
    pieces = [
        "<a href=",
        "<base href=",
        "<meta name=robots ",
        '"',
        ">",
        ">",
        "<![",
        "<!",
        "http:",
        "//",
        "[",
        "]",
        ":",
    ]
    pieces += [
        "@",
        "%",
        "\0",
        " ",
        "é",
        "xn--",
        "a",
        "99999",
        "&#x",
        ".",
        "..",
        "/",
        "#",
        "?",
        "\\",
        "&#55296;",
    ]
    home, rng = httpx.URL("http://a.invalid/"), random.Random(0)
    for _ in range(int(os.environ.get("COUNTERPLAY_FUZZ_INPUTS", 1000))):
        text = "<a href=" + "".join(rng.choices(pieces, k=rng.randrange(12))) + ">"
        charset = rng.choice(["utf-8", "utf-8", "utf-8", "cp949", "rot13", "idna", "hex"])
        for url in filter(
            site.Site(None, home, 0).holds, links(site.Response(home, text.encode(), True, charset, ""))
        ):
            assert site.start_url(str(url)).host == home.host
