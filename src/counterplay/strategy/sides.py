"""Many timelines of one faction as arrays, with the batch as the last axis."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from functools import lru_cache
from itertools import chain, repeat

import numpy as np
from numpy.typing import NDArray

from counterplay.strategy.arrays import NEVER, Floats, Frames
from counterplay.strategy.catalog import Catalog, Faction
from counterplay.strategy.item import PLACES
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
    covered = np.frombuffer(b"".join([_covered(faction, each.uncovered) for each in timelines]), bool)
    ends = [(each.last_frame, NEVER if each.end is None else each.end) for each in timelines]
    end, cut_off = np.array(ends, np.float32).reshape(-1, 2).T
    return Sides(
        _frames([each.first for each in timelines], faction.row),
        covered.reshape(-1, len(faction.items)).T.copy(),
        end,
        cut_off,
        np.array([not each.cut for each in timelines], bool),
        np.array([catalog.faction_number(each.opponent) for each in timelines], np.intp),
        np.array([catalog.era_number(each.era) for each in timelines], np.intp),
        _rivals([each.rival for each in timelines], catalog.watched),
    )


def _frames(orders: Sequence[Mapping[str, int]], row: Mapping[str, int]) -> Frames:
    spare = len(row)  # Where unknown items go.
    rows = np.fromiter(map(row.get, chain.from_iterable(orders), repeat(spare)), np.intp)
    cases = np.arange(len(orders)).repeat([*map(len, orders)])
    frames = np.full((spare + 1, len(orders)), NEVER)
    frames[rows, cases] = np.fromiter(chain.from_iterable([each.values() for each in orders]), np.intp)
    return frames[:spare]


def _rivals(orders: Sequence[Mapping[str, int] | None], watched: Sequence[str]) -> Frames:
    unknown, never = [-math.inf] * len(watched), repeat(math.inf)
    rows = [unknown if each is None else map(each.get, watched, never) for each in orders]
    return np.fromiter(chain.from_iterable(rows), np.float32).reshape(len(orders), len(watched)).T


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
