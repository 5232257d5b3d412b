"""The paper's learners, set up as it says, and scored over its ten folds."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from sklearn.dummy import DummyRegressor
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler

from counterplay.papers import learners
from counterplay.papers.learners.estimator import Floats
from counterplay.papers.weber.data import Vectors
from counterplay.papers.weber.questions import Scores, StrategyQuestion, TimingQuestion

CLASSIFIERS: dict[str, Callable[[str], Any]] = {
    "NNge": lambda race: learners.NNgeClassifier(),
    "J48": lambda race: learners.C45Classifier(),
    "kNN": lambda race: make_pipeline(MinMaxScaler(), KNeighborsClassifier(1, algorithm="brute")),
    "LogitBoost": lambda race: learners.LogitBoostClassifier(),
    "Lattice": lambda race: learners.StateLatticeClassifier(),
    "RuleSet": learners.RuleSetClassifier,
    "LatticeVote": lambda race: learners.StateLatticeClassifier(),
}
"""As in the paper, `Lattice` answers as a random game in the same state would. `LatticeVote` takes a vote."""

REGRESSORS: dict[str, Callable[[], Any]] = {
    "ZeroR": DummyRegressor,
    "Linear": learners.AkaikeRegressor,
    "M5P": learners.M5Regressor,
    "Additive": learners.AdditiveRegressor,
}


def recognise(
    protocol: str, games: Vectors, names: Sequence[str], questions: Sequence[StrategyQuestion]
) -> Scores:
    """Score classifiers on questions that share one frame, and so their training."""
    known = games.until(questions[0].frame)
    shown = {question: question.shown(games) for question in questions}
    scores: Scores = {(protocol, name, each): np.zeros(len(games)) for name in names for each in questions}
    for training, test in games.folds():
        for name in names:
            classifier = CLASSIFIERS[name](games.race).fit(known[training], games.labels[training])
            for question, frames in shown.items():
                scores[protocol, name, question][test] = _credit(name, classifier, frames[test], games[test])
    return scores


def time_item(protocol: str, games: Vectors, question: TimingQuestion) -> Scores:
    games = question.asked(games)
    inputs, frames = question.inputs(games, protocol), games.of(question.item)
    scores: Scores = {(protocol, name, question): np.zeros(len(games)) for name in REGRESSORS}
    for training, test in games.folds():
        for name, regressor in REGRESSORS.items():
            answers = regressor().fit(inputs[training], frames[training]).predict(inputs[test])
            scores[protocol, name, question][test] = abs(answers - frames[test])
    return scores


def _credit(name: str, classifier: Any, shown: Floats, games: Vectors) -> Any:
    if name == "Lattice":  # The chance that the draw is right, in place of one run of luck.
        return (classifier.predict_proba(shown) * (classifier.classes_ == games.labels[:, None])).sum(axis=1)
    return classifier.predict(shown) == games.labels
