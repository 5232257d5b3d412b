"""LogitBoost on stumps, for any number of classes (Friedman, Hastie and Tibshirani 2000, algorithm 6)."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import softmax
from sklearn.utils import check_scalar

from counterplay.compiled import kernel
from counterplay.papers.learners.estimator import Classifier, Floats, Indices
from counterplay.papers.learners.tree import add_stumps, between

_LARGEST_RESPONSE = 3.0
"""The cap on a row's working response. Its authors advise one between 2 and 4."""

_LEAST_WEIGHT = 1e-10


class LogitBoostClassifier(Classifier):
    """Additive logistic regression: each round takes a Newton step, with one stump for each class.

    There are `n_estimators` rounds, and `learning_rate` shortens each step.
    """

    def __init__(self, *, n_estimators: int = 100, learning_rate: float = 0.5) -> None:
        self.n_estimators = n_estimators
        self.learning_rate = learning_rate

    def predict_proba(self, X: ArrayLike) -> Floats:
        probabilities: Floats = softmax(self._scores(self._checked(X)), axis=0).T
        return probabilities

    def _predict(self, X: Floats) -> Indices:
        labels: Indices = self._scores(X).argmax(axis=0)
        return labels

    def _scores(self, X: Floats) -> Floats:
        scores = np.zeros((len(self.classes_), len(X)))
        add_stumps(np.ascontiguousarray(X.T), self.features_, self.thresholds_, self.steps_, scores)
        return scores

    def _fit(self, X: Floats, labels: Indices) -> None:
        check_scalar(self.n_estimators, "n_estimators", (int, np.integer), min_val=1)
        check_scalar(
            self.learning_rate, "learning_rate", (int, float), min_val=0, include_boundaries="neither"
        )
        classes = len(self.classes_)
        columns = np.ascontiguousarray(X.T)
        order = np.argsort(-columns, axis=1)
        values = np.take_along_axis(columns, order, axis=1)
        is_cut = (values[:, :-1] > values[:, 1:]).astype(np.float64)
        # Most features are zero in most rows. No cut lies among a column's lowest, so the scan stops there.
        above_lowest = (values > values[:, -1:]).sum(axis=1)

        self.features_ = np.zeros((self.n_estimators, classes), np.intp)
        self.thresholds_ = np.zeros((self.n_estimators, classes))
        self.steps_ = np.zeros((self.n_estimators, classes, 2))
        truth = labels == np.arange(classes)[:, None]
        scores = np.zeros(truth.shape)
        for turn in range(self.n_estimators):
            probabilities = softmax(scores, axis=0)
            residuals = truth - probabilities
            # A row's response is residual / weight, so a floor under the weight is the cap on the response.
            weights = np.maximum(probabilities * (1 - probabilities), abs(residuals) / _LARGEST_RESPONSE)
            weights += _LEAST_WEIGHT
            for label in range(classes):
                feature, last, low, high = _best_stump(
                    order, is_cut, above_lowest, residuals[label], weights[label]
                )
                self.features_[turn, label] = feature
                self.steps_[turn, label] = low, high
                if last >= 0:
                    self.thresholds_[turn, label] = between(values[feature, last + 1], values[feature, last])
            # The paper also centres the steps over the classes, which changes no probability.
            self.steps_[turn] *= self.learning_rate * (classes - 1) / classes
            latest = slice(turn, turn + 1)
            add_stumps(columns, self.features_[latest], self.thresholds_[latest], self.steps_[latest], scores)


@kernel
def _best_stump(
    order: Indices, is_cut: Floats, above_lowest: Indices, residuals: Floats, weights: Floats
) -> tuple[int, int, float, float]:
    """By weighted least squares: a feature, the rank of the last high row (-1: no cut), and both means."""
    residual = weight = 0.0
    for row in range(len(weights)):
        residual += residuals[row]
        weight += weights[row]
    best, most = (0, -1, residual / weight, residual / weight), 0.0
    for feature in range(len(order)):
        high_residual = high_weight = 0.0
        for rank in range(above_lowest[feature]):
            high_residual += residuals[order[feature, rank]]
            high_weight += weights[order[feature, rank]]
            low_weight = max(weight - high_weight, _LEAST_WEIGHT)
            # The gain is contrast / balance. Neither a division nor a test for ties slows this loop.
            contrast = (high_residual * weight - residual * high_weight) ** 2 * is_cut[feature, rank]
            balance = high_weight * low_weight
            if contrast > most * balance:
                most = contrast / balance * (1 + 1e-9)  # So that rounding does not break a tie.
                best = feature, rank, (residual - high_residual) / low_weight, high_residual / high_weight
    return best
