"""Additive regression: scikit-learn's gradient boosting on stumps (Friedman 2002), with faster answers."""

import numpy as np
from sklearn.ensemble import GradientBoostingRegressor

from counterplay.papers.learners.estimator import Floats, Regressor
from counterplay.papers.learners.tree import add_stumps


class AdditiveRegressor(Regressor):
    """The mean, plus a share of a stump on what is left of the error, round after round.

    There are `n_estimators` rounds, and `learning_rate` is that share.
    """

    def __init__(self, *, n_estimators: int = 100, learning_rate: float = 0.5) -> None:
        self.n_estimators = n_estimators
        self.learning_rate = learning_rate

    def _fit(self, X: Floats, y: Floats) -> None:
        boosted = GradientBoostingRegressor(max_depth=1, random_state=0, **self.get_params()).fit(X, y)
        stumps = [each.tree_ for each in boosted.estimators_[:, 0]]
        # A stump that found no cut is one node, which then stands for both sides.
        self.features_ = np.array([[max(stump.feature[0], 0)] for stump in stumps], np.intp)
        self.thresholds_ = np.array([stump.threshold[:1] for stump in stumps])
        self.steps_ = self.learning_rate * np.array([[np.resize(stump.value[-2:], 2)] for stump in stumps])
        self.mean_ = y.mean()

    def _predict(self, X: Floats) -> Floats:
        answers = np.full(len(X), self.mean_)
        add_stumps(np.ascontiguousarray(X.T), self.features_, self.thresholds_, self.steps_, answers[None])
        return answers
