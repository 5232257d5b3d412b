"""Many timelines of one faction as arrays, with a column for each. A side is one player's game."""

import struct
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from itertools import chain, repeat

import numpy as np
from numpy.typing import NDArray

from counterplay.errors import UsageError
from counterplay.strategy.game.catalog import Catalog, Faction
from counterplay.strategy.game.clock import LAST_FRAME
from counterplay.strategy.game.item import PLACES
from counterplay.strategy.inference.entries import Floats
from counterplay.strategy.inference.structs import NEVER
from counterplay.strategy.timeline import Timeline, corrected

_LEFT_OUT = -1


@dataclass(frozen=True, slots=True)
class Sides:
    first: Floats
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
    rival: Floats
    """The opponent's orders of the watched items. Minus infinity throughout, if the source lacks his side."""

    def __len__(self) -> int:
        return len(self.end)

    def __getitem__(self, cases: NDArray[np.intp] | NDArray[np.bool_] | slice) -> "Sides":
        return Sides(*(getattr(self, each.name)[..., cases] for each in fields(self)))


def stack(
    timelines: Sequence[Timeline],
    catalog: Catalog,
    faction: Faction,
    at: Sequence[int] | None = None,
    *,
    as_ordered: bool = False,
) -> Sides:
    """With hindsight; or, with a frame for each in `at`, with what was cancelled after it still standing.

    Items are timed by their real starts if the catalog asks for those, unless `as_ordered`.
    """
    by_starts = catalog.is_timed_by_starts and not as_ordered
    own, rivals = [each.first for each in timelines], [each.rival or {} for each in timelines]
    has_starts = [by_starts and each.starts is not None for each in timelines]
    if any(has_starts):
        moments: Sequence[int | None] = at or [None] * len(timelines)
        own = [*map(corrected, own, [each.starts for each in timelines], moments)]
        rivals = [*map(corrected, rivals, [each.rival_starts for each in timelines], moments)]

    def row_of(name: str) -> int:
        # A file may be of a game with more items than this catalog. What a person typed must be right.
        if not faction.find(name) and all(each.file for each in timelines if name in each.first):
            return _LEFT_OUT
        return faction.row[faction.first_ordered(catalog.item(faction, name)).key]

    def by_key(name: str) -> str:
        keys = [
            each.first_ordered(item).key for each in catalog.factions.values() if (item := each.find(name))
        ]
        return keys[0] if len(keys) == 1 else name

    first = _table(own, _Lookup(row_of, faction.row), len(faction.items))
    rivals = [
        each if each.keys() <= catalog.keys else {by_key(name): each[name] for name in each}
        for each in rivals
    ]
    watched = _frames(
        (map(each.get, catalog.watched, repeat(NEVER)) for each in rivals), len(rivals) * len(catalog.watched)
    )
    rival = watched.reshape(len(rivals), len(catalog.watched)).T.copy()
    rival[:, [each.rival is None for each in timelines]] = -NEVER

    kinds: dict[frozenset[str], int] = {}
    numbers = [kinds.setdefault(each.uncovered, len(kinds)) for each in timelines]
    covered = np.array([[key not in kind for kind in kinds] for key in faction.row], bool)[:, numbers]
    played = np.array([[item.played] for item in faction.items])
    covered &= ~played | has_starts | (first < NEVER)
    first[~covered] = NEVER
    _add_derived(first, faction)

    cut_off = np.array([NEVER if each.end is None else each.end for each in timelines], np.float32)
    opponents = _Lookup(lambda name: catalog.faction_number(name and catalog.faction(name).name))
    eras = _Lookup(lambda name: catalog.era_number(name and name.casefold()))
    return Sides(
        first,
        covered,
        np.array([each.last_frame for each in timelines], np.float32),
        cut_off,
        np.array([not each.cut for each in timelines], bool),
        np.array([opponents[each.opponent] for each in timelines], np.intp),
        np.array([eras[each.era] for each in timelines], np.intp),
        rival,
    )


def stack_places(timelines: Sequence[Timeline], catalog: Catalog, faction: Faction) -> NDArray[np.int8]:
    """Each building's place in `PLACES`. Where none is known, a hall is at the natural, the rest at home."""
    usual = [faction.placed(item, "natural") and not item.counts_as for item in faction.items]
    row = [
        PLACES.index(item.place or ("natural" if is_hall else "main"))
        for item, is_hall in zip(faction.items, usual, strict=True)
    ]
    places = np.tile(np.array(row, np.int8)[:, None], len(timelines))
    for case, timeline in enumerate(timelines):
        known = timeline.starts if catalog.is_timed_by_starts and timeline.starts else timeline
        for key, place in known.places.items():
            if key in faction.row:
                places[faction.row[key], case] = PLACES.index(place)
    return places


class _Lookup(dict[str | None, int]):
    """Numbers by name. A name that it lacks is worked out once."""

    def __init__(self, work_out: Callable[[str], int], known: Mapping[str, int] | None = None) -> None:
        super().__init__((known or {}).items())
        self._work_out = work_out

    def __missing__(self, name: str) -> int:
        self[name] = self._work_out(name)
        return self[name]


def _frames(runs: Iterable[Iterable[float]], count: int) -> Floats:
    try:
        frames = np.frombuffer(struct.pack(f"{count}f", *chain.from_iterable(runs)), np.float32)
    except (struct.error, OverflowError) as error:
        raise UsageError(f"a timeline gives its items' times as whole frames ({error})") from error
    if not ((frames >= 0) & ((frames <= LAST_FRAME) | (frames == NEVER))).all():
        raise UsageError(f"a timeline's frames run from 0 to {LAST_FRAME:,}")
    return frames


def _table(orders: Sequence[Mapping[str, int]], rows: _Lookup, height: int) -> Floats:
    sizes = [*map(len, orders)]
    frames = _frames((each.values() for each in orders), sum(sizes))
    places = np.frombuffer(
        struct.pack(f"{sum(sizes)}h", *map(rows.__getitem__, chain.from_iterable(orders))), np.int16
    )
    table = np.full((height + 1, len(orders)), NEVER, np.float32)
    table[places, np.arange(len(orders)).repeat(sizes)] = frames
    return table[:_LEFT_OUT]


def _add_derived(first: Floats, faction: Faction) -> None:
    """A threat or a sign comes with the first of its members."""
    others = first[[row for row, item in enumerate(faction.items) if not item.members]]
    for item in faction.derived:
        given = first[faction.row[item.key]]
        members = first[[faction.row[key] for key in item.members]].min(axis=0)
        # One that shares its frame with another item came from that, by another catalog's list of members.
        alone = np.flatnonzero((members == NEVER) & (given < NEVER))
        alone = alone[(others[:, alone] != given[alone]).all(axis=0)]
        members[alone] = given[alone]
        given[:] = members
