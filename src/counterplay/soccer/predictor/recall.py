"""Our method's online part: the prior, corrected by what this opponent did in the nearest past cases."""

import math
from typing import Annotated, NamedTuple

import numpy as np

from counterplay.compiled import inner_kernel, kernel
from counterplay.soccer import rows
from counterplay.soccer.geometry import Floats, capped, length
from counterplay.soccer.physics.forward import DASH, KICK, TURN, Command, full_dash, kick_rate, run_alone
from counterplay.soccer.predictor.features import TARGETS
from counterplay.soccer.predictor.neighbours import (
    NEIGHBOURS,
    Points,
    Slots,
    gather_keys,
    kriging_weights,
    median,
    nearest,
    put_key,
)
from counterplay.soccer.predictor.network import (
    AIMED,
    AIMS_AT,
    GUESS,
    GUESSES,
    KEY,
    KEY_AT,
    OUTPUTS_AT,
    PRIOR_AT,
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
from counterplay.soccer.predictor.trend import TRAITS, Trend, blank_trend, departure, refit, write_traits
from counterplay.soccer.situation import place, velocity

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
KIND, EFFECT, EFFECT_IN_PLAY, SPIN, TRAITS_AT = 0, 1, 3, 5, 6
FACTS = TRAITS_AT + TRAITS
Facts = Annotated[Floats, FACTS]

# A forecast as numbers: the kinds' probabilities; each kind's power and angle; the ball's place and
# its expected error; the player's place; the dash's spin.
PROBABILITIES, PARAMETERS, NEXT_BALL, BALL_RADIUS, NEXT_PLAYER, DASH_SPIN, FORECAST = 0, 3, 9, 11, 12, 14, 15

_MOST_POINTS = GUESSES + TARGETS + 2 * NEIGHBOURS + 2


class CaseIndex(NamedTuple):
    """The cases as the search needs them. `keys` has a column for each slot, and `facts` a row."""

    keys: Floats
    facts: Facts
    trend: Trend
    size: int
    oldest: int


def blank_index(key_width: int, facts_width: int, slots: int) -> CaseIndex:
    return CaseIndex(np.zeros((key_width, slots)), np.zeros((slots, facts_width)), blank_trend(), 0, 0)


@kernel
def remember(row: Floats, reading: Floats, index: CaseIndex, slot: int) -> None:
    """Put a case into a slot: the next free one, or else in place of the case there."""
    view, facts, command = perspective_of(row), index.facts[slot], rows.command_at(row, rows.ACTION)
    if slot < index.size:
        refit(index.trend, facts[TRAITS_AT:], int(facts[KIND]), -1.0)
    put_key(index.keys, slot, reading[KEY_AT:])
    points, shares = np.empty(_MOST_POINTS, np.complex128), np.empty(_MOST_POINTS)
    effect = effect_of(row, view)
    facts[KIND], facts[SPIN] = command.kind, view.mirror * command.spin
    _store(facts, EFFECT, effect - _guess(command.kind, reading, points, shares)[1])
    _store(facts, EFFECT_IN_PLAY, effect * direction_of_play(row, view).conjugate())
    write_traits(reading, facts[TRAITS_AT:])
    refit(index.trend, facts[TRAITS_AT:], command.kind, 1.0)


@kernel
def recall(
    row: Floats, reading: Floats, index: CaseIndex, forecast: Floats, slots: Slots, weights: Floats
) -> int:
    """Fill in the forecast, and the slots and weights of the cases behind it. Gives how many those are."""
    ball, player, player_type, server = rows.unpack_row(row)
    view, squares, chances = perspective_of(row), np.empty(NEIGHBOURS), forecast[PROBABILITIES:]
    found = nearest(index.keys, index.size, index.oldest, reading[KEY_AT:], NEIGHBOURS, slots, squares)
    keys = np.empty((KEY, NEIGHBOURS))
    gather_keys(index.keys, slots, found, keys)
    variance = kriging_weights(keys, squares, found, weights)
    _weigh_kinds(reading, index, slots, weights, found, chances)

    # Each kind's likely effects, and their median as its command.
    points, shares = np.empty((3, _MOST_POINTS), np.complex128), np.empty((3, _MOST_POINTS))
    prior_weight, play = LEAST_PRIOR_WEIGHT + PRIOR_WEIGHT * variance * variance, direction_of_play(row, view)
    rolling, rate = seen(view, velocity(ball)), kick_rate(player, ball, player_type, server)
    kicks, dashes = 0, 0
    for kind in range(3):
        count = _effects(
            kind, reading, prior_weight, index.facts, slots, weights, found, play, points[kind], shares[kind]
        )
        if kind == KICK:
            kicks = count
            for n in range(count):
                points[kind, n] = rolling + capped(points[kind, n] - rolling, server.maxpower * rate)
        elif kind == DASH:
            dashes = count
        command = command_for(row, kind, median(points[kind], shares[kind], count), view)
        forecast[PARAMETERS + 2 * kind], forecast[PARAMETERS + 2 * kind + 1] = command.power, command.angle
    forecast[DASH_SPIN] = view.mirror * _median_spin(index.facts, slots, weights, found, prior_weight)

    # Kicks in many directions have a weak median, so the power is a median of its own.
    pushes = np.empty(_MOST_POINTS, np.complex128)
    for n in range(kicks):
        pushes[n] = length(points[KICK, n] - rolling)
    forecast[PARAMETERS + 2 * KICK] = min(median(pushes, shares[KICK], kicks).real / rate, server.maxpower)

    # The ball goes to the median of all the kicks and of where it rolls otherwise, each by its chance.
    play_on = row[rows.PENALTY] == 0
    dash, turn = forecast_command(forecast, DASH), forecast_command(forecast, TURN)
    after_dash, _ = run_alone(ball, player, dash, player_type, server, play_on)
    after_turn, coasted = run_alone(ball, player, turn, player_type, server, play_on)
    for n in range(kicks):
        points[KICK, n] = place(ball) + on_field(view, points[KICK, n])
        shares[KICK, n] *= chances[KICK]
    points[KICK, kicks], shares[KICK, kicks] = after_dash, chances[DASH]
    points[KICK, kicks + 1], shares[KICK, kicks + 1] = after_turn, chances[TURN]
    spot = median(points[KICK], shares[KICK], kicks + 2)
    _store(forecast, NEXT_BALL, spot)
    forecast[BALL_RADIUS] = 0.5 * server.ball_rand * length(spot - place(ball))
    for n in range(kicks + 2):
        forecast[BALL_RADIUS] += shares[KICK, n] * length(points[KICK, n] - spot)

    # Likewise the player, of all the dashes and of coasting.
    dashing, coasting = STRIDE_CAUTION * chances[DASH], place(player) + velocity(player)
    for n in range(dashes):
        points[DASH, n] = coasting + on_field(view, points[DASH, n] * full_dash(player_type, server))
        shares[DASH, n] *= dashing
    points[DASH, dashes], shares[DASH, dashes] = coasted, 1.0 - dashing
    _store(forecast, NEXT_PLAYER, median(points[DASH], shares[DASH], dashes + 1))
    return found


@inner_kernel
def blank_outputs() -> tuple[Floats, Slots, Floats]:
    """Room for what `recall` fills in."""
    return np.empty(FORECAST), np.empty(NEIGHBOURS, np.int64), np.empty(NEIGHBOURS)


@inner_kernel
def forecast_command(forecast: Floats, kind: int) -> Command:
    spin = forecast[DASH_SPIN] if kind == DASH else 0.0
    return Command(kind, forecast[PARAMETERS + 2 * kind], forecast[PARAMETERS + 2 * kind + 1], spin)


@inner_kernel
def _median_spin(facts: Facts, slots: Slots, weights: Floats, found: int, prior_weight: float) -> float:
    """The weighted median of the neighbouring dashes' spins. The prior knows no spin, and votes for 0."""
    best, least = 0.0, math.inf
    for candidate in range(-1, found):
        spin = facts[slots[candidate], SPIN] if candidate >= 0 else 0.0
        if candidate >= 0 and spin == 0.0:
            continue
        cost = prior_weight * abs(spin)
        for n in range(found):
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
    reading: Floats, index: CaseIndex, slots: Slots, weights: Floats, found: int, chances: Floats
) -> None:
    """The neighbours vote, and the weight that they leave goes to the prior, bent by the opponent's trend."""
    left, traits = 1.0, np.empty(TRAITS)
    write_traits(reading, traits)
    chances[DASH], chances[KICK], chances[TURN] = 0.0, 0.0, 0.0
    for n in range(found):
        left -= VOTES_SHARE * weights[n]
        chances[int(index.facts[slots[n], KIND])] += VOTES_SHARE * weights[n]
    for kind in range(3):
        votes = chances[kind] + left * (reading[PRIOR_AT + kind] + departure(index.trend, traits, kind))
        chances[kind] = SHARPNESS * math.log(max(votes, 0.0) + LEAST_SHARE)
    softmax(chances, 3)


