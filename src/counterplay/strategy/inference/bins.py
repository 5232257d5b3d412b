"""The time bins over which an item's order is forecast: some in the past, some ahead, and "later or never".

The bins stretch to fit what the evidence allows. The future ones start at the first frame that the tech tree
permits, so the rush of Spires at the moment when a Lair finishes always falls in the same narrow bins.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from counterplay.strategy.arrays import NEVER, Floats, Frames

PAST_EDGES = np.array([0, 0.45, 0.7, 0.85, 0.95, 1], np.float32)
FUTURE_EDGES = np.array(
    [0, 0.008, 0.02, 0.035, 0.05, 0.07, 0.09, 0.115, 0.145, 0.18, 0.23, 0.29, 0.37, 0.47, 0.6, 0.78, 1],
    np.float32,
)
PAST_BINS, FUTURE_BINS = len(PAST_EDGES) - 1, len(FUTURE_EDGES) - 1
BINS = PAST_BINS + FUTURE_BINS + 1
PART_OF_BIN = np.repeat([0, 1, 2], [PAST_BINS, FUTURE_BINS, 1])
_NARROWEST = np.float32(1e-25)


@dataclass(frozen=True, slots=True)
class Windows:
    """For each item and case, the stretch of the past and of the future in which the order can lie."""

    past_start: Frames
    past_stop: Frames
    future_start: Frames
    future_stop: Frames
    allowed: NDArray[np.bool_]
    """By item, part (past, future, later or never) and case."""

    def knots(self) -> Floats:
        """By item, knot and case: the edges of the past bins, and then those of the future bins."""
        parts = (
            (self.past_start, self.past_stop, PAST_EDGES),
            (self.future_start, self.future_stop, FUTURE_EDGES),
        )
        edges = [start[:, None] + shares[:, None] * (stop - start)[:, None] for start, stop, shares in parts]
        return np.concatenate(edges, axis=1)


def windows(earliest: Frames, latest: Frames, frames: Floats, horizon: int) -> Windows:
    """An order at frame n lies in (n - 1, n], so that a game of a few turns is as exact as one of frames."""
    past_stop = np.minimum(latest, frames)
    future_start = np.maximum(earliest - 1, frames)
    future_stop = np.maximum(future_start, frames + horizon)
    unseen = latest == NEVER
    allowed = np.array([earliest <= frames, unseen & (future_start < future_stop), unseen]).swapaxes(0, 1)
    return Windows(np.minimum(earliest - 1, past_stop), past_stop, future_start, future_stop, allowed)


def probability_by(knots: Frames, cumulative: Floats, frames: ArrayLike) -> Floats:
    """Read a distribution at a frame. Knots are its last axis but one."""
    (start, stop), (before, after) = _ends(knots), _ends(cumulative)
    passed = share_of(np.asarray(frames, np.float32), start, stop)
    reached = (before + (after - before) * passed) * (passed > 0)
    probability: Floats = np.minimum(np.maximum.reduce(reached, -2), cumulative[..., -1, :])
    return probability


def quantile(knots: Frames, cumulative: Floats, q: float | Floats) -> Frames:
    """The first frame by which a share `q` of the orders up to the horizon has come; -inf if none can."""
    (start, stop), (before, after) = _ends(knots), _ends(cumulative)
    wanted = np.maximum(q, 1e-9, dtype=np.float32) * cumulative[..., -1:, :]
    reached = np.maximum(start + (stop - start) * share_of(wanted, before, after), np.floor(start) + 0.5)
    first: Frames = np.ceil(np.where((before < after) & (before < wanted), reached, -NEVER).max(axis=-2))
    return first


def share_of(values: Floats, start: Floats, stop: Floats) -> Floats:
    """How far through a stretch each value lies, from 0 to 1."""
    share: Floats = np.minimum(np.maximum(values - start, 0) / np.maximum(stop - start, _NARROWEST), 1)
    return share


def _ends(knots: Floats) -> tuple[Floats, Floats]:
    return knots[..., :-1, :], knots[..., 1:, :]
