"""The pass predictor: in each cycle it forecasts if one of the team has the ball, and otherwise learns."""

import math

import numpy as np

from counterplay.compiled import inner_kernel, kernel
from counterplay.soccer.geometry import Floats
from counterplay.soccer.passing.cases import PassCases
from counterplay.soccer.passing.features import DESCRIPTION_SIZES, Description, Singles, blank, describe
from counterplay.soccer.passing.forecast import PassForecast
from counterplay.soccer.passing.learning import learn_case
from counterplay.soccer.passing.network import ACTIVATION_SIZES, Activations, bundled_weights, judge
from counterplay.soccer.passing.paths import (
    BRANCH_COUNT,
    BRANCH_PATHS,
    FORECAST_WIDTH,
    PATH_WIDTH,
    look_ahead,
)
from counterplay.soccer.passing.scene import (
    FIRST_SET_PLAY,
    HOLDER,
    MODE,
    NOBODY,
    OUTCOME,
    SCENE_WIDTH,
    SPELL,
    Counts,
    set_play_of,
)
from counterplay.soccer.passing.spells import ADDED, LEARNED, REPLAYED, SETTLED, SLOTS, TRACED

REPLAYS = 2
"""Each case is worth so many steps: the first on itself, and the rest on earlier cases."""

# What to do: forecast, learn in a cycle without a forecast, or learn all that was loaded.
FORECAST, LEARN, CATCH_UP = range(3)

_MOST_BEHIND, _MOST_REPLAYED_AT_ONCE = 100, 3000
_FIRST_RATE, _SETTLING_CASES = 4e-4, 2000
"""The steps shrink as cases come in, to 0.7 of their size after so many."""
_SET_PLAY_STEP = 0.15
"""Waiting to take a set play gives dozens of cases that are all alike."""


class PassPredictor:
    """Starts from the bundled network, and learns `cases`: those that are there, and those that it adds."""

    def __init__(self, cases: PassCases, weights: Singles | None = None) -> None:
        self._cases = cases
        self._numbers = np.zeros(FORECAST_WIDTH)
        self._state = (
            cases.ring,
            cases.counts,
            np.array(bundled_weights() if weights is None else weights),
            blank(Description, DESCRIPTION_SIZES),
            blank(Activations, ACTIVATION_SIZES),
            self._numbers,
        )
        self.catch_up()

    def catch_up(self) -> None:
        """Learn all finished cases that are not learned yet."""
        while learn_and_forecast(CATCH_UP, self._numbers, *self._state):
            pass

    def observe(self, scene: Floats) -> PassForecast | None:
        """Take in the next cycle. Gives a forecast if one of the team has the ball."""
        if self._cases.follow(scene):
            return self.forecast(scene)
        learn_and_forecast(LEARN, scene, *self._state)
        return None

    def for_holder(self, forecast: PassForecast | None, scene: Floats, unum: int) -> PassForecast | None:
        """What `observe` has just given, or one like it if `unum` is a second player at the ball."""
        if forecast is None or forecast.unum == unum:
            return forecast
        scene = scene.copy()
        scene[HOLDER], scene[SPELL] = unum - 1, 0
        return self.forecast(scene)

    def forecast(self, scene: Floats) -> PassForecast:
        """For a scene that `follow` has completed, or a pass case."""
        learn_and_forecast(FORECAST, scene, *self._state)
        used = BRANCH_PATHS + int(self._numbers[BRANCH_COUNT]) * PATH_WIDTH
        return PassForecast(self._numbers[:used].copy(), int(scene[HOLDER]) + 1, set_play_of(scene))


@kernel
def learn_and_forecast(
    task: int,
    scene: Floats,
    cases: Floats,
    counts: Counts,
    weights: Singles,
    described: Description,
    activations: Activations,
    forecast: Floats,
) -> bool:
    """Take a step of learning, or forecast for `scene`. False if there was nothing to learn."""
    waiting = int(min(counts[SETTLED], counts[TRACED]) - counts[LEARNED])
    # Where the team hardly ever lets go of the ball, as in a drill, a forecast has to take a step too.
    learns = waiting > (_MOST_BEHIND if task == FORECAST else 0)
    if learns:
        hurries = waiting > (_MOST_REPLAYED_AT_ONCE if task == CATCH_UP else _MOST_BEHIND)
        lesson = cases[_next_lesson(counts, hurries) * SCENE_WIDTH :]
        if lesson[OUTCOME] != NOBODY:
            rate = _FIRST_RATE / math.sqrt(1 + min(counts[LEARNED], counts[SLOTS]) / _SETTLING_CASES)
            _describe_and_judge(weights, lesson, described, activations)
            learn_case(
                weights,
                lesson,
                described,
                activations,
                rate * (_SET_PLAY_STEP if lesson[MODE] >= FIRST_SET_PLAY else 1.0),
            )
    if task == FORECAST:
        _describe_and_judge(weights, scene, described, activations)
        look_ahead(weights, scene, described, activations, forecast)
    return learns


@inner_kernel
def _describe_and_judge(
    weights: Singles, scene: Floats, described: Description, activations: Activations
) -> None:
    describe(scene, described)
    judge(weights, described, activations)


@inner_kernel
def _next_lesson(counts: Counts, hurries: bool) -> int:
    """The slot of the case to learn from. In a hurry, no earlier ones are replayed."""
    oldest = max(counts[ADDED] - counts[SLOTS], 0)
    newest, replay = max(counts[LEARNED], oldest), counts[REPLAYED]
    counts[REPLAYED] = 0 if hurries else (replay + 1) % REPLAYS
    counts[LEARNED] = newest + (counts[REPLAYED] == 0)
    # Multiples of the golden ratio spread the replays evenly, with no random numbers.
    turns = (float(newest) * REPLAYS + replay) * 0.6180339887
    back = int((turns - int(turns)) * (newest - oldest)) if replay > 0 else 0
    return int((newest - back) % counts[SLOTS])
