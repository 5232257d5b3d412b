"""Evidence on a batch of games: bounds on when each item was ordered. The last axis is always the case."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from counterplay.strategy.inference.entries import Floats
from counterplay.strategy.inference.structs import NEVER, PART_OF_REPLAY, REPLAY, Bounds
from counterplay.strategy.sides import Sides

EARLIEST, LATEST, NOT_IN_MAIN, NOT_AT_NATURAL, SURELY_NOT_IN_MAIN, SURELY_NOT_AT_NATURAL = range(6)
"""The first layers of `Evidence.bounds`, as in `Bounds`. It may leave out the last ones."""
LAYERS = len(Bounds._fields) - 1

_UNBOUNDED = np.array([0, NEVER, *[-NEVER] * 4, 0, 0, -NEVER], np.float32)[:, None, None]


@dataclass(frozen=True, slots=True)
class Evidence:
    """What is known of each case."""

    bounds: Floats
    """Frames, by layer, item and case."""
    opponent: NDArray[np.intp]
    era: NDArray[np.intp]
    view: NDArray[np.intp]
    rival: Floats
    """What a replay shows of the other side, as in `Sides`."""

    @property
    def earliest(self) -> Floats:
        earliest: Floats = self.bounds[EARLIEST]
        return earliest

    @property
    def latest(self) -> Floats:
        """Infinity for an item that is not known to be ordered."""
        latest: Floats = self.bounds[LATEST]
        return latest

    def asked_at(self, frames: Floats) -> Floats:
        """As the kernels take it, for one frame or for a frame per case."""
        question = np.broadcast_arrays(frames, self.opponent, self.era, self.view)
        bounds = self.bounds.reshape(-1, len(self.view))
        return np.ascontiguousarray(np.concatenate([question, self.rival, bounds], dtype=np.float32))


def no_bounds(items: int, cases: int, layers: int = LAYERS) -> Floats:
    return np.tile(_UNBOUNDED[:layers], (1, items, cases))


def until(orders: Floats, frames: Floats) -> Floats:
    return np.where(orders <= frames, orders, NEVER)


def from_replays(sides: Sides, frames: Floats) -> Evidence:
    """All that the sources show at these frames, and nothing of what came after."""
    latest = until(sides.first, frames)
    bounds = np.stack([np.minimum(latest, frames + 1) * sides.covered, latest])
    view = np.where(sides.covered.all(axis=0), REPLAY, PART_OF_REPLAY)
    return Evidence(bounds, sides.opponent, sides.era, view, until(sides.rival, frames))
