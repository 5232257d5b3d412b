"""Our method's online part: the prior, corrected by what this opponent did in the nearest past cases."""

import math
from typing import NamedTuple

import numpy as np

from counterplay.compiled import inner_kernel, kernel
from counterplay.soccer import rows
from counterplay.soccer.geometry import Floats, capped, length
from counterplay.soccer.physics.forward import DASH, KICK, TURN, Command, full_dash, kick_rate, run_alone
from counterplay.soccer.predictor import trend
from counterplay.soccer.predictor.features import TARGETS
from counterplay.soccer.predictor.neighbours import Points, Slots, kriging_weights, median, nearest
from counterplay.soccer.predictor.network import (
    AIMED,
    GUESS,
    GUESSES,
    KEY,
    ActionNetwork,
    NetworkOutput,
    read,
    softmax,
)
from counterplay.soccer.predictor.perspective import (
    command_for,
    direction_of_play,
    effect_of,
    on_field,
    perspective_of,
    seen,
)
from counterplay.soccer.situation import place, velocity

NEIGHBOURS = 20
VOTES_SHARE = 0.7
"""Scales the neighbours' weights in the vote on the kind of action. The prior gets the rest."""
LEAST_PRIOR_WEIGHT, PRIOR_WEIGHT = 0.15, 3.0
"""The prior's guesses at an effect weigh the first, plus the second times the square of the variance that
`kriging_weights` gives. The neighbours together weigh about 1."""
LEAST_SHARE, SHARPNESS = 0.04, 1.25
"""These turn the kinds' votes into calibrated probabilities."""
STRIDE_CAUTION = 0.85
"""Scales the chance of a dash where the player's own place is forecast, so that he stays put in a toss-up."""

# The columns of `CaseIndex.facts`: the kind of action; its effect (see `effect_of`) in the body's frame, for
# a kick less the one that the prior expected; the same in the frame of the direction of play; a dash's spin;
# and the case's inputs to the ridge regression in `trend`.
KIND, EFFECT, EFFECT_IN_PLAY, SPIN, TRAITS, FACTS = 0, 1, 3, 5, 6, 6 + trend.TRAITS

# A forecast as numbers: the kinds' probabilities; each kind's power and angle; the ball's place and
# its expected error; the player's place; the dash's spin.
PROBABILITIES, PARAMETERS, BALL, BALL_RADIUS, PLAYER, DASH_SPIN, FORECAST = 0, 3, 9, 11, 12, 14, 15

_MOST_POINTS = GUESSES + TARGETS + 2 * NEIGHBOURS + 2


class CaseIndex(NamedTuple):
    """The cases as the search needs them. `keys` has a column for each slot, and `facts` a row."""

    keys: Floats
    facts: Floats
    trend: Floats
    size: int
    oldest: int


def blank_index(key_width: int, facts_width: int, slots: int) -> CaseIndex:
    return CaseIndex(np.zeros((key_width, slots)), np.zeros((slots, facts_width)), trend.blank_trend(), 0, 0)


@kernel
def remember(
    row: Floats, features: Floats, targets: Floats, network: ActionNetwork, index: CaseIndex, slot: int
) -> None:
    """Put a case into a slot: the next free one, or else in place of the case there."""
    reading, view, facts = read(network, features, targets), perspective_of(row), index.facts[slot]
    if slot < index.size:
        trend.refit(index.trend, facts[TRAITS:], int(facts[KIND]), -1.0)
    for part in range(KEY):
        index.keys[part, slot] = reading.key[part]
    facts[KIND] = kind = int(row[rows.ACTION])
    effect = effect_of(row, view)
    points, shares = np.empty(_MOST_POINTS, np.complex128), np.empty(_MOST_POINTS)
    _store(facts, EFFECT, effect - _guess(kind, reading, points, shares)[1])
    _store(facts, EFFECT_IN_PLAY, effect * direction_of_play(row, view).conjugate())
    facts[SPIN] = view.mirror * rows.command_at(row, rows.ACTION).spin
    trend.write_traits(features, reading.prior, facts[TRAITS:])
    trend.refit(index.trend, facts[TRAITS:], kind, 1.0)


