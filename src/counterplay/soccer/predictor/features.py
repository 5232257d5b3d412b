"""How a ball holder's situation looks to the network."""

import math
from typing import Annotated

import numpy as np

from counterplay.compiled import inner_kernel, kernel
from counterplay.soccer import rows
from counterplay.soccer.geometry import TOUCH_LINE_Y, Floats, capped, dot, length, polar, unit
from counterplay.soccer.physics.forward import DASH, KICK, TURN, full_dash, kick_range, kick_rate
from counterplay.soccer.predictor.perspective import (
    FAR_M,
    Perspective,
    direction_of_play,
    goal_x,
    nearest_opponent,
    nearest_teammate,
    other,
    perspective_of,
    seen,
)
from counterplay.soccer.situation import TEAM_SIZE, place, velocity

FEATURES = 74
TARGETS = TEAM_SIZE
"""Where a kick may be aimed: the goal, and each teammate."""
TARGET_FEATURES = 16
Targets = Annotated[Floats, TARGET_FEATURES]


@kernel
def describe(row: Floats, features: Floats, targets: Targets) -> int:
    """Fill in `FEATURES` features, and a row for each target. Gives how many targets there are."""
    view = perspective_of(row)
    _describe_holder(row, view, features)
    return _describe_targets(row, view, targets)


@inner_kernel
def _describe_holder(row: Floats, view: Perspective, out: Floats) -> None:
    """Each number is of about unit size."""
    ball, player, player_type, server = rows.unpack_row(row)
    reach = kick_range(player_type, server)
    at, rolling = seen(view, place(ball) - view.origin), seen(view, velocity(ball))
    running = seen(view, velocity(player))
    push = full_dash(player_type, server)
    strongest = server.maxpower * kick_rate(player, ball, player_type, server)
    attack, goal = direction_of_play(row, view), seen(view, goal_x(row) - view.origin)

    n = put_vector(out, 0, at)
    n = put_vector(out, n, soft_vector(rolling))
    n = put_vector(out, n, 3.0 * running)
    n = put(out, n, strongest - 2.2)
    n = put(out, n, soft(strongest - length(rolling)))
    n = put(out, n, 5.0 * (reach - 1.085))
    n = put(out, n, 10.0 * (push - 0.55))

    # Where the ball will be if he waits, and if he dashes once, twice and three times.
    drift = at + rolling - running
    n = put_vector(out, n, soft_vector(drift))
    n = put(out, n, soft(6.0 * (length(drift) - reach)))
    n = put(out, n, soft(6.0 * (length(drift) - 0.45)))
    ahead, roll, run = at, rolling, running
    for _ in range(3):
        run = capped(run + push, player_type.player_speed_max)
        ahead += roll - run
        roll, run = roll * server.ball_decay, run * player_type.player_decay
        gap = length(ahead)
        n = put(out, n, soft(ahead.real))
        n = put(out, n, soft(2.0 * ahead.imag))
        n = put(out, n, soft(6.0 * (gap - reach)))
        n = put(out, n, soft(6.0 * (gap - 0.45)))

    n = put_pair(out, n, attack)
    n = put_pair(out, n, unit(goal))
    depth = player.x / goal_x(row)
    wing = seen(view, complex(0.0, player.y / TOUCH_LINE_Y))
    n = put(out, n, depth)
    n = put(out, n, 3.0 * near(length(goal), 15.0))
    n = put(out, n, dot(soft_vector(rolling), attack))
    n = put_vector(out, n, wing)
    n = put_history(out, n, row, view)

    # The two opponents, and the teammate, nearest to the ball.
    for rank in range(2):
        spot, pace = nearest_opponent(row, view, rank)
        closeness, threat = near(length(spot + pace), 4.0), spot + pace - at - rolling
        n = put_vector(out, n, 2.0 * closeness * unit(spot + pace))
        n = put_vector(out, n, 2.0 * near(length(threat), 1.5) * unit(threat))
        n = put_pair(out, n, 3.0 * closeness * pace)
    mate, _ = nearest_teammate(row, view)
    n = put(out, n, 2.0 * near(length(mate - at), 2.0))
    put(out, n, 2.0 * near(length(mate - at), 15.0))


