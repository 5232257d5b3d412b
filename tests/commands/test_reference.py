"""docs/reference.md says what the code does."""

import re
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from importlib import import_module
from pathlib import Path
from threading import Thread

import pytest

from scripts.make_reference import PAGE, every_command, updated

ROOT = Path(__file__).parents[2]
TEXT = PAGE.read_text("utf-8")
CONSTANTS = re.findall(r'\[([^]]*)\]\(\.\./src/(\S*)\.py "(\w+)"\)', TEXT)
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
    for command, cell in re.findall(r"^\| (?:`(.*?)` )?\|.*\| (`.*) \|$", section, re.MULTILINE):
        kinds = keys.setdefault(command or next(reversed(keys)), set())
        kinds.add(frozenset(re.findall(r"`(\w+)`", re.sub(r"\(.*?\)", "", cell))))
    return keys


def test_the_generated_sections_are_fresh():
    assert updated(TEXT) == TEXT, "run python scripts/make_reference.py"
    assert not re.findall(r"^#### `(\w+)`\n\n(?:```py\n.*\n```\n\n)?\n", TEXT, re.MULTILINE), "no docstring"


def test_every_name_that_the_manual_takes_from_the_package_is_listed():
    manual = "".join(page.read_text("utf-8") for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")])
    used = re.findall(r"\b(?:cp|bots|soccer|weber)\.(\w+)\(", manual)
    used += re.findall(r"^from counterplay\S* import ([A-Z]\w+)", manual, re.MULTILINE)
    assert len(used) > 20
    assert {name for name in used if f"#### `{name}`" not in TEXT} == set()


def test_every_command_with_json_has_its_keys_listed():
    sections = dict(re.findall(r"^### `(.*?)`(.*?)(?=^#)", TEXT, re.MULTILINE | re.DOTALL))
    with_json = {name for name in every_command() if "`--json`" in sections[name] and "reproduce" not in name}
    assert with_json <= set(CALLS) == set(documented_keys())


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
            assert f'{source.relative_to(ROOT).as_posix()} "FORMAT_VERSION"' in TEXT
