"""A predictor taken through a log, frame by frame: each ball holder's action, receiver and path."""

from collections.abc import Iterator
from dataclasses import replace

from counterplay.soccer.match import Match, Step
from counterplay.soccer.passing.scene import scenes_of
from counterplay.soccer.predictor.online import ActionPredictor
from counterplay.soccer.predictor.prediction import Prediction
from counterplay.soccer.predictor.scoring import predict_through
from counterplay.soccer.situation import Side


def predict_match(match: Match, side: Side, predictor: ActionPredictor) -> Iterator[tuple[Step, Prediction]]:
    """Each cycle in which a player of `side` has the ball, set plays too, with the prediction made for it.

    `predictor` learns as it goes, and no prediction knows anything of a later frame.
    """
    steps, cycles, passes = match.steps(side), match.frames.cycle.tolist(), predictor.passes
    coming = next(steps, None)
    passes.catch_up()
    for frame, scene in enumerate(scenes_of(match, side)):
        forecast = passes.observe(scene)
        if frame + 1 == len(cycles) or cycles[frame + 1] != cycles[frame] + 1:
            continue
        if forecast is not None and forecast.set_play is not None:
            step = match.set_play_step(frame, side, forecast.unum)
            yield step, Prediction.of_passing(step.situation, forecast)
        due = []
        while coming is not None and coming.situation.cycle == cycles[frame]:
            due.append(coming)
            coming = next(steps, None)
        for step, prediction in predict_through(due, predictor):
            yield step, replace(prediction, passing=passes.for_holder(forecast, scene, step.situation.unum))
