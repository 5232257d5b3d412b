"""Fitting the pass network offline, with JAX. `scripts/train_passing.py` makes the bundled weights."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from counterplay.compiled import compiled
from counterplay.errors import needs_extra
from counterplay.soccer.geometry import Floats
from counterplay.soccer.passing import features, network
from counterplay.soccer.passing import scene as layout
from counterplay.soccer.passing.layers import HIDDEN, LAYERS
from counterplay.soccer.passing.learning import RECEIVER_WEIGHT, TEMPER
from counterplay.soccer.passing.network import BRANCHES, LATER, NOW, PER_BRANCH, TIMINGS
from counterplay.soccer.passing.scene import HORIZON, OPTIONS
from counterplay.soccer.situation import TEAM_SIZE

with needs_extra("train"):
    import jax
    import jax.numpy as jnp
    import optax

_describe = compiled(features.describe)

Weights = dict[str, Any]

_BATCH = 256
_DROPOUT, _INPUT_NOISE, _WEIGHT_DECAY, _LEARNING_RATE = 0.15, 0.08, 0.22, 8e-3
_SEEN_SHARE = 0.2
"""Of the cases drawn, those that are shown as a player would see them."""
_WAITING_SHARE = 0.1
"""Waiting to take a set play gives many cases that are all alike, so they are drawn less often."""
_PATH_WEIGHT = 0.4
_MEDIAN_WEIGHT, _MEDIAN_CHOICES = 8.0, 5
"""The one path that is forecast has a loss too: from the likeliest few choices."""


class PassExamples(NamedTuple):
    """Pass cases as arrays, a row for each."""

    whole: Any
    options: Any
    is_open: Any
    is_pass: Any
    """These two are by option."""
    ways: Any
    """By option: its way, as seen from that of the taken one."""
    taken: Any
    """The option."""
    is_last: Any
    """Whether he took it in this very cycle."""
    path: Any
    """By cycle: the ball's place along and across the taken option's way."""
    is_known: Any
    """By cycle."""


def examples_of(cases: Floats) -> PassExamples:
    """Of cases that have an outcome."""
    description, count = features.blank(features.Description, features.DESCRIPTION_SIZES), len(cases)
    whole = np.empty((count, features.CASE_FEATURES), np.float32)
    options = np.empty((count, OPTIONS, features.OPTION_FEATURES), np.float32)
    ways = np.empty((count, OPTIONS), np.complex128)
    for n, case in enumerate(cases):
        _describe(case, description)
        whole[n], options[n].flat, ways[n] = (
            description.whole,
            description.options,
            description.ways.view(complex) * description.is_open,
        )
    options[ways == 0] = 0
    taken, every = cases[:, layout.OUTCOME].astype(np.int32), np.arange(count)
    taken[ways[every, taken] == 0] = layout.OUT_OF_SIGHT
    future = cases[:, layout.FUTURE :].reshape(count, HORIZON, layout.PER_FUTURE)
    ball = cases[:, None, layout.BALL :]
    moves = (future[:, :, layout.X] - ball[:, :, layout.X]) * cases[:, None, layout.ATTACK]
    moves = moves + 1j * (future[:, :, layout.Y] - ball[:, :, layout.Y]) * np.where(
        ball[:, :, layout.Y] < 0, -1, 1
    )
    moves *= ways[every, taken, None].conj()
    path = np.stack([moves.real, moves.imag], axis=-1).astype(np.float32)
    is_pass = (np.arange(OPTIONS) != cases[:, layout.HOLDER, None]) & (np.arange(OPTIONS) != layout.SHOT)
    examples = PassExamples(
        whole,
        options,
        ways != 0,
        is_pass,
        np.complex64(ways * ways[every, taken, None].conj()),
        taken,
        cases[:, layout.IS_LAST] == 1,
        path,
        future[:, :, layout.SIGHT] != layout.ABSENT,
    )
    return PassExamples(*(part[ways[every, taken] != 0] for part in examples))


def as_a_player_sees(cases: Floats, rng: np.random.Generator) -> Floats:
    """The cases through the eyes of an opponent near the ball: blurred, and with players missing."""
    cases, count = cases.copy(), len(cases)
    players = (
        cases[:, layout.PLAYERS : layout.GIVEN].reshape(count, layout.EVERYBODY, layout.PER_PLAYER).copy()
    )
    places = players[:, :, layout.X] + 1j * players[:, :, layout.Y]
    ball = cases[:, layout.BALL + layout.X] + 1j * cases[:, layout.BALL + layout.Y]
    ranks = np.argsort(abs(places[:, TEAM_SIZE:] - ball[:, None]), axis=1)
    every = np.arange(count)
    observer = TEAM_SIZE + ranks[every, rng.integers(6, size=count)]
    holder = cases[:, layout.HOLDER].astype(int)
    sights, to_ball = places - places[every, observer, None], ball - places[every, observer]
    half_width = np.radians(rng.choice([30, 60, 90], count, p=[0.35, 0.45, 0.2]))
    face = to_ball * np.exp(1j * half_width * rng.uniform(-0.9, 0.9, count))
    in_view = abs(np.angle(sights * face[:, None].conj())) < half_width[:, None]
    numbered = rng.uniform(20, 40, places.shape) > abs(sights)
    seen = in_view & numbered
    seen[every, observer] = seen[every, holder] = True
    # Some observers look around, and some only at the ball.
    remembered = rng.uniform(size=places.shape) < rng.uniform(0.2, 1.2, (count, 1)) * np.clip(
        1.5 - abs(sights) / 40, 0.1, 1
    )
    sight = np.where(seen, layout.SEEN, np.where(remembered, layout.ESTIMATED, layout.ABSENT))
    players[:, :, layout.SIGHT] = np.minimum(players[:, :, layout.SIGHT], sight)

    def noise(shape: tuple[int, ...]) -> Any:
        return rng.normal(size=shape) + 1j * rng.normal(size=shape)

    age = np.where(in_view | seen, 0, rng.uniform(1, 7, places.shape))
    runs = players[:, :, layout.VX] + 1j * players[:, :, layout.VY]
    places += sights * rng.normal(0, 0.02, places.shape) + age * (0.1 * noise(places.shape) - 1.5 * runs)
    ball += to_ball * rng.normal(0, 0.012, count)
    places[every, holder] = (sights[every, holder] - to_ball) + ball + to_ball * rng.normal(0, 0.012, count)
    runs = (runs + 0.003 * abs(sights) * noise(places.shape)) * np.where(seen, 1, 0.4 ** np.maximum(age, 1))
    for part, values in zip(
        range(layout.X, layout.BODY), (places.real, places.imag, runs.real, runs.imag), strict=True
    ):
        players[:, :, part] = values
    cases[:, layout.PLAYERS : layout.GIVEN] = players.reshape(count, layout.GIVEN - layout.PLAYERS)
    cases[:, layout.BALL + layout.X], cases[:, layout.BALL + layout.Y] = ball.real, ball.imag
    cases[:, layout.BALL + layout.VX : layout.PLAYERS] += (
        0.004 * abs(to_ball)[:, None] * rng.normal(size=(count, 2))
    )
    cases[:, layout.OBSERVER] = observer
    # Whoever does not see every cycle misses the last kick, and the start of some spells.
    gap = half_width > np.radians(45)
    cases[gap, layout.KICK_X : layout.KICK_Y + 1] = 0
    face_now = players[every, holder, layout.BODY] + players[every, holder, layout.NECK]
    faces = np.column_stack([face_now, cases[:, layout.FACES : layout.OUTCOME]])
    period = np.rint(half_width / np.radians(30)).astype(int)[:, None]
    backs = (
        np.minimum(np.arange(1, layout.PAST_FACES + 1), rng.integers(1, 16, (count, 1))) // period * period
    )
    cases[:, layout.FACES : layout.OUTCOME] = np.take_along_axis(faces, backs, axis=1)
    late = gap & (rng.uniform(size=count) < 0.4)
    cases[late, layout.SPELL] = np.maximum(cases[late, layout.SPELL] - 1, 0)
    cases[rng.uniform(size=count) < 0.3, layout.TOUCHES : layout.PASSER + 1] = 0, layout.NOBODY
    return cases


def train(streams: Sequence[Floats], shares: Sequence[float], *, steps: int, seed: int = 0) -> Weights:
    """Fit to `streams`, each the pass cases of one team in one log, whose cases count as `shares` say."""
    rng = np.random.default_rng(seed)
    parts, chances = [], []
    for cases, share in zip(streams, shares, strict=True):
        cases = cases[cases[:, layout.OUTCOME] != layout.NOBODY]
        for shown, part in ((cases, 1 - _SEEN_SHARE), (as_a_player_sees(cases, rng), _SEEN_SHARE)):
            parts.append(examples_of(shown))
            waits = parts[-1].whole[:, features.FIRST_SET_PLAY_FEATURE :].any(axis=1)
            waits &= ~parts[-1].is_last
            chances.append(share * part * np.where(waits, _WAITING_SHARE, 1.0))
    examples = PassExamples(*map(np.concatenate, zip(*parts, strict=True)))
    chance = np.concatenate(chances)
    draws = rng.choice(len(chance), (steps, _BATCH), p=chance / chance.sum())

    schedule = optax.cosine_onecycle_schedule(steps, _LEARNING_RATE, pct_start=0.1)
    optimiser = optax.chain(optax.clip_by_global_norm(1.0), optax.adamw(schedule, weight_decay=_WEIGHT_DECAY))

    @jax.jit
    def step(weights: Weights, state: Any, batch: PassExamples, kept: Any) -> tuple[Weights, Any]:
        updates, state = optimiser.update(jax.grad(_loss)(weights, batch, kept), state, weights)
        return optax.apply_updates(weights, updates), state

    weights = _initial_weights(rng)
    state = optimiser.init(weights)
    noise = np.float32(_INPUT_NOISE * rng.normal(size=(4000, *examples.options.shape[1:])))
    for drawn in draws:
        kept = (rng.random((2, _BATCH, 1, HIDDEN), np.float32) > _DROPOUT) / np.float32(1 - _DROPOUT)
        batch = _varied(PassExamples(*(part[drawn] for part in examples)), noise, rng)
        weights, state = step(weights, state, batch, kept)
    return {name: np.asarray(matrix) for name, matrix in weights.items()}


def _varied(batch: PassExamples, noise: Any, rng: np.random.Generator) -> PassExamples:
    """With some of `noise` added, and with half of the cases mirrored about each option's way."""
    flips = rng.choice(np.array([-1, 1], np.float32), (_BATCH, 1))
    # All vectors' parts across the way, but for the first, which is the direction of play.
    batch.options[:, :, features.SCALARS + 4 :: 3] *= flips[:, :, None]
    batch.path[:, :, 1] *= flips
    batch.ways.imag *= flips
    noise = noise[rng.integers(len(noise) - _BATCH) :][:_BATCH]
    batch.options[:] += noise
    batch.whole[:, : features.FIRST_SET_PLAY_FEATURE] += noise[:, 0, : features.FIRST_SET_PLAY_FEATURE]
    return batch


