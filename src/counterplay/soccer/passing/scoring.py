"""How well the receivers and the paths were forecast through a log."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from counterplay.soccer.geometry import Floats
from counterplay.soccer.passing import scene as layout
from counterplay.soccer.passing.forecast import PassForecast
from counterplay.soccer.passing.spells import BALL_DECAY


class Guess(NamedTuple):
    """What is scored of a forecast, at a twentieth of its size."""

    receiver: int
    """The likeliest one's shirt number; 0 if there is none."""
    path: Floats

    @classmethod
    def of(cls, forecast: PassForecast) -> "Guess":
        return cls(next(iter(forecast.receivers), 0), np.array(forecast.path))


class PassScore(NamedTuple):
    """A mean over nothing is NaN."""

    passes: int
    """The completed ones, set plays too."""
    right_at_kick: float
    """The share of them whose receiver was named in the cycle of the last kick."""
    right_at_first: float
    """The same in the passer's first cycle at the ball."""
    path_error_m: list[float]
    """By cycle ahead, from every cycle at the ball in open play."""
    rolling_error_m: list[float]
    """The same if the ball is expected just to roll on."""

    @classmethod
    def of(cls, cases: Floats, guesses: Mapping[tuple[int, int], Guess]) -> "PassScore":
        """From `pass_cases` of a log, and the guesses for them by cycle and shirt number."""
        made = [
            guesses.get((cycle, holder + 1))
            for cycle, holder in cases[:, [layout.CYCLE, layout.HOLDER]].tolist()
        ]
        cases, scored = cases[[each is not None for each in made]], [*filter(None, made)]
        outcomes = cases[:, layout.OUTCOME]
        named = np.array([each.receiver for each in scored]) == outcomes + 1
        completed = is_completed_pass(cases)
        at_kick = completed & (cases[:, layout.IS_LAST] == 1)
        at_first = completed & (cases[:, layout.SPELL] == 0)
        real, known = future_of(cases)
        known &= cases[:, layout.MODE, None] < layout.FIRST_SET_PLAY
        paths = np.array([each.path for each in scored]).reshape(len(cases), layout.HORIZON, 2) @ [1, 1j]
        ball = cases[:, layout.BALL + layout.X : layout.PLAYERS].copy().view(complex)
        with np.errstate(invalid="ignore"):
            right = [float(np.divide(named[among].sum(), among.sum())) for among in (at_kick, at_first)]
            path_m, rolling_m = (
                ((abs(guess - real) * known).sum(axis=0) / known.sum(axis=0)).tolist()
                for guess in (paths, rolled(ball[:, 0], ball[:, 1]))
            )
        return cls(int(at_kick.sum()), right[0], right[1], path_m, rolling_m)


def is_completed_pass(cases: Floats) -> NDArray[np.bool_]:
    takers = cases[:, layout.TAKER]
    is_mate = (takers != layout.NOBODY) & (takers < layout.SHOT) & (takers != cases[:, layout.HOLDER])
    return np.asarray(is_mate & (takers == cases[:, layout.OUTCOME]))


def future_of(cases: Floats) -> tuple[NDArray[Any], NDArray[Any]]:
    """By case and cycle ahead: the ball's place, and whether that is known."""
    future = cases[:, layout.FUTURE :].reshape(len(cases), layout.HORIZON, layout.PER_FUTURE)
    return future[:, :, layout.X] + 1j * future[:, :, layout.Y], future[:, :, layout.SIGHT] != layout.ABSENT


def rolled(starts: NDArray[Any], first_moves: NDArray[Any]) -> NDArray[Any]:
    """By ball and cycle ahead: its place, if nobody touches it after its first move."""
    return np.asarray(
        starts[:, None] + np.outer(first_moves, np.cumsum(BALL_DECAY ** np.arange(layout.HORIZON)))
    )
