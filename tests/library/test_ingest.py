import json
import os
import shutil
import sys
import zipfile
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from library.made_up import LURKER, MUTA, QUIT, contents, duel, save

import counterplay as cp
from counterplay import files
from counterplay.library import folder, ingestion, labelling, merging, reading
from counterplay.library.folder import Folder


@pytest.fixture
def library(tmp_path):
    return cp.Library(tmp_path / "[my] library's *")


def test_files_folders_and_zips(tmp_path, library, command):
    one = save(tmp_path / "one", {"a.rep": duel(0)}) / "a.rep"
    save(tmp_path / "many" / "deep", {"B.REP": duel(1), "notes.txt": b"gg"})
    with zipfile.ZipFile(tmp_path / "many" / "pack.zip", "w") as archive:
        archive.writestr("../../escaped.rep", duel(2))
    before = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    done = command("ingest", one, tmp_path / "many", "--library", library.path)
    assert (done.status, done.out) == (0, f"Added 3 games to {library.path}.\n")
    assert [Path(game.file).name for game in library.search()] == ["escaped.rep", "B.REP", "a.rep"]
    others = (path for path in tmp_path.rglob("*") if path.is_file() and library.path not in path.parents)
    assert {path: path.read_bytes() for path in others} == before


def test_a_stored_game_is_the_game_that_was_read(tmp_path, library):
    replays = [duel(0), duel(1, "여우", generation="legacy", encoding="cp949"), duel(2, scenario=b"")]
    library.ingest(save(tmp_path / "in", replays))
    games = list(library.games())
    assert games == [cp.read_game(path) for path in sorted((tmp_path / "in").iterdir())]
    assert games[0].players[0].timeline.places["hatchery#2"] == "natural"
    assert games[2].replay.terrain is None


def test_real_games_come_back_whole(shared, library):
    paths = sorted((shared / "broodwar" / "replays").iterdir())[::10]
    assert not library.ingest(paths).errors
    for game in library.games():
        read = cp.read_game(game.file)
        assert (game, game.replay.header) == (read, read.replay.header)
        assert game.replay.stream == read.replay.stream


def test_a_game_whose_file_is_gone_comes_back_whole_by_id_or_name(tmp_path, library):
    source = save(tmp_path / "in", {"Final.rep": duel(0), "other.rep": duel(1, plan=LURKER)})
    read = cp.read_game(source / "Final.rep")
    library.ingest(source)
    shutil.rmtree(source)
    for key in library.search()[-1].id, "final.rep", source / "Final.rep":
        assert (library.game(key), library.game(key).replay.stream) == (read, read.replay.stream)
    assert len(list(library.path.glob("maps/*"))) == 1
    with pytest.raises(
        cp.UsageError, match=r"no game with the id or file 'finl.rep'. Did you mean 'Final.rep'"
    ):
        library.game("finl.rep")


def test_games_that_share_a_file_name_are_told_apart_by_id(tmp_path, library, command):
    for day in range(2):
        library.ingest(save(tmp_path / "in", {"LastReplay.rep": duel(day, "Fox" * (day + 1))}))
    late, early = library.search()
    with pytest.raises(
        cp.UsageError, match=rf"2 games came from .* {late.id} \(2024-01-02 12:00, FoxFox, Owl\)"
    ):
        library.game("LastReplay.rep")
    assert library.game(early.id).players[0].name == "Fox"


def test_only_new_and_changed_files_are_read(tmp_path, library, monkeypatch):
    library.ingest(save(tmp_path / "in", {"LastReplay.rep": duel(0), "kept.rep": duel(1)}))
    save(tmp_path / "in", {"LastReplay.rep": duel(2, plan=LURKER)})
    assert library.ingest(tmp_path / "in") == ingestion.Ingested(1, 0, 0, 1, ())
    monkeypatch.setattr(files.InputFile, "read", None)
    assert library.ingest(tmp_path / "in") == ingestion.Ingested(0, 0, 0, 2, ())
    assert len(library.search()) == 3
    assert len(list(library.path.glob("replays/*"))) == 1