def _initial_weights(rng: np.random.Generator) -> Weights:
    scales = {"choice": 0.03, "shortcut": 0.0, "later": 0.02, "now": 0.02, "context": 0.04}
    return {
        name: jnp.float32(rng.normal(0, scales.get(name, 0.09), (inputs + 1, outputs)))
        for name, (inputs, outputs) in LAYERS.items()
    }


def _layer(matrix: Any, inputs: Any) -> Any:
    return inputs @ matrix[:-1] + matrix[-1]


def _loss(weights: Weights, batch: PassExamples, kept: Any) -> Any:
    """`learning.py` has the slopes of all of this but the median's part. `kept` is the dropout."""
    hidden, log_chances = _judge(weights, batch, kept)
    is_taken, speeds = jax.nn.one_hot(batch.taken, OPTIONS), batch.path / jnp.arange(1, HORIZON + 1)[:, None]
    timed = jnp.where(batch.is_last[:, None], log_chances[:, :, NOW], log_chances[:, :, LATER])
    choice_loss = -(timed * is_taken).sum(axis=1)
    as_receiver = jax.nn.log_softmax(jnp.where(batch.is_pass, timed, -1e4))
    receiver_loss = -(as_receiver * is_taken * batch.is_pass).sum(axis=1)

    logits, moves, spreads = _branch_out(weights, (hidden * is_taken[:, :, None]).sum(axis=1), batch.is_last)
    # In the plane, a density of exp(-2 miss / spread) has a mean miss of `spread`.
    fits = -2 * _length(moves - speeds[:, None]) / spreads - 2 * jnp.log(spreads)
    path_loss = -jax.nn.logsumexp(logits + TEMPER * (fits * batch.is_known[:, None]).sum(axis=-1), axis=1)

    misses = _length(_median_speeds(weights, batch, hidden, log_chances) - speeds)
    median_loss = (misses * batch.is_known).mean(axis=1)
    losses = (
        choice_loss
        + RECEIVER_WEIGHT * receiver_loss
        + _PATH_WEIGHT * path_loss
        + _MEDIAN_WEIGHT * median_loss
    )
    return losses.mean()


