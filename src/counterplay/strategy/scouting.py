"""Simulated scouting: what would have been known of a real game, under some kind of fog.

Each setting is a range, from which every case draws its own value. Times are in horizons. The draws do not
depend on the frame asked about, so one seed at rising frames plays out one scout's game.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import groupby
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from counterplay.strategy.evidence import (
    EARLIEST,
    LATEST,
    NOT_AT_NATURAL,
    NOT_IN_MAIN,
    Evidence,
    from_replays,
    no_bounds,
)
from counterplay.strategy.game.catalog import Faction
from counterplay.strategy.game.item import PLACES
from counterplay.strategy.inference.bounds import DATED_WITHIN, WALK
from counterplay.strategy.inference.entries import Floats
from counterplay.strategy.inference.runner import Runner
from counterplay.strategy.inference.structs import NEVER, SCOUTED, Doubles
from counterplay.strategy.real_fog import RealFog, reports_of
from counterplay.strategy.rulebook import Rulebook
from counterplay.strategy.sides import Sides, stack, stack_places
from counterplay.strategy.timeline import Timeline

Range = tuple[float, float]

OVERLOOKED_AS_ABSENT = 0.12
"""A scout calls this share of what he overlooks absent. Mostly he knows where he did not look."""
_MAIN, _NATURAL, _PROXY = map(PLACES.index, ("main", "natural", "proxy"))


@dataclass(frozen=True, slots=True)
class Scene:
    """The games to be scouted."""

    faction: Faction
    horizon: int
    sides: Sides
    places: NDArray[np.int8]
    run: Runner
    reports: Callable[[int], Doubles]
    """For a case, what his opponent really saw. Empty if that is not known."""
    delays: Floats
    """How much later than those reports say each game is played."""

    @classmethod
    def of(cls, timelines: Sequence[Timeline], rulebook: Rulebook, at: int | None = None) -> "Scene":
        """Games of one faction: as they stood at a frame, or with hindsight."""
        catalog = rulebook.catalog
        faction = catalog.faction(timelines[0].faction)

        def reports(case: int) -> Doubles:
            starts = timelines[case].starts
            return reports_of((starts and starts.spotted(at)) or (), faction)

        sides = stack(timelines, catalog, faction, None if at is None else [at] * len(timelines))
        places, delays = stack_places(timelines, catalog, faction), np.zeros(len(sides), np.float32)
        return cls(faction, catalog.horizon, sides, places, rulebook.runner(faction), cache(reports), delays)


class Fog(Protocol):
    def __call__(self, scene: Scene, frames: Floats, rng: np.random.Generator) -> Evidence: ...


@dataclass(frozen=True, slots=True)
class NoFog:
    """No fog: every order, and with it what was not ordered."""

    def __call__(self, scene: Scene, frames: Floats, rng: np.random.Generator) -> Evidence:
        return from_replays(scene.sides, frames)


@dataclass(frozen=True, slots=True)
class Glimpses:
    """The fog of the 2009 paper: each order is hidden or not, and is seen on time or late, on its own."""

    hidden: Range = (0, 0)
    longest_delay: Range = (0, 0)

    def __call__(self, scene: Scene, frames: Floats, rng: np.random.Generator) -> Evidence:
        first = scene.sides.first
        draw = _Draws(rng, first.shape)
        delay = np.floor(draw.each() * draw.per_case(self.longest_delay) * scene.horizon)
        shown = (draw.each() >= draw.per_case(self.hidden)) & (first + delay <= frames)
        # A threat or a sign is known through its members alone, and supply is not a thing to see.
        shown[[item.kind in ("threat", "sign", "supply") for item in scene.faction.items]] = False
        bounds = no_bounds(*first.shape)
        np.copyto(bounds[LATEST], first + delay, where=shown)
        if self.longest_delay == (0, 0):
            np.copyto(bounds[EARLIEST], first, where=shown)
        return _scouted(bounds, scene.sides)


@dataclass(frozen=True, slots=True)
class Visits:
    """A scout comes by now and then, sees part of the main or the natural, and meets units on the map."""

    first_visit: Range = (0.13, 0.33)
    time_between: Range = (0.07, 0.35)
    sight: Range = (0.5, 1)
    """The share of a visited place that is seen."""
    hidden_tech: Range = (0, 0.15)
    """The share of tech buildings that stand where no visit finds them."""
    proxy_found: Range = (0.05, 0.4)
    """On each visit."""
    met_on_map: Range = (0.1, 0.9)
    """The share of units, and half that of upgrades, that show themselves away from home."""
    noted: Range = (0.3, 1.4)
    """The share of sightings that are passed on. Above 1 is all of them."""
    absences_noted: Range = (-0.2, 1.2)
    visits: int = 5
    looking_now: float = 0
    """The share of cases with one more visit at the very time of the question, as when a player types it."""

    def __call__(self, scene: Scene, frames: Floats, rng: np.random.Generator) -> Evidence:
        first, items, horizon = scene.sides.first, scene.faction.items, scene.horizon
        draw = _Draws(rng, first.shape)
        kinds = np.array([item.kind for item in items])[:, None]
        is_building = kinds == "building"
        visibility = (is_building + 0.5 * (kinds == "unit") + 0.25 * (kinds == "upgrade")).astype(np.float32)
        is_unique = np.array([[scene.faction.is_unique(item)] for item in items])
        can_hide = is_building & [
            [bool(item.needs) and not item.counts_as and not scene.faction.placed(item, "proxy")]
            for item in items
        ]
        build = np.array([[item.build_frames] for item in items], np.float32)
        begun = np.floor(first + is_building * draw.each() * np.float32(WALK * horizon))
        shows = np.where(is_building, begun, begun + build)

        # A bot reads hit points and knows what is finished; a player may note only that it was there.
        tells_finished, tells_progress = draw.case() < 0.6, draw.case() < 0.5
        hidden = can_hide & (draw.each() < draw.per_case(self.hidden_tech))
        sight, proxy_found = draw.per_case(self.sight), draw.per_case(self.proxy_found)
        # Tech is what a scout comes for, so it is passed on more often than the rest.
        notes_sighting = draw.each() < draw.per_case(self.noted) * (1 + is_unique)
        absences = np.maximum(draw.per_case(self.absences_noted), 0) ** 2
        notes_absence = (draw.each() < absences * visibility**2) & scene.sides.covered

        bounds = no_bounds(*first.shape)
        latest = bounds[LATEST]
        met = np.floor(shows + draw.exponential(first.shape) * np.float32(0.1 * horizon))
        on_map = ~is_building & (draw.each() < 2 * visibility * draw.per_case(self.met_on_map))
        np.copyto(latest, met - build * tells_finished, where=on_map & notes_sighting & (met <= frames))

        ever_dated = np.zeros(first.shape, bool)
        for time in self._times(draw, frames, horizon):
            route, luck = draw.case(), draw.each()
            happened = time <= frames
            in_main, in_natural = happened & (route < 0.8), happened & (route > 0.2)
            passed = np.where(scene.places == _MAIN, in_main, in_natural) | (happened & ~is_building)
            chance = np.where(scene.places == _PROXY, proxy_found, sight * visibility)
            there = passed & (shows <= time) & ~hidden
            seen = there & (luck < chance)
            unfinished = begun + build > time
            dated = seen & notes_sighting & unfinished & tells_progress
            bound = np.where(dated, begun, time - build * (tells_finished & ~unfinished))
            np.minimum(latest, bound, out=latest, where=seen & notes_sighting)
            unsure = (
                there
                & is_building
                & (scene.places != _PROXY)
                & (1 - luck > OVERLOOKED_AS_ABSENT * (1 - chance))
            )
            missing = notes_absence & ~seen & ~unsure
            for layer, looked in (NOT_IN_MAIN, in_main), (NOT_AT_NATURAL, in_natural):
                np.maximum(bounds[layer], time, out=bounds[layer], where=missing & looked)
            ever_dated |= dated
        np.copyto(bounds[NOT_IN_MAIN : NOT_AT_NATURAL + 1], begun - round(WALK * horizon), where=ever_dated)
        np.copyto(bounds[EARLIEST], begun - round(DATED_WITHIN * horizon), where=ever_dated & is_unique)
        _count_what_was_seen(latest, scene.faction)
        return _scouted(bounds, scene.sides)

    def _times(self, draw: "_Draws", frames: Floats, horizon: int) -> Floats:
        gaps = draw.exponential((self.visits, len(frames))) * draw.per_case(self.time_between)
        gaps[0] = draw.per_case(self.first_visit)
        now = np.where(draw.case() < self.looking_now, frames, np.float32(2**30))
        return np.vstack([np.floor(gaps.cumsum(axis=0) * horizon), now])


class _Draws:
    def __init__(self, rng: np.random.Generator, shape: tuple[int, ...]) -> None:
        self._rng, self._shape = rng, shape

    def each(self) -> Floats:
        return self._rng.random(self._shape, np.float32)

    def case(self) -> Floats:
        return self._rng.random(self._shape[-1], np.float32)

    def per_case(self, between: Range) -> Floats:
        return between[0] + self.case() * (between[1] - between[0])

    def exponential(self, shape: tuple[int, ...]) -> Floats:
        return self._rng.standard_exponential(shape, np.float32)


def _count_what_was_seen(latest: Floats, faction: Faction) -> None:
    """A scout who misses the second Gateway and sees the third has seen two."""
    start = 0
    for _, copies in groupby(faction.items[: faction.building_count], key=lambda item: item.type):
        stop = start + len(list(copies))
        if stop - start > 1:
            latest[start:stop].sort(axis=0)
        start = stop


def _scouted(bounds: Floats, sides: Sides) -> Evidence:
    return Evidence(
        bounds, sides.opponent, sides.era, np.full(len(sides), SCOUTED), np.full_like(sides.rival, -NEVER)
    )


FOGS: dict[str, Fog] = {
    "none": NoFog(),
    "half-hidden": Glimpses(hidden=(0.5, 0.5)),
    "late": Glimpses(longest_delay=(0.2016, 0.2016)),  # 2,880 frames of Brood War.
    "scouted": Visits(),
    "real": RealFog(),
    # The last two lie outside all that training draws.
    "barely-scouted": Visits(
        (0.35, 0.45), (0.4, 0.5), (0.3, 0.45), (0.25, 0.35), (0, 0), (0, 0.1), (1, 1), (1, 1)
    ),
    "well-scouted": Visits(
        (0.08, 0.12), (0.03, 0.06), (1, 1), (0, 0), (0.6, 0.8), (1, 1), (1, 1), (1, 1), visits=20
    ),
}
"""The settings that `evaluate` offers."""