@kernel
def recall(
    row: Floats, features: Floats, targets: Floats, network: ActionNetwork, index: CaseIndex
) -> tuple[Floats, Slots, Floats]:
    """The forecast as numbers, and the slots and weights of the cases behind it."""
    ball, player, player_type, server = rows.unpack_row(row)
    reading, view = read(network, features, targets), perspective_of(row)
    slots, squares = nearest(index.keys, index.size, index.oldest, reading.key, NEIGHBOURS)
    weights, variance = kriging_weights(index.keys, slots, squares)
    forecast = np.zeros(FORECAST)
    chances = forecast[PROBABILITIES:PARAMETERS]
    _weigh_kinds(features, reading.prior, index, slots, weights, chances)

    # Each kind's likely effects, and their median as its command.
    points, shares = np.empty((3, _MOST_POINTS), np.complex128), np.empty((3, _MOST_POINTS))
    prior_weight, play = LEAST_PRIOR_WEIGHT + PRIOR_WEIGHT * variance * variance, direction_of_play(row, view)
    rolling, rate = seen(view, velocity(ball)), kick_rate(player, ball, player_type, server)
    kicks = dashes = 0
    for kind in range(3):
        count = _effects(
            kind, reading, prior_weight, index.facts, slots, weights, play, points[kind], shares[kind]
        )
        if kind == KICK:
            kicks = count
            for n in range(count):
                points[kind, n] = rolling + capped(points[kind, n] - rolling, server.maxpower * rate)
        elif kind == DASH:
            dashes = count
        command = command_for(row, kind, median(points[kind, :count], shares[kind]), view)
        _store(forecast, PARAMETERS + 2 * kind, complex(command.power, command.angle))

    forecast[DASH_SPIN] = view.mirror * _median_spin(index.facts, slots, weights, prior_weight)

    # Kicks in many directions have a weak median, so the power is a median of its own.
    powers = np.empty(kicks, np.complex128)
    for n in range(kicks):
        powers[n] = length(points[KICK, n] - rolling)
    forecast[PARAMETERS + 2 * KICK] = min(median(powers, shares[KICK]).real / rate, server.maxpower)

    # The ball goes to the median of all the kicks and of where it rolls otherwise, each by its chance.
    play_on = row[rows.PENALTY] == 0
    after_dash, _ = run_alone(ball, player, forecast_command(forecast, DASH), player_type, server, play_on)
    after_turn, coasted = run_alone(
        ball, player, forecast_command(forecast, TURN), player_type, server, play_on
    )
    for n in range(kicks):
        points[KICK, n] = place(ball) + on_field(view, points[KICK, n])
        shares[KICK, n] *= chances[KICK]
    points[KICK, kicks], shares[KICK, kicks] = after_dash, chances[DASH]
    points[KICK, kicks + 1], shares[KICK, kicks + 1] = after_turn, chances[TURN]
    spot = median(points[KICK, : kicks + 2], shares[KICK])
    _store(forecast, BALL, spot)
    forecast[BALL_RADIUS] = 0.5 * server.ball_rand * length(spot - place(ball))
    for n in range(kicks + 2):
        forecast[BALL_RADIUS] += shares[KICK, n] * length(points[KICK, n] - spot)

    # Likewise the player, of all the dashes and of coasting.
    dashing, coasting = STRIDE_CAUTION * chances[DASH], place(player) + velocity(player)
    for n in range(dashes):
        points[DASH, n] = coasting + on_field(view, points[DASH, n] * full_dash(player_type, server))
        shares[DASH, n] *= dashing
    points[DASH, dashes], shares[DASH, dashes] = coasted, 1.0 - dashing
    _store(forecast, PLAYER, median(points[DASH, : dashes + 1], shares[DASH]))
    return forecast, slots, weights