def _judge(weights: Weights, batch: PassExamples, kept: Any) -> tuple[Any, Any]:
    """The twin of `network.judge`: by option, the hidden numbers and each timing's log chance."""
    first = _layer(weights["option"], batch.options) + _layer(weights["whole"], batch.whole)[:, None]
    first = jax.nn.relu(first) * batch.is_open[:, :, None] * kept[0]
    context = _layer(weights["context"], first.max(axis=1))
    second = (first + jax.nn.relu(_layer(weights["second"], first) + context[:, None])) * kept[1]
    logits = _layer(weights["choice"][:, :TIMINGS], second)
    logits += _layer(weights["shortcut"][:, :TIMINGS], batch.options)
    # Waits are drawn less often than they happen, which the network must not learn.
    is_set_play = batch.whole[:, features.FIRST_SET_PLAY_FEATURE :].sum(axis=1)
    logits = logits.at[:, :, LATER].add(np.log(_WAITING_SHARE) * is_set_play[:, None])
    return second, jax.nn.log_softmax(jnp.where(batch.is_open[:, :, None], logits, -1e4), axis=(1, 2))


def _branch_out(weights: Weights, hidden: Any, is_now: Any) -> tuple[Any, Any, Any]:
    """The twin of `network.branch_out`: each branch's log share, and by cycle its mean speed and spread."""
    third = jax.nn.relu(_layer(weights["third"], hidden))
    outputs = jnp.where(is_now[..., None], _layer(weights["now"], third), _layer(weights["later"], third))
    branches = outputs[..., : BRANCHES * PER_BRANCH].reshape(*is_now.shape, BRANCHES, PER_BRANCH)
    cycles = branches[..., 1:].reshape(*is_now.shape, BRANCHES, HORIZON, 3)
    spreads = network.USUAL_SPREAD * jnp.exp(jnp.minimum(cycles[..., 2], network.MOST_LOG_SPREAD))
    return jax.nn.log_softmax(branches[..., 0]), cycles[..., :2], network.LEAST_SPREAD + spreads


