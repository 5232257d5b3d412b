"""The app is killed as it saves something. What it had saved stays, and the next start goes on from there."""

import shutil
import subprocess
import sys
from functools import partial

import pytest
from library.test_crashes import crashes

import counterplay as cp
from counterplay.app.desk import Desk
from counterplay.app.screens.my_games import change_made_up
from counterplay.companion import drill, following, made_up, owner
from counterplay.library.roster import Roster

pytestmark = pytest.mark.filterwarnings("ignore:.*none lost")

KILLED_WHILE_WRITING = """
import os, pathlib, sys
import counterplay as cp
from counterplay.companion import drill, following, owner

def write_half(draft, content):
    with draft.open("wb") as file:
        file.write(content[: len(content) // 2])
    os._exit(9)

pathlib.Path.write_bytes = write_half
library = cp.Library(sys.argv[1])
exec(sys.argv[2])
"""


def saved(library):
    return Roster.read(library.path), following.followed_folders(library), drill.Scorecard.read(library.path)


@pytest.mark.parametrize(
    "change",
    ["owner.confirm_names(library, [])", "following.follow(library, ['.'])", "drill.start_over(library)"],
)
def test_a_kill_halfway_through_a_file_loses_only_that_change(library, tmp_path, change):
    following.follow(library, [tmp_path])
    with drill.Scorecard.changing(library.path) as card:
        card.attempts.append(drill.Attempt("id", 0, "lurker", "lurker", "lurker"))
    before = saved(library)
    killed = subprocess.run([sys.executable, "-c", KILLED_WHILE_WRITING, library.path, change])
    assert killed.returncode == 9 and [*library.path.glob("*.tmp")]
    assert saved(library) == before
    owner.confirm_names(library, [])  # The killed one holds no lock.
    assert not [*library.path.glob("*.tmp")]


def test_made_up_games_that_were_cut_short_are_his_and_can_be_made_again(tmp_path, monkeypatch):
    monkeypatch.setattr(made_up, "made_up_replays", partial(made_up.made_up_replays, 2))
    (own := tmp_path / "running").mkdir()
    copies = crashes(own, lambda _: made_up.fill(cp.Library(own / "made-up")))
    assert len(copies) > 8
    for desk in map(Desk, copies):
        assert desk.me or not desk.library.size
        change_made_up(desk, {})
        assert len(desk.library.search(player=desk.me)) == 2
        desk.close()


def test_made_up_games_are_never_half_removed(made_up_games, tmp_path, monkeypatch):
    shutil.copytree(made_up_games, tmp_path / "made-up")
    with monkeypatch.context() as patch:
        patch.setattr(shutil, "rmtree", lambda folder, **_: (folder / "people.json").unlink(missing_ok=True))
        (desk := Desk(tmp_path)).drop_made_up()
    assert desk.library is desk.own
    shutil.copytree(made_up_games, tmp_path / "made-up")
    desk.drop_made_up()
    assert not [*tmp_path.iterdir()]
