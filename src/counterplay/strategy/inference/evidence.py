"""Evidence: bounds on when each item was ordered. Replays, scouts and bots all come down to this."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from counterplay.strategy.arrays import NEVER, Floats, Frames
from counterplay.strategy.game.prerequisites import Prerequisites
from counterplay.strategy.sides import Sides

EARLIEST, LATEST, ABSENT_FROM_MAIN, ABSENT_FROM_NATURAL = range(4)
"""The layers of `Evidence.bounds`. Two are hard, and two are soft: when it was last not there."""

SCOUTED, REPLAY, PART_OF_REPLAY = range(3)
"""How a case was seen. Only a replay shows what was not ordered, of the items that it covers."""

WALK = 0.012
"""A worker takes up to this many horizons to reach its site, so "60% built" dates an order only so well."""
DATED_WITHIN = 0.03
"""For a building that is made only once, no order lies further than this before what its progress says."""

_UNBOUNDED = np.array([0, NEVER, -NEVER, -NEVER], np.float32)[:, None, None]


@dataclass(frozen=True, slots=True)
class Evidence:
    """What is known of a batch of cases. Every array has the batch as its last axis."""

    bounds: Floats
    """Frames, by layer, item and case."""
    opponent: NDArray[np.intp]
    era: NDArray[np.intp]
    view: NDArray[np.intp]
    rival: Frames | None = None
    """What a replay shows of the other side, as in `Sides`."""

    @property
    def earliest(self) -> Frames:
        earliest: Frames = self.bounds[EARLIEST]
        return earliest

    @property
    def latest(self) -> Frames:
        """Infinity for an item that is not known to be ordered."""
        latest: Frames = self.bounds[LATEST]
        return latest

    def tightened(self, prerequisites: Prerequisites) -> "Evidence":
        """With all that the tech tree implies. Where that contradicts an item's own bounds, those hold."""
        bounds = self.bounds.copy()
        earliest, latest = bounds[EARLIEST], bounds[LATEST]
        if np.count_nonzero(self.view != REPLAY):  # A replay has no gaps to fill, and no absences.
            implied = prerequisites.pushed_earlier(latest)
            np.copyto(latest, implied, where=implied >= earliest)
            # Buildings get hidden, so "not there" never erases a sighting.
            absent = bounds[ABSENT_FROM_MAIN:]
            np.copyto(absent, -NEVER, where=absent > latest)
        implied = prerequisites.pushed_later(np.maximum(earliest, prerequisites.earliest))
        np.minimum(implied, latest, out=earliest)
        return Evidence(bounds, self.opponent, self.era, self.view, self.rival)


def no_bounds(items: int, cases: int) -> Floats:
    bounds = np.empty((len(_UNBOUNDED), items, cases), np.float32)
    bounds[:] = _UNBOUNDED
    return bounds


def until(orders: Frames, frames: Floats) -> Frames:
    return np.where(orders <= frames, orders, NEVER)


def from_replays(sides: Sides, frames: Floats) -> Evidence:
    """All that the sources show at these frames, and nothing of what came after."""
    bounds = no_bounds(*sides.first.shape)
    ordered = sides.first <= frames
    np.copyto(bounds[EARLIEST], frames + 1, where=sides.covered)
    np.copyto(bounds[: LATEST + 1], sides.first, where=ordered)
    view = np.where(np.logical_and.reduce(sides.covered), REPLAY, PART_OF_REPLAY)
    return Evidence(bounds, sides.opponent, sides.era, view, until(sides.rival, frames))
