"""Fitting the network offline, with JAX. `scripts/train_soccer.py` makes the bundled weights with it.

The prior learns from single cases. The metric learns from runs of one team's cases, by how well a Gaussian
process in it predicts each case from those before: what the predictor does online.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from counterplay.errors import needs_extra
from counterplay.soccer import rows
from counterplay.soccer.geometry import Floats
from counterplay.soccer.physics.forward import DASH, KICK
from counterplay.soccer.predictor import features, network
from counterplay.soccer.predictor.keeper_features import describe_keeper
from counterplay.soccer.predictor.neighbours import NUGGET
from counterplay.soccer.predictor.network import HIDDEN, TARGET_HIDDEN, ActionNetwork
from counterplay.soccer.predictor.perspective import effect_of, perspective_of, seen
from counterplay.soccer.situation import velocity

with needs_extra("train"):
    import jax
    import jax.numpy as jnp
    import optax

Weights = dict[str, Any]

_RUN, _RUNS_A_STEP = 192, 5
_DROPOUT, _INPUT_NOISE, _WEIGHT_DECAY, _LEARNING_RATE = 0.15, 0.04, 0.15, 6e-3
_BLURRED_SHARE = 0.2
_PLAIN_KEY_FREEDOM = 0.15
_PLAIN_KEY_SCALE = 0.2
"""Puts two cases drawn at random about 1 apart."""


class TeamCases(NamedTuple):
    """One team's cases from one log, in order, as arrays."""

    features: Any
    targets: Any
    has_target: Any
    kind: Any
    effect: Any
    push: Any
    """What the action did to the ball or, for a keeper, to himself."""
    weight: Any
    """Makes a small error count as much in a drill as a large one does in a match."""