def _median_speeds(weights: Weights, batch: PassExamples, hidden: Any, log_chances: Any) -> Any:
    """The twin of the median in `paths.py`, along and across the taken option's way."""
    likeliest, choices = jax.lax.top_k(log_chances.reshape(-1, OPTIONS * TIMINGS), _MEDIAN_CHOICES)
    chosen = jax.nn.one_hot(choices // TIMINGS, OPTIONS) @ hidden
    logits, moves, spreads = _branch_out(weights, chosen, choices % TIMINGS == NOW)
    spreads = jax.lax.stop_gradient(spreads[..., None])
    ways = jnp.take_along_axis(batch.ways, choices // TIMINGS, axis=1)[:, :, None, None]
    along, across = moves[..., 0], moves[..., 1]
    moves = jnp.stack([along * ways.real - across * ways.imag, along * ways.imag + across * ways.real], -1)
    pulls = chances = jnp.exp(jax.nn.log_softmax(likeliest)[:, :, None] + logits)[..., None, None]
    for _ in range(4):
        median = (pulls * moves).sum(axis=(1, 2), keepdims=True) / pulls.sum(axis=(1, 2), keepdims=True)
        pulls = chances * jax.lax.rsqrt(((moves - median) ** 2).sum(axis=-1, keepdims=True) + spreads**2)
    return median[:, 0, 0]


def _length(vectors: Any) -> Any:
    return jnp.sqrt((vectors**2).sum(axis=-1) + 1e-4)
