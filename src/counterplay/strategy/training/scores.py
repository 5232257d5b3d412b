"""Means with honest intervals: one player's games are not independent, so players are what is sampled."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

Z_95 = 1.96
CALIBRATION_BINS = 10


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
    value = float(cases.mean())
    residuals = cases - value
    variance = max((np.bincount(players, residuals) ** 2).sum(), (residuals**2).sum()) / count**2
    if cases.dtype != bool:
        half = Z_95 * float(variance) ** 0.5
        return Estimate(value, max(value - half, 0), value + half, count)
    pull = Z_95**2 / (value * (1 - value) / float(variance) if variance else count)
    centre = (value + pull / 2) / (1 + pull)
    half = (pull * value * (1 - value) + pull**2 / 4) ** 0.5 / (1 + pull)
    return Estimate(value, max(centre - half, 0), min(centre + half, 1), count)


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
