"""Wild requests, handed to the app within this process. None may end in a fault, or add markup to a page."""

import asyncio
import os
import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from urllib.parse import urlencode

from counterplay.app.desk import Desk
from counterplay.app.site import SCREENS, site

INPUTS = int(os.environ.get("COUNTERPLAY_FUZZ_INPUTS", 300))
PORT = 8642
MARKUP = "<i id=x>"
ODD = [
    *(
        "",
        " ",
        "0",
        "-1",
        "9" * 9,
        "9" * 30,
        "٣",
        "1e9",
        "nan",
        "\0",
        "\n",
        "%",
        "%zz",
        "'",
        '"',
        "\\",
        ",",
        ";",
    ),
    *(
        "여우",
        "İ",
        "\u202e",
        MARKUP,
        f'"{MARKUP}',
        "{{7*7}}",
        "' OR 1=1 --",
        "$1",
        "?",
        "*",
        "a " * 400,
        "«" * 3000,
    ),
]
TIMES = ["0:00", "0:01", "2:10", "3:30", "6:00", "90s", "5000f", "16777215f", "99:59:59"]
MATCHUPS = ["ZvT", "TvZ", "PvT", "TvT", "RvT", "ZvR", "Z", "R", "zvt", "Zerg"]
DAYS = ["2025", "2025-01", "2025-01-03", "0001", "9999", "9999-12-31", "2025-02-30"]
NOTES = [
    *("12 hatch@1:50", "no den?@3:00", "6 lings here@2:20", "my academy@3:00", "killed spire@6:00", "lair"),
    *("999 drones@16777215f", "gate proxy@1:40", "2 fact by 4:00", "9 pool, 6 lings"),
]
ITEMS = ["lair", "zergling", "barracks", "gateway", "air", "attack", "supply#12", "3rd base", "stim"]
CONDITIONS = "player against matchup map since until era build plan opening strategy item words exact"
# Each address, how often it is tried, the fields that it needs, and those that it may get.
REQUESTS = [
    ("GET /", 2, "", "matchup"),
    ("POST /folders", 4, "", "folder remove"),
    ("POST /me", 1, "", "name name other"),
    ("GET /search", 6, "", f"{CONDITIONS} skip limit"),
    ("GET /players", 6, "", f"{CONDITIONS} skip limit"),
    ("POST /aliases", 2, "name", "name name remove dossier"),
    ("GET /opponent", 2, "name", f"name {CONDITIONS}"),
    ("GET /opponent/games", 10, "name figure", f"at at {CONDITIONS}"),
    ("GET /game", 1, "id", "player"),
    ("GET /pad", 4, "", "matchup he me opponent at seen seen seen say drop click mine way place"),
    ("GET /drill", 2, "id seat", "matchup"),
    ("POST /drill", 4, "id seat guess", "matchup"),
    ("GET /caster", 4, "", "player against map"),
    ("POST /caster", 20, "", "id at speed run back on swap"),
    ("GET /overlay", 10, "", "at"),
    ("GET /status", 2, "", "at"),
]
NOT_TRIED = {"POST /quit", "POST /made-up"}  # They read no value.
HEADERS = {
    "host": [f"localhost:{PORT}", f"LOCALHOST:{PORT}", "127.0.0.1", "example.com", "", "\xff"],
    "origin": [f"http://127.0.0.1:{PORT}", "null", "https://example.com"],
    "sec-fetch-site": ["none", "same-origin", "cross-site"],
    "sec-fetch-dest": ["document", "iframe"],
}