@inner_kernel
def forecast_command(forecast: Floats, kind: int) -> Command:
    spin = forecast[DASH_SPIN] if kind == DASH else 0.0
    return Command(kind, forecast[PARAMETERS + 2 * kind], forecast[PARAMETERS + 2 * kind + 1], spin)


@inner_kernel
def _median_spin(facts: Floats, slots: Slots, weights: Floats, prior_weight: float) -> float:
    """The weighted median of the neighbouring dashes' spins. The prior knows no spin, and votes for 0."""
    best, least = 0.0, math.inf
    for candidate in range(-1, len(slots)):
        spin = facts[slots[candidate], SPIN] if candidate >= 0 else 0.0
        if candidate >= 0 and spin == 0.0:
            continue
        cost = prior_weight * abs(spin)
        for n in range(len(slots)):
            if facts[slots[n], KIND] == DASH and weights[n] > 0:
                cost += weights[n] * abs(spin - facts[slots[n], SPIN])
        if cost < least:
            best, least = spin, cost
    return best


@inner_kernel
def _store(values: Floats, at: int, vector: complex) -> None:
    values[at], values[at + 1] = vector.real, vector.imag


@inner_kernel
def _weigh_kinds(
    features: Floats, prior: Floats, index: CaseIndex, slots: Slots, weights: Floats, chances: Floats
) -> None:
    """The neighbours vote, and the weight that they leave goes to the prior, bent by the opponent's trend."""
    left, traits = 1.0, np.empty(trend.TRAITS)
    trend.write_traits(features, prior, traits)
    for n in range(len(slots)):
        left -= VOTES_SHARE * weights[n]
        chances[int(index.facts[slots[n], KIND])] += VOTES_SHARE * weights[n]
    for kind in range(3):
        votes = chances[kind] + left * (prior[kind] + trend.departure(index.trend, traits, kind))
        chances[kind] = SHARPNESS * math.log(max(votes, 0.0) + LEAST_SHARE)
    softmax(chances)


@inner_kernel
def _guess(kind: int, reading: NetworkOutput, points: Points, shares: Floats) -> tuple[int, complex]:
    """Fill `points` and `shares` with the prior's effects. Gives how many and, for kicks, their mean."""
    guesses = reading.outputs[GUESS + 3 * GUESSES * kind :]
    for n in range(GUESSES):
        points[n], shares[n] = complex(guesses[3 * n], guesses[3 * n + 1]), guesses[3 * n + 2]
    softmax(shares[:GUESSES])
    if kind != KICK:
        return GUESSES, 0j
    aimed, targets = 1.0 / (1.0 + math.exp(min(-reading.outputs[AIMED], 30.0))), reading.targets
    count, mean = GUESSES + len(targets), 0j
    for n in range(count):
        if n < GUESSES:
            shares[n] *= 1.0 - aimed
        else:
            target = targets[n - GUESSES]
            points[n], shares[n] = complex(target[1], target[2]), aimed * target[0]
        mean += shares[n] * points[n]
    return count, mean


@inner_kernel
def _effects(
    kind: int,
    reading: NetworkOutput,
    prior_weight: float,
    facts: Floats,
    slots: Slots,
    weights: Floats,
    play: complex,
    points: Points,
    shares: Floats,
) -> int:
    """Fill `points` with this kind's possible effects, and `shares` with their chances. Gives how many."""
    count, expected = _guess(kind, reading, points, shares)
    total = 1.0
    for n in range(len(slots)):
        case, weight = facts[slots[n]], weights[n] / prior_weight
        if case[KIND] == kind and weight > 0:
            points[count], shares[count] = expected + complex(case[EFFECT], case[EFFECT + 1]), weight
            count, total = count + 1, total + weight
            if kind == KICK:
                # A dribbling touch follows the body, and a pass or a clearance the pitch: offer both.
                points[count] = complex(case[EFFECT_IN_PLAY], case[EFFECT_IN_PLAY + 1]) * play
                shares[count - 1] = shares[count] = weight / 2
                count += 1
    for n in range(count):
        shares[n] /= total
    return count
