"""Predictions looked at afterwards: which of them missed and how, and how the errors fell as cases came."""

import math
from collections.abc import Sequence
from typing import Literal

import numpy as np

from counterplay.soccer.geometry import wrap
from counterplay.soccer.match import Match, Step
from counterplay.soccer.passing.plays import Play, plays_in
from counterplay.soccer.predictor.prediction import Prediction
from counterplay.soccer.predictor.scoring import true_kind
from counterplay.soccer.situation import Side

MissKind = Literal["type", "direction", "power", "place", "receiver"]

DEGREES_OFF, POWER_OFF = 30.0, 30.0
BALL_OFF_M, KEEPER_OFF_M = 1.0, 0.3
_WEAKEST_POWER = 5.0
"""The direction of a weaker dash or kick is lost in the server's noise."""


def misses(
    step: Step, prediction: Prediction, play: Play | None, is_keeper: bool = False
) -> dict[MissKind, str]:
    """Each way in which a prediction was wrong, in words. `play` is what came of the holder's spell."""
    guess, real, found = prediction.action, step.action, dict[MissKind, str]()
    if guess.kind != true_kind(step):
        found["type"] = f"a {true_kind(step)}, not a {guess.kind}"
    elif guess.kind == real.kind:
        # A turn's angle is a moment, and -170 is not near 170.
        degrees = abs(guess.angle - real.angle if real.kind == "turn" else wrap(guess.angle - real.angle))
        if degrees > DEGREES_OFF and (real.kind == "turn" or abs(real.power) >= _WEAKEST_POWER):
            found["direction"] = f"the {real.kind} was {degrees:.0f}° off"
        if (power := abs(guess.power - real.power)) > POWER_OFF:
            found["power"] = f"its power was {power:.0f} off"
    if (metres := error_m(step, prediction, is_keeper)) > (KEEPER_OFF_M if is_keeper else BALL_OFF_M):
        found["place"] = f"the {'keeper' if is_keeper else 'ball'} was {metres:.1f} m off"
    is_received = play and (play.kind, play.result, play.last_cycle) == (
        "pass",
        "completed",
        step.situation.cycle,
    )
    if play and is_received and prediction.passing:
        named = next(iter(prediction.passing.receivers), None)
        if named != play.receiver:
            found["receiver"] = f"the pass went to {play.receiver}, not to {named}"
    return found


def error_m(step: Step, prediction: Prediction, is_keeper: bool = False) -> float:
    """How far the ball, or the keeper, was from the forecast for the next cycle."""
    guess, real = (prediction.player, step.next_player) if is_keeper else (prediction.ball, step.next_ball)
    return math.dist(guess, real[:2])


def plays_by_case(match: Match, side: Side) -> dict[tuple[int, int], Play]:
    """What came of each cycle at the ball, by cycle and shirt number."""
    return {
        (cycle, play.unum): play
        for play in plays_in(match, side)
        for cycle in range(play.first_cycle, play.last_cycle + 1)
    }


def running_means(errors: Sequence[float], window: int, points: int) -> list[tuple[int, float]]:
    """At about so many `points`: the cases seen, and the mean error of the last `window` of them."""
    sums = np.cumsum([0.0, *errors])
    seen = np.arange(min(10, len(errors)) or 1, len(sums), len(sums) // points + 1)
    widths = np.minimum(seen, window)
    return list(zip(seen.tolist(), ((sums[seen] - sums[seen - widths]) / widths).tolist(), strict=True))