def train(
    streams: Sequence[Floats], shares: Sequence[float], *, keeper: bool, steps: int, seed: int = 0
) -> ActionNetwork:
    """Fit to `streams`, each the rows of one team in one log, drawn as often as `shares` say."""
    rng = np.random.default_rng(seed)
    exact = [_stream(cases, keeper) for cases in streams]
    blurred = [_stream(_as_a_player_sees(cases, rng), keeper) for cases in streams]
    components = _principal_components(np.concatenate([stream.features for stream in exact]))
    optimiser = optax.chain(
        optax.clip_by_global_norm(2.0),
        optax.adamw(
            optax.warmup_cosine_decay_schedule(0, _LEARNING_RATE, steps // 20, steps),
            weight_decay=_WEIGHT_DECAY,
        ),
    )

    @jax.jit
    def update(weights: Weights, state: Any, runs: TeamCases, key: jax.Array) -> tuple[Weights, Any]:
        def loss(weights: Weights) -> Any:
            keys = jax.random.split(key, _RUNS_A_STEP)
            return jax.vmap(_loss, (None, 0, 0))(_with_plain_key(weights, components), runs, keys).mean()

        change, state = optimiser.update(jax.grad(loss)(weights), state, weights)
        return optax.apply_updates(weights, change), state

    weights = _initial_weights(rng)
    state = optimiser.init(weights)
    for number in range(steps):
        chosen = rng.choice(len(streams), _RUNS_A_STEP, p=np.divide(shares, sum(shares)))
        runs = [_run((blurred if rng.random() < _BLURRED_SHARE else exact)[n], rng) for n in chosen]
        batch = TeamCases(*map(np.stack, zip(*runs, strict=True)))
        weights, state = update(weights, state, batch, jax.random.key(number))
    return ActionNetwork(
        **{
            name: np.array(matrix, np.float64)
            for name, matrix in _with_plain_key(weights, components).items()
        }
    )


def forward(
    weights: Weights, inputs: Any, targets: Any, has_target: Any, keep: Any = 1.0
) -> tuple[Any, Any, Any, Any]:
    """`network.read` for a batch: the key, the prior, the outputs and the aims. `keep` is the dropout."""

    def dense(matrix: Any, values: Any) -> Any:
        return values @ matrix[:-1] + matrix[-1]

    judged = jax.nn.relu(dense(weights["target_hidden"], targets))
    logits, speeds = jnp.unstack(dense(weights["target_output"], judged), axis=-1)
    shares = jax.nn.softmax(jnp.where(has_target, logits, -1e9))
    pooled = (shares[..., None] * judged).sum(axis=-2)
    hidden = keep * jax.nn.relu(dense(weights["first"], jnp.concatenate([inputs, pooled], axis=-1)))
    outputs = dense(weights["output"], hidden + keep * jax.nn.relu(dense(weights["second"], hidden)))
    key = jnp.concatenate(
        [dense(weights["plain_key"], inputs), outputs[:, network.LEARNED : network.GUESS]], axis=-1
    )
    prior = jax.nn.softmax(outputs[:, network.LOGITS : network.AIMED])
    moves = (speeds + outputs[:, network.SPEED, None])[..., None] * targets[..., :2]
    aims = jnp.concatenate([shares[..., None], moves], axis=-1)
    return key, prior, outputs, aims


def _loss(weights: Weights, run: TeamCases, random: jax.Array) -> Any:
    noise, dropout = jax.random.split(random)
    inputs = run.features + _INPUT_NOISE * (jax.random.uniform(noise, run.features.shape) - 0.5) * 12**0.5
    keep = jax.random.bernoulli(dropout, 1 - _DROPOUT, (_RUN, HIDDEN)) / (1 - _DROPOUT)
    key, prior, outputs, aims = forward(weights, inputs, run.targets, run.has_target, keep)
    cases, happened = jnp.arange(_RUN), jax.nn.one_hot(run.kind, 3)

    # The prior: the likelihood of the kind, and the energy score of the guesses at its effect.
    guesses = outputs[:, network.GUESS :].reshape(_RUN, 3, network.GUESSES, 3)[cases, run.kind]
    aimed = (jax.nn.sigmoid(outputs[:, network.AIMED]) * (run.kind == KICK))[:, None]
    points = jnp.concatenate([guesses[..., :2], aims[..., 1:]], axis=1)
    shares = jnp.concatenate([jax.nn.softmax(guesses[..., 2]) * (1 - aimed), aims[..., 0] * aimed], axis=1)
    x, y = points[..., 0], points[..., 1]
    apart = jnp.sqrt((x[:, None] - x[..., None]) ** 2 + (y[:, None] - y[..., None]) ** 2 + 1e-6)
    energy = (shares * (_norm(points - run.effect[:, None]) - 0.5 * (shares[:, None] * apart).sum(-1))).sum(
        -1
    )
    prior_loss = -jnp.log(prior[cases, run.kind] + 1e-6) + 2.5 * run.weight * energy

    # The metric. One Cholesky factor gives the prediction of every case from all those before it.
    squares = (key**2).sum(-1)
    distances = jnp.sqrt(
        jnp.maximum(squares[:, None] + squares - 2 * key @ key.T, 0) * (1 - jnp.eye(_RUN)) + 1e-5
    )
    factor = jnp.linalg.cholesky(jnp.exp(-distances) + NUGGET * jnp.eye(_RUN))
    observed = jnp.concatenate([happened, run.push], axis=-1)
    missed = jnp.diag(factor)[:, None] * jax.scipy.linalg.solve_triangular(factor, observed, lower=True)
    metric_loss = 1.5 * (missed[:, :3] ** 2).sum(-1) + 0.7 * run.weight * _norm(missed[:, 3:])
    return (prior_loss + metric_loss * (run.weight > 0)).mean()


def _with_plain_key(weights: Weights, components: Any) -> Weights:
    """What is trained is the plain key's departure from the principal components, which decay pulls back."""
    return weights | {"plain_key": components + _PLAIN_KEY_FREEDOM * weights["plain_key"]}


def _norm(vectors: Any) -> Any:
    return jnp.sqrt((vectors**2).sum(-1) + 1e-6)


def _stream(cases: Floats, keeper: bool) -> TeamCases:
    count, most_targets = len(cases), 1 if keeper else features.TARGETS
    inputs = np.zeros((count, features.FEATURES), np.float32)
    targets = np.zeros((count, most_targets, features.TARGET_FEATURES), np.float32)
    has_target = np.zeros((count, most_targets), bool)
    effect, push = np.zeros(count, np.complex64), np.zeros(count, np.complex64)
    describe, (reading, aims) = describe_keeper if keeper else features.describe, network.blank_inputs()
    for n, row in enumerate(cases):
        view, found = perspective_of(row), describe(row, reading, aims)
        inputs[n] = reading[: features.FEATURES]
        targets[n, :found], has_target[n, :found] = aims[:found], True
        effect[n] = effect_of(row, view)
        if row[rows.ACTION] == (DASH if keeper else KICK):
            push[n] = effect[n] - (0 if keeper else seen(view, velocity(rows.mover_at(row, rows.BALL))))
    weight = np.full(count, max(np.abs(push).mean(), 0.15) ** -0.7, np.float32)
    effect_xy, push_xy = (vectors.view(np.float32).reshape(-1, 2) for vectors in (effect, push))
    return TeamCases(
        inputs, targets, has_target, cases[:, rows.ACTION].astype(np.int32), effect_xy, push_xy, weight
    )


def _run(stream: TeamCases, rng: np.random.Generator) -> TeamCases:
    """`_RUN` consecutive cases. A shorter stream starts over, and its repeats teach the metric nothing."""
    size = len(stream.kind)
    places = rng.integers(max(size - _RUN, 0) + 1) + np.arange(_RUN)
    run = TeamCases(*(column[places % size] for column in stream))
    return run._replace(weight=run.weight * (places < size))


def _as_a_player_sees(cases: Floats, rng: np.random.Generator) -> Floats:
    """The cases with the errors of tracked vision, and with most far players unseen."""
    blurred = cases.copy()
    blurred[:, rows.BALL : rows.PLAYER] += rng.normal(size=(len(cases), 4)) * (0.05, 0.05, 0.015, 0.015)
    blurred[:, rows.PLAYER + 2 : rows.PLAYER + 4] += rng.normal(size=(len(cases), 2)) * 0.012
    for row in blurred:
        teammates, opponents = int(row[rows.TEAMMATES]), int(row[rows.OPPONENTS])
        others = row[rows.OTHERS :].reshape(-1, 4)[: teammates + opponents]
        distances = np.hypot(*(others[:, :2] - row[rows.BALL : rows.BALL + 2]).T)
        known = rng.random(len(others)) < np.where(distances < 4, 0.9, 0.5)
        others[: known.sum()] = others[known]
        row[rows.TEAMMATES], row[rows.OPPONENTS] = known[:teammates].sum(), known[teammates:].sum()
    return blurred


def _principal_components(inputs: Any) -> Any:
    axes = np.linalg.eigh(np.cov(inputs.T))[1][:, ::-1][:, : network.PLAIN_KEY] * _PLAIN_KEY_SCALE
    return np.vstack([axes, -inputs.mean(axis=0) @ axes]).astype(np.float32)


def _initial_weights(rng: np.random.Generator) -> Weights:
    def layer(inputs: int, outputs: int, scale: float) -> Any:
        return np.vstack([rng.normal(size=(inputs, outputs)) * scale / inputs**0.5, np.zeros(outputs)])

    weights = {
        "target_hidden": layer(features.TARGET_FEATURES, TARGET_HIDDEN, 1.0),
        "target_output": layer(TARGET_HIDDEN, 2, 0.3),
        "first": layer(features.FEATURES + TARGET_HIDDEN, HIDDEN, 1.0),
        "second": layer(HIDDEN, HIDDEN, 0.5),
        "output": layer(HIDDEN, network.OUTPUTS, 0.1),
        "plain_key": layer(features.FEATURES, network.PLAIN_KEY, 0.0),
    }
    # Start with passes at a pass's speed, and with the guesses spread out.
    weights["target_output"][-1, 1] = 2.0
    weights["output"][-1, network.GUESS :] = 0.3 * rng.normal(size=network.OUTPUTS - network.GUESS)
    return {name: matrix.astype(np.float32) for name, matrix in weights.items()}
