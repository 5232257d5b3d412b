"""What a model keeps of its training games beside the network: when things are usually built."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from counterplay.strategy.inference.doubts import MOMENTS, MOMENTS_PER_HORIZON
from counterplay.strategy.inference.entries import Floats
from counterplay.strategy.inference.structs import MAIN, NATURAL
from counterplay.strategy.scouting import Scene
from counterplay.strategy.sides import Sides

POOLED_GAMES = 4
"""A label's own games are mixed with so many average ones, or a rare label would seem too strict."""


def usual_times(sides: Sides, horizon: int) -> Floats:
    """The middle and the spread of each item's order times."""
    usual = np.tile(np.array([horizon, horizon / 4], np.float32), (len(sides.first), 1))
    for row, frames in enumerate(sides.first):
        if len(ordered := frames[frames < 1.5 * horizon]) >= 5:
            low, middle, high = np.quantile(ordered, [0.2, 0.4, 0.6])
            usual[row] = middle, max(2 * (high - low), horizon / 50)
    return usual


def built_by(
    scene: Scene, answers: NDArray[np.bool_], spans: Iterable[slice], has_places: NDArray[np.bool_]
) -> NDArray[np.uint8]:
    """The table of that name in `Tables`, from the games of which `answers` has a single label."""
    sides, buildings = scene.sides, scene.faction.building_count
    is_labelled = np.zeros(answers.shape, np.float32)
    for span in spans:
        is_labelled[span] = answers[span] & (answers[span].sum(axis=0) == 1)
    places, covered = scene.places + MAIN, sides.covered.copy()
    places[buildings:] = MAIN
    covered[:buildings] &= has_places | ~has_places.any()
    is_here = np.vstack([places == MAIN, places[:buildings] == NATURAL])
    first = np.vstack([sides.first, sides.first[:buildings]])
    covered = np.vstack([covered, covered[:buildings]])

    shares = []
    for frame in np.arange(MOMENTS) * scene.horizon / MOMENTS_PER_HORIZON:
        known = covered & (sides.cut_off >= frame)
        built = known & is_here & (first < frame)
        pooled = built.sum(axis=1, keepdims=True) / np.maximum(known.sum(axis=1, keepdims=True), 1)
        own = (built @ is_labelled.T + POOLED_GAMES * pooled) / (known @ is_labelled.T + POOLED_GAMES)
        shares.append(np.hstack([own.max(axis=1, keepdims=True, initial=0), own]))
    return np.asarray(np.round(100 * np.stack(shares, axis=1)), np.uint8)
