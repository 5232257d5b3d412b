"""How one opponent departs from the prior over all his cases: a ridge regression of the prior's misses.

It carries a habit to situations that have no near case. One matrix holds the inverse of the traits' scatter
and, in its last three columns, the coefficients, so that a case comes or goes in one rank-one step.
"""

import math
from typing import Annotated

import numpy as np

from counterplay.compiled import inner_kernel
from counterplay.soccer.geometry import Floats, clamp
from counterplay.soccer.predictor.features import FEATURES
from counterplay.soccer.predictor.network import PRIOR_AT, add_scaled

TRAITS = FEATURES + 3
"""The regression's inputs: the features, and the prior's three probabilities.
The matrix has one more row, for a constant."""
TREND_COLUMNS = TRAITS + 4
Trend = Annotated[Floats, TREND_COLUMNS]
FREEDOM = 0.03
"""The variance of a coefficient before any case."""
PRIOR_SCALE = 4.0
LARGEST_TRAIT = 6.0
"""No match comes near this. It keeps one absurd case from spoiling the matrix for good."""
GRAIN = 2.0**-20
"""Rounding to this hides the traces that replaced cases leave, so the same cases give the same answer."""


def blank_trend() -> Trend:
    return FREEDOM * np.eye(TRAITS + 1, TREND_COLUMNS)


@inner_kernel
def write_traits(reading: Floats, traits: Floats) -> None:
    for n in range(FEATURES):
        traits[n] = clamp(reading[n], -LARGEST_TRAIT, LARGEST_TRAIT)
    for kind in range(3):
        traits[FEATURES + kind] = PRIOR_SCALE * reading[PRIOR_AT + kind]


@inner_kernel
def departure(trend: Trend, traits: Floats, kind: int) -> float:
    """What to add to the prior's probability of this kind."""
    total: float = trend[TRAITS, TRAITS + 1 + kind]
    for n in range(TRAITS):
        total += traits[n] * trend[n, TRAITS + 1 + kind]
    return math.floor(total / GRAIN + 0.5) * GRAIN


@inner_kernel
def refit(trend: Trend, traits: Floats, kind: int, sign: float) -> None:
    """Take in a case of this kind if `sign` is 1, and take it out again if -1."""
    gain = np.zeros(TREND_COLUMNS)
    add_scaled(gain, 1.0, trend[TRAITS], TREND_COLUMNS)
    for row in range(TRAITS):
        add_scaled(gain, traits[row], trend[row], TREND_COLUMNS)
    leverage = gain[TRAITS]
    for n in range(TRAITS):
        leverage += gain[n] * traits[n]
    for each in range(3):
        gain[TRAITS + 1 + each] -= (each == kind) - traits[FEATURES + each] / PRIOR_SCALE
    # The same factor on both sides keeps the matrix exactly symmetric, and so its rounding from growing.
    scale = 1.0 / math.sqrt(1.0 + sign * leverage)
    for n in range(TREND_COLUMNS):
        gain[n] *= scale
    for row in range(TRAITS + 1):
        add_scaled(trend[row], -sign * gain[row], gain, TREND_COLUMNS)