def sound_values(library, folder):
    games = library.search(limit=3)
    names = [each.name for each in library.players()] + ["paper", "[X]Paper_Pilot"]
    labels = ["12 hatch", "2 hatch muta", "muta", "lurker", "DT", "hatch first", "ffe"]
    kinds = {
        "id": [games[0].id, games[1].id, games[2].file, "made-up-60.rep"],
        "name other player against opponent remove": names,
        "words": names + labels,
        "build plan opening strategy guess": labels,
        "matchup": MATCHUPS,
        "he me": [*"ZTPR"],
        "map": [games[0].map, "a"],
        "since until": DAYS,
        "era": ["remastered", "classic"],
        "item": [f"{no}{item}{when}" for no in ("", "no ") for item in ITEMS for when in ("", " by 4:00")],
        "skip limit seat speed exact swap dossier": ["0", "1", "1", "2", "1000"],
        "at back on": [*TIMES, "4000"],
        "run": ["start", "pause"],
        "seen say drop": NOTES,
        "click mine": ITEMS,
        "way": ["there", "just begun", "finished", "not there", "killed", "mine"],
        "place": ["anywhere", "his main", "his natural", "near me"],
        "figure": ["scout", "attack", *(f"{a}:{b}" for a in ("strong", "begun", "ready") for b in ITEMS)],
        "folder": [str(folder), f'"{folder}"', str(folder / "missing")],
    }
    return {field: values for fields, values in kinds.items() for field in fields.split()}


def wild_request(rng, values):
    [(address, _, needed, optional)] = rng.choices(REQUESTS, [each[1] for each in REQUESTS])
    method, path = address.split()
    fields = []
    for field in needed.split() + rng.choices(optional.split(), k=rng.choice([1, 1, 2, 4])):
        value, at = rng.choice(values[field]), rng.randrange(12)
        spoilt = rng.choice([rng.choice(ODD), value[:at] + rng.choice(ODD) + value[at:]])
        fields.append((field, spoilt if rng.random() < 0.4 else value))
    text = urlencode(fields).encode()
    headers = {"host": f"127.0.0.1:{PORT}"}
    if (spoiler := rng.random()) < 0.1:
        at = rng.randrange(len(text))
        text = (
            text[:at]
            + rng.choice([b"%ff", b"%ed%a0%80", b"\xff", b"&&=", b"%", b"&a=b" * 20_000])
            + text[at:]
        )
    elif spoiler < 0.2:
        headers |= {name: rng.choice(HEADERS[name]) for name in rng.sample([*HEADERS], 2)}
    elif spoiler < 0.25:
        method, path = rng.choice(["HEAD", "PUT", method]), path + rng.choice(["", "/", "/..", "\0", MARKUP])
    return method, path, text, headers


async def answer_to(app, method, path, text, headers, is_cut_off):
    scope = {"type": "http", "scheme": "http", "method": method, "path": path}
    scope["query_string"] = b"" if method == "POST" else text
    scope["headers"] = [(name.encode(), value.encode("latin-1")) for name, value in headers.items()]
    pieces = [{"type": "http.request", "body": text, "more_body": is_cut_off}, {"type": "http.disconnect"}]
    sent = []

    async def receive():
        return pieces.pop(0)

    async def send(message):
        sent.append(message)

    await app(scope, receive, send)
    return sent[0]["status"], b"".join(each.get("body", b"") for each in sent)


def test_every_address_is_tried():
    assert {each[0] for each in REQUESTS} | NOT_TRIED == {*SCREENS, "GET /status"}


def test_wild_requests(library, tmp_path):
    rng, values, statuses, faults = random.Random(0), sound_values(library, tmp_path), Counter(), {}

    async def ask_all(app):
        for _ in range(INPUTS):
            request = wild_request(rng, values)
            status, page = await answer_to(app, *request, is_cut_off=rng.random() < 0.01)
            statuses[status] += 1
            if status >= 500 or MARKUP.encode() in page:
                faults[page.partition(b'role="alert">')[2][:100]] = request

    with closing(Desk(library.path)) as desk, ThreadPoolExecutor(1) as worker:
        asyncio.run(ask_all(site(desk, PORT, worker)))
    print(statuses, *faults.items(), sep="\n")
    assert not faults
    assert statuses[200] > INPUTS / 5 and statuses[400] > INPUTS / 10
