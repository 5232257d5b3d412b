"""docs/reference.md says what the code does."""

import re
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from importlib import import_module
from inspect import get_annotations
from pathlib import Path
from pkgutil import resolve_name
from threading import Thread

import pytest
from manual.pages import ROOT, text

from scripts.make_example_output import PAGES
from scripts.make_reference import updated

TEXT = text("reference.md")
CONSTANTS = re.findall(r'\[([^]]*)\]\(\.\./src/(\S*)\.py "(\w+)"\)', TEXT + text("formats.md"))
SOCCER = ROOT / "tests/soccer_live/data"
CALLS = {
    "builds": ["zvt.rep"],
    "predict": ["zvt.rep", "--at=4:00"],
    "predict --matchup": ["ZvT", "lair@3:30"],
    "review": ["zvt.rep"],
    "evaluate": ["zvt.rep", "--at=4:00"],
    "ingest": ["zvt.rep", "--library={out}"],
    "search": ["--library={out}"],
    "players": ["--library={out}"],
    "scout": ["Example Zerg", "--library={out}"],
    "crawl": ["{site}/zvt.rep", "--out={out}/crawled", "--delay=0"],
    "soccer actions": [SOCCER / "focus.rcg.gz"],
    "soccer predict": [SOCCER / "focus.rcg.gz"],
    "soccer scout": [SOCCER / "focus.rcg.gz", "--team=l"],
    "soccer watch": ["--playback", SOCCER / "focus.log.gz"],
    "soccer duel": ["--duels=5", "--seeds=1"],
}


def documented_keys():
    """By command, the keys of each kind of line, less what the brackets say of their insides."""
    section, keys = TEXT.partition("## JSON keys")[2].partition("\n## ")[0], {}
    for command, cell in re.findall(r"^\| (?:`(.*?)` )?\|.*\| (.*`.*) \|$", section, re.MULTILINE):
        other, lacking, rest = re.match(r"(?:Those of `(.*?)`(?: without `(\w+)`)?)?(.*)", cell).groups()
        [inherited] = keys[other] if other else [frozenset()]
        own = re.findall(r"`(\w+)`", re.sub(r"\(.*?\)", "", rest))
        keys.setdefault(command or next(reversed(keys)), set()).add(inherited.union(own) - {lacking})
    return keys


def test_the_signatures_are_fresh():
    assert updated(TEXT) == TEXT, "run python scripts/make_reference.py"


def test_every_call_that_the_manual_makes_is_listed():
    called = re.findall(r"\b(?:cp|bots|soccer|weber)\.([a-z_]+)\(", "".join(map(text, PAGES)))
    assert "read_game" in called
    assert {name for name in called if f"- `{name}(" not in TEXT} == set()


def test_the_names_of_released_manuals_still_work():
    for line in Path(__file__).with_name("released_names.txt").read_text().splitlines()[1:]:
        name, *members = line.split()
        thing = resolve_name(name)
        fields = {field for base in getattr(thing, "__mro__", ()) for field in get_annotations(base)}
        assert [each for each in members if not hasattr(thing, each) and each not in fields] == [], name


def test_the_json_keys(command, tmp_path, monkeypatch):
    monkeypatch.chdir(ROOT / "examples")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=".")) as server:
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        site, found = f"http://127.0.0.1:{server.server_port}", {}
        for name, words in CALLS.items():
            filled = [str(word).format(out=tmp_path, site=site) for word in words]
            done = command(*name.split(), *filled, "--json")
            found[name] = {frozenset(record) - {"spin"} for record in done.records}
        server.shutdown()
    assert found == documented_keys()


@pytest.mark.parametrize(("figure", "file", "name"), CONSTANTS)
def test_a_limit_or_a_version_is_the_codes(figure, file, name):
    number, _, unit = figure.replace(",", "").partition(" ")
    stated = int(number) * 1024 ** ["", "KiB", "MiB", "GiB"].index(unit)
    assert getattr(import_module(file.replace("/", ".")), name) == stated


def test_every_stored_format_is_listed():
    for source in ROOT.glob("src/**/*.py"):
        if "\nFORMAT_VERSION = " in source.read_text("utf-8"):
            assert f'{source.relative_to(ROOT).as_posix()} "FORMAT_VERSION"' in text("formats.md")
