"""The pass network's layers, and the two matrix products over them. The C header has its own of those."""

from itertools import accumulate

import numpy as np

from counterplay.compiled import inner_kernel
from counterplay.soccer.passing.features import CASE_FEATURES, OPTION_FEATURES, Singles

HIDDEN = 64
BRANCH_OUTPUTS, CHOICE_OUTPUTS = 96, 8
"""What the last layers give, padded to a width that vector instructions divide."""

LAYERS = {
    "whole": (CASE_FEATURES, HIDDEN),
    "option": (OPTION_FEATURES, HIDDEN),
    "context": (HIDDEN, HIDDEN),
    "second": (HIDDEN, HIDDEN),
    "choice": (HIDDEN, CHOICE_OUTPUTS),
    "shortcut": (OPTION_FEATURES, CHOICE_OUTPUTS),
    "third": (HIDDEN, HIDDEN),
    "later": (HIDDEN, BRANCH_OUTPUTS),
    "now": (HIDDEN, BRANCH_OUTPUTS),
}
"""Each one's inputs and outputs. Its matrix has a row for each input, and then a row of biases."""
WHOLE, OPTION, CONTEXT, SECOND, CHOICE, SHORTCUT, THIRD, BRANCH = range(8)
LAYER_INPUTS, LAYER_OUTPUTS = np.array([*LAYERS.values()], np.int32).T.copy()
LAYER_STARTS = np.array([0, *accumulate((LAYER_INPUTS + 1) * LAYER_OUTPUTS)], np.int32)


@inner_kernel
def apply_layer(weights: Singles, layer: int, inputs: Singles, outputs: Singles) -> None:
    # With unsigned indices Numba does not check for negative ones, and can use vector instructions.
    width, count = np.uintp(LAYER_OUTPUTS[layer]), np.uintp(LAYER_INPUTS[layer])
    start = np.uintp(LAYER_STARTS[layer])
    for n in range(width):
        outputs[n] = weights[start + count * width + np.uintp(n)]
    for row in range(count):
        value, line = inputs[row], start + np.uintp(row) * width
        if value != 0:
            for n in range(width):
                outputs[n] += value * weights[line + np.uintp(n)]


@inner_kernel
def correct_layer(
    weights: Singles, layer: int, inputs: Singles, slopes: Singles, rate: float, passed_on: Singles
) -> None:
    """Step a layer against the `slopes` of its outputs. Hidden inputs get theirs added in `passed_on`."""
    width, count = np.uintp(LAYER_OUTPUTS[layer]), np.uintp(LAYER_INPUTS[layer])
    for row in range(count + np.uintp(1)):
        line = np.uintp(LAYER_STARTS[layer]) + np.uintp(row) * width
        step = np.float32(rate * inputs[row] if row < count else rate)
        if step != 0:
            if count == HIDDEN and row < count:
                slope = np.float32(0)
                for n in range(width):
                    slope += weights[line + np.uintp(n)] * slopes[n]
                passed_on[row] += slope
            for n in range(width):
                weights[line + np.uintp(n)] -= step * slopes[n]
