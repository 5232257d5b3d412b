"""The forward pass, written once for NumPy and for JAX. The batch is the last axis."""

from collections.abc import Mapping
from types import ModuleType
from typing import Any

Weights = Mapping[str, Any]
"""`first`, `second` and `labels` are matrices, and `timing` is one for each item. Each has a `*_bias`.
`direct` is one more for each item, and goes straight from the inputs of that name to its timing.
`sway` takes the shift that a player's habits make in the labels' probabilities to the timings."""

DIRECT_GAIN = 8
"""Those inputs are seldom lit, so their weights must learn fast."""


def layer(xp: ModuleType, weights: Weights, name: str, values: Any) -> Any:
    return xp.maximum(weights[name].dot(values) + weights[f"{name}_bias"], 0)


def hidden(xp: ModuleType, weights: Weights, inputs: Any, keep: Any = None) -> Any:
    """What both heads read. In training, `keep` drops some of the first layer's units."""
    first = layer(xp, weights, "first", inputs)
    return layer(xp, weights, "second", first if keep is None else first * keep)


def label_logits(weights: Weights, state: Any) -> Any:
    return weights["labels"].dot(state) + weights["labels_bias"]


def swayed(weights: Weights, state: Any, shift: Any) -> Any:
    """The state from which timings are read, for one who is likelier than others to play some labels."""
    return state * (1 + weights["sway"].dot(shift))


def timing_logits(weights: Weights, state: Any, direct: Any, items: Any = slice(None)) -> Any:
    """By item, time bin and case."""
    matrices = weights["timing"][items]
    logits = matrices.reshape(-1, matrices.shape[-1]) @ state
    own = DIRECT_GAIN * weights["direct"][items] @ direct
    return logits.reshape(*matrices.shape[:2], -1) + weights["timing_bias"][items] + own
