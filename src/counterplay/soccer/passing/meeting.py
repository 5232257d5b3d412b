"""Where a player should run, to have the best chance of meeting the ball on whichever path it takes."""

import math

from counterplay.compiled import inner_kernel, kernel
from counterplay.soccer.geometry import Floats
from counterplay.soccer.parameters import PlayerType
from counterplay.soccer.passing.paths import BRANCH_COUNT, BRANCH_PATHS, PATH_CHANCE, PATH_POINTS, PATH_WIDTH
from counterplay.soccer.passing.scene import HORIZON
from counterplay.soccer.situation import Player

# A runner is a `Player` and then his `PlayerType`, as one row.
RUNNER = (*Player._fields, *PlayerType._fields)
_RUNNER_X, _RUNNER_Y, _RUNNER_VX, _RUNNER_VY, _RUNNER_BODY = map(RUNNER.index, ("x", "y", "vx", "vy", "body"))
_DECAY, _SPEED_MAX, _INERTIA, _DASH_RATE, _EFFORT, _KICK_MARGIN = map(RUNNER.index, (
    "player_decay", "player_speed_max", "inertia_moment", "dash_power_rate", "effort", "kickable_margin",
))  # fmt: skip

MEETING_X, MEETING_Y, MEETING_CYCLES, MEETING_CHANCE, MEETING_WIDTH = range(5)

_RADII_M = 0.385
_STRAIGHT_AHEAD = math.cos(math.radians(15))
_LEAST_BRANCH = 0.02


@kernel
def plan_run(forecast: Floats, runner: Floats, meeting: Floats) -> None:
    """Try a first step towards each branch of the forecast, and keep the one that leaves most in reach."""
    x, y, vx, vy = runner[_RUNNER_X], runner[_RUNNER_Y], runner[_RUNNER_VX], runner[_RUNNER_VY]
    body, decay = runner[_RUNNER_BODY] * math.pi / 180, runner[_DECAY]
    dash = 100 * runner[_DASH_RATE] * runner[_EFFORT]
    end = BRANCH_PATHS + int(forecast[BRANCH_COUNT]) * PATH_WIDTH
    heaviest, best = 0.0, -1.0
    for at in range(BRANCH_PATHS, end, PATH_WIDTH):
        heaviest = max(heaviest, forecast[at + PATH_CHANCE])
    for at in range(BRANCH_PATHS, end, PATH_WIDTH):
        if forecast[at + PATH_CHANCE] < min(_LEAST_BRANCH, heaviest):
            continue
        # On this branch he heads for the first point that he gets to in time, or else for the least miss.
        target, most = 0, -math.inf
        for cycle in range(HORIZON):
            spare = _metres_to_spare(
                runner, x, y, vx, vy, body, forecast[at + PATH_POINTS + 3 * cycle :], cycle + 1
            )
            if spare > most and most < 0:
                target, most = cycle, spare
        spot = forecast[at + PATH_POINTS + 3 * target :]
        bearing = math.atan2(spot[1] - y - vy, spot[0] - x - vx)
        next_vx, next_vy, next_body = vx, vy, bearing
        if math.cos(bearing - body) > _STRAIGHT_AHEAD:
            next_vx, next_vy, next_body = vx + dash * math.cos(body), vy + dash * math.sin(body), body

        chance, own = 0.0, 0.0
        for other in range(BRANCH_PATHS, end, PATH_WIDTH):
            nearest = -50.0
            for cycle in range(HORIZON):
                point = forecast[other + PATH_POINTS + 3 * cycle :]
                spare = _metres_to_spare(
                    runner,
                    x + next_vx,
                    y + next_vy,
                    decay * next_vx,
                    decay * next_vy,
                    next_body,
                    point,
                    cycle,
                )
                nearest = max(nearest, spare / (0.2 + 0.25 * point[2]))
            share = forecast[other + PATH_CHANCE] / (1 + math.exp(-nearest))
            chance += share
            own += share * (other == at)
        # Several branches may ask for about the same step. Then name one that he is likely to meet.
        merit = chance + 0.2 * own + 0.1 * (most >= 0)
        if merit > best:
            best = merit
            meeting[MEETING_X], meeting[MEETING_Y] = spot[0], spot[1]
            meeting[MEETING_CYCLES], meeting[MEETING_CHANCE] = target + 1, chance


@inner_kernel
def _metres_to_spare(
    runner: Floats, x: float, y: float, vx: float, vy: float, body: float, point: Floats, cycles: int
) -> float:
    """How much further than to a point he could get in so many cycles, turning first if he must."""
    decay = min(runner[_DECAY], 0.9)
    coasting = min(float(cycles), 1 / (1 - decay))
    dx, dy = point[0] - x - coasting * vx, point[1] - y - coasting * vy
    distance = math.sqrt(dx * dx + dy * dy)
    ahead, dashes = dx * math.cos(body) + dy * math.sin(body), float(cycles)
    if ahead < _STRAIGHT_AHEAD * distance:
        # A running player cannot turn right round in one cycle.
        dashes -= 2 if ahead < 0 and runner[_INERTIA] * math.sqrt(vx * vx + vy * vy) > 0.6 else 1
    top_speed = min(100 * runner[_DASH_RATE] * runner[_EFFORT] / (1 - decay), runner[_SPEED_MAX])
    run = top_speed * max(dashes - decay / (1 - decay), dashes * (1 - decay), 0.0)
    return float(run + _RADII_M + runner[_KICK_MARGIN] - distance)
