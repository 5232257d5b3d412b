"""The examples of the README, the starting pages and the strategy pages print what they show.

The pages of the review, the bots and soccer are run by the tests of those parts.
"""

import doctest
import re
import shlex
import shutil
import subprocess
import sys
import tomllib
from importlib.util import find_spec
from pathlib import Path
from pkgutil import iter_modules

import pytest

import counterplay
from counterplay.broodwar import bundled
from counterplay.sources.game_files import with_rules
from counterplay.strategy.game.catalog import Catalog

ROOT = Path(__file__).parents[2]
STARTS = [f"docs/{page.name}" for page in sorted(ROOT.glob("docs/for-*.md"))]
PAGES = [
    "README.md",
    *STARTS,
    *(f"docs/{name}.md" for name in ("playback", "replays", "scouting", "training")),
]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)


def shape(text):
    return re.sub(r"[<>]?[\d.]*\d", "0", " ".join(text.split()))


@pytest.fixture(autouse=True)
def beside_the_examples(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    (tmp_path / "src").symlink_to(ROOT / "src")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("platformdirs.user_data_path", lambda *_, **__: tmp_path)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "console")])
def test_commands(page, command):
    examples = re.findall(r"^\$ (.*)\n((?:[^$\n].*\n|\n)*)", "".join(blocks(page, "console")), re.MULTILINE)
    assert examples
    for line, shown in examples:
        program, *arguments = shlex.split(line)
        if program == "counterplay":
            done = command(*arguments)
            assert done.status == 0, done.err
            printed = done.out
        else:
            line = line.replace("python", shlex.quote(sys.executable), 1)
            printed = subprocess.run(line, shell=True, check=True, capture_output=True, text=True).stdout
        assert shape(printed).startswith(shape(shown.removesuffix("...\n"))), line


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "pycon")])
def test_python(page):
    assert doctest.testfile(str(ROOT / page), module_relative=False, encoding="utf-8").failed == 0


def test_the_catalog_and_the_rules_of_their_page(tmp_path):
    catalog, rules = blocks("docs/catalog.md", "toml")
    assert max(Catalog(tomllib.loads(catalog)).faction("settlers").prerequisites.earliest) == 30
    (tmp_path / "mine.toml").write_text(rules)
    rulebook = with_rules(bundled.rulebook(), [tmp_path / "mine.toml"])
    assert "slow tech" in rulebook.rules(rulebook.catalog.faction("Z")).labels


def test_every_link_between_pages_leads_somewhere():
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]:
        for target, anchor in re.findall(r"\]\((?!https?:)([^)# ]*)#?([^) ]*)", page.read_text("utf-8")):
            linked = page.parent / target if target else page
            assert linked.exists(), f"{page.name}: {target}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", linked.read_text("utf-8"), re.MULTILINE)
                anchors = [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]
                assert anchor in anchors, f"{page.name}: {target}#{anchor}"


def test_every_page_can_be_reached_from_the_readme():
    reached = [ROOT / "README.md"]
    for page in reached:
        targets = re.findall(r"\]\((?!https?:)([^)# ]*\.md)", page.read_text("utf-8"))
        reached += {(page.parent / target).resolve() for target in targets} - set(reached)
    assert set(ROOT.glob("docs/*.md")) <= set(reached)


def test_the_architecture_names_real_modules_and_every_package():
    layout = (ROOT / "docs/architecture.md").read_text("utf-8").partition("## Logic")[0]
    named = re.findall(r"`([\w.]+)`", "".join(re.findall(r"^\| `.*?\|", layout, re.MULTILINE)))
    assert [name for name in named if not find_spec(f"counterplay.{name}")] == []
    assert {each.name for each in iter_modules(counterplay.__path__)} - set(named) == {"__main__"}
