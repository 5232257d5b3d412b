"""The manual's examples print what they show, and its links lead somewhere.

The examples in C and Java are run by the tests of the bots and of soccer.
"""

import re
import shlex
import tomllib
from importlib.util import find_spec
from pkgutil import iter_modules, resolve_name

import duckdb
import pytest
from cyclopts import App
from manual.pages import ROOT, blocks, text

import counterplay as cp
from counterplay import cli
from counterplay.broodwar import bundled
from counterplay.sources.game_files import with_rules
from counterplay.strategy.game.catalog import Catalog
from scripts.make_example_output import BLOCK, PAGES, abridged, with_real_output


@pytest.mark.parametrize("page", [each for each in PAGES if BLOCK.search(text(each))], ids=lambda it: it.name)
def test_the_examples_print_what_they_show(page):
    assert text(page) == with_real_output(text(page)), "run python scripts/make_example_output.py"


def test_a_wrong_percentage_does_not_pass():
    [shown] = re.findall(r"```console.*?```", text(ROOT / "README.md"), re.DOTALL)
    wrong = re.sub(r"(\nplan .*? )\d+%", r"\g<1>101%", shown)
    assert wrong != with_real_output(wrong) == with_real_output(shown)


@pytest.mark.parametrize(
    ("like", "expected"),
    [
        ("anything\n", "a 1\na 2\n\nb b 3\n\nc 4\n"),
        ("...\n", "...\n"),
        ("a 9\n...\n", "a 1\n...\n"),
        ("a 9\n\n...\n", "a 1\na 2\n\n...\n"),
        ("...\n\nb b 9\n", "...\n\nb b 3\n\n...\n"),
    ],
)
def test_parts_of_an_output_are_left_out_as_shown(like, expected):
    assert abridged("a 1\na 2\n\nb b 3\n\nc 4\n", like) == expected


def test_the_readmes_figures_are_those_of_their_page():
    table = text(ROOT / "README.md").partition("## How well")[2].partition("\n## ")[0]
    figures = re.findall(r"[\d.]+(?:%| m\b| µs)", table)
    assert len(figures) >= 10
    assert set(figures) <= set(re.findall(r"[\d.]+(?:%| m\b| µs)", text("figures.md")))


def test_commands_that_need_the_users_own_files_or_a_server_are_well_formed():
    commands = dict(cli._COMMANDS)
    for (group, _), own in cli._GROUPS.items():
        commands |= {f"{group} {name}": each for name, each in own.items()}
    lines = [line for page in PAGES for block in blocks(page, "sh") for line in block.splitlines()]
    lines = [line.removeprefix("counterplay ") for line in lines if line.startswith("counterplay ")]
    assert lines
    for line in lines:
        name = next(each for each in commands if line.startswith(f"{each} "))
        parser = App(default_command=resolve_name(f"counterplay.cli.{commands[name][0]}"))
        parser.parse_args(shlex.split(line.removeprefix(name), comments=True), exit_on_error=False)


def test_everything_that_can_be_typed():
    table = text("scouting.md").partition("## What you can type")[2].partition("\nA sighting")[0]
    examples = re.findall(r"`(.*?)`", table)
    assert len(examples) > 15
    for typed in examples:
        matchup = "PvT" if re.search("nexus|gateway|core", typed) else "TvT" if "rax" in typed else "ZvT"
        opponent = cp.Opponent(matchup, compiled=False)
        opponent.observe(typed)
        assert opponent.observations or typed.startswith("my ")


def test_the_catalog_and_the_rules_of_their_page(tmp_path):
    catalog, rules = blocks("catalog.md", "toml")
    assert max(Catalog(tomllib.loads(catalog)).faction("settlers").prerequisites.earliest) == 30
    (tmp_path / "mine.toml").write_text(rules)
    rulebook = with_rules(bundled.rulebook(), [tmp_path / "mine.toml"])
    assert "slow tech" in rulebook.rules(rulebook.catalog.faction("Z")).labels


def test_the_librarys_query_and_columns(tmp_path, monkeypatch):
    cp.Library(tmp_path).ingest(ROOT / "examples/zvt.rep")
    monkeypatch.chdir(tmp_path)
    database = duckdb.connect()
    assert database.sql(*blocks("formats.md", "sql")).fetchall() == [
        ("Example Zerg", pytest.approx(214, abs=1))
    ]
    for table in "replays", "players":
        columns = database.read_parquet(f"{table}/*.parquet").columns
        listed = re.findall(r"`(\w+)`", text("formats.md"))
        assert [name for name in columns if name not in listed and not name.startswith("first_")] == []


def test_every_link_leads_somewhere():
    for page in [*PAGES, ROOT / "CHANGELOG.md"]:
        for target, anchor in re.findall(r'(?:\]\(|src=")(?!https?:)([^)#" ]*)#?([^)" ]*)', text(page)):
            linked = page.parent / target if target else page
            assert linked.exists(), f"{page.name}: {target}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", text(linked), re.MULTILINE)
                anchors = [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]
                assert anchor in anchors, f"{page.name}: {target}#{anchor}"


def test_the_readme_leads_to_every_page():
    assert {ROOT / each for each in re.findall(r"docs/[\w-]+\.md", text(ROOT / "README.md"))} == {*PAGES[1:]}


def test_the_code_names_only_pages_that_exist():
    for folder in "src", "examples", "scripts", "benchmarks":
        for suffix in "py", "toml", "jinja", "cpp", "java":
            for source in ROOT.glob(f"{folder}/**/*.{suffix}"):
                for page in re.findall(r"docs/[\w-]+\.md", source.read_text("utf-8")):
                    assert (ROOT / page).exists(), source


def test_the_architecture_names_real_modules_and_every_package():
    layout = text("architecture.md").partition("## Logic")[0]
    named = re.findall(r"`([\w.]+)`", "".join(re.findall(r"^\| `.*?\|", layout, re.MULTILINE)))
    named += re.findall(r"`(\w+\.\w+)`", layout)
    assert [name for name in named if not find_spec(f"counterplay.{name}")] == []
    assert {each.name for each in iter_modules(cp.__path__)} - set(named) == {"__main__"}
