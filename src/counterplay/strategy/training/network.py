"""The network's forward pass for JAX, on a batch that is the last axis: the twin of the kernels' own."""

from collections.abc import Mapping
from typing import Any

from counterplay.strategy.inference.labels import DOUBT
from counterplay.strategy.inference.network import DIRECT_GAIN

Parameters = Mapping[str, Any]


def hidden(weights: Parameters, inputs: Any, keep: Any) -> Any:
    """What both heads read. `keep` drops some of the first layer's units."""
    first = (weights["first"] @ inputs + weights["first_bias"]).clip(min=0) * keep
    return (weights["second"] @ first + weights["second_bias"]).clip(min=0)


def label_logits(weights: Parameters, state: Any, doubts: Any) -> Any:
    return weights["labels"] @ state + weights["labels_bias"] - DOUBT * doubts


def swayed(weights: Parameters, state: Any, shift: Any) -> Any:
    """The state from which timings are read, for one who is likelier than others to play some labels."""
    return state * (1 + weights["sway"] @ shift)


def timing_logits(weights: Parameters, state: Any, direct: Any, items: Any) -> Any:
    """By item, time bin and case."""
    matrices = weights["timing"][items]
    logits = matrices.reshape(-1, matrices.shape[-1]) @ state
    own = DIRECT_GAIN * weights["direct"][items] @ direct
    return logits.reshape(*matrices.shape[:2], -1) + weights["timing_bias"][items] + own
