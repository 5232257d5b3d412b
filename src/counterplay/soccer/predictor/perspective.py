"""A case from the player's own point of view.

Everything is seen from his body, and mirrored if need be so that the ball is heading for his right.
A case therefore stands for its mirror image too, at no cost.
"""

from typing import NamedTuple

from counterplay.compiled import inner_kernel
from counterplay.soccer import rows
from counterplay.soccer.geometry import GOAL_X, Floats, capped, length, polar
from counterplay.soccer.physics.forward import DASH, KICK, Command, dash_push, full_dash, kick_rate, turn_rate
from counterplay.soccer.physics.inverse import dash_for, kick_for, turn_for
from counterplay.soccer.situation import attacked_goal_x, place, velocity

FAR_M = 40.0


class Perspective(NamedTuple):
    """The frame of a player's body."""

    origin: complex
    rotation: complex
    mirror: float
    """1, or -1 where left and right are swapped."""


@inner_kernel
def perspective_of(row: Floats) -> Perspective:
    ball, player, _, _ = rows.unpack_row(row)
    rotation = polar(1.0, -player.body)
    drift = (place(ball) + velocity(ball) - place(player) - velocity(player)) * rotation
    return Perspective(place(player), rotation, -1.0 if drift.imag < 0 else 1.0)


@inner_kernel
def seen(view: Perspective, vector: complex) -> complex:
    """A vector of the field frame, in the view."""
    return _mirrored(view, vector * view.rotation)


@inner_kernel
def on_field(view: Perspective, vector: complex) -> complex:
    return _mirrored(view, vector) * view.rotation.conjugate()


@inner_kernel
def effect_of(row: Floats, view: Perspective) -> complex:
    """What the case's action achieves, which carries over between situations better than power and angle do.

    For a kick that is the ball's move; for a dash, the acceleration as a share of his best; for a turn, the
    rotation in right angles.
    """
    ball, player, player_type, server = rows.unpack_row(row)
    command = rows.command_at(row, rows.ACTION)
    if command.kind == DASH:
        push = dash_push(command.power, command.angle, player_type, server)
        return _mirrored(view, push * (1.0 / full_dash(player_type, server)))
    if command.kind == KICK:
        push = polar(command.power * kick_rate(player, ball, player_type, server), command.angle)
        return capped(seen(view, velocity(ball)) + _mirrored(view, push), server.ball_speed_max)
    return complex(view.mirror * command.angle * turn_rate(player, player_type) / 90.0, 0.0)


@inner_kernel
def command_for(row: Floats, kind: int, effect: complex, view: Perspective) -> Command:
    """The inverse of `effect_of`, as far as the player is able."""
    ball, player, player_type, server = rows.unpack_row(row)
    if kind == DASH:
        return dash_for(_mirrored(view, effect * full_dash(player_type, server)), player_type, server)
    if kind == KICK:
        return kick_for(on_field(view, effect), player, ball, player_type, server)
    return turn_for(view.mirror * effect.real * 90.0, player, player_type, server)


@inner_kernel
def goal_x(row: Floats) -> float:
    """Of the goal that he attacks."""
    return attacked_goal_x(row[rows.SIDE] == 0, row[rows.PENALTY] != 0, row[rows.BALL])


@inner_kernel
def direction_of_play(row: Floats, view: Perspective) -> complex:
    return seen(view, complex(goal_x(row) / GOAL_X, 0.0))


@inner_kernel
def nearest_teammate(row: Floats, view: Perspective) -> tuple[complex, complex]:
    """The place and velocity of the teammate nearest to the ball."""
    return other(row, _two_nearest(row, 0, int(row[rows.TEAMMATES]))[0], view)


@inner_kernel
def nearest_opponent(row: Floats, view: Perspective, rank: int) -> tuple[complex, complex]:
    """The same of the opponent nearest to it, or with `rank` 1 of the second nearest."""
    teammates = int(row[rows.TEAMMATES])
    first, second = _two_nearest(row, teammates, teammates + int(row[rows.OPPONENTS]))
    return other(row, second if rank else first, view)


@inner_kernel
def other(row: Floats, number: int, view: Perspective) -> tuple[complex, complex]:
    """Another player's place and velocity. Player -1 stands still, far behind."""
    if number < 0:
        return complex(-FAR_M, 0.0), 0j
    mover = rows.mover_at(row, rows.OTHERS + 4 * number)
    return seen(view, place(mover) - view.origin), seen(view, velocity(mover))


@inner_kernel
def _two_nearest(row: Floats, start: int, stop: int) -> tuple[int, int]:
    """To the ball, of the other players from `start` to `stop`; -1 where there are too few."""
    ball = place(rows.mover_at(row, rows.BALL))
    first, second, first_gap, second_gap = -1, -1, FAR_M, FAR_M
    for number in range(start, stop):
        gap = length(place(rows.mover_at(row, rows.OTHERS + 4 * number)) - ball)
        if gap < first_gap:
            second, second_gap = first, first_gap
            first, first_gap = number, gap
        elif gap < second_gap:
            second, second_gap = number, gap
    return first, second


@inner_kernel
def _mirrored(view: Perspective, vector: complex) -> complex:
    """From the body's frame to the view, or back."""
    return complex(vector.real, vector.imag * view.mirror)
