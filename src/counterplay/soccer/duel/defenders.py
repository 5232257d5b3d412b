"""The defenders: one simply intercepts, and the others look a cycle ahead through a model of the dribbler."""

from typing import Literal, NamedTuple

import numpy as np

from counterplay.compiled import inner_kernel, kernel
from counterplay.soccer.duel.dribblers import chase
from counterplay.soccer.duel.game import GOING, RULES, WON, Duel, as_row, standing, write
from counterplay.soccer.geometry import Floats, heading, length, polar, wrap
from counterplay.soccer.parameters import PlayerType
from counterplay.soccer.physics.forward import (
    DASH,
    IDLE,
    KICK,
    TACKLE,
    TURN,
    Command,
    Encounter,
    StepSettings,
    step,
    tackle_chance,
)
from counterplay.soccer.physics.inverse import turn_for
from counterplay.soccer.predictor import paper_method, recall
from counterplay.soccer.predictor.features import describe
from counterplay.soccer.predictor.network import (
    KEY,
    ActionNetwork,
    blank_inputs,
    bundled_network,
    dense,
    read,
    rectify,
)
from counterplay.soccer.predictor.recall import CaseIndex, blank_index
from counterplay.soccer.situation import place, velocity

Model = Literal["none", "idle", "paper", "ours", "oracle"]
MODELS: tuple[Model, ...] = ("none", "idle", "paper", "ours", "oracle")
"""What a defender expects of the dribbler. `none` is the interceptor, who does not look ahead."""
NONE, PAPER, OURS, ORACLE = map(MODELS.index, ("none", "paper", "ours", "oracle"))

# Each row is a kind, a power and an angle. A turn's angle is the rotation that is wanted.
MOVES = np.array(
    [(DASH, 100, angle) for angle in (0, 30, -30, 60, -60, 90, -90, 135, -135, 180)]
    + [(DASH, 45, 0)]
    + [(TURN, 0, angle) for angle in (0, 20, -20, 45, -45, 80, -80, 130, -130)]
    + [(TACKLE, 0, 0)],
    np.float64,
)
TACKLE_MOVE = len(MOVES) - 1
OBSERVED = 26
DISCOUNT = 0.99
MEMORY_CASES = 1500

_SURE_TACKLE = 0.8
_NEGLIGIBLE = 0.12


class ValueNetwork(NamedTuple):
    """A network from `observe` to the logit of the discounted chance to win. Each last row is a bias."""

    first: Floats
    second: Floats
    output: Floats


class OpponentModel(NamedTuple):
    """A defender's model of the dribbler, with what it has seen him do."""

    model: int
    network: ActionNetwork
    keys: Floats
    facts: Floats
    trend: Floats
    seen: Floats
    """One number: how many cases so far. The latest `MEMORY_CASES` are kept."""


def new_opponent(model: Model) -> OpponentModel:
    index = blank_index(paper_method.KEY if model == "paper" else KEY, recall.FACTS, MEMORY_CASES)
    return OpponentModel(MODELS.index(model), bundled_network("holder"), *index[:3], np.zeros(1))


@kernel
def decide(duel: Duel, value: ValueNetwork, opponent: OpponentModel, true_dribble: Command) -> Command:
    """The move whose expected next state is worth most. Only the oracle reads `true_dribble`."""
    scene = duel.scene
    chance = tackle_chance(scene.rival, scene.ball, RULES.server)
    if opponent.model == NONE:
        return (
            move(scene, TACKLE_MOVE)
            if chance >= _SURE_TACKLE
            else chase(scene.rival, scene.ball, RULES.rival_type)
        )
    dribbles, shares = _expected(duel, opponent, true_dribble)
    inputs, hidden = np.empty(OBSERVED), np.empty((2, value.first.shape[1]))
    settings = StepSettings(RULES.server, duel.dribbler_type, RULES.rival_type, RULES.play_on)
    best, most = TACKLE_MOVE, chance
    for number in range(TACKLE_MOVE):
        expected, defence = 0.0, move(scene, number)
        for n in range(len(shares)):
            if shares[n] > 0:
                after = step(scene, dribbles[n], defence, settings, None)
                expected += shares[n] * worth(after, duel.dribbler_type, value, inputs, hidden)
        if DISCOUNT * expected >= most:
            best, most = number, DISCOUNT * expected
    return move(scene, best)


@kernel
def watch(opponent: OpponentModel, duel: Duel, dribble: Command) -> None:
    """Let the model learn what the dribbler did in this state."""
    row, slot = as_row(duel, dribble), int(opponent.seen[0]) % MEMORY_CASES
    if opponent.model == PAPER:
        paper_method.remember(row, _case_index(opponent), slot)
    elif opponent.model == OURS:
        recall.remember(row, _reading(row, opponent.network), _case_index(opponent), slot)
    opponent.seen[0] += 1


