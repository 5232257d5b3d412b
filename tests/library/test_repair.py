"""What backups, sync tools and bad disks do to a library loses no game, and nothing passes in silence."""

import shutil
import warnings
from pathlib import Path

import pytest
from library.made_up import LURKER, MUTA, as_format_1, contents, duel, save, whole_games

import counterplay as cp
from counterplay.library import merging

pytestmark = pytest.mark.filterwarnings("error::counterplay.CounterplayWarning")


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """Six games in three parts, each read from `LastReplay.rep`; and a backup from after the third."""
    root = tmp_path_factory.mktemp("repair")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(merging, "SMALL_PART_GAMES", 2)
        for day in range(6):
            game = duel(day, "Fox" + "x" * day, plan=LURKER if day % 2 else MUTA)
            cp.Library(root / "library").ingest(save(root / "in", {"LastReplay.rep": game}))
            if day == 2:
                shutil.copytree(root / "library", root / "backup")
    return root


@pytest.fixture
def path(made, tmp_path):
    return shutil.copytree(made / "library", tmp_path / "library")


def flip(file, where=0.5):
    content = bytearray(file.read_bytes())
    content[int(len(content) * where)] ^= 4
    file.write_bytes(content)


def restore(path, made, *names):
    for name in names:
        shutil.rmtree(path / name)
        shutil.copytree(made / "backup" / name, path / name)


def check_whole(path, made):
    assert cp.Library(path).search() == cp.Library(made / "library").search()
    assert whole_games(path) == whole_games(made / "library")
    assert contents(path) == contents(made / "library")
    assert cp.Library(path).ingest(made / "in").added == 0


def conflict(path, made):
    """The sync tool kept the other machine's table under the usual name."""
    table = path / "replays" / "000001.parquet"
    table.rename(table.with_name("000001 (1).parquet"))
    shutil.copy(made / "backup" / "replays" / table.name, table)


