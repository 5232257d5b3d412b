"""Learning a defender's value function: play a round by the look-ahead, fit the values to it, and repeat.

The values are always fitted to what really happened. The opponent model enters only the look-ahead.
"""

import zlib
from collections import deque
from collections.abc import Callable, Iterator
from pathlib import Path
from threading import Event
from typing import Any, NamedTuple

import numpy as np
from joblib import Parallel, delayed

from counterplay.compiled import kernel
from counterplay.errors import needs_extra
from counterplay.files import StrPath, named
from counterplay.outputs import DEFENDER, check_output
from counterplay.soccer.duel import game
from counterplay.soccer.duel.defenders import (
    DISCOUNT,
    MODELS,
    OBSERVED,
    Model,
    ValueNetwork,
    new_opponent,
    observe,
    worth,
)
from counterplay.soccer.duel.dribblers import Dribbler
from counterplay.soccer.duel.playing import DuelLog, play
from counterplay.soccer.duel.results import TRAINING_STREAM
from counterplay.soccer.duel.storage import INTERCEPTOR, Defender, file_of
from counterplay.soccer.geometry import Floats
from counterplay.soccer.physics.forward import tackle_chance

with needs_extra("duel"):
    import jax
    import optax

_HIDDEN = 32
_LAMBDA = 0.6
_ROUNDS_KEPT = 6
_BATCH, _UPDATES = 128, 400
_FIRST_EPSILON, _LAST_EPSILON = 0.2, 0.03
_FIRST_RATE, _LAST_RATE = 5e-3, 5e-4


class Budget(NamedTuple):
    """What each defender gets."""

    rounds: int = 30
    duels: int = 500
    """In each round."""


def train_all(
    folder: StrPath,
    dribbler: Dribbler,
    seeds: int = 5,
    budget: Budget = Budget(),  # noqa: B008
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> None:
    """Train a defender for each opponent model and seed, on all cores.

    Each has a checkpoint after every round, and the same call takes an interrupted training up from those.
    The defenders already in `folder` are replaced only at the end.
    """
    folder, stop, done = Path(folder), Event(), []
    jobs = [(model, seed) for seed in range(seeds) for model in MODELS[1:]]
    checkpoints = {job: file_of(folder, *job).with_suffix(".checkpoint") for job in jobs}

    for job, checkpoint in checkpoints.items():
        check_output(file_of(folder, *job), DEFENDER)
        check_output(checkpoint, DEFENDER)

    def run(model: Model, seed: int) -> None:
        for defender in train(model, seed, dribbler, budget, checkpoints[model, seed]):
            done.append(defender)
            progress(len(done), len(jobs) * budget.rounds)
            if stop.is_set():
                return

    try:
        Parallel(-1, prefer="threads")(delayed(run)(*job) for job in jobs)
    finally:
        stop.set()
    for job, checkpoint in checkpoints.items():
        with named(checkpoint):
            checkpoint.replace(file_of(folder, *job))


def train(
    model: Model, seed: int, dribbler: Dribbler, budget: Budget, checkpoint: Path
) -> Iterator[Defender]:
    """Yields the defender after each round, once he is saved."""
    training = zlib.crc32(repr(budget).encode() + dribbler.actions.tobytes())
    defender = Defender.load(checkpoint) if checkpoint.exists() else None
    if defender is None or defender.training != training:
        defender = Defender(_initial_value(np.random.default_rng(seed)), training=training)
    opponent, recent = new_opponent(model), deque[tuple[Floats, Floats]](maxlen=_ROUNDS_KEPT)
    for number in range(len(defender.curve), budget.rounds):
        rng = np.random.default_rng([TRAINING_STREAM, seed, number])
        starts, along = game.new_duels(budget.duels, rng), number / max(budget.rounds - 1, 1)
        epsilon = _FIRST_EPSILON * (_LAST_EPSILON / _FIRST_EPSILON) ** along
        if number == 0:  # There are no values yet, so the interceptor shows the way.
            record = play(starts, dribbler, INTERCEPTOR.value, new_opponent("none"), epsilon, rng)
        else:
            record = play(starts, dribbler, defender.value, opponent, epsilon, rng)
        recent.append(_targets(record, defender.value, _LAMBDA if number else 1.0))
        inputs, targets = (np.concatenate(part).astype(np.float32) for part in zip(*recent, strict=True))
        batches = rng.integers(len(targets), size=(_UPDATES, _BATCH))
        fitted = _fit(
            defender.value,
            inputs[batches],
            targets[batches],
            _FIRST_RATE * (_LAST_RATE / _FIRST_RATE) ** along,
        )
        value = ValueNetwork(*(np.array(matrix, np.float64) for matrix in fitted))
        defender = Defender(value, (*defender.curve, float(np.mean(record.endings == game.WON))), training)
        defender.save(checkpoint)
        yield defender


def _initial_value(rng: np.random.Generator) -> ValueNetwork:
    shapes = (OBSERVED, _HIDDEN), (_HIDDEN, _HIDDEN), (_HIDDEN, 1)
    return ValueNetwork(
        *(np.vstack([rng.normal(size=shape) / shape[0] ** 0.5, np.zeros(shape[1])]) for shape in shapes)
    )


@kernel
def _targets(record: DuelLog, value: ValueNetwork, trace: float) -> tuple[Floats, Floats]:
    """Each visited state's observation and its lambda-return. A tackle counts by its chance, not its luck."""
    inputs, targets = np.empty((record.cycles.sum(), OBSERVED)), np.empty(record.cycles.sum())
    hidden, type_0, n = np.empty((2, _HIDDEN)), game.RULES.player_type, 0
    for number, cycles in enumerate(record.cycles):
        ending, ahead = record.endings[number], 0.0
        last = game.read_duel(record.states[number, cycles]).scene
        for cycle in range(cycles - 1, -1, -1):
            scene = game.read_duel(record.states[number, cycle]).scene
            if cycle < cycles - 1:
                target = DISCOUNT * ahead
            elif record.tackled[number]:
                target = tackle_chance(scene.rival, scene.ball, game.RULES.server)
            else:
                target = DISCOUNT * (
                    1.0 if ending == game.WON else worth(last, type_0, value, inputs[n], hidden)
                )
            ahead = trace * target + (1.0 - trace) * worth(scene, type_0, value, inputs[n], hidden)
            observe(scene, inputs[n])
            targets[n] = target
            n += 1
    return inputs, targets


@jax.jit
def _fit(value: ValueNetwork, inputs: Any, targets: Any, rate: float) -> Any:
    optimiser = optax.adamw(optax.linear_schedule(rate, 0.1 * rate, _UPDATES), weight_decay=0.01)

    def loss(value: ValueNetwork, inputs: Any, targets: Any) -> Any:
        for matrix in value[:2]:
            inputs = jax.nn.relu(inputs @ matrix[:-1] + matrix[-1])
        logits = inputs @ value.output[:-1, 0] + value.output[-1, 0]
        return optax.sigmoid_binary_cross_entropy(logits, targets).mean()

    def update(
        carried: tuple[ValueNetwork, Any], batch: tuple[Any, Any]
    ) -> tuple[tuple[ValueNetwork, Any], None]:
        value, state = carried
        change, state = optimiser.update(jax.grad(loss)(value, *batch), state, value)
        return (optax.apply_updates(value, change), state), None

    return jax.lax.scan(update, (value, optimiser.init(value)), (inputs, targets))[0][0]