@inner_kernel
def _guess(kind: int, reading: Floats, points: Points, shares: Floats) -> tuple[int, complex]:
    """Fill `points` and `shares` with the prior's effects. Gives how many and, for kicks, their mean."""
    guesses = reading[OUTPUTS_AT + GUESS + 3 * GUESSES * kind :]
    for n in range(GUESSES):
        points[n], shares[n] = complex(guesses[3 * n], guesses[3 * n + 1]), guesses[3 * n + 2]
    softmax(shares, GUESSES)
    if kind != KICK:
        return GUESSES, 0j
    aimed, count = 1.0 / (1.0 + math.exp(min(-reading[OUTPUTS_AT + AIMED], 30.0))), GUESSES
    for n in range(GUESSES):
        shares[n] *= 1.0 - aimed
    for target in range(TARGETS):
        aim = reading[AIMS_AT + 3 * target :]
        if aim[0] > 0:
            points[count], shares[count] = complex(aim[1], aim[2]), aimed * aim[0]
            count += 1
    mean = 0j
    for n in range(count):
        mean += shares[n] * points[n]
    return count, mean


@inner_kernel
def _effects(
    kind: int,
    reading: Floats,
    prior_weight: float,
    facts: Facts,
    slots: Slots,
    weights: Floats,
    found: int,
    play: complex,
    points: Points,
    shares: Floats,
) -> int:
    """Fill `points` with this kind's possible effects, and `shares` with their chances. Gives how many."""
    count, expected = _guess(kind, reading, points, shares)
    total = 1.0
    for n in range(found):
        past, weight = facts[slots[n]], weights[n] / prior_weight
        if past[KIND] == kind and weight > 0:
            points[count], shares[count] = expected + complex(past[EFFECT], past[EFFECT + 1]), weight
            count, total = count + 1, total + weight
            if kind == KICK:
                # A dribbling touch follows the body, and a pass or a clearance the pitch: offer both.
                points[count] = complex(past[EFFECT_IN_PLAY], past[EFFECT_IN_PLAY + 1]) * play
                shares[count - 1], shares[count] = weight / 2, weight / 2
                count += 1
    for n in range(count):
        shares[n] /= total
    return count