FAULTS = {
    "restored": (lambda path, made: restore(path, made, "replays"), "000002.parquet is missing"),
    "missing": (lambda path, _: (path / "replays/000000.parquet").unlink(), "000000.parquet is missing"),
    "conflict": (conflict, r"000001 \(1\).parquet is not one of its parts"),
    "flipped": (lambda path, _: flip(path / "replays/000001.parquet", 0.01), "000001.parquet is damaged"),
    "emptied": (lambda path, _: (path / "replays/000002.parquet").write_bytes(b""), "is damaged"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_games_come_back_from_their_originals(path, made, fault):
    harm, message = FAULTS[fault]
    harm(path, made)
    with pytest.warns(cp.CounterplayWarning, match=f"{message}.*none lost"):
        cp.Library(path).search()
    check_whole(path, made)


@pytest.mark.parametrize("fault", FAULTS)
def test_also_where_the_library_cannot_be_written(path, made, fault):
    harm, message = FAULTS[fault]
    harm(path, made)
    (path / ".lock").unlink()
    (path / ".lock").mkdir()  # Not even root can open it.
    before = sorted(path.rglob("*"))
    with pytest.warns(cp.CounterplayWarning, match=message):
        assert whole_games(path) == whole_games(made / "library")
    assert sorted(path.rglob("*")) == before


def test_a_missing_part_keeps_its_number_and_can_come_back(path, made, tmp_path):
    away = (path / "replays/000002.parquet").rename(tmp_path / "away")
    with pytest.warns(cp.CounterplayWarning):
        cp.Library(path).search()
    assert not (path / "replays/000002.parquet").exists()
    away.rename(path / "replays/000002.parquet")
    with pytest.warns(cp.CounterplayWarning, match="goes to set-aside"):
        cp.Library(path).search()
    check_whole(path, made)
    assert (path / "set-aside/replays/000002.parquet").exists()


@pytest.mark.parametrize("where", [0.02, 0.3, 0.9])
@pytest.mark.parametrize(
    "file",
    ["players/000001.parquet", "timelines/000000.bin", "seen/000002.txt", "counterplay-library.json"],
)
def test_a_flipped_bit_in_a_derived_file_changes_nothing(path, made, file, where):
    flip(path / file, where)
    if file.endswith("json") and where == 0.02:  # It may now name another format.
        (path / file).write_bytes(b"\0" * 100)
    with warnings.catch_warnings(action="ignore"):
        assert cp.Library(path).history("fox") == cp.Library(made / "library").history("fox")
        check_whole(path, made)


def test_older_derived_files_are_not_believed(path, made):
    restore(path, made, "players", "timelines", "seen")
    check_whole(path, made)


def test_a_manifest_with_a_wrong_letter_in_its_name_is_no_later_release(path):
    manifest, games = path / "counterplay-library.json", cp.Library(path).search()
    manifest.write_text(manifest.read_text().replace("counterplay library", "counterplay librarx"))
    assert cp.Library(path).search() == games


def test_a_lost_manifest_is_written_again(path, made):
    (path / "counterplay-library.json").unlink()
    assert cp.Library(path).ingest(made / "in").added == 0
    check_whole(path, made)


def test_what_cannot_be_brought_back_is_said_until_the_next_ingest(path, made):
    restore(path, made, "replays", "archives")
    for _ in range(2):
        with pytest.warns(cp.CounterplayWarning, match="2 of its games could not be brought back"):
            assert len(cp.Library(path).search()) == 4  # The last one's file is still there.
    with pytest.warns(cp.CounterplayWarning):
        assert cp.Library(path).ingest(save(path.with_name("found"), [duel(4, "Foxxxxx")])).added == 1
    assert len(cp.Library(path).search()) == 5


@pytest.mark.parametrize("harm", [flip, Path.unlink])
def test_a_lost_original_is_read_again_or_else_leaves_the_summary(path, made, harm):
    for archive in list(path.glob("archives/*")):
        harm(archive)
    with pytest.warns(cp.CounterplayWarning):
        games = whole_games(path)
    assert [stream is not None for _, stream in games] == [False] * 5 + [True]
    right = whole_games(made / "library")
    assert [game.players[0].strategy for game, _ in games] == [game.players[0].strategy for game, _ in right]
    assert cp.Library(path).ingest(save(path.with_name("found"), [duel(0)])).replaced == 1


def test_a_damaged_map_is_stored_again_with_the_next_game_on_it(path, made):
    flip(next(path.glob("maps/*")))
    assert [stream for _, stream in whole_games(path)] == [s for _, s in whole_games(made / "library")]
    assert "expansion#1" in next(cp.Library(path).games()).players[0].timeline.first
    cp.Library(path).ingest(save(path.with_name("more"), [duel(9)]))
    assert next(path.glob("maps/*")).read_bytes() == next(made.glob("library/maps/*")).read_bytes()


def test_a_missing_part_of_format_1_is_read_again_from_the_files_that_it_named(tmp_path, monkeypatch):
    monkeypatch.setattr(merging, "SMALL_PART_GAMES", 1)
    library = cp.Library(tmp_path / "library")
    for day in range(3):
        library.ingest(save(tmp_path / str(day), [duel(day)]))
    right = library.search()
    as_format_1(library.path)
    (library.path / "replays/000001.parquet").unlink()
    with pytest.warns(cp.CounterplayWarning, match="000001.parquet is missing"):
        assert library.search() == right


@pytest.mark.parametrize("file", ["players/000000.parquet", "replays/000000.parquet", "seen/000000.txt"])
def test_a_folder_that_is_no_library_is_left_alone(made, tmp_path, command, file):
    save((tmp_path / file).parent, {Path(file).name: b"somebody's data"})
    before = sorted(tmp_path.rglob("*"))
    done = command("ingest", made / "in", "--library", tmp_path)
    assert (done.status, "is no library" in done.err) == (2, True)
    assert sorted(tmp_path.rglob("*")) == before
