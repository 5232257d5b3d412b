"""What a predictor has to beat."""

from collections import Counter

from counterplay.soccer.predictor.prediction import Prediction
from counterplay.soccer.situation import KINDS, Action, Kind, Situation


class IdlePredictor:
    """The player does nothing."""

    def predict_one(self, situation: Situation) -> Prediction:
        return Prediction.of_action(situation, Action("turn"))

    def learn_one(self, situation: Situation, action: Action) -> None:
        """There is nothing to learn."""


class MajorityPredictor:
    """He does what he has done most often, straight ahead and with its mean power."""

    def __init__(self) -> None:
        self._counts: Counter[Kind] = Counter()
        self._powers = dict.fromkeys(KINDS, 0.0)

    def predict_one(self, situation: Situation) -> Prediction:
        kind = max(KINDS, key=self._counts.__getitem__)
        return Prediction.of_action(situation, Action(kind, self._powers[kind] / max(self._counts[kind], 1)))

    def learn_one(self, situation: Situation, action: Action) -> None:
        self._counts[action.kind] += 1
        self._powers[action.kind] += action.power
