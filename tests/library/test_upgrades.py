"""Libraries of every format open whole, and are labelled again exactly when the rules have changed."""

import ast
import shutil
import tomllib
import zipfile
from pathlib import Path

import pytest
from library.made_up import LURKER, as_format_1, duel, save, whole_games

import counterplay as cp
from counterplay.library import revision
from counterplay.library.revision import rule_sources, rules_revision, without_remarks

pytestmark = pytest.mark.filterwarnings("error::counterplay.CounterplayWarning")


def made_read_only(path):
    (path / ".lock").unlink(missing_ok=True)
    (path / ".lock").mkdir()  # Not even root can open it.
    return path


@pytest.mark.parametrize("writable", [True, False])
@pytest.mark.parametrize("version", [1, 2])
def test_a_stored_library_opens(tmp_path, version, writable):
    path = shutil.copytree(Path(__file__).with_name(f"format_{version}"), tmp_path / "library")
    library, before = cp.Library(path if writable else made_read_only(path)), sorted(path.rglob("*"))
    late, early = library.search()
    assert (early.map, early.winner, f"{early.date:%F %R}") == ("Made-up Valley", "Fox", "2024-01-01 12:00")
    assert [player.name for player in late.players] == ["여우", "Owl"]
    game = library.game(early.id)
    assert game.players[0].timeline.first["expansion#1"] == 2333
    assert (game.replay.stream is not None, library.history("fox")) == (
        version > 1,
        [game.players[0].timeline],
    )
    if writable:
        assert library.ingest(save(tmp_path / "in", map(duel, [0, 5]))).added == 1
        assert len(library.search()) == 3
    else:
        assert sorted(path.rglob("*")) == before


@pytest.mark.parametrize("writable", [True, False])
def test_format_1_is_completed_from_the_files_that_still_hold_its_games(tmp_path, writable):
    source = save(tmp_path / "in", {"kept.rep": duel(0), "gone.rep": duel(1), "LastReplay.rep": duel(2)})
    with zipfile.ZipFile(source / "pack.zip", "w") as pack:
        pack.writestr("deep/inner.rep", duel(3))
    library = cp.Library(tmp_path / "library")
    library.ingest(source)
    ids, right = [game.id for game in library.search()], whole_games(library.path)
    as_format_1(library.path if writable else made_read_only(library.path))
    moved = (source / "gone.rep").rename(tmp_path / "moved.rep")
    save(source, {"LastReplay.rep": duel(9, plan=LURKER)})
    assert [game.id for game in library.search()] == ids
    assert [stream for _, stream in whole_games(library.path)] == [right[0][1], None, None, right[3][1]]
    if writable:
        done = library.ingest([source, moved])
        assert (done.added, done.replaced, done.unchanged) == (1, 1, 2)
        assert library.game("moved.rep").replay.stream == right[1][1]


def test_a_game_whose_names_an_older_release_garbled_is_not_stored_twice(tmp_path):
    library = cp.Library(tmp_path / "library")
    library.ingest(save(tmp_path / "in", [duel(0, "¿©¿ì")]))
    as_format_1(library.path)
    save(tmp_path / "in", [duel(0, "여우")])
    assert [game.players[0].name for game in library.search()] == ["여우"]


def test_new_rules_need_no_new_ingest(tmp_path, monkeypatch):
    library = cp.Library(tmp_path / "library")
    library.ingest(save(tmp_path / "in", [duel(0)]))
    shutil.rmtree(tmp_path / "in")
    with monkeypatch.context() as patch:
        patch.setattr("counterplay.library.labelling.map_name", str.upper)
        assert library.search()[0].map == "Made-up Valley"
        patch.setattr(revision, "rule_sources", lambda: {"rules": "newer"})
        rules_revision.cache_clear()
        found = library.search()
    rules_revision.cache_clear()
    assert found[0].map == "MADE-UP VALLEY"


@pytest.mark.parametrize(
    ("file", "addition", "relabels"),
    [
        ("strategy/training/fitting.py", "STEPS = 1", False),
        ("library/index.py", "STEPS = 1", False),
        ("strategy/game/rules.py", '# Why.\n\n"""And how."""', False),
        ("broodwar/data/opening.toml", "# It's why.", False),
        ("strategy/game/rules.py", 'NAME = "a#b"', True),
        ("broodwar/replay/pkware.py", "STEPS = 1", True),
        ("broodwar/data/opening.toml", "more = 1", True),
        ("library/maps.toml", "More = []", True),
    ],
)
def test_only_the_rules_and_their_code_count(tmp_path, monkeypatch, file, addition, relabels):
    others = shutil.ignore_patterns("__pycache__", "*.safetensors", "soccer", "papers")
    package = shutil.copytree(revision.PACKAGE, tmp_path / "package", ignore=others)
    before = rules_revision()
    with (package / file).open("a") as source:
        source.write(f"\n{addition}\n")
    monkeypatch.setattr(revision, "PACKAGE", package)
    assert (rules_revision.__wrapped__() != before) == relabels


def test_remarks_are_all_that_is_left_out():
    def statements(source):
        nodes = ast.walk(ast.parse(source))
        simple = (node for node in nodes if isinstance(node, ast.stmt) and not hasattr(node, "body"))
        return [
            ast.unparse(n)
            for n in simple
            if not isinstance(getattr(n, "value", 0), ast.Constant) or not isinstance(n, ast.Expr)
        ]

    for file, text in rule_sources().items():
        source = file.read_text("utf-8")
        if file.suffix == ".toml":
            assert tomllib.loads(text) == tomllib.loads(source)
        else:
            assert statements(text) == statements(source)
    assert without_remarks('def f():\n    """Why."""\n    return "#"  # How.\n') == 'def f():\n    return "#"'
