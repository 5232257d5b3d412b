"""A network as the C header holds it: 16-bit weights by input, so that the inputs at zero can be skipped."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from counterplay.strategy.inference.network import Weights

LANES = 8
"""Every layer is padded to a multiple of this many outputs."""
_LARGEST = np.iinfo(np.int16).max
_PER_LINE = 192


def padded(outputs: int) -> int:
    return max(-(-outputs // LANES), 1) * LANES


class PackedNetwork:
    def __init__(self, weights: Weights) -> None:
        matrices = [
            weights["first"],
            weights["second"],
            weights["labels"],
            *weights["timing"],
            weights["sway"],
        ]
        biases = [
            weights["first_bias"],
            weights["second_bias"],
            weights["labels_bias"],
            *weights["timing_bias"],
            np.ones(len(weights["sway"]), np.float32),
        ]
        # All heads read one state, which is then scaled only once.
        scales = [*map(_scales, (*matrices[:2], np.concatenate(matrices[2:-1]), matrices[-1]))]
        reads = [0, 1, *[2] * len(matrices[2:-1]), 3]
        self.scales = np.concatenate(scales)
        self._weights: list[int] = []
        self.biases: list[np.float32] = []
        self.layers: list[tuple[int, int, int, int]] = []
        """For each layer: its outputs, and where its weights, scales and biases start."""
        for matrix, bias, depth in zip(matrices, biases, reads, strict=True):
            outputs = padded(len(matrix))
            self.layers.append((outputs, len(self._weights), sum(map(len, scales[:depth])), len(self.biases)))
            spare = (0, outputs - len(matrix))
            whole = np.round(matrix / scales[depth]).astype(np.int16)
            self._weights += np.pad(whole, (spare, (0, 0))).T.ravel().tolist()
            self.biases.extend(np.pad(bias.ravel(), spare))
        self.inputs: int = weights["first"].shape[1]
        self.width = padded(max(len(weights["first"]), len(weights["second"])))

    def lines(self) -> Iterator[str]:
        """They are most of the header, so they go without spaces."""
        for start in range(0, len(self._weights), _PER_LINE):
            yield ",".join(map(str, self._weights[start : start + _PER_LINE])) + ","


def _scales(matrix: NDArray[np.float32]) -> NDArray[np.float32]:
    """For each input a power of two, so that the larger of a model's half-precision weights stay exact."""
    largest = np.maximum(np.abs(matrix).max(axis=0), 2**-14)
    scales: NDArray[np.float32] = np.exp2(np.ceil(np.log2(largest / _LARGEST))).astype(np.float32)
    return scales
