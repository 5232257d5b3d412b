"""Inverse dynamics: the command that leads from one state to the next."""

from typing import NamedTuple

from counterplay.compiled import inner_kernel
from counterplay.soccer.geometry import clamp, heading, length, polar, wrap
from counterplay.soccer.parameters import PlayerType, ServerParameters
from counterplay.soccer.physics.forward import (
    DASH,
    KICK,
    NOBODY,
    REBOUND,
    TURN,
    Command,
    Encounter,
    action_of,
    can_kick,
    dash_direction,
    dash_push,
    dash_rate,
    kick_rate,
    tackle_push,
    turn_rate,
)
from counterplay.soccer.situation import Action, Mover, Player, Situation, place, velocity

LEAP_M = 0.75
"""Collisions in a crowd push an object aside by less than this."""

_ROUNDING_M, _ROUNDING_DEGREES = 1e-4, 0.01
_TACKLE_DIFFICULTY = 1.5
"""A usual value of the factor on a tackle's noise, which lies between 1 and 2."""


class Blur(NamedTuple):
    """How far off a view's values may be."""

    ball_move_m: float
    player_move_m: float
    degrees: float


def recover_action(
    situation: Situation, ball: Mover, player: Player, *, kicked: bool | None = None, blur: Blur | None = None
) -> Action:
    """What the player did, from the `ball` and `player` of the next cycle.

    The server's noise is bounded, so a change of velocity past the bound proves a command. The player's own
    motion is tested first, which keeps a rival's kick from being credited to him.

    States are taken to be exact unless `blur` says otherwise; blurred ones are judged by velocity alone,
    as if nothing collided. `kicked` is the kick flag of a `see` message, if there was one to see.
    """
    before = Encounter(situation.ball, situation.player, NOBODY)
    after = Encounter(ball, player, NOBODY)
    return action_of(recover_command(before, after, situation.player_type, situation.server, kicked, blur))


@inner_kernel
def recover_command(
    before: Encounter,
    after: Encounter,
    player_type: PlayerType,
    server: ServerParameters,
    kicked: bool | None,
    blur: Blur | None,
) -> Command:
    """`recover_action` for kernels."""
    ball, player = before.ball, before.player
    if blur is None:
        ball_move, ball_error = _move_made(ball, after.ball, server.ball_decay)
        move, error = _move_made(player, after.player, player_type.player_decay)
        degrees = _ROUNDING_DEGREES
    else:
        ball_move = velocity(after.ball) / server.ball_decay
        move = velocity(after.player) / player_type.player_decay
        ball_error, error, degrees = blur
    if kicked is None:
        touched = length(ball_move - velocity(ball)) > server.ball_rand * length(velocity(ball)) + ball_error
        touched = touched and can_kick(player, ball, player_type, server)
    elif kicked:
        return kick_for(ball_move, player, ball, player_type, server)
    else:
        touched = False
    rotation = wrap(after.player.body - player.body)
    rotation = rotation if abs(rotation) > degrees else 0.0
    push = move - velocity(player)
    if length(push) > server.player_rand * length(velocity(player)) + error:
        dash = _likeliest_dash(push, player, player_type, server)
        return Command(DASH, dash.power, dash.angle, rotation)
    if touched and rotation == 0:
        return kick_for(ball_move, player, ball, player_type, server)
    return turn_for(rotation, player, player_type, server)


def anything_moved(situation: Situation, ball: Mover, player: Player) -> bool:
    """Whether a trainer or the referee, and not the physics, took the ball or the player to these states."""
    return any(
        length(place(after) - place(before) - _move_made(before, after, decay)[0]) > LEAP_M
        for before, after, decay in (
            (situation.ball, ball, situation.server.ball_decay),
            (situation.player, player, situation.player_type.player_decay),
        )
    )


def tackle_explains(situation: Situation, ball: Mover, tackler: Player) -> bool:
    """Whether a tackle by this player, and no kick beside it, can have taken the ball to this state."""
    server, player_type = situation.server, situation.player_type
    push = _move_made(situation.ball, ball, server.ball_decay)[0] - velocity(situation.ball)
    alone = tackle_push(
        wrap(heading(push) - tackler.body), tackler, situation.ball, player_type, server, None
    )
    return length(push - alone) <= _TACKLE_DIFFICULTY * player_type.kick_rand * server.tackle_rand_factor


@inner_kernel
def kick_for(
    move: complex, player: Player, ball: Mover, player_type: PlayerType, server: ServerParameters
) -> Command:
    """The kick that comes nearest to moving the ball by `move`, in the field frame, in this cycle."""
    push = move - velocity(ball)
    power = min(length(push) / kick_rate(player, ball, player_type, server), server.maxpower)
    return Command(KICK, power, wrap(heading(push) - player.body), 0.0)


@inner_kernel
def dash_for(push: complex, player_type: PlayerType, server: ServerParameters) -> Command:
    """The dash that comes nearest to the acceleration `push`, in the body's frame."""
    angle = dash_direction(heading(push), server)
    power = length(push) / dash_rate(angle, player_type, server)
    if server.min_dash_power < 0 and abs(angle) > 90 and power > server.max_dash_power:
        # Before server 17, a negative power ran backwards at full strength.
        angle = wrap(angle + 180.0)
        power = -length(push) / dash_rate(angle, player_type, server)
    return Command(DASH, clamp(power, server.min_dash_power, server.max_dash_power), angle, 0.0)


@inner_kernel
def turn_for(rotation: float, player: Player, player_type: PlayerType, server: ServerParameters) -> Command:
    """The turn that comes nearest to rotating the body by `rotation`."""
    moment = clamp(rotation / turn_rate(player, player_type), -server.maxmoment, server.maxmoment)
    return Command(TURN, 0.0, moment, 0.0)


@inner_kernel
def _move_made(before: Mover | Player, after: Mover | Player, decay: float) -> tuple[complex, float]:
    """An object's move before any collision, and how far a log's rounding may have put that off."""
    shift = place(after) - place(before)
    if length(shift - velocity(after) / decay) <= 2 * _ROUNDING_M * (1 + 1 / decay):
        return shift, 3 * _ROUNDING_M
    return velocity(after) / (REBOUND * decay), _ROUNDING_M * (1 + 1 / abs(REBOUND * decay))


@inner_kernel
def _likeliest_dash(
    push: complex, player: Player, player_type: PlayerType, server: ServerParameters
) -> Command:
    """Most dashes go straight ahead, at full power: take such a one if the noise can explain the rest."""
    to_body = polar(1.0, -player.body)
    push, coasting = push * to_body, velocity(player) * to_body
    ahead = min(push.real / dash_rate(0.0, player_type, server), server.max_dash_power)
    for power in (server.max_dash_power, ahead):
        usual = dash_push(power, 0.0, player_type, server)
        if power > 0 and length(push - usual) <= server.player_rand * length(coasting + usual):
            return Command(DASH, power, 0.0, 0.0)
    return dash_for(push, player_type, server)
