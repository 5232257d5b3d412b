"""The timing bins of `inference.timings`, as training needs them: which an order can fall in, and did."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from counterplay.strategy.inference.entries import Floats
from counterplay.strategy.inference.structs import NEVER, Doubles
from counterplay.strategy.inference.timings import BINS, FUTURE_BINS, FUTURE_EDGES, PAST_BINS, PAST_EDGES

PART_OF_BIN = np.repeat([0, 1, 2], [PAST_BINS, FUTURE_BINS, 1])


class BinTargets(NamedTuple):
    """By item and case."""

    parts_allowed: NDArray[np.bool_]
    """Between those two, by part: the past, the future, and later or never."""
    positions: Floats
    """In bins: where the order fell, or, if it is censored, where the game ended."""
    censored: NDArray[np.bool_]
    are_allowed: NDArray[np.bool_]
    """Whether the evidence allows that answer at all."""


def bin_targets(
    first: Floats,
    end: Floats,
    earliest: Doubles,
    latest: Doubles,
    frames: Floats,
    horizon: int,
    rng: np.random.Generator,
) -> BinTargets:
    past_stop, start = np.minimum(latest, frames), np.maximum(earliest - 1, frames)
    may_be_past, may_be_later = earliest <= frames, latest == NEVER
    may_be_ahead = may_be_later & (start < frames + horizon)

    moment = np.where(first < NEVER, first - rng.random(len(frames), np.float32), end)
    past = _in_bins(moment, np.minimum(earliest - 1, past_stop), past_stop, PAST_EDGES)
    future = np.where(
        may_be_ahead, PAST_BINS + _in_bins(moment, start, frames + horizon, FUTURE_EDGES), BINS - 1
    )
    return BinTargets(
        np.stack([may_be_past, may_be_ahead, may_be_later], axis=1),
        np.where(first <= frames, np.minimum(past, PAST_BINS - 0.5), future).astype(np.float32),
        first == NEVER,
        np.where(first <= frames, may_be_past, may_be_later),
    )


def _in_bins(
    moments: Floats, start: Doubles, stop: Doubles | Floats, edges: tuple[float, ...]
) -> NDArray[np.float64]:
    shares = (moments - start) / np.maximum(stop - start, 1e-25)
    return np.asarray(np.interp(shares, edges, np.arange(len(edges))))
