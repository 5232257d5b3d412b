"""Many timelines of one faction as arrays, with the batch as the last axis."""

import math
import struct
from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import lru_cache
from itertools import repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from counterplay.strategy.arrays import Floats, Frames
from counterplay.strategy.game.catalog import Catalog, Faction
from counterplay.strategy.game.item import PLACES
from counterplay.strategy.timeline import Timeline


@dataclass(frozen=True, slots=True)
class Sides:
    first: Frames
    """Infinity where no order is known."""
    covered: NDArray[np.bool_]
    end: Floats
    """Its last order, for a game whose end is not known."""
    cut_off: Floats
    """After this frame, orders would be missing from the record. Infinity where the end is not known."""
    over: NDArray[np.bool_]
    """Whether the game itself ended at `end`."""
    opponent: NDArray[np.intp]
    era: NDArray[np.intp]
    rival: Frames
    """The opponent's orders of the watched items. Minus infinity throughout, if the source lacks his side."""

    def __len__(self) -> int:
        return len(self.end)

    def __getitem__(self, cases: NDArray[np.intp] | NDArray[np.bool_] | slice) -> "Sides":
        return Sides(*(getattr(self, each.name)[..., cases] for each in fields(self)))


def stack(timelines: Sequence[Timeline], catalog: Catalog, faction: Faction) -> Sides:
    """Items that the catalog does not know are left out."""
    items, watched = len(faction.items), len(catalog.watched)
    columns = [each.packed.get(faction) or _pack(each, catalog, faction) for each in timelines]
    table = _joined(columns, items + watched + 5, np.float32)
    covered = _joined([_covered(faction, each.uncovered) for each in timelines], items, bool)
    numbers = table[-2:].astype(np.intp)
    end, cut_off, over = table[-5], table[-4], table[-3].astype(bool)
    return Sides(table[:items], covered, end, cut_off, over, numbers[0], numbers[1], table[items:-5])


def _pack(timeline: Timeline, catalog: Catalog, faction: Faction) -> bytes:
    """Kept with the timeline, since this takes as long as the rest of a forecast, and is asked for again."""
    row, rival, watched = faction.row, timeline.rival, catalog.watched
    column: list[float] = [math.inf] * len(row)
    for key, frame in timeline.first.items():
        if key in row:
            column[row[key]] = frame
    column += [-math.inf] * len(watched) if rival is None else map(rival.get, watched, repeat(math.inf))
    column += timeline.last_frame, math.inf if timeline.end is None else timeline.end, not timeline.cut
    column += catalog.faction_number(timeline.opponent), catalog.era_number(timeline.era)
    return timeline.packed.setdefault(faction, struct.pack(f"{len(column)}f", *column))


def _joined(columns: list[bytes], height: int, kind: type) -> NDArray[Any]:
    return np.ndarray((len(columns), height), kind, b"".join(columns)).T.copy()


@lru_cache  # A source has one set of uncovered items, which its timelines share.
def _covered(faction: Faction, uncovered: frozenset[str]) -> bytes:
    return bytes(key not in uncovered for key in faction.row)


def stack_places(timelines: Sequence[Timeline], faction: Faction) -> NDArray[np.int8]:
    """Each building's place in `PLACES`. Where none is known, a hall is at the natural, the rest at home."""
    usual = [faction.placed(item, "natural") and not item.counts_as for item in faction.items]
    row = [
        PLACES.index(item.place or ("natural" if is_hall else "main"))
        for item, is_hall in zip(faction.items, usual, strict=True)
    ]
    places = np.tile(np.array(row, np.int8)[:, None], len(timelines))
    for case, timeline in enumerate(timelines):
        for key, place in timeline.places.items():
            if key in faction.row:
                places[faction.row[key], case] = PLACES.index(place)
    return places
