"""How a goalkeeper's situation looks to the network. His ball is far away, and he minds his place."""

import math

from counterplay.compiled import inner_kernel, kernel
from counterplay.soccer import rows
from counterplay.soccer.geometry import GOAL_X, Floats, clamp, dot, heading, length, unit
from counterplay.soccer.physics.forward import TURN
from counterplay.soccer.predictor.features import (
    TARGET_FEATURES,
    Targets,
    flag,
    near,
    put,
    put_history,
    put_pair,
    put_vector,
    soft,
    soft_vector,
)
from counterplay.soccer.predictor.perspective import nearest_opponent, nearest_teammate, perspective_of, seen
from counterplay.soccer.situation import place, velocity

_GOAL_AREA_DEPTH, _GOAL_AREA_HALF_WIDTH = 5.5, 9.16
_LEAD_CYCLES, _HORIZON_CYCLES = 4.0, 10
_REACH_M, _STRIDE_M = 1.15, 0.7


@kernel
def describe_keeper(row: Floats, features: Floats, targets: Targets) -> int:
    """As `describe` does for a ball holder. A keeper passes to nobody, so he gets one blank target."""
    ball, player, player_type, server = rows.unpack_row(row)
    view = perspective_of(row)
    at, rolling = seen(view, place(ball) - view.origin), seen(view, velocity(ball))
    goal_x = math.copysign(GOAL_X, player.x)
    inward = -goal_x / GOAL_X
    goal, outward = seen(view, goal_x - view.origin), seen(view, complex(inward, 0.0))

    n = put_vector(features, 0, 4.0 * seen(view, velocity(player)))
    n = put_pair(features, n, unit(at))
    n = put_vector(features, n, soft_vector(rolling))
    n = put_pair(features, n, outward)
    n = put_vector(features, n, soft_vector(0.2 * goal))
    can_reverse = flag(server.min_dash_power < 0)
    n = put(features, n, 2.0 * near(length(at), 3.0))
    n = put(features, n, 2.0 * near(length(at), 12.0))
    n = put(features, n, can_reverse)
    n = put(features, n, dot(at - goal, outward) / 15.0)
    n = put(features, n, abs(ball.y) / 15.0)
    n = put(features, n, soft(abs(goal_x - player.x) / 4.0))

    # The way to the lines from the ball to the goal and to a point behind it: now, and where it is going.
    lead = min(cycles_until_taken(row), _LEAD_CYCLES)
    coasting = seen(view, velocity(player)) * (1.0 / max(1.0 - player_type.player_decay, 0.1))
    for behind, cycles in ((0.0, 0.0), (0.0, lead), (3.0, 0.0), (3.0, lead)):
        foot = goal - behind * outward - coasting
        line = unit(at + cycles * rolling - coasting - foot)
        n = put_vector(features, n, soft_vector(1.5 * (foot - line * dot(foot, line))))
    # When and where the rolling ball comes nearest to him.
    soonest = clamp(-dot(at, rolling) / (dot(rolling, rolling) + 1e-3), 0.0, 10.0)
    n = put_vector(features, n, soft_vector((at + soonest * rolling) * (1.0 / 3.0)))
    n = put(features, n, abs(outward.imag))
    n = put(features, n, dot(soft_vector(rolling), unit(at)))
    n = put(features, n, soft(abs(player.y) - 5.0))
    n = put_history(features, n, row, view)
    defender, _ = nearest_teammate(row, view)
    attacker, pace = nearest_opponent(row, view, 0)
    n = put_pair(features, n, 3.0 * pace)
    n = put(features, n, 2.0 * near(length(defender - at), 3.0))
    n = put(features, n, 2.0 * near(length(attacker - at), 1.5))

    # Whether he is at, or faces, each of the places where keepers like to stand.
    ahead = place(ball) + lead * velocity(ball)
    for spot in _usual_spots(complex(max((ahead.real - goal_x) * inward, 0.3), ahead.imag)):
        way = goal + seen(view, complex(inward * spot.real, spot.imag)) - coasting
        facing = 2.0 * near(heading(way), 20.0) * (1.0 - near(length(way), 0.5))
        n = put(features, n, soft(way.real))
        n = put(features, n, soft(2.0 * abs(way.imag)))
        n = put(features, n, 2.0 * near(length(way), 0.7))
        n = put(features, n, facing)
    # How far straight ahead he would cross the line from the ball to the goal, or to a point behind it.
    for behind in (0.0, 7.0):
        foot = goal - behind * outward - coasting
        line = unit(at - coasting - foot)
        n = put(
            features, n, soft(-(foot * line.conjugate()).imag * line.imag / (line.imag * line.imag + 0.02))
        )
    last = rows.command_at(row, rows.LAST_ACTION)
    turned_all_he_could = flag(last.kind == TURN and abs(last.angle) > 165.0)
    n = put(features, n, 2.0 * flag(length(attacker - at) < 1.1))
    n = put(features, n, turned_all_he_could)
    put(features, n, abs(player.y) / 4.0 - 1.0)
    for n in range(TARGET_FEATURES):
        targets[0, n] = 0.0
    return 1


@inner_kernel
def cycles_until_taken(row: Floats) -> float:
    """About how long the ball rolls before an attacker has it: 0 if one does, and 10 at the most."""
    ball, first = rows.mover_at(row, rows.BALL), int(row[rows.TEAMMATES])
    for cycles in range(_HORIZON_CYCLES):
        spot = place(ball) + cycles * velocity(ball)
        for number in range(first, first + int(row[rows.OPPONENTS])):
            attacker = rows.mover_at(row, rows.OTHERS + 4 * number)
            if length(place(attacker) - spot) < _REACH_M + _STRIDE_M * cycles:
                return float(cycles)
    return float(_HORIZON_CYCLES)


@inner_kernel
def _usual_spots(ball: complex) -> tuple[complex, complex, complex]:
    """On a line before the goal, on the goal area's edge, and on an arc. The goal is at 0, facing +x."""
    on_line = complex(2.7, clamp(ball.imag * 9.7 / (ball.real + 7.0), -6.5, 6.5))
    on_edge = ball * min(_GOAL_AREA_DEPTH / ball.real, _GOAL_AREA_HALF_WIDTH / (abs(ball.imag) + 1e-6))
    return on_line, on_edge, 4.0 * unit(ball)
