"""The examples of the pages on logs, duels and the reproduction."""

import re
import shlex
import shutil
from pathlib import Path

import pytest
from soccer.support import DATA, HELIOS, steps_of, taught

from counterplay.papers import gabel2015
from counterplay.soccer import ActionPredictor

DOCS = Path(__file__).parents[2] / "docs"
SHORT_DRILL = DATA.parents[1] / "soccer_live/data/focus.rcg.gz"
# To keep the test short.
BUDGETS = {"duel": ["--duels", 5, "--seeds", 1], "--train": ["--rounds", 1]}


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (DOCS / page).read_text("utf-8"), re.DOTALL)


@pytest.fixture(autouse=True)
def logs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(gabel2015, "BUNDLED_DRILLS", tmp_path / "my-drills")
    Path("my-drills").mkdir()
    for name in ("final", "first", "second", "match", "my-drills/game"):
        shutil.copy(SHORT_DRILL, f"{name}.rcg.gz")
    taught(ActionPredictor(), steps_of(HELIOS)[:200]).save("them.cases")


@pytest.mark.parametrize("page", ["soccer.md", "soccer-passes.md", "soccer-duel.md", "reproduce-soccer.md"])
def test_the_commands_at_the_top(page, command):
    for line in blocks(page, "sh")[0].splitlines():
        _, *words = shlex.split(line, comments=True)
        outcome = command(*words, *(option for word in words for option in BUDGETS.get(word, ())))
        assert (outcome.status, bool(outcome.out)) == (0, True), outcome.err


@pytest.mark.parametrize("page", ["soccer.md", "soccer-passes.md", "soccer-duel.md"])
def test_the_python(page):
    names = {}
    for block in blocks(page, "python"):
        exec(block, names)
    assert names.keys() & {"prediction", "observations"}
