"""The duel's rules. The dribbler plays towards +x. In an `Encounter` he is `player`, the defender `rival`."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from counterplay.compiled import inner_kernel, kernel
from counterplay.soccer import rows
from counterplay.soccer.geometry import Floats, polar, wrap
from counterplay.soccer.parameters import PlayerType, ServerParameters
from counterplay.soccer.physics.forward import (
    IDLE,
    KICK,
    TACKLE,
    UNKNOWN,
    Command,
    Encounter,
    StepSettings,
    can_kick,
    step,
    tackle_chance,
)
from counterplay.soccer.situation import Mover, Player, Situation

RULES = StepSettings(ServerParameters(), PlayerType(), PlayerType(), play_on=True)
GOING, WON, PASSED, MISSED, TIMED_OUT = range(5)
ENDINGS = ("going on", "ball won", "dribbler got past", "tackle missed", "out of time")
FAILURES = {ending: ENDINGS[ending] for ending in (PASSED, MISSED, TIMED_OUT)}
MOST_CYCLES = 50
PASSED_M = 4.0
"""The defender is beaten when the ball is this much nearer to his goal line than he is."""

_BLANK_ROW = rows.to_row(Situation(Mover(0, 0), Player(0, 0), opponents=(Mover(0, 0),)))


class Duel(NamedTuple):
    scene: Encounter
    clock: int
    held: int
    """The cycles for which the dribbler has had the ball. With the next two fields, this is his `Spell`."""
    since_kick: int
    last: Command
    dribbler_type: PlayerType
    """Type 0 in a simulated duel. On the server, his coach may have chosen another."""


@inner_kernel
def duel_from(scene: Encounter, clock: int, dribbler_type: PlayerType) -> Duel:
    """A duel in which nothing is known of the dribbler's spell at the ball."""
    return Duel(scene, clock, 0, 0, UNKNOWN, dribbler_type)


@inner_kernel
def new_duel(rng: Generator) -> Duel:
    """The dribbler is about to reach the ball, and the defender stands some metres ahead of it."""
    dribbler = complex(rng.uniform(-30.0, 5.0), rng.uniform(-18.0, 18.0))
    body = rng.uniform(-20.0, 20.0)
    ball = dribbler + polar(rng.uniform(1.5, 2.2), body + rng.uniform(-10.0, 10.0))
    bearing = rng.uniform(-50.0, 50.0)
    defender = ball + polar(rng.uniform(5.0, 8.0), bearing)
    facing = wrap(bearing + 180.0 + rng.uniform(-60.0, 60.0))
    scene = Encounter(
        Mover(ball.real, ball.imag, 0.0, 0.0),
        Player(dribbler.real, dribbler.imag, 0.0, 0.0, body, 0.0),
        Player(defender.real, defender.imag, 0.0, 0.0, facing, 0.0),
    )
    return duel_from(scene, 0, RULES.player_type)


@kernel
def advance(duel: Duel, dribble: Command, defence: Command, rng: Generator) -> tuple[Encounter, int]:
    """The next cycle's scene, and how the duel stands."""
    scene, ending = duel.scene, GOING
    if defence.kind == TACKLE:
        # A tackle settles the duel, so it is drawn here; the step then only shows it.
        won = rng.random() < tackle_chance(scene.rival, scene.ball, RULES.server)
        defence, ending = defence if won else IDLE, WON if won else MISSED
    after = step(scene, dribble, defence, RULES, rng)
    return after, standing(after, duel.clock + 1, duel.dribbler_type) if ending == GOING else ending


@inner_kernel
def follow(duel: Duel, after: Encounter, dribble: Command) -> Duel:
    """The duel one cycle on."""
    dribbler_type = duel.dribbler_type
    if not (dribbler_has_ball(duel.scene, dribbler_type) and dribbler_has_ball(after, dribbler_type)):
        return duel_from(after, duel.clock + 1, dribbler_type)
    since_kick = 0 if dribble.kind == KICK else duel.since_kick + 1
    return Duel(after, duel.clock + 1, duel.held + 1, since_kick, dribble, dribbler_type)


@inner_kernel
def standing(scene: Encounter, clock: int, dribbler_type: PlayerType) -> int:
    """The defender has won the ball once he alone can kick it."""
    in_reach = can_kick(scene.rival, scene.ball, RULES.rival_type, RULES.server)
    if in_reach and not dribbler_has_ball(scene, dribbler_type):
        return WON
    if scene.ball.x > scene.rival.x + PASSED_M:
        return PASSED
    return TIMED_OUT if clock >= MOST_CYCLES else GOING


@inner_kernel
def dribbler_has_ball(scene: Encounter, dribbler_type: PlayerType) -> bool:
    return can_kick(scene.player, scene.ball, dribbler_type, RULES.server)


@kernel
def as_row(duel: Duel, dribble: Command) -> Floats:
    """The dribbler's case."""
    row, scene = _BLANK_ROW.copy(), duel.scene
    write_command(row, rows.ACTION, dribble)
    write(row, write(row, rows.BALL, scene.ball), scene.player)
    row[rows.SPELL], row[rows.SINCE_KICK] = duel.held, duel.since_kick
    write_command(row, rows.LAST_ACTION, duel.last)
    write(row, rows.PLAYER_TYPE, duel.dribbler_type)
    write(row, rows.OTHERS, scene.rival[:4])
    return row


SCENE_WIDTH = len(Mover._fields) + 2 * len(Player._fields)
DUEL_WIDTH = SCENE_WIDTH + 3 + len(Command._fields)


@inner_kernel
def write_duel(state: Floats, duel: Duel) -> None:
    at = write(state, write(state, write(state, 0, duel.scene.ball), duel.scene.player), duel.scene.rival)
    write_command(state, write(state, at, (duel.clock, duel.held, duel.since_kick)), duel.last)


@inner_kernel
def read_duel(state: Floats) -> Duel:
    player = Player(state[4], state[5], state[6], state[7], state[8], state[9])
    rival = Player(state[10], state[11], state[12], state[13], state[14], state[15])
    scene = Encounter(rows.mover_at(state, 0), player, rival)
    return Duel(
        scene, int(state[16]), int(state[17]), int(state[18]), rows.command_at(state, 19), RULES.player_type
    )


@kernel
def new_duels(count: int, rng: Generator) -> Floats:
    states = np.empty((count, DUEL_WIDTH))
    for state in states:
        write_duel(state, new_duel(rng))
    return states


@inner_kernel
def write(values: Floats, at: int, numbers: tuple[float, ...]) -> int:
    for n in range(len(numbers)):
        values[at + n] = numbers[n]
    return at + len(numbers)


@inner_kernel
def write_command(values: Floats, at: int, command: Command) -> None:
    write(values, at, (float(command.kind), command.power, command.angle, command.spin))
