"""The `replays` table: what each replay says, and nothing that a rule makes of it."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from counterplay.broodwar.replay.header import Header, Slot
from counterplay.broodwar.replay.reader import Replay
from counterplay.broodwar.replay.terrain import Terrain
from counterplay.library import parquet

_GAMES_AT_A_TIME = 256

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
}
_ORDER = np.dtype(
    {
        "names": ["frame", "player", "kind", "id", "x", "y", "actor"],
        "formats": ["<u4", "u1", "u1", "<u2", "<u2", "<u2", "<u2"],
    }
)
"""The format's own: it must stay as it is, whatever becomes of the parser's."""
_RESOURCE = np.dtype([("x", "<u2"), ("y", "<u2"), ("minerals", "<u4")])


def to_table(replays: Mapping[str, Replay]) -> pa.Table:
    """A row for each replay, under its game's id."""
    table = pa.Table.from_pylist([_row(*each) for each in replays.items()], pa.schema(_PLAIN))
    fields = [each.terrain.fields if each.terrain else np.empty((3, 0), int) for each in replays.values()]
    orders = np.frombuffer(b"".join(each.orders.tobytes() for each in replays.values()), _ORDER)
    resources = np.rec.fromarrays(np.concatenate(fields, axis=1), dtype=_RESOURCE)
    table = table.append_column("resources", _lists(resources, [each.shape[1] for each in fields]))
    return table.append_column("orders", _lists(orders, [len(each.orders) for each in replays.values()]))


def stored(path: Path) -> Iterator[dict[str, Replay]]:
    """A part's replays by id, some at a time, as a whole part takes a gigabyte."""
    return map(from_table, parquet.batches(path, _GAMES_AT_A_TIME))


def from_table(table: pa.Table) -> dict[str, Replay]:
    rows = table.select(list(_PLAIN)).to_pylist()
    orders, resources = _records(table["orders"], _ORDER), _records(table["resources"], _RESOURCE)
    return {row["id"]: _replay(row, *more) for row, *more in zip(rows, orders, resources, strict=True)}


def _row(game: str, replay: Replay) -> dict[str, object]:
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
