"""The network's layers, and their product with a vector: the one piece that each language writes itself."""

from collections.abc import Mapping
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import NDArray

from counterplay.strategy.inference.structs import Doubles, Layer, Network

Weights = Mapping[str, NDArray[Any]]
"""`first`, `second` and `labels` are matrices, and `timing` is one for each item. Each has a `*_bias`.
`direct` is one more for each item, from the inputs of that name to its timing. `sway` takes the shift that a
player's history makes in the labels to the timings. `usual`, `timed` and `built_by` describe the training
games, and `soft_only` marks a network of the formats before 3."""

FIRST, SECOND, LABELS, SWAY, TIMINGS = range(5)
"""The layers. Each item's timing has one of its own."""
LANES = 8
"""Every layer's outputs are padded to a multiple of this, for the processor's vector instructions."""
DIRECT_GAIN = 8
"""The direct inputs are seldom lit, so their weights must learn fast."""


def padded(outputs: int) -> int:
    return max(-(-outputs // LANES), 1) * LANES


def network_of(weights: Weights) -> Network:
    timing = np.concatenate([weights["timing"], DIRECT_GAIN * weights["direct"]], axis=2, dtype=np.float32)
    pairs = [(weights[name], weights[f"{name}_bias"]) for name in ("first", "second", "labels")]
    pairs += [
        (weights["sway"], np.ones(len(weights["sway"]))),
        *zip(timing, weights["timing_bias"], strict=True),
    ]
    shapes = [(matrix.shape[1], padded(len(matrix))) for matrix, _ in pairs]
    starts = [0, *accumulate(inputs * outputs for inputs, outputs in shapes)]
    bias_starts = [0, *accumulate(outputs for _, outputs in shapes)]
    layers = [
        Layer(*shape, start, bias) for shape, start, bias in zip(shapes, starts, bias_starts, strict=False)
    ]
    network = Network(layers, np.zeros(starts[-1], np.float32), np.zeros(bias_starts[-1], np.float32))
    for layer, (matrix, bias) in zip(layers, pairs, strict=True):
        matrix_of(network, layer)[:, : len(matrix)] = matrix.T
        network.biases[layer.biases :][: len(matrix)] = bias.ravel()
    return network


def matrix_of(network: Network, layer: Layer) -> NDArray[np.float32]:
    """By input and output."""
    size = layer.inputs * layer.outputs
    return network.weights[layer.weights : layer.weights + size].reshape(layer.inputs, layer.outputs)


def multiply(network: Network, number: int, inputs: Doubles, outputs: Doubles, room: Doubles) -> None:
    """One layer's biases, plus its weights times the inputs. Most inputs are zero, and are skipped.

    `room` is working space for the compiled form, as long as the inputs and outputs together.
    """
    layer = network.layers[number]
    values = np.asarray(inputs[: layer.inputs], np.float32)
    (lit,) = values.nonzero()
    sums = np.add.reduce(matrix_of(network, layer)[lit] * values[lit, None])
    np.add(sums, network.biases[layer.biases :][: layer.outputs], out=np.asarray(outputs[: layer.outputs]))


def _multiply_in_loops(
    network: Network, number: int, inputs: Doubles, outputs: Doubles, room: Doubles
) -> None:
    """It adds in the same order as `multiply`, so that compiling changes no bit of a forecast."""
    layer, weights = network.layers[number], network.weights
    # With unsigned indices Numba does not check for negative ones, and can use vector instructions.
    width, count = np.uintp(layer.outputs), np.uintp(0)
    sums, lit = room.view(np.float32), room[layer.outputs :].view(np.uint32)
    for index in range(np.uintp(layer.inputs)):
        lit[count] = index
        count += np.uintp(inputs[index] != 0)
    for at in range(width):
        sums[at] = 0
    start, singly = np.uintp(layer.weights), count % np.uintp(4)
    for first in range(singly):
        a, of_a = start + lit[first] * width, np.float32(inputs[lit[first]])
        for at in range(width):
            sums[at] += of_a * weights[a + at]
    for first in range(singly, count, np.uintp(4)):
        i, j, k, m = lit[first], lit[first + 1], lit[first + 2], lit[first + 3]
        a, b, c, d = start + i * width, start + j * width, start + k * width, start + m * width
        of_a, of_b = np.float32(inputs[i]), np.float32(inputs[j])
        of_c, of_d = np.float32(inputs[k]), np.float32(inputs[m])
        for at in range(width):
            partial = sums[at] + of_a * weights[a + at] + of_b * weights[b + at]
            sums[at] = partial + of_c * weights[c + at] + of_d * weights[d + at]
    for at in range(width):
        outputs[at] = sums[at] + network.biases[np.uintp(layer.biases) + at]


multiply.compiled_form = _multiply_in_loops  # type: ignore[attr-defined]
