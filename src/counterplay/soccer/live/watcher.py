"""Predicting one side's ball holder from a stream of views, and learning from what he then does."""

from typing import NamedTuple

from counterplay.soccer.live.cases import CaseFinder
from counterplay.soccer.live.view import PitchView
from counterplay.soccer.predictor.online import Predictor
from counterplay.soccer.predictor.prediction import Prediction
from counterplay.soccer.predictor.scoring import Score
from counterplay.soccer.situation import Side, Situation


class LivePrediction(NamedTuple):
    situation: Situation
    prediction: Prediction

    def to_dict(self) -> dict[str, object]:
        return self.situation.to_dict() | self.prediction.to_dict()


class Watcher:
    def __init__(self, predictor: Predictor, side: Side) -> None:
        self.predictor, self.side = predictor, side
        self.score = Score()
        """Against what the next view showed, which is all that a client can know."""
        self._cases = CaseFinder(side)
        self._open: LivePrediction | None = None

    def take(self, view: PitchView) -> LivePrediction | None:
        """Learn the last cycle's case. Gives a forecast if a player of the side has the ball now."""
        last, self._open = self._open, None
        step, situation = self._cases.take(view)
        if step is not None and last is not None:
            self.predictor.learn_one(step.situation, step.action)
            self.score.add(step, last.prediction)
        if situation is not None:
            self._open = LivePrediction(situation, self.predictor.predict_one(situation))
        return self._open
