"""Predicting through a stream of steps, first predicting and then learning, and how well that went."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby
from statistics import fmean

from counterplay.soccer.geometry import length, wrap
from counterplay.soccer.match import Step
from counterplay.soccer.predictor.online import Predictor
from counterplay.soccer.predictor.prediction import Prediction
from counterplay.soccer.situation import KINDS, Kind, Mover, Player, place, velocity

MATCH_WARM_UP, DRILL_WARM_UP = 10, 100
"""How many of a team's first cases are learned from but not scored."""


def predict_through(steps: Iterable[Step], predictor: Predictor) -> Iterator[tuple[Step, Prediction]]:
    """Each of `steps`, with what `predictor` said before it learned that step.

    Cases of one cycle do not see each other.
    """
    for _, together in groupby(steps, key=lambda step: step.situation.cycle):
        predicted = [(step, predictor.predict_one(step.situation)) for step in together]
        for step, _ in predicted:
            predictor.learn_one(step.situation, step.action)
        yield from predicted


def true_kind(step: Step) -> str:
    return step.executed or step.action.kind


@dataclass(slots=True)
class Score:
    """A predictor's errors, case by case. A mean over no cases is NaN."""

    kinds: list[str] = field(default_factory=list)
    wrong: list[bool] = field(default_factory=list)
    ball_m: list[float] = field(default_factory=list)
    idle_ball_m: list[float] = field(default_factory=list)
    player_m: list[float] = field(default_factory=list)
    idle_player_m: list[float] = field(default_factory=list)
    power: dict[Kind, list[float]] = field(default_factory=lambda: {kind: [] for kind in KINDS})
    angle: dict[Kind, list[float]] = field(default_factory=lambda: {kind: [] for kind in KINDS})
    """These two cover the cases whose kind was right, and are measured against the recovered action."""

    @classmethod
    def of(cls, predicted: Iterable[tuple[Step, Prediction]]) -> "Score":
        """The score of the pairs that `predict_through` gives."""
        score = cls()
        for step, prediction in predicted:
            score.add(step, prediction)
        return score

    def add(self, step: Step, prediction: Prediction) -> None:
        """Count one more step, with what was predicted for it."""
        situation, guess, kind = step.situation, prediction.action, true_kind(step)
        self.kinds.append(kind)
        self.wrong.append(guess.kind != kind)
        self.ball_m.append(length(complex(*prediction.ball) - place(step.next_ball)))
        self.idle_ball_m.append(_idle_error(situation.ball, step.next_ball))
        self.player_m.append(length(complex(*prediction.player) - place(step.next_player)))
        self.idle_player_m.append(_idle_error(situation.player, step.next_player))
        if guess.kind == kind == step.action.kind:
            self.power[guess.kind].append(abs(guess.power - step.action.power))
            self.angle[guess.kind].append(abs(wrap(guess.angle - step.action.angle)))

    def __len__(self) -> int:
        return len(self.kinds)

    @property
    def type_error(self) -> float:
        return mean(self.wrong)

    @property
    def ball_error_m(self) -> float:
        return mean(self.ball_m)

    @property
    def idle_error_m(self) -> float:
        """The ball's error if it is expected just to roll on."""
        return mean(self.idle_ball_m)

    def recall(self, kind: Kind) -> float:
        """The share of this kind's cases that were predicted as such."""
        return mean([not wrong for true, wrong in zip(self.kinds, self.wrong, strict=True) if true == kind])


def mean(values: list[float] | list[bool]) -> float:
    return fmean(values) if values else math.nan


def _idle_error(before: Mover | Player, after: Mover | Player) -> float:
    return length(place(before) + velocity(before) - place(after))
