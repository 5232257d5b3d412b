"""Inverse dynamics: the command that leads from one state to the next."""

from typing import NamedTuple

from counterplay.compiled import inner_kernel
from counterplay.soccer.geometry import clamp, heading, length, polar, wrap
from counterplay.soccer.parameters import PlayerType, ServerParameters
from counterplay.soccer.physics.forward import (
    DASH,
    KICK,
    REBOUND,
    TURN,
    Command,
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

FLAG_UNSEEN = -1
"""For kernels, in place of the 1 or 0 of a kick flag that there was no way to see."""

LOG_ROUNDING_M = 1e-4
"""The server writes places and velocities with four decimals."""

_ROUNDING_DEGREES = 0.01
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
    states = situation.ball, situation.player, ball, player, situation.player_type, situation.server
    flag = kick_flag(kicked)
    if blur is None:
        return action_of(recover_exact(*states, flag, LOG_ROUNDING_M))
    return action_of(recover_blurred(*states, flag, blur))


def kick_flag(kicked: bool | None) -> int:
    return FLAG_UNSEEN if kicked is None else int(kicked)


@inner_kernel
def recover_exact(
    ball: Mover,
    player: Player,
    next_ball: Mover,
    next_player: Player,
    player_type: PlayerType,
    server: ServerParameters,
    kicked: int,
    rounding_m: float,
) -> Command:
    """The command between two states that are exact, but for rounding. A collision shows, and is undone."""
    ball_decay, decay = server.ball_decay, player_type.player_decay
    ball_move, ball_error = _move_made(
        place(next_ball) - place(ball), velocity(next_ball), ball_decay, rounding_m
    )
    move, error = _move_made(place(next_player) - place(player), velocity(next_player), decay, rounding_m)
    blur = Blur(ball_error, error, _ROUNDING_DEGREES)
    return _command_behind(ball_move, move, next_player.body, blur, kicked, ball, player, player_type, server)


@inner_kernel
def recover_blurred(
    ball: Mover,
    player: Player,
    next_ball: Mover,
    next_player: Player,
    player_type: PlayerType,
    server: ServerParameters,
    kicked: int,
    blur: Blur,
) -> Command:
    """The command between two seen states, by their velocities: those are seen far better than places."""
    ball_move = velocity(next_ball) / server.ball_decay
    move = velocity(next_player) / player_type.player_decay
    return _command_behind(ball_move, move, next_player.body, blur, kicked, ball, player, player_type, server)


@inner_kernel
def _command_behind(
    ball_move: complex,
    move: complex,
    next_body: float,
    blur: Blur,
    kicked: int,
    ball: Mover,
    player: Player,
    player_type: PlayerType,
    server: ServerParameters,
) -> Command:
    if kicked > 0:
        return kick_for(ball_move, player, ball, player_type, server)
    rotation = wrap(next_body - player.body)
    rotation = rotation if abs(rotation) > blur.degrees else 0.0
    push = move - velocity(player)
    if length(push) > server.player_rand * length(velocity(player)) + blur.player_move_m:
        dash = _likeliest_dash(push, player, player_type, server)
        return Command(DASH, dash.power, dash.angle, rotation)
    is_touched = (
        length(ball_move - velocity(ball)) > server.ball_rand * length(velocity(ball)) + blur.ball_move_m
    )
    if kicked < 0 and is_touched and rotation == 0 and can_kick(player, ball, player_type, server):
        return kick_for(ball_move, player, ball, player_type, server)
    return turn_for(rotation, player, player_type, server)


def anything_moved(situation: Situation, ball: Mover, player: Player) -> bool:
    """Whether a trainer or the referee, and not the physics, took the ball or the player to these states."""
    return any(
        was_moved(place(after) - place(before), velocity(after), decay, LOG_ROUNDING_M)
        for before, after, decay in (
            (situation.ball, ball, situation.server.ball_decay),
            (situation.player, player, situation.player_type.player_decay),
        )
    )


def was_moved(shift: complex, end_velocity: complex, decay: float, rounding_m: float) -> bool:
    """Whether the physics cannot have shifted an object so far, and left it with this velocity."""
    return length(shift - _move_made(shift, end_velocity, decay, rounding_m)[0]) > LEAP_M


@inner_kernel
def moved_freely(shift: complex, end_velocity: complex, decay: float, rounding_m: float) -> bool:
    """Whether an object's velocity is what is left of its shift, as it is unless it collided."""
    return length(shift - end_velocity / decay) <= 2 * rounding_m * (1 + 1 / decay)


def tackle_explains(situation: Situation, ball: Mover, tackler: Player) -> bool:
    """Whether a tackle by this player, and no kick beside it, can have taken the ball to this state."""
    server, player_type = situation.server, situation.player_type
    move, _ = _move_made(
        place(ball) - place(situation.ball), velocity(ball), server.ball_decay, LOG_ROUNDING_M
    )
    push = move - velocity(situation.ball)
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
def _move_made(
    shift: complex, end_velocity: complex, decay: float, rounding_m: float
) -> tuple[complex, float]:
    """An object's move before any collision, and how far the rounding may have put that off."""
    if moved_freely(shift, end_velocity, decay, rounding_m):
        return shift, 3 * rounding_m
    return end_velocity / (REBOUND * decay), rounding_m * (1 + 1 / abs(REBOUND * decay))


@inner_kernel
def _likeliest_dash(
    push: complex, player: Player, player_type: PlayerType, server: ServerParameters
) -> Command:
    """Most dashes go straight ahead, at full power: take such a one if the noise can explain the rest."""
    to_body = polar(1.0, -player.body)
    push, coasting = push * to_body, velocity(player) * to_body
    power = server.max_dash_power
    for _ in range(2):
        usual = dash_push(power, 0.0, player_type, server)
        if power > 0 and length(push - usual) <= server.player_rand * length(coasting + usual):
            return Command(DASH, power, 0.0, 0.0)
        # The second try is straight ahead too, at the power that was seen.
        power = min(push.real / dash_rate(0.0, player_type, server), power)
    return dash_for(push, player_type, server)
