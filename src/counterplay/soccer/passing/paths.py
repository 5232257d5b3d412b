"""From the network's branches to paths on the pitch."""

import math

from counterplay.compiled import inner_kernel
from counterplay.soccer.geometry import Floats
from counterplay.soccer.passing.features import Description, Singles, is_pass, mirror_of
from counterplay.soccer.passing.network import (
    BRANCHES,
    LATER,
    NOW,
    PER_BRANCH,
    TIMINGS,
    Activations,
    bounded_exp,
    branch_out,
    spread_of,
)
from counterplay.soccer.passing.scene import (
    ATTACK,
    BALL,
    HORIZON,
    NOBODY,
    OPTIONS,
    VX,
    VY,
    X,
    Y,
)

LIKELY_PATHS = 4

# A path: the option, its probability, and by cycle the ball's x and y and its expected distance from there.
PATH_OPTION, PATH_CHANCE, PATH_POINTS = range(3)
PATH_WIDTH = PATH_POINTS + 3 * HORIZON

# A forecast: each option's probability; the same, given that he passes; the chance of a kick in this cycle,
# and the likeliest one's move of the ball; the one path; the likeliest options' paths; and all branches.
OPTION_CHANCES, RECEIVER_CHANCES = 0, OPTIONS
KICK_CHANCE = 2 * OPTIONS
KICK_MOVE, BRANCH_COUNT, BEST_PATH = KICK_CHANCE + 1, KICK_CHANCE + 3, KICK_CHANCE + 4
LIKELY = BEST_PATH + PATH_WIDTH
BRANCH_PATHS = LIKELY + LIKELY_PATHS * PATH_WIDTH
FORECAST_WIDTH = BRANCH_PATHS + OPTIONS * TIMINGS * BRANCHES * PATH_WIDTH

NOW_WEIGHT = 40.0
"""Among the receivers, a pass in this very cycle counts so many times: a later one is forecast again."""
_SHARPNESS, _SHARPNESS_IF_NOW = 0.74, 0.34
"""A power that tones the receivers down again, the more so the less likely a pass in this cycle is."""
_LEAST_CHANCE = 0.015
"""Of an option and timing that is worth its paths. With 26 of them, at least one is."""
_KICKED_M = 0.3
_MEDIAN_STEPS = 10


@inner_kernel
def look_ahead(
    weights: Singles, scene: Floats, described: Description, activations: Activations, forecast: Floats
) -> None:
    """Fill in the forecast of a case that has just been described and judged."""
    chances, now, passing = activations.chances, 0.0, 1e-300
    for option in range(OPTIONS):
        forecast[OPTION_CHANCES + option] = (
            chances[option * TIMINGS + LATER] + chances[option * TIMINGS + NOW]
        )
        now += is_pass(scene, option) * chances[option * TIMINGS + NOW]
        passing += is_pass(scene, option) * forecast[OPTION_CHANCES + option]
    sharpness, weights_in_all = _SHARPNESS + _SHARPNESS_IF_NOW * now / passing, 1e-300
    for option in range(OPTIONS):
        weight = chances[option * TIMINGS + LATER] + NOW_WEIGHT * chances[option * TIMINGS + NOW]
        forecast[RECEIVER_CHANCES + option] = is_pass(scene, option) * math.pow(weight, sharpness)
        weights_in_all += forecast[RECEIVER_CHANCES + option]
    for option in range(OPTIONS):
        forecast[RECEIVER_CHANCES + option] /= weights_in_all

    count, kick_chance, likeliest_kick, covered = 0, 0.0, -1.0, 0.0
    for choice in range(OPTIONS * TIMINGS):
        if chances[choice] < _LEAST_CHANCE:
            continue
        branch_out(weights, choice // TIMINGS, choice % TIMINGS, activations)
        way, total = described.ways[choice // TIMINGS * 2 :], 0.0
        covered += chances[choice]
        for branch in range(BRANCHES):
            total += bounded_exp(activations.branches[branch * PER_BRANCH])
        for branch in range(BRANCHES):
            given = activations.branches[branch * PER_BRANCH :]
            path = forecast[BRANCH_PATHS + count * PATH_WIDTH :]
            count += 1
            path[PATH_OPTION] = choice // TIMINGS
            path[PATH_CHANCE] = chances[choice] * bounded_exp(given[0]) / total
            for cycle in range(HORIZON):
                along, across = (cycle + 1.0) * given[1 + 3 * cycle], (cycle + 1.0) * given[2 + 3 * cycle]
                at = PATH_POINTS + 3 * cycle
                path[at] = scene[BALL + X] + scene[ATTACK] * (along * way[0] - across * way[1])
                path[at + 1] = scene[BALL + Y] + mirror_of(scene) * (along * way[1] + across * way[0])
                path[at + 2] = (cycle + 1) * spread_of(given[3 + 3 * cycle])
            move_x, move_y = path[PATH_POINTS] - scene[BALL + X], path[PATH_POINTS + 1] - scene[BALL + Y]
            is_kick = math.hypot(move_x - scene[BALL + VX], move_y - scene[BALL + VY]) > _KICKED_M
            kick_chance += is_kick * path[PATH_CHANCE]
            if is_kick * path[PATH_CHANCE] > likeliest_kick:
                likeliest_kick = is_kick * path[PATH_CHANCE]
                forecast[KICK_MOVE], forecast[KICK_MOVE + 1] = move_x, move_y
    forecast[BRANCH_COUNT], forecast[KICK_CHANCE] = count, kick_chance / covered

    _median_path(forecast, NOBODY, forecast[BEST_PATH:])
    above = 2.0
    for rank in range(LIKELY_PATHS):
        path = forecast[LIKELY + rank * PATH_WIDTH :]
        likeliest, chance = NOBODY, 0.0
        for branch in range(count):
            option = int(forecast[BRANCH_PATHS + branch * PATH_WIDTH + PATH_OPTION])
            if chance < forecast[OPTION_CHANCES + option] < above:
                likeliest, chance = option, forecast[OPTION_CHANCES + option]
        path[PATH_OPTION], path[PATH_CHANCE], above = likeliest, chance, chance
        if likeliest != NOBODY:
            _median_path(forecast, likeliest, path)


@inner_kernel
def _median_path(forecast: Floats, option: int, path: Floats) -> None:
    """In each cycle, the place with the least expected distance to the ball: given an option, or `NOBODY`.

    This is Weiszfeld's iteration, from the mean. A branch is taken to be hypot(gap, spread) from a place.
    """
    end = BRANCH_PATHS + int(forecast[BRANCH_COUNT]) * PATH_WIDTH
    for point in range(PATH_POINTS, PATH_WIDTH, 3):
        x, y = 0.0, 0.0
        for step in range(_MEDIAN_STEPS + 1):
            sum_x, sum_y, pulls, distances, chances = 0.0, 0.0, 0.0, 0.0, 0.0
            for at in range(BRANCH_PATHS, end, PATH_WIDTH):
                if option == NOBODY or option == forecast[at + PATH_OPTION]:
                    chance, spread = forecast[at + PATH_CHANCE], forecast[at + point + 2]
                    dx, dy = forecast[at + point] - x, forecast[at + point + 1] - y
                    distance = math.sqrt(dx * dx + dy * dy + spread * spread)
                    pull = chance / distance if step > 0 else chance
                    sum_x += pull * dx
                    sum_y += pull * dy
                    pulls += pull
                    distances += chance * distance
                    chances += chance
            x += sum_x / pulls
            y += sum_y / pulls
            path[point], path[point + 1], path[point + 2] = x, y, distances / chances
