"""Writing one part: its `replays` table, the files derived from that, and its line in the manifest."""

import zlib
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from itertools import chain

import msgspec
import pyarrow as pa

from counterplay.files import replacing
from counterplay.library.folder import DERIVED, Folder, Manifest, Part, footer_checksum
from counterplay.library.labelling import Labelled, in_groups, label_replays, player_table
from counterplay.library.parquet import GROUP_GAMES, read_table, table_bytes
from counterplay.library.replay_table import StoredReplay, read_entries, to_table, with_locations
from counterplay.library.restoring import originals_of, restored
from counterplay.library.revision import rules_revision
from counterplay.workers import spread, workers_for

GAMES_FOR_A_WORKER = 256
"""Starting a process takes as long as reading this many replays."""


def write_part(
    folder: Folder,
    manifest: Manifest,
    name: str,
    games: Sequence[tuple[StoredReplay, Labelled]] = (),
    stamps: Iterable[str] = (),
) -> None:
    """Add games, or replace those of the same ids. The others are labelled again if they need it.

    The caller holds the lock. A crash leaves files that the manifest does not vouch for, and so a repair.
    """
    old = manifest.parts.get(name)
    part = msgspec.structs.replace(old) if old else Part(0, 0, 0)
    seen = (old and folder.derived("seen", name, old)) or b""
    contents = {"seen": b"\n".join(dict.fromkeys([*seen.split(), *map(str.encode, stamps)]))}
    if games:
        table = to_table([entry for entry, _ in games])
        if old:
            table = _updated(with_locations(read_table(folder.file("replays", name))), table)
        contents["replays"] = table_bytes(table, row_group_size=GROUP_GAMES, use_dictionary=False)
        part.games, part.checksum = len(table), zlib.crc32(contents["replays"])
    if games or not folder.is_labelled(name, part):
        contents |= _derived(folder, name, old, {entry.id: labelled for entry, labelled in games})
        part.rules = rules_revision()

    with ExitStack() as drafts:  # All are drafted before any lands, for a disk that fills up.
        for kind, content in contents.items():
            drafts.enter_context(replacing(folder.file(kind, name))).write_bytes(content)
    part.footer = footer_checksum(folder.file("replays", name))
    part.derived = part.derived | {kind: zlib.crc32(contents[kind]) for kind in DERIVED if kind in contents}
    manifest.parts[name], manifest.last_part = part, max(manifest.last_part, int(name))
    folder.save(manifest)


def _derived(folder: Folder, name: str, old: Part | None, new: Mapping[str, Labelled]) -> dict[str, bytes]:
    is_labelled = old is not None and folder.is_labelled(name, old)
    if old and not is_labelled:
        groups = read_entries(folder.file("replays", name))
        calls = ((folder, [entry for entry in entries if entry.id not in new]) for entries in groups)
        jobs = workers_for((old.games - len(new)) // GAMES_FOR_A_WORKER)
        new = dict(pair for pairs in spread(_labelled, calls, jobs=jobs) for pair in pairs) | dict(new)
    # Timelines are only ever appended, so that a reader finds them where his older table says.
    earlier = folder.file("timelines", name).read_bytes() if is_labelled else b""
    players = player_table(new, start=len(earlier))
    if is_labelled:
        players = _updated(read_table(folder.file("players", name)), players)
    timelines = b"".join([earlier, *(each.timelines for each in new.values())])
    return {"players": table_bytes(players), "timelines": timelines}


def _labelled(folder: Folder, entries: Sequence[StoredReplay]) -> list[tuple[str, Labelled]]:
    originals = originals_of(folder, entries)
    replays = (restored(folder, each, each.original and originals.get(each.original)) for each in entries)
    labelled = chain.from_iterable(map(label_replays, in_groups(replays)))
    return list(zip((each.id for each in entries), labelled, strict=True))


def _updated(old: pa.Table, new: pa.Table) -> pa.Table:
    replaced = set(new["id"].to_pylist())
    stays = pa.array([game not in replaced for game in old["id"].to_pylist()], pa.bool_())
    return pa.concat_tables([old.filter(stays).cast(new.schema), new])
