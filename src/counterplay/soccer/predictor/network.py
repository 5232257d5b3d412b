"""What is learned offline: a prior over the next action, and the metric in which past cases are sought.

`training/fitting.py` fits these weights. What is particular to one opponent is in his case base.
"""

import math
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np
import safetensors.numpy

from counterplay.compiled import inner_kernel, kernel
from counterplay.soccer.geometry import Floats
from counterplay.soccer.predictor.features import FEATURES, TARGET_FEATURES, TARGETS, Targets

HIDDEN, TARGET_HIDDEN = 80, 16
GUESSES = 6
"""How many effects the prior offers for each kind of action."""
PLAIN_KEY, LEARNED_KEY = 22, 10
KEY = PLAIN_KEY + LEARNED_KEY

# What the last layer gives: each kind's logit; the logit of a kick being aimed at a target, and what to add
# to its speed; the learned part of the key; and x, y and logit of each kind's guesses.
LOGITS, AIMED, SPEED, LEARNED = 0, 3, 4, 5
GUESS = LEARNED + LEARNED_KEY
OUTPUTS = GUESS + 3 * GUESSES * 3

# A reading is all that the network makes of one situation, as one row: the features; the targets, pooled into
# one; the key; each kind's probability; the last layer's outputs; and by target, its share of the aimed kicks
# and the x and y of the ball's move. A target that is not there has the share 0.
POOLED_AT = FEATURES
KEY_AT = POOLED_AT + TARGET_HIDDEN
PRIOR_AT = KEY_AT + KEY
OUTPUTS_AT = PRIOR_AT + 3
AIMS_AT = OUTPUTS_AT + OUTPUTS
READING = AIMS_AT + 3 * TARGETS


class ActionNetwork(NamedTuple):
    """A row of each matrix belongs to one input, and the last row is the bias."""

    target_hidden: Floats
    target_output: Floats
    """Gives a target's logit, and the speed of a kick at it."""
    first: Floats
    second: Floats
    output: Floats
    plain_key: Floats
    """The part of the key that is linear in the features, and so still serves where the prior is wrong."""


@cache
def bundled_network(role: str) -> ActionNetwork:
    """The weights that ship with the package, for the "holder" or the "keeper"."""
    weights = safetensors.numpy.load((files(__package__) / "weights" / f"{role}.safetensors").read_bytes())
    return ActionNetwork(**{name: matrix.astype(np.float64) for name, matrix in weights.items()})


@inner_kernel
def blank_inputs() -> tuple[Floats, Targets]:
    """Room for a reading, and for the targets."""
    return np.empty(READING), np.empty((TARGETS, TARGET_FEATURES))


@kernel
def read(network: ActionNetwork, targets: Targets, count: int, reading: Floats) -> None:
    """The forward pass: complete a reading that has its features, and `count` targets."""
    judged, shares, aims = np.empty((TARGETS, TARGET_HIDDEN)), np.empty(TARGETS), reading[AIMS_AT:]
    for n in range(FEATURES, READING):
        reading[n] = 0.0
    for target in range(count):
        dense(network.target_hidden, targets[target], judged[target])
        rectify(judged[target], TARGET_HIDDEN)
        dense(network.target_output, judged[target], aims[3 * target :])
        shares[target] = aims[3 * target]
    softmax(shares, count)
    for target in range(count):
        add_scaled(reading[POOLED_AT:], shares[target], judged[target], TARGET_HIDDEN)

    hidden, change, outputs = np.empty(HIDDEN), np.empty(HIDDEN), reading[OUTPUTS_AT:]
    dense(network.first, reading, hidden)
    rectify(hidden, HIDDEN)
    dense(network.second, hidden, change)
    for n in range(HIDDEN):
        hidden[n] += max(change[n], 0.0)
    dense(network.output, hidden, outputs)

    dense(network.plain_key, reading, reading[KEY_AT:])
    for n in range(LEARNED_KEY):
        reading[KEY_AT + PLAIN_KEY + n] = outputs[LEARNED + n]
    for kind in range(3):
        reading[PRIOR_AT + kind] = outputs[LOGITS + kind]
    softmax(reading[PRIOR_AT:], 3)
    for target in range(count):
        aim = aims[3 * target :]
        speed = aim[1] + outputs[SPEED]
        aim[0], aim[1], aim[2] = shares[target], speed * targets[target, 0], speed * targets[target, 1]


@inner_kernel
def dense(matrix: Floats, inputs: Floats, outputs: Floats) -> None:
    """One layer, from the start of `inputs` into the start of `outputs`. The C header has its own."""
    count, width = len(matrix) - 1, matrix.shape[1]
    for n in range(width):
        outputs[n] = matrix[count, n]
    for row in range(count):
        value = inputs[row]
        if value != 0.0:
            for n in range(width):
                outputs[n] += value * matrix[row, n]


@inner_kernel
def add_scaled(sums: Floats, factor: float, values: Floats, count: int) -> None:
    """The C header has its own of this too."""
    for n in range(count):
        sums[n] += factor * values[n]


@inner_kernel
def rectify(values: Floats, count: int) -> None:
    for n in range(count):
        values[n] = max(values[n], 0.0)


@inner_kernel
def softmax(logits: Floats, count: int) -> None:
    """Turn logits into probabilities, in place."""
    top, total = logits[0], 0.0
    for n in range(count):
        top = max(top, logits[n])
    for n in range(count):
        logits[n] = math.exp(logits[n] - top)
        total += logits[n]
    for n in range(count):
        logits[n] /= total
