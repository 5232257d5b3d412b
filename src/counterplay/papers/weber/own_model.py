"""counterplay's own model as one more learner: trained from nothing within each fold, and asked the same."""

from collections.abc import Sequence

import numpy as np

from counterplay.broodwar import bundled
from counterplay.papers.learners.estimator import Floats
from counterplay.papers.learners.ruleset import LABELLING
from counterplay.papers.weber.data import Vectors
from counterplay.papers.weber.questions import Question, Scores, StrategyQuestion, TimingQuestion
from counterplay.strategy.forecast import Forecast
from counterplay.strategy.model import Model
from counterplay.strategy.opponent import ScoutedOpponent
from counterplay.strategy.rulebook import Games
from counterplay.strategy.training.trainer import train

NAME = "counterplay"

EFFORT = 0.5
"""Half the usual training, since a run trains sixty networks and should end well within twenty minutes."""


def score_fold(
    protocol: str, matchups: Sequence[Vectors], fold: int, questions: Sequence[Question]
) -> Scores:
    """Scores on one fold's test rows. One model serves the three matchups of a race, at every frame."""
    parts = [(games, *list(games.folds())[fold]) for games in matchups]
    timelines = [each for games, training, _ in parts for each in games.timelines(games.frames[training])]
    model = train(Games(bundled.rulebook(), timelines), effort=EFFORT)
    scores: Scores = {}
    for games, _, test in parts:
        for question in questions:
            if question.matchup != str(games.matchup):
                continue
            if isinstance(question, TimingQuestion):
                scores[protocol, NAME, question] = timing_errors(model, games[test], question)
            else:
                answers = strategies(model, games, question.shown(games)[test], question)
                scores[protocol, NAME, question] = (games.labels[test] == answers).astype(np.float64)
    return scores


def strategies(model: Model, games: Vectors, shown: Floats, question: StrategyQuestion) -> list[str]:
    if question.noise_frames is None and question.missing is None:
        forecasts = model.forecast(games.timelines(shown), question.frame)
    else:
        forecasts = [_scouted(model, games, row, question) for row in shown.tolist()]
    return [next(iter(forecast.labels[LABELLING])) for forecast in forecasts]


def _scouted(model: Model, games: Vectors, row: list[float], question: StrategyQuestion) -> Forecast:
    """Under fog the model knows that it may have missed things, and is not told how much."""
    opponent = ScoutedOpponent(question.matchup, model=model, era="classic", strict=False)
    # Noise stands for late scouting, so a noisy time is a sighting. What is not missing is exact.
    tell = opponent.ordered if question.noise_frames is None else opponent.seen
    for item, frame in zip(games.items, row, strict=True):
        if frame >= 1:
            tell(item, at=min(int(frame), question.frame))
    return opponent.forecast(question.frame)


def timing_errors(model: Model, games: Vectors, question: TimingQuestion) -> Floats:
    """A true forecast, at the last order before the item: nothing tells the model that the item is next."""
    games = question.asked(games)
    shown = question.shown(games)
    # An order in the very same frame must not make the model think that the item's time has passed.
    moments = np.minimum(shown.max(axis=1, initial=0), games.of(question.item) - 1)
    forecasts = model.forecast(games.timelines(shown), moments.astype(int).tolist())
    timings = [forecast.timing(question.item) for forecast in forecasts]
    errors: Floats = abs(games.of(question.item) - [each.median or each.earliest for each in timings])
    return errors
