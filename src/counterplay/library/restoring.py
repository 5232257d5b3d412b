"""A stored game as its file gave it: the original's bytes go through the same reader."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from counterplay.broodwar.replay.reader import Replay, parse_replay
from counterplay.errors import InputError
from counterplay.library.archive import Location, Original, joined, read_originals
from counterplay.library.folder import Folder
from counterplay.library.replay_table import StoredReplay


def originals_of(folder: Folder, entries: Sequence[StoredReplay]) -> dict[Location, Original]:
    """Those that can be read."""
    wanted: dict[str, list[int]] = {}
    for archive, member in filter(None, (each.original for each in entries)):
        wanted.setdefault(archive, []).append(member)
    return {
        location: original
        for archive, members in wanted.items()
        for location, original in read_originals(folder, archive, members).items()
    }


def restored(folder: Folder, entry: StoredReplay, original: Original | None) -> Replay:
    """The whole replay. The summary stands in for whatever of it the library lacks."""
    if original:
        with suppress(InputError):
            replay = parse_replay(entry.summary.file, joined(folder, original))
            return replay if replay.terrain else replace(replay, terrain=entry.summary.terrain)
    return entry.summary
