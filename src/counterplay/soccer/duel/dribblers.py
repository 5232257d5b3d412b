"""The opponents: a scripted close dribbler, and one that imitates recorded cases.

Neither shares a case base or a metric with the predictors that the defender uses against it.
"""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from counterplay.compiled import inner_kernel, kernel
from counterplay.errors import InputError
from counterplay.files import StrPath, named
from counterplay.soccer import rows
from counterplay.soccer.archive import find_side
from counterplay.soccer.duel.game import RULES, Duel, as_row, dribbler_has_ball
from counterplay.soccer.geometry import Floats, clamp, heading, length, polar, unit, wrap
from counterplay.soccer.match import read_match
from counterplay.soccer.parameters import PlayerType
from counterplay.soccer.physics.forward import DASH, IDLE, Command, Encounter, full_dash, kick_range
from counterplay.soccer.physics.inverse import dash_for, kick_for, turn_for
from counterplay.soccer.predictor.casebase import MAGIC, read_case_base
from counterplay.soccer.predictor.neighbours import nearest, put_key
from counterplay.soccer.predictor.perspective import (
    Perspective,
    command_for,
    direction_of_play,
    effect_of,
    nearest_opponent,
    perspective_of,
    seen,
)
from counterplay.soccer.situation import SIDES, Mover, Player, place, velocity

BUNDLED_RECORDING = Path(__file__).with_name("helios-base.rcg.gz")
"""Duels against helios-base on the real server."""
FEWEST_CASES = 200

_KEY_WIDTH = 14
_THREAT, _THREATS_PACE, _PLAY = slice(8, 10), slice(10, 12), slice(12, 14)
_FEWEST_FACING = 0.1
_CHOICES = 3
_ALERT_M = 5.0
_GLANCE_ERROR_M = 0.15


class Dribbler(NamedTuple):
    """For each case to imitate, a column of `keys`, and a kind and an effect. With none he is scripted."""

    keys: Floats
    actions: Floats


def scripted() -> Dribbler:
    return Dribbler(np.zeros((_KEY_WIDTH, 0)), np.zeros((0, 3)))


def imitating(path: StrPath = BUNDLED_RECORDING, team: str | None = None) -> Dribbler:
    """From a saved case base, or from a log's team: by default the one with the most cases."""
    with named(path), Path(path).open("rb") as file:
        is_case_base = file.read(len(MAGIC)) == MAGIC
    if is_case_base:
        cases = read_case_base(path).actions
    else:
        match = read_match(path)
        sides = SIDES if team is None else [find_side(match, team)]
        cases = max((np.array([rows.to_row(*case) for case in match.cases(side)]) for side in sides), key=len)
    if len(cases) < FEWEST_CASES:
        raise InputError(f"{path}: has {len(cases)} cases of the team, and imitating it takes {FEWEST_CASES}")
    keys, actions = _index(cases)
    # Where hardly any case has an opponent ahead, as in the paper's drill, he would only ever play those few.
    if np.mean((keys[_THREAT] * keys[_PLAY]).sum(axis=0) > 0) < _FEWEST_FACING:
        keys[_THREAT] = keys[_THREATS_PACE] = 0.0
    return Dribbler(keys, actions)


@kernel
def dribble(dribbler: Dribbler, duel: Duel, rng: Generator) -> Command:
    scene = duel.scene
    if not dribbler_has_ball(scene, duel.dribbler_type):
        return chase(scene.player, scene.ball, RULES.player_type)
    if len(dribbler.actions) == 0:
        return _close_dribble(scene, rng)
    # One of the nearest cases, at random: a real dribbler is not the same twice either.
    row = as_row(duel, IDLE)
    view = perspective_of(row)
    slots, squares = np.empty(_CHOICES, np.int64), np.empty(_CHOICES)
    nearest(dribbler.keys, len(dribbler.actions), 0, _key(row, view), _CHOICES, slots, squares)
    action = dribbler.actions[slots[int(rng.random() * _CHOICES)]]
    return command_for(row, int(action[0]), complex(action[1], action[2]), view)


