"""The pass network: how likely each of the holder's options is, and where the ball goes if he takes it.

All options go through the same layers, and see each other only through the largest of each hidden number.
Each is judged twice: taken later in this spell, and taken now. `training/passing.py` fits the weights.
"""

import math
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np
import safetensors.numpy

from counterplay.compiled import inner_kernel
from counterplay.soccer.geometry import Floats
from counterplay.soccer.passing.features import OPTION_FEATURES, Description, Singles
from counterplay.soccer.passing.layers import (
    BRANCH,
    BRANCH_OUTPUTS,
    CHOICE,
    CONTEXT,
    HIDDEN,
    LAYERS,
    OPTION,
    SECOND,
    SHORTCUT,
    THIRD,
    WHOLE,
    apply_layer,
)
from counterplay.soccer.passing.scene import HORIZON, OPTIONS

LATER, NOW, TIMINGS = range(3)
BRANCHES = 3
"""How many paths the network offers for each option and timing."""
PER_BRANCH = 1 + 3 * HORIZON
"""A logit; then, by cycle, the ball's mean speed along and across the option's way, and its spread."""
SLOPES = 3 * HIDDEN + BRANCH_OUTPUTS


class Activations(NamedTuple):
    """The network's numbers on the way through."""

    first: Singles
    """`HIDDEN` for each option."""
    second: Singles
    """The same."""
    largest: Singles
    third: Singles
    """Of the option whose branches were last asked for."""
    branches: Singles
    """The same."""
    shared: Singles
    """Scratch."""
    slopes: Singles
    """Scratch for learning."""
    chances: Floats
    """By option and timing."""


ACTIVATION_SIZES = {
    **dict.fromkeys(("first", "second"), OPTIONS * HIDDEN),
    **dict.fromkeys(("largest", "third"), HIDDEN),
    "branches": BRANCH_OUTPUTS,
    "shared": HIDDEN,
    "slopes": SLOPES,
    "chances": OPTIONS * TIMINGS,
}


@cache
def bundled_weights() -> Singles:
    """Those that ship with the package, as one array that must not be written to."""
    path = files("counterplay.soccer.passing") / "passing.safetensors"
    return flat_weights(safetensors.numpy.load(path.read_bytes()))


def flat_weights(matrices: dict[str, Singles]) -> Singles:
    weights = np.concatenate([matrices[name].ravel() for name in LAYERS], dtype=np.float32)
    weights.flags.writeable = False
    return weights


@inner_kernel
def judge(weights: Singles, described: Description, into: Activations) -> None:
    """Fill in the chances."""
    shared, largest, chances = into.shared, into.largest, into.chances
    apply_layer(weights, WHOLE, described.whole, shared)
    for n in range(HIDDEN):
        largest[n] = 0.0
    for option in range(OPTIONS):
        if described.is_open[option]:
            first = into.first[option * HIDDEN :]
            apply_layer(weights, OPTION, described.options[option * OPTION_FEATURES :], first)
            for n in range(HIDDEN):
                first[n] = max(first[n] + shared[n], 0.0)
                largest[n] = max(largest[n], first[n])

    apply_layer(weights, CONTEXT, largest, shared)
    total, logits, more = 0.0, into.branches, into.third
    for option in range(OPTIONS):
        chances[option * TIMINGS + LATER], chances[option * TIMINGS + NOW] = 0.0, 0.0
        if described.is_open[option]:
            first, second = into.first[option * HIDDEN :], into.second[option * HIDDEN :]
            apply_layer(weights, SECOND, first, second)
            for n in range(HIDDEN):
                second[n] = first[n] + max(second[n] + shared[n], 0.0)
            apply_layer(weights, CHOICE, second, logits)
            apply_layer(weights, SHORTCUT, described.options[option * OPTION_FEATURES :], more)
            for timing in range(TIMINGS):
                chances[option * TIMINGS + timing] = bounded_exp(logits[timing] + more[timing])
                total += chances[option * TIMINGS + timing]
    for n in range(OPTIONS * TIMINGS):
        chances[n] /= total


@inner_kernel
def branch_out(weights: Singles, option: int, timing: int, into: Activations) -> None:
    """Fill in the branches of one option and timing, after `judge`."""
    apply_layer(weights, THIRD, into.second[option * HIDDEN :], into.third)
    for n in range(HIDDEN):
        into.third[n] = max(into.third[n], 0.0)
    apply_layer(weights, BRANCH + timing, into.third, into.branches)


LEAST_SPREAD, USUAL_SPREAD, MOST_LOG_SPREAD = 0.04, 0.3, 3.0


@inner_kernel
def spread_of(output: float) -> float:
    """A branch's mean miss, in metres for each cycle ahead."""
    return LEAST_SPREAD + USUAL_SPREAD * math.exp(min(output, MOST_LOG_SPREAD))


@inner_kernel
def bounded_exp(logit: float) -> float:
    """Sums of these neither overflow nor come to 0."""
    return math.exp(min(max(logit, -300.0), 300.0))
