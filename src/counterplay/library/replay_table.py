"""The `replays` table: a summary of each replay, and where its original is. No rule has a part in it."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from counterplay.broodwar.replay.header import Header, Slot
from counterplay.broodwar.replay.reader import Replay
from counterplay.broodwar.replay.terrain import Terrain
from counterplay.library.archive import Location
from counterplay.library.parquet import row_groups, rows_at

_SLOT = {
    "number": pa.uint16(),
    "id": pa.uint8(),
    "name": pa.string(),
    "race": pa.string(),
    "team": pa.uint8(),
    "computer": pa.bool_(),
}
_PLAIN = {
    "id": pa.string(),
    "file": pa.string(),
    "generation": pa.string(),
    "frames": pa.uint32(),
    "seed": pa.uint32(),
    "title": pa.string(),
    "host": pa.string(),
    "map_title": pa.string(),
    "map_width": pa.uint16(),
    "map_height": pa.uint16(),
    "game_type": pa.string(),
    "slots": pa.list_(pa.struct(_SLOT)),
    "starts": pa.list_(pa.struct({"slot": pa.uint8(), "x": pa.uint16(), "y": pa.uint16()})),
    "archive": pa.string(),
    "member": pa.int32(),
}
_ORDER = np.dtype(
    {
        "names": ["frame", "player", "kind", "id", "x", "y", "actor"],
        "formats": ["<u4", "u1", "u1", "<u2", "<u2", "<u2", "<u2"],
    }
)
"""The format's own: it must stay as it is, whatever becomes of the parser's."""
_IS_KEPT = np.isin(np.arange(256), (12, 31, 35, 42, 48, 50, 53, 71, 87, 90))
"""The kinds of order that the format holds."""
_RESOURCE = np.dtype([("x", "<u2"), ("y", "<u2"), ("minerals", "<u4")])


class StoredReplay(NamedTuple):
    """A row of the table."""

    id: str
    summary: Replay
    original: Location | None
    """None for a game that format 1 stored, until its file is found again."""


def summarised(replay: Replay) -> Replay:
    """Only what the table holds: the header, the production orders, the start locations and the resources."""
    orders = replay.orders[_IS_KEPT[replay.orders["kind"]]][list(_ORDER.names or ())].astype(_ORDER)
    terrain = replay.terrain and Terrain(replay.terrain.starts, replay.terrain.fields)
    return Replay(replay.file, replay.header, orders, terrain)


def to_table(entries: Sequence[StoredReplay]) -> pa.Table:
    table = pa.Table.from_pylist([_row(*each) for each in entries], pa.schema(_PLAIN))
    replays = [each.summary for each in entries]
    fields = [each.terrain.fields if each.terrain else np.empty((3, 0), int) for each in replays]
    orders = np.frombuffer(b"".join(each.orders.tobytes() for each in replays), _ORDER)
    resources = np.rec.fromarrays(np.concatenate(fields, axis=1), dtype=_RESOURCE)
    table = table.append_column("resources", _lists(resources, [each.shape[1] for each in fields]))
    return table.append_column("orders", _lists(orders, [len(each.orders) for each in replays]))


def read_entries(path: Path) -> Iterator[list[StoredReplay]]:
    """A part's rows, some at a time, as a whole part takes a gigabyte."""
    return map(from_table, row_groups(path))


def entries_at(path: Path, rows: Sequence[int]) -> list[StoredReplay]:
    """Some of a part's rows, by their positions, in order."""
    return [entry for table in rows_at(path, rows) for entry in from_table(table)]


def from_table(table: pa.Table) -> list[StoredReplay]:
    rows = with_locations(table).select(list(_PLAIN)).to_pylist()
    orders, resources = _records(table["orders"], _ORDER), _records(table["resources"], _RESOURCE)
    return [
        StoredReplay(
            row["id"], _replay(row, *more), row["archive"] and Location(row["archive"], row["member"])
        )
        for row, *more in zip(rows, orders, resources, strict=True)
    ]


def with_locations(table: pa.Table) -> pa.Table:
    """A table of format 1 gains the columns that say where the originals are."""
    for place, (name, kind) in enumerate(_PLAIN.items()):
        if name in ("archive", "member") and name not in table.column_names:
            table = table.add_column(min(place, table.num_columns), name, pa.nulls(len(table), kind))
    return table


def _row(game: str, replay: Replay, original: Location | None) -> dict[str, object]:
    header = replay.header
    return {
        "id": game,
        "file": replay.file,
        "generation": header.generation,
        "frames": header.frames,
        "seed": header.seed,
        "title": header.title,
        "host": header.host,
        "map_title": header.map,
        "map_width": header.map_tiles[0],
        "map_height": header.map_tiles[1],
        "game_type": header.game_type,
        "slots": [{name: getattr(slot, name) for name in _SLOT} for slot in header.slots],
        "starts": [(slot, *at) for slot, at in replay.terrain.starts.items()] if replay.terrain else [],
        "archive": original and original.archive,
        "member": original and original.member,
    }


def _replay(row: dict[str, Any], orders: NDArray[np.void], resources: NDArray[np.void]) -> Replay:
    header = Header(
        **{name: row[name] for name in ("generation", "frames", "seed", "title", "host", "game_type")},
        map=row["map_title"],
        map_tiles=(row["map_width"], row["map_height"]),
        slots=tuple(Slot(**slot) for slot in row["slots"]),
    )
    starts = {start["slot"]: (start["x"], start["y"]) for start in row["starts"]}
    fields = np.array([resources["x"], resources["y"], resources["minerals"]], np.int64)
    return Replay(row["file"], header, orders, Terrain(starts, fields) if starts else None)


def _lists(records: NDArray[np.void], lengths: Sequence[int]) -> pa.ListArray:
    names = records.dtype.names or ()
    values = pa.StructArray.from_arrays([np.ascontiguousarray(records[name]) for name in names], names)
    return pa.ListArray.from_arrays(np.cumsum([0, *lengths], dtype=np.int32), values)


def _records(column: pa.ChunkedArray, dtype: np.dtype[np.void]) -> list[NDArray[np.void]]:
    lists = column.combine_chunks()
    records = np.empty(len(lists.values), dtype)
    for name in dtype.names or ():
        records[name] = lists.values.field(name).to_numpy()
    return [records[start:stop] for start, stop in pairwise(lists.offsets.to_pylist())]
