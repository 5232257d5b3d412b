"""Learning an opponent: small gradient steps on a copy of the bundled network, one pass case at a time."""

import math

from counterplay.compiled import inner_kernel
from counterplay.soccer.geometry import Floats
from counterplay.soccer.passing.features import OPTION_FEATURES, Description, Singles, is_pass, mirror_of
from counterplay.soccer.passing.layers import (
    BRANCH,
    CHOICE,
    CHOICE_OUTPUTS,
    HIDDEN,
    OPTION,
    SECOND,
    SHORTCUT,
    THIRD,
    WHOLE,
    correct_layer,
)
from counterplay.soccer.passing.network import (
    BRANCHES,
    LATER,
    LEAST_SPREAD,
    NOW,
    PER_BRANCH,
    SLOPES,
    TIMINGS,
    Activations,
    bounded_exp,
    branch_out,
    spread_of,
)
from counterplay.soccer.passing.scene import (
    ABSENT,
    ATTACK,
    BALL,
    FUTURE,
    HORIZON,
    IS_LAST,
    OPTIONS,
    OUT_OF_SIGHT,
    OUTCOME,
    PER_FUTURE,
    SIGHT,
    X,
    Y,
)

TEMPER = 0.12
"""The ten cycles of a path are far from independent, so each counts for this much."""
_PATH_WEIGHT = 0.8
"""Of the path's loss, beside the choice's. Training has less, but a loss for the median path as well."""
RECEIVER_WEIGHT = 2.5
"""Of a further loss for the receiver alone. Most cases are dribbles, which would else take up the network."""

_LEAST_ERROR = 0.02
"""An option whose chance was wrong by less is not worth a step."""

# The scratch for a step: how the loss changes with the outputs of each layer.
_AT_THIRD, _AT_SECOND, _AT_FIRST, _AT_OUTPUTS = range(0, 4 * HIDDEN, HIDDEN)


@inner_kernel
def learn_case(
    weights: Singles, scene: Floats, described: Description, activations: Activations, rate: float
) -> None:
    """One step on a case that has just been described and judged."""
    taken, timing = int(scene[OUTCOME]), NOW if scene[IS_LAST] > 0 else LATER
    if not described.is_open[taken]:
        taken = OUT_OF_SIGHT
    if not described.is_open[taken]:
        return
    slopes = activations.slopes
    at_third, at_second, at_first = slopes[_AT_THIRD:], slopes[_AT_SECOND:], slopes[_AT_FIRST:]
    at_outputs = slopes[_AT_OUTPUTS:]
    passing = 1e-300
    for option in range(OPTIONS):
        passing += is_pass(scene, option) * activations.chances[option * TIMINGS + timing]
    for option in range(OPTIONS):
        chances, receiver_error = activations.chances[option * TIMINGS :], 0.0
        if is_pass(scene, taken) and is_pass(scene, option):
            receiver_error = chances[timing] / passing - (option == taken)
        if option != taken and chances[LATER] + chances[NOW] + receiver_error < _LEAST_ERROR:
            continue
        first, second = activations.first[option * HIDDEN :], activations.second[option * HIDDEN :]
        features = described.options[option * OPTION_FEATURES :]
        for n in range(SLOPES):
            slopes[n] = 0.0
        if option == taken:
            branch_out(weights, option, timing, activations)
            _path_slopes(scene, described.ways[2 * option :], activations.branches, at_outputs)
            correct_layer(weights, BRANCH + timing, activations.third, at_outputs, rate, at_third)
            correct_layer(weights, THIRD, second, at_third, rate, at_second)
        for n in range(CHOICE_OUTPUTS):
            at_outputs[n] = float(chances[n]) if n < TIMINGS else 0.0
        at_outputs[timing] = chances[timing] - (option == taken) + RECEIVER_WEIGHT * receiver_error
        correct_layer(weights, SHORTCUT, features, at_outputs, rate, at_third)
        correct_layer(weights, CHOICE, second, at_outputs, rate, at_second)
        for n in range(HIDDEN):
            at_first[n] = at_second[n] if first[n] > 0 else 0.0
            at_second[n] = at_second[n] if second[n] > first[n] else 0.0
        correct_layer(weights, SECOND, first, at_second, rate, at_first)
        correct_layer(weights, OPTION, features, at_first, rate, at_third)
        correct_layer(weights, WHOLE, described.whole, at_first, rate, at_third)


@inner_kernel
def _path_slopes(scene: Floats, way: Floats, branches: Singles, slopes: Singles) -> None:
    """How the path's loss changes with each of the branches' numbers, as in training."""
    offered, fitting = 0.0, 0.0
    for branch in range(BRANCHES):
        given, slope = branches[branch * PER_BRANCH :], slopes[branch * PER_BRANCH :]
        fit = 0.0
        for cycle in range(HORIZON):
            real, at = scene[FUTURE + cycle * PER_FUTURE :], 1 + 3 * cycle
            if real[SIGHT] != ABSENT:
                x = scene[ATTACK] * (real[X] - scene[BALL + X]) / (cycle + 1)
                y = mirror_of(scene) * (real[Y] - scene[BALL + Y]) / (cycle + 1)
                along, across = given[at] - x * way[0] - y * way[1], given[at + 1] - y * way[0] + x * way[1]
                miss, spread = math.sqrt(along * along + across * across + 1e-4), spread_of(given[at + 2])
                fit -= TEMPER * (2 * miss / spread + 2 * math.log(spread))
                # A branch that is sure of itself would take steps large enough to jump about.
                pull = 2 / (miss * max(spread, 0.25))
                slope[at], slope[at + 1] = pull * along, pull * across
                slope[at + 2] = 2 * max(1 - miss / spread, -2.0) * (1 - LEAST_SPREAD / spread)
        slope[0] = max(given[0] + fit, -80.0)
        offered += bounded_exp(given[0])
        fitting += bounded_exp(slope[0])
    for branch in range(BRANCHES):
        slope = slopes[branch * PER_BRANCH :]
        share = bounded_exp(slope[0]) / fitting
        slope[0] = _PATH_WEIGHT * (bounded_exp(branches[branch * PER_BRANCH]) / offered - share)
        for n in range(1, PER_BRANCH):
            slope[n] = _PATH_WEIGHT * TEMPER * share * slope[n]