@pytest.mark.parametrize("order", [("loser", "winner"), ("winner", "loser"), ("",)])
def test_a_game_saved_by_both_players_is_stored_once_in_full(tmp_path, library, order):
    save(tmp_path / "in" / "loser", [duel(0, frames=7700)] * 2)
    save(tmp_path / "in" / "winner", [duel(0, frames=7800, terran_adds=[(7705, QUIT)])])
    for name in order:
        library.ingest(tmp_path / "in" / name)
    [game] = library.search()
    assert (game.frames, game.winner) == (7800, "Fox")
    assert [len(table) for table in contents(library.path)] == [1, 2]


def test_other_games_with_the_same_start_time_and_players_are_all_kept(tmp_path, library):
    plans = [MUTA, LURKER, MUTA + ", 6:00 hatchery"]
    library.ingest(save(tmp_path / "a", [duel(0, plan=plan) for plan in plans[:2]]))
    result = library.ingest(save(tmp_path / "b", [duel(0, plan=plan) for plan in plans]))
    assert (result.added, result.repeated) == (1, 2)
    assert len({game.id for game in library.search()}) == 3


def test_a_moved_file_is_found_again(tmp_path, library):
    library.ingest(save(tmp_path / "old", [duel(0)]))
    assert library.ingest((tmp_path / "old").rename(tmp_path / "new")).replaced == 1
    assert [game.file for game in library.search()] == [str(tmp_path / "new" / "0000.rep")]


