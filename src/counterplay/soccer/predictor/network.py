"""What is learned offline: a prior over the next action, and the metric in which past cases are sought.

`training/fitting.py` fits these weights. What is particular to one opponent is in his case base.
"""

from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np
import safetensors.numpy

from counterplay.compiled import inner_kernel
from counterplay.soccer.geometry import Floats

GUESSES = 6
"""How many effects the prior offers for each kind of action."""
PLAIN_KEY, LEARNED_KEY = 22, 10
KEY = PLAIN_KEY + LEARNED_KEY

# What the last layer gives: each kind's logit; the logit of a kick being aimed at a target, and what to add
# to its speed; the learned part of the key; and x, y and logit of each kind's guesses.
LOGITS, AIMED, SPEED, LEARNED = 0, 3, 4, 5
GUESS = LEARNED + LEARNED_KEY
OUTPUTS = GUESS + 3 * GUESSES * 3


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


class NetworkOutput(NamedTuple):
    key: Floats
    prior: Floats
    """Each kind's probability."""
    outputs: Floats
    targets: Floats
    """By target: its share of the aimed kicks, and the x and y of the ball's move."""


@cache
def bundled_network(role: str) -> ActionNetwork:
    """The weights that ship with the package, for the "holder" or the "keeper"."""
    weights = safetensors.numpy.load((files(__package__) / "weights" / f"{role}.safetensors").read_bytes())
    return ActionNetwork(**{name: matrix.astype(np.float64) for name, matrix in weights.items()})


@inner_kernel
def read(network: ActionNetwork, features: Floats, targets: Floats) -> NetworkOutput:
    """The forward pass, for one situation."""
    width = network.target_hidden.shape[1]
    judged, aims = np.empty((len(targets), width)), np.empty((len(targets), 3))
    shares = np.empty(len(targets))
    for target in range(len(targets)):
        dense(network.target_hidden, targets[target], judged[target])
        rectify(judged[target])
        dense(network.target_output, judged[target], aims[target])
        shares[target] = aims[target, 0]
    softmax(shares)

    # The features, and then the targets as one: each by its share.
    inputs = np.zeros(len(features) + width)
    for n in range(len(features)):
        inputs[n] = features[n]
    for target in range(len(targets)):
        for n in range(width):
            inputs[len(features) + n] += shares[target] * judged[target, n]

    hidden, change = np.empty(network.first.shape[1]), np.empty(network.first.shape[1])
    dense(network.first, inputs, hidden)
    rectify(hidden)
    dense(network.second, hidden, change)
    for n in range(len(hidden)):
        hidden[n] += max(change[n], 0.0)
    outputs, key, prior = np.empty(OUTPUTS), np.empty(KEY), np.empty(3)
    dense(network.output, hidden, outputs)

    dense(network.plain_key, features, key)
    for n in range(LEARNED_KEY):
        key[PLAIN_KEY + n] = outputs[LEARNED + n]
    for kind in range(3):
        prior[kind] = outputs[LOGITS + kind]
    softmax(prior)
    for target in range(len(targets)):
        aims[target, 0] = shares[target]
        speed = aims[target, 1] + outputs[SPEED]
        aims[target, 1], aims[target, 2] = speed * targets[target, 0], speed * targets[target, 1]
    return NetworkOutput(key, prior, outputs, aims)


@inner_kernel
def dense(matrix: Floats, inputs: Floats, outputs: Floats) -> None:
    """One layer, into the start of `outputs`."""
    width = matrix.shape[1]
    for n in range(width):
        outputs[n] = matrix[len(inputs), n]
    for row in range(len(inputs)):
        value = inputs[row]
        if value != 0.0:
            for n in range(width):
                outputs[n] += value * matrix[row, n]


@inner_kernel
def rectify(values: Floats) -> None:
    for n in range(len(values)):
        values[n] = max(values[n], 0.0)


@inner_kernel
def softmax(logits: Floats) -> None:
    """Turn logits into probabilities, in place."""
    top, total = logits[0], 0.0
    for logit in logits:
        top = max(top, logit)
    for n in range(len(logits)):
        logits[n] = np.exp(logits[n] - top)
        total += logits[n]
    for n in range(len(logits)):
        logits[n] /= total