@inner_kernel
def chase(player: Player, ball: Mover, player_type: PlayerType) -> Command:
    """Run to the first place where the rolling ball can be reached."""
    server = RULES.server
    reach = kick_range(player_type, server)
    top_speed = full_dash(player_type, server) / (1.0 - player_type.player_decay)
    way, roll = place(ball) - place(player) - velocity(player), velocity(ball)
    for cycles in range(1, 30):
        way, roll = way + roll, roll * server.ball_decay
        if length(way) <= reach + top_speed * (cycles - 0.5):
            break
    rotation = wrap(heading(way) - player.body)
    if abs(rotation) > 15.0 and (
        abs(rotation) > 90.0 or abs(polar(length(way), rotation).imag) > 0.7 * reach
    ):
        return turn_for(rotation, player, player_type, server)
    return dash_for(complex(max(length(way) - 0.55, 0.1), 0.0), player_type, server)


@inner_kernel
def _close_dribble(scene: Encounter, rng: Generator) -> Command:
    """Run for the goal line, veering from the defender, with the ball on the far side from him."""
    ball, player, server, player_type = scene.ball, scene.player, RULES.server, RULES.player_type
    glance = polar(_GLANCE_ERROR_M * rng.random(), 360.0 * rng.random())
    threat = place(scene.rival) + velocity(scene.rival) + glance - place(player)
    danger = clamp(1.5 - 1.5 * length(threat) / _ALERT_M, 0.0, 1.0) if threat.real > -0.5 else 0.0
    course = -np.sign(threat.imag) * danger * max(100.0 - abs(heading(threat)), 0.0)
    rotation = wrap(course - player.body)
    turning = abs(rotation) > 30.0

    facing = polar(1.0, player.body)
    run = velocity(player) + (0.0 if turning else full_dash(player_type, server)) * facing
    rolled = place(ball) + velocity(ball) - place(player)
    exposed = length(rolled - threat) < min(1.9, length(run - threat) + 0.2)
    if 0.45 < length(rolled - run) < kick_range(player_type, server) - 0.1 and not exposed:
        if turning:
            return turn_for(rotation, player, player_type, server)
        return Command(DASH, server.max_dash_power, 0.0, 0.0)

    # Play the ball so that it lies beside him after the kick and two more cycles.
    shield = -unit(threat)
    aside = facing * (0.3 + 0.6j * (1.0 if (shield * facing.conjugate()).imag > 0 else -1.0))
    if turning or length(threat) < 1.8:
        move = place(player) + velocity(player) + 0.75 * shield - place(ball)
        move *= 0.6 if length(threat) > 2.5 else 1.0
    else:
        ahead = 1.56 * velocity(player) + 2.4 * full_dash(player_type, server) * facing
        move = (place(player) + ahead + aside - place(ball)) / (
            1.0 + server.ball_decay + server.ball_decay**2
        )
    return kick_for(move, player, ball, player_type, server)


@kernel
def _index(cases: Floats) -> tuple[Floats, Floats]:
    keys, actions = np.empty((_KEY_WIDTH, len(cases))), np.empty((len(cases), 3))
    for n in range(len(cases)):
        row = cases[n]
        view = perspective_of(row)
        put_key(keys, n, _key(row, view))
        effect = effect_of(row, view)
        actions[n, 0], actions[n, 1], actions[n, 2] = row[rows.ACTION], effect.real, effect.imag
    return keys, actions


@inner_kernel
def _key(row: Floats, view: Perspective) -> Floats:
    """The ball, the player's pace, the nearest opponent and the direction of play, as he sees them."""
    ball, player, _, _ = rows.unpack_row(row)
    threat, pace = nearest_opponent(row, view, 0)
    nearness = 1.0 / (1.0 + length(threat) / _ALERT_M)
    at, rolling = seen(view, place(ball) - place(player)), seen(view, velocity(ball))
    running = seen(view, velocity(player))
    vectors = (
        at,
        at + rolling - running,
        rolling,
        2.0 * running,
        1.2 * nearness * threat,
        2.0 * nearness * pace,
    )
    key = np.empty(_KEY_WIDTH)
    for n, vector in enumerate((*vectors, direction_of_play(row, view))):
        key[2 * n], key[2 * n + 1] = vector.real, vector.imag
    return key
