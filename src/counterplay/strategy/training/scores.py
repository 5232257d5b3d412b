"""Means with intervals, calibration, and baselines that never see the answer that they are scored on.

One player's games are not independent, so the intervals take players as what is sampled.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

Z_95 = 1.96
CALIBRATION_BINS = 10
FOLDS = 10
"""Not one for each game: of two equally common labels, the commoner in the rest would always be wrong."""
_PRIOR_CASES = 2


@dataclass(frozen=True, slots=True)
class Estimate:
    """A mean over `count` cases, with its 95% interval."""

    value: float
    low: float
    high: float
    count: int

    def __str__(self) -> str:
        return f"{self.value:.3f} ({self.low:.3f} to {self.high:.3f})"


@dataclass(frozen=True, slots=True)
class CalibrationBin:
    confidence: float
    accuracy: float
    count: int


def mean(values: ArrayLike, players: NDArray[np.intp]) -> Estimate:
    """A share gets Wilson's interval, for as many cases as the clustering leaves."""
    cases = np.asarray(values)
    count = len(cases)
    value = float(cases.mean(dtype=np.float64))
    residuals = cases - np.float64(value)
    variance = max((np.bincount(players, residuals) ** 2).sum(), (residuals**2).sum()) / count**2
    if cases.dtype != bool:
        half = Z_95 * float(variance) ** 0.5
        return Estimate(value, max(value - half, 0), value + half, count)
    pull = Z_95**2 / (value * (1 - value) / float(variance) if variance else count)
    centre = (value + pull / 2) / (1 + pull)
    half = (pull * value * (1 - value) + pull**2 / 4) ** 0.5 / (1 + pull)
    return Estimate(value, max(centre - half, 0), min(centre + half, 1), count)


def base_rates(
    answers: NDArray[np.bool_], folds: NDArray[np.intp], *groupings: NDArray[np.intp]
) -> NDArray[np.float64]:
    """For each case (a row) and answer (a column), its share among the like cases of the other folds.

    `groupings` number each case's group, from the coarsest to the finest. A small group leans on the one
    around it, and the coarsest on all cases.
    """
    rates = np.full(answers.shape, 1 / max(answers.shape[1], 2))
    counted = np.column_stack([answers, np.ones(len(answers))])
    for groups in np.zeros_like(folds), *groupings:
        sums = np.zeros((groups.max() + 1, FOLDS, counted.shape[1]))
        np.add.at(sums, (groups, folds), counted)
        others = sums.sum(axis=1)[groups] - sums[groups, folds]
        rates = (others[:, :-1] + _PRIOR_CASES * rates) / (others[:, -1:] + _PRIOR_CASES)
    return rates


def calibration(confidence: NDArray[np.floating], right: NDArray[np.bool_]) -> list[CalibrationBin]:
    bins = _bins(confidence)
    return [
        CalibrationBin(float(confidence[bins == each].mean()), float(right[bins == each].mean()), int(count))
        for each, count in zip(*np.unique(bins, return_counts=True), strict=True)
    ]


def calibration_error(
    confidence: NDArray[np.floating], right: NDArray[np.bool_], players: NDArray[np.intp]
) -> Estimate:
    """The expected gap between confidence and accuracy, over ten equal bins of confidence."""
    bins, gaps = _bins(confidence), confidence - right
    return mean(np.sign(np.bincount(bins, gaps))[bins] * gaps, players)


def _bins(confidence: NDArray[np.floating]) -> NDArray[np.intp]:
    return np.minimum(confidence * CALIBRATION_BINS, CALIBRATION_BINS - 1).astype(np.intp)