@inner_kernel
def _describe_targets(row: Floats, view: Perspective, out: Targets) -> int:
    """A row for the goal, and one for each teammate. Each starts with the direction from the ball."""
    ball, player, _, _ = rows.unpack_row(row)
    at, rolling = seen(view, place(ball) - view.origin), soft_vector(seen(view, velocity(ball)))
    attack, goal = direction_of_play(row, view), seen(view, goal_x(row) - view.origin)
    face = polar(1.0, view.mirror * player.neck)
    teammates, opponents = int(row[rows.TEAMMATES]), int(row[rows.OPPONENTS])
    rivals = np.empty(TEAM_SIZE, np.complex128)
    for rival in range(opponents):
        rivals[rival] = other(row, teammates + rival, view)[0] - at
    for target in range(1 + teammates):
        spot, pace = other(row, target - 1, view)
        spot = spot if target else goal
        path = spot + 2.0 * pace - at
        distance, direction = length(path), unit(path)
        # How near an opponent is to the target, and to the ball's way there as a share of the way gone.
        room, lane = FAR_M * FAR_M, 1.0
        for rival in range(opponents):
            local = rivals[rival] * direction.conjugate()
            room = min(room, dot(local - distance, local - distance))
            if 0.0 < local.real < distance + 2.0:
                lane = min(lane, abs(local.imag) / (local.real + 1.0))
        looking, going = dot(direction, face), dot(direction, unit(rolling))
        line = out[target]
        n = put_pair(line, 0, direction)
        n = put(line, n, flag(target == 0))
        n = put(line, n, 2.0 * near(distance, 6.0))
        n = put(line, n, 2.0 * near(distance, 20.0))
        n = put(line, n, 2.0 * near(math.sqrt(room), 4.0))
        n = put(line, n, 2.0 * lane)
        n = put(line, n, looking)
        n = put(line, n, 2.0 * near(1.0 - looking, 0.05))
        n = put(line, n, dot(direction, rolling))
        n = put(line, n, near(1.0 - going, 0.05) * length(rolling))
        n = put(line, n, dot(direction, attack))
        n = put(line, n, dot(path, attack) / 20.0)
        n = put(line, n, 2.0 * near(length(spot - goal), 20.0))
        n = put(line, n, dot(direction, at))
        put(line, n, 3.0 * dot(pace, attack))
    return 1 + teammates


@inner_kernel
def put_history(out: Floats, n: int, row: Floats, view: Perspective) -> int:
    last = rows.command_at(row, rows.LAST_ACTION)
    cycles, since_kick = row[rows.SPELL], row[rows.SINCE_KICK]
    neck = view.mirror * row[rows.NECK]
    n = put(out, n, neck / 90.0)
    n = put(out, n, abs(neck) / 90.0)
    n = put(out, n, 2.0 * near(cycles, 1.5))
    n = put(out, n, 2.0 * near(cycles, 8.0))
    n = put(out, n, 2.0 * near(since_kick, 3.0))
    n = put(out, n, flag(since_kick == 1))
    n = put(out, n, flag(since_kick == 2))
    n = put(out, n, flag(last.kind == DASH))
    n = put(out, n, flag(last.kind == KICK))
    n = put(out, n, flag(last.kind == TURN))
    effort = polar(last.power / 100.0, view.mirror * last.angle)
    n = put_pair(out, n, effort * flag(last.kind == DASH))
    n = put_vector(out, n, effort * 2.0 * flag(last.kind == KICK))
    return put(out, n, soft(abs(last.angle) / 20.0) * flag(last.kind == TURN))


@inner_kernel
def put(out: Floats, n: int, value: float) -> int:
    """Write feature `n`, and give the next one's number."""
    out[n] = value
    return n + 1


@inner_kernel
def put_pair(out: Floats, n: int, vector: complex) -> int:
    return put(out, put(out, n, vector.real), vector.imag)


@inner_kernel
def put_vector(out: Floats, n: int, vector: complex) -> int:
    return put(out, put_pair(out, n, vector), length(vector))


@inner_kernel
def flag(condition: bool) -> float:
    return 1.0 if condition else 0.0


@inner_kernel
def soft(value: float) -> float:
    """About `value` while that is small, and never past 2."""
    return value / math.sqrt(1.0 + 0.25 * value * value)


@inner_kernel
def soft_vector(vector: complex) -> complex:
    return vector * (1.0 / math.sqrt(1.0 + 0.25 * dot(vector, vector)))


@inner_kernel
def near(distance: float, scale: float) -> float:
    """1 at no distance, a half at `scale`, and 0 far away."""
    return scale * scale / (scale * scale + distance * distance)