def test_bad_files_are_listed_with_causes_and_skipped(tmp_path, library, command, monkeypatch):
    bad = {"cut.rep": duel(0)[:200], "empty.rep": b"", "page.rep": b"<html>", "broken.zip": b"PK"}
    source = save(tmp_path / "in", bad | {"good.rep": duel(1)})
    with zipfile.ZipFile(source / "bomb.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("big.rep", bytes(2 << 20))
    monkeypatch.setattr(files, "ZIP_LIMIT_BYTES", 1 << 20)
    for added in 1, 0:
        done = command("ingest", source, tmp_path / "nowhere.rep", "--library", library.path, "--json")
        assert (done.status, done.records[0]["added"], len(done.records[0]["errors"])) == (1, added, 6)
        for cause in (
            *("cut.rep: is cut short", "empty.rep: is empty", "page.rep: is a web page"),
            *(
                "broken.zip: is not a readable zip",
                "bomb.zip: holds 2 MiB, past the limit",
                "nowhere.rep: no such",
            ),
        ):
            assert cause in done.err


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_a_file_name_in_another_code_page(tmp_path, library):
    library.ingest(save(tmp_path / "in", {os.fsdecode("여우.rep".encode("cp949")): duel(0)}))
    assert len(library.search()) == 1


def test_parts_fill_up(tmp_path, library, monkeypatch):
    monkeypatch.setattr(reading, "BATCH_FILES", 2)
    monkeypatch.setattr(ingestion, "PART_GAMES", 4)
    monkeypatch.setattr(merging, "SMALL_PART_GAMES", 3)
    source, steps = save(tmp_path / "in", map(duel, range(10))), []
    library.ingest(source, progress=lambda done, total: steps.append((done, total)))
    assert steps[-2:] == [(8, 10), (10, 10)]
    assert [len(pq.read_table(part)) for part in sorted(library.path.glob("replays/*"))] == [4, 4, 2]


@pytest.mark.parametrize(
    ("platform", "home"), [("win32", "Documents"), ("darwin", "Library/Application Support/Blizzard")]
)
def test_without_a_path_the_games_own_folder_is_read(tmp_path, library, monkeypatch, platform, home):
    monkeypatch.setattr("platformdirs.user_documents_path", lambda: tmp_path / "Documents")
    monkeypatch.setattr(Path, "home", lambda: tmp_path)
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", platform)
        with pytest.raises(cp.UsageError, match=r"there is no .*Replays"):
            library.ingest()
        save(tmp_path / home / "StarCraft" / "Maps" / "Replays" / "AutoSave", [duel(0)])
        folders = ingestion.game_folders()
    assert library.ingest(folders).added == 1


def test_a_newer_or_missing_library_is_refused_by_name(tmp_path, library, command):
    done = command("search", "--library", library.path)
    assert (done.status, library.path.exists()) == (1, False)
    assert "holds no library" in done.err
    library.ingest(save(tmp_path / "in", [duel(0)]))
    (library.path / folder.MANIFEST).write_text(json.dumps({"format": "counterplay library", "version": 3}))
    before = contents(library.path)
    for call in ["search"], ["ingest", tmp_path / "in"], ["evaluate", library.path]:
        done = command(*call, *["--library", library.path] * (call[0] != "evaluate"))
        assert done.status != 0
        assert "is a library of format 3" in done.err
    assert contents(library.path) == before


def test_train_evaluate_and_predict_take_a_library(tmp_path, library, command):
    source = save(tmp_path / "in", [duel(0), duel(1, plan=LURKER), duel(2, minerals=50_000)])
    library.ingest(source)
    stored, read = cp.read_games(library.path), cp.read_games(source)
    assert (stored.timelines, stored.skipped) == (read.timelines, read.skipped)
    assert (len(stored.timelines), len(stored.skipped)) == (4, 1)
    for call in ["evaluate", "--at", "3:00"], ["predict", "--at", "3:00"]:
        assert (
            command(*call, library.path, "--json").records == command(*call, source, "--json").records != []
        )


def test_a_long_ingest_holds_few_games_at_a_time_and_still_makes_large_parts(tmp_path, monkeypatch):
    monkeypatch.setattr(reading, "BATCH_FILES", 2)
    monkeypatch.setattr(ingestion, "PART_GAMES", 2)
    monkeypatch.setattr(ingestion, "LARGEST_PART_GAMES", 6)
    monkeypatch.setattr(merging, "SMALL_PART_GAMES", 1)
    held, merge = [], merging.merge
    monkeypatch.setattr(
        merging, "merge", lambda *given, **how: held.append(len(given[2])) or merge(*given, **how)
    )
    (library := cp.Library(tmp_path / "library")).ingest(save(tmp_path / "in", map(duel, range(24))))
    assert held == [2] * 12
    assert [part.games for part in Folder(library.path).manifest().parts.values()] == [2, 2, 4, 6, 6, 4]
    assert len([*library.games()]) == 24


def test_replays_that_expand_are_played_back_a_few_at_a_time(tmp_path, library, monkeypatch):
    monkeypatch.setattr(labelling, "GROUP_BYTES", 150_000)
    held, label = [], reading.label_replays
    monkeypatch.setattr(reading, "label_replays", lambda group: held.append(len(group)) or label(group))
    chatter = [(8000, b"\x5c" + bytes(81))] * 1000
    assert (
        library.ingest(save(tmp_path / "in", [duel(day, zerg_adds=chatter) for day in range(5)])).added == 5
    )
    assert held == [2, 2, 1]


def test_large_files_are_stored_a_few_at_a_time(tmp_path, library, monkeypatch):
    monkeypatch.setattr(reading, "BATCH_BYTES", 100_000)
    monkeypatch.setattr(ingestion, "MOST_HELD_BYTES", 200_000)
    with zipfile.ZipFile(tmp_path / "packed.zip", "w", zipfile.ZIP_DEFLATED) as packed:
        for day in range(5):
            packed.writestr(f"{day}.rep", duel(day) + bytes(100_000))
    stored = []
    library.ingest(packed.filename, progress=lambda *_: stored.append(len([*library.games()])))
    assert stored == [0, 2, 2, 4, 5]
