"""Predicting one side's ball holder from a stream of views, and learning from what he then does."""

from dataclasses import replace
from typing import NamedTuple

from counterplay.soccer.live.cases import CaseFinder, situation_of
from counterplay.soccer.live.view import KnownPlayer, PitchView
from counterplay.soccer.passing.forecast import PassForecast
from counterplay.soccer.passing.scene import scene_of
from counterplay.soccer.predictor.online import ActionPredictor, Predictor
from counterplay.soccer.predictor.prediction import Prediction
from counterplay.soccer.predictor.scoring import Score
from counterplay.soccer.situation import Side, Situation, Spell


class LivePrediction(NamedTuple):
    situation: Situation
    prediction: Prediction

    def to_dict(self, runner: KnownPlayer | None = None) -> dict[str, object]:
        """With `run_to`, where `runner` should run to meet the ball."""
        record, passing = self.situation.to_dict() | self.prediction.to_dict(), self.prediction.passing
        if runner is not None and passing is not None:
            record["run_to"] = passing.where_to_run(runner.state, runner.player_type).to_dict()
        return record


class Watcher:
    """Tell it every cycle's view. An `ActionPredictor` then also gives the receiver and the path."""

    def __init__(self, predictor: Predictor, side: Side, *, keeps_score: bool = True) -> None:
        """A score holds every case's errors, so a run without end should keep none."""
        self.predictor, self.side = predictor, side
        self.score = Score()
        """Against what the next view showed, which is all that a client can know."""
        self._keeps_score = keeps_score
        self._cases = CaseFinder(side)
        self._open: LivePrediction | None = None
        self._passes = predictor.passes if isinstance(predictor, ActionPredictor) else None
        if self._passes is not None:
            self._passes.catch_up()

    def take(self, view: PitchView) -> LivePrediction | None:
        """Learn the last cycle's case. Gives a forecast if a player of the side has the ball now."""
        last, self._open = self._open, None
        step, situation = self._cases.take(view)
        if step is not None and last is not None:
            self.predictor.learn_one(step.situation, step.action)
            if self._keeps_score:
                self.score.add(step, last.prediction)
        passing = self._forecast_passing(view, situation)
        if situation is not None:
            self._open = LivePrediction(
                situation, replace(self.predictor.predict_one(situation), passing=passing)
            )
        elif passing is not None:
            situation = situation_of(view, (self.side, passing.unum), Spell())
            return LivePrediction(situation, Prediction.of_passing(situation, passing))
        return self._open

    def _forecast_passing(self, view: PitchView, situation: Situation | None) -> PassForecast | None:
        if self._passes is None:
            return None
        scene = scene_of(view, self.side)
        forecast = self._passes.observe(scene)
        return forecast if situation is None else self._passes.for_holder(forecast, scene, situation.unum)
