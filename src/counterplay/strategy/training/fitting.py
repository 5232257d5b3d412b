"""Gradient descent on one faction's network. This is the only module of the engine that needs JAX."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from counterplay.errors import needs_extra
from counterplay.strategy.inference.entries import Floats
from counterplay.strategy.inference.labels import DOUBT
from counterplay.strategy.inference.timings import BINS
from counterplay.strategy.training import network
from counterplay.strategy.training.bins import PART_OF_BIN
from counterplay.strategy.training.examples import Examples, Minibatch

with needs_extra("train"):
    import jax
    import jax.numpy as jnp
    import optax

FIRST_UNITS, SECOND_UNITS = 192, 128
BATCH_CASES = 512
LEARNING_RATE, ADAPTING_RATE = 5e-3, 1.5e-3
DROPOUT, WEIGHT_DECAY = 0.25, 0.08
INPUT_NOISE = 0.35
"""Each input is off by up to this share, so that a game cannot be known by its exact times."""
TYPED_NOISE, TYPED_DROPOUT = 0.08, 0.03
"""A few typed remarks fit many games, so they give none away, and noise would only blur them."""
NOISIEST_EFFORT = 3
"""A shorter training has no time to learn games by heart, and gets less of that noise."""
TIMING_WEIGHT = 0.4
SOFTENING = 0.93
"""A new network is a little too sure of its labels on games that it has not seen. This undoes that."""
WEIGHT_STEP = 2**-12
"""Multiples of this are the same in a model file's half precision and in a C header's 16-bit integers."""

# Muon on the hidden layers reaches in a few hundred steps what Adam needs thousands for.
_BY_ROWS = optax.contrib.MuonDimensionNumbers(reduction_axis=1, output_axis=0)
_MUON = optax.contrib.scale_by_muon(
    ns_steps=3, weight_dimension_numbers=partial(jax.tree.map, lambda _: _BY_ROWS)
)
_ADAM = optax.scale_by_adam(b2=0.99)
_KINDS = {"first": "hidden", "second": "hidden", "sway": "seldom lit"}
_OPTIMISER = optax.chain(
    optax.multi_transform(
        {
            "hidden": optax.chain(_MUON, optax.scale(6)),
            "seldom lit": optax.chain(_ADAM, optax.scale(5)),
            "other": _ADAM,
        },
        lambda weights: {name: _KINDS.get(name, "other") for name in weights},
    ),
    optax.add_decayed_weights(WEIGHT_DECAY, lambda weights: {name: "bias" not in name for name in weights}),
)

Spans = tuple[tuple[int, int], ...]


def steps_for(games: int, adapting: bool) -> float:
    """Few games bear many more passes than many do."""
    return float((3.2 if adapting else 8) * games**0.66)


def fit(
    examples: Examples,
    steps: int,
    effort: float,
    rng: np.random.Generator,
    start: network.Parameters | None,
    advance: Callable[[], None],
) -> dict[str, Floats]:
    # Rare inputs, such as absences, are turned up while it learns, or they would count for too little.
    sample = examples.batch(4096, rng)
    power = np.mean(sample.inputs**2, axis=1)
    gain = (0.5 / np.sqrt(power + 0.015)).astype(np.float32)
    weights = dict(start) if start else _initial(examples, sample, rng)
    weights["first"] = weights["first"] / gain if start else weights["first"] / np.maximum(gain, 1)
    spans = tuple((span.start, span.stop) for span in examples.rules.spans.values())
    state = _OPTIMISER.init(weights)
    most_noise = INPUT_NOISE * min(effort / NOISIEST_EFFORT, 1)
    for done in range(steps):
        batch = examples.batch(BATCH_CASES, rng)
        loudness = np.where(batch.is_typed, TYPED_NOISE, most_noise).astype(np.float32)
        noise = rng.random(batch.inputs.shape, np.float32) * (2 * loudness) + (1 - loudness)
        batch.inputs[:] *= noise * gain[:, None]
        dropout = np.where(batch.is_typed, TYPED_DROPOUT, DROPOUT).astype(np.float32)
        keep = (rng.random((len(weights["first"]), BATCH_CASES), np.float32) >= dropout) / (1 - dropout)
        schedule = min((done + 1) / (0.03 * steps), 1 - done / steps)
        rate = np.float32(schedule * (ADAPTING_RATE if start else LEARNING_RATE))
        weights, state = _step(weights, state, batch, keep, rate, spans)
        advance()
    weights["first"] *= gain
    soften = 1 if start else SOFTENING
    learned = {
        name: np.asarray(array) * (soften if "labels" in name else 1) for name, array in weights.items()
    }
    return {name: np.round(array / WEIGHT_STEP) * WEIGHT_STEP for name, array in learned.items()}


def _initial(examples: Examples, sample: Minibatch, rng: np.random.Generator) -> dict[str, Any]:
    # An input that these games never light keeps a weight of zero, and so cannot mislead on other games.
    lit = np.asarray(sample.inputs.any(axis=1))
    weights = {
        "first": rng.normal(0, 0.05, (FIRST_UNITS, len(lit))) * lit,
        "second": rng.normal(0, FIRST_UNITS**-0.5, (SECOND_UNITS, FIRST_UNITS)),
        "labels": np.zeros((len(examples.rules.labels), SECOND_UNITS)),
        "timing": np.zeros((len(examples.timed), BINS, SECOND_UNITS)),
    }
    weights |= {f"{name}_bias": np.zeros((*array.shape[:-1], 1)) for name, array in weights.items()}
    weights["direct"] = np.zeros((len(examples.timed), BINS, sample.direct.shape[1]))
    weights["sway"] = np.zeros_like(weights["labels"].T)
    weights["timing_bias"][:, -1] = 3  # Most items do not come.
    return {name: array.astype(np.float32) for name, array in weights.items()}


@partial(jax.jit, static_argnames="spans", donate_argnames=("weights", "state"))
def _step(
    weights: network.Parameters, state: Any, batch: Minibatch, keep: Any, rate: Any, spans: Spans
) -> Any:
    gradients = jax.grad(_loss)(weights, batch, keep, spans)
    updates, state = _OPTIMISER.update(gradients, state, weights)
    return jax.tree.map(lambda weight, update: weight - rate * update, weights, updates), state


def _loss(weights: network.Parameters, batch: Minibatch, keep: Any, spans: Spans) -> Any:
    state = network.hidden(weights, batch.inputs, keep)
    logits = network.label_logits(weights, state, batch.doubts)
    loss, shift = jnp.zeros(()), jnp.zeros_like(logits)
    for (start, stop), weight in zip(spans, batch.label_weights, strict=True):
        span = slice(start, stop)
        choices = batch.label_choices[span]
        loss += weight * _surprise(logits[span], choices, batch.label_answers[span], axis=0)
        # As in the kernels, the timings are swayed by what the doubts and a history shift together.
        tilts = DOUBT * batch.doubts[span], batch.tilt[span]
        general, personal = (_odds(logits[span] + tilt, choices, 0) for tilt in tilts)
        shift = shift.at[span].set(personal / personal.sum(0) - general / general.sum(0))
    state = network.swayed(weights, state, jax.lax.stop_gradient(shift))

    # An order lies in one bin. A game that ended first leaves all bins after it, and part of its own.
    after = jnp.arange(1, BINS + 1)[:, None] - batch.bin_answers[:, None]
    answers = jnp.where(batch.censored[:, None], jnp.clip(after, 0, 1), (after > 0) & (after <= 1))
    logits = network.timing_logits(weights, state, batch.direct, batch.items)
    logits -= DOUBT * jnp.clip(batch.doubted_bins[:, None] - jnp.arange(BINS)[:, None], 0, 1)
    surprises = _surprise(logits, batch.parts_allowed[:, PART_OF_BIN], answers, axis=1)
    loss += TIMING_WEIGHT * jnp.sum(batch.timing_weights * surprises, axis=0)
    return jnp.mean(batch.case_weights * loss)


def _surprise(logits: Any, choices: Any, answers: Any, axis: int) -> Any:
    """Minus the log of the probability that a softmax over the choices gives to the answers together."""
    odds = _odds(logits, choices, axis)
    return jnp.log(odds.sum(axis)) - jnp.log((odds * answers).sum(axis) + 1e-9)


def _odds(logits: Any, choices: Any, axis: int) -> Any:
    logits = jnp.where(choices, logits, -1e4)
    return jnp.exp(logits - jax.lax.stop_gradient(logits.max(axis, keepdims=True)))