@inner_kernel
def move(scene: Encounter, number: int) -> Command:
    kind, power, angle = MOVES[number, 0], MOVES[number, 1], MOVES[number, 2]
    if kind == TURN:
        return turn_for(angle, scene.rival, RULES.rival_type, RULES.server)
    return Command(int(kind), power, angle, 0.0)


@kernel
def observe(scene: Encounter, out: Floats) -> None:
    """Fill `out` with the scene from the defender's body, mirrored so that the ball is on his right."""
    ball, dribbler, defender = scene
    to_body = polar(1.0, -defender.body)
    mirror = -1.0 if ((place(ball) - place(defender)) * to_body).imag < 0 else 1.0
    to_ball, to_dribbler = place(ball) - place(defender), place(dribbler) - place(defender)
    carried, drift = place(ball) - place(dribbler), velocity(ball) - velocity(defender)
    places = (_squashed(to_ball), _squashed(to_ball + drift), _squashed(to_dribbler), _squashed(carried))
    motions = (velocity(ball), 3.0 * velocity(dribbler), 3.0 * velocity(defender))
    at = 0
    for vector in (*places, *motions, polar(1.0, dribbler.body), 1 + 0j):
        turned = vector * to_body
        at = write(out, at, (turned.real, turned.imag * mirror))
    distances = (
        length(to_ball),
        length(to_dribbler),
        length(carried),
        length(carried + velocity(ball) - velocity(dribbler)),
    )
    for distance in distances:
        at = write(out, at, (4.0 / (1.0 + distance) - 1.0,))
    chance = tackle_chance(defender, ball, RULES.server)
    write(
        out,
        at,
        (
            2.0 * chance,
            to_ball.real / 4.0,
            abs(to_ball.imag) / 4.0,
            abs(wrap(heading(to_ball) - defender.body)) / 90.0,
        ),
    )


@inner_kernel
def _squashed(vector: complex) -> complex:
    """Fine near the defender, where centimetres count, and coarse far away."""
    return vector * (1.0 / (1.0 + 0.25 * length(vector)))


@inner_kernel
def _reading(row: Floats, network: ActionNetwork) -> Floats:
    reading, targets = blank_inputs()
    read(network, targets, describe(row, reading, targets), reading)
    return reading


@inner_kernel
def _case_index(opponent: OpponentModel) -> CaseIndex:
    seen = int(opponent.seen[0])
    oldest = seen % MEMORY_CASES if seen > MEMORY_CASES else 0
    return CaseIndex(opponent.keys, opponent.facts, opponent.trend, min(seen, MEMORY_CASES), oldest)


@inner_kernel
def _expected(
    duel: Duel, opponent: OpponentModel, true_dribble: Command
) -> tuple[tuple[Command, Command, Command], tuple[float, float, float]]:
    """Up to three commands of the dribbler, and their chances."""
    if opponent.model == OURS:
        row = as_row(duel, IDLE)
        forecast, slots, weights = recall.blank_outputs()
        recall.recall(row, _reading(row, opponent.network), _case_index(opponent), forecast, slots, weights)
        dash, kick = _unless_negligible(forecast[DASH]), _unless_negligible(forecast[KICK])
        turn = _unless_negligible(forecast[TURN])
        total = dash + kick + turn
        commands = (
            recall.forecast_command(forecast, DASH),
            recall.forecast_command(forecast, KICK),
            recall.forecast_command(forecast, TURN),
        )
        return commands, (dash / total, kick / total, turn / total)
    command = true_dribble if opponent.model == ORACLE else IDLE
    if opponent.model == PAPER:
        command, _ = paper_method.vote(as_row(duel, IDLE), _case_index(opponent))
    return (command, IDLE, IDLE), (1.0, 0.0, 0.0)


@inner_kernel
def _unless_negligible(chance: float) -> float:
    return chance if chance >= _NEGLIGIBLE else 0.0


@kernel
def worth(
    scene: Encounter, dribbler_type: PlayerType, value: ValueNetwork, inputs: Floats, hidden: Floats
) -> float:
    """The defender's discounted chance to win from here. `inputs` and `hidden` are room to work in."""
    ending = standing(scene, 0, dribbler_type)
    if ending != GOING:
        return 1.0 if ending == WON else 0.0
    observe(scene, inputs)
    dense(value.first, inputs, hidden[0])
    rectify(hidden[0], hidden.shape[1])
    dense(value.second, hidden[0], hidden[1])
    logit = value.output[-1, 0]
    for n in range(len(value.output) - 1):
        logit += max(hidden[1, n], 0.0) * value.output[n, 0]
    return float(1.0 / (1.0 + np.exp(-logit)))
