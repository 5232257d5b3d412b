"""Whole games out of a library, as `read_game` would give them from their files."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

from counterplay.broodwar.game import Game, interpret
from counterplay.broodwar.replay.reader import Replay, parse_replay
from counterplay.errors import InputError, UsageError, did_you_mean
from counterplay.library.access import Snapshot
from counterplay.library.archive import joined, read_originals
from counterplay.library.parquet import DAMAGE, read_table
from counterplay.library.records import file_name
from counterplay.library.replay_table import StoredReplay, entries_at, read_entries
from counterplay.library.restoring import originals_of, restored

MOST_LISTED = 5


def all_games(view: Snapshot) -> Iterator[Game]:
    for table in view.replays():
        for entries in read_entries(table):
            yield from _whole(view, entries)


def one_game(view: Snapshot, key: str) -> Game:
    """The game with this id, or from the file with this name or path."""
    if replay := _by_id(view, key):
        return interpret(replay)
    names = []

    def is_meant(game: str, file: str) -> bool:
        names.append(file_name(file))
        return key in (game, file) or key.casefold() == names[-1].casefold()

    if not (found := _entries(view, is_meant)):
        raise UsageError(f"{view.folder}: has no game with the id or file {key!r}.{did_you_mean(key, names)}")
    if len(found) > 1:
        newest = sorted(found, key=lambda each: -each.summary.header.seed)[:MOST_LISTED]
        raise UsageError(
            f"{len(found):,} games came from a file called {key!r}. Give the id of one. "
            f"The newest are {'; '.join(map(_described, newest))}"
        )
    return next(_whole(view, found))


def _by_id(view: Snapshot, key: str) -> Replay | None:
    """Straight from its original, whose own checksums vouch for it. None unless all is in order."""
    with suppress(InputError, *DAMAGE):
        for part in reversed(view.manifest.parts):
            table = read_table(view.folder.file("replays", part), ["id", "file", "archive", "member"])
            if key in (ids := table["id"].to_pylist()):
                _, file, archive, member = table.slice(ids.index(key), 1).to_pylist()[0].values()
                [original] = read_originals(view.folder, archive, [member]).values()
                replay = parse_replay(file, joined(view.folder, original))
                return replay if replay.terrain else None
    return None


def _entries(view: Snapshot, is_wanted: Callable[[str, str], bool]) -> list[StoredReplay]:
    """The rows that pass a test of their id and file."""
    found = []
    for table in view.replays():
        games = zip(*read_table(table, ["id", "file"]).to_pydict().values(), strict=True)
        if rows := [row for row, game in enumerate(games) if is_wanted(*game)]:
            found += entries_at(table, rows)
    return found


def _whole(view: Snapshot, entries: Sequence[StoredReplay]) -> Iterator[Game]:
    originals = originals_of(view.folder, entries)
    if damaged := {
        each.original.archive for each in entries if each.original and each.original not in originals
    }:
        view.mend(damaged)
        ids = {each.id for each in entries}
        entries = _entries(view, lambda game, _: game in ids)
        originals = originals_of(view.folder, entries)
    for entry in entries:
        yield interpret(restored(view.folder, entry, entry.original and originals.get(entry.original)))


def _described(entry: StoredReplay) -> str:
    header = entry.summary.header
    day = f"{header.date:%Y-%m-%d %H:%M}, " if header.date else ""
    return f"{entry.id} ({day}{', '.join(slot.name for slot in header.slots)})"
