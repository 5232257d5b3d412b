"""M5': a regression tree with a linear model in each leaf (Quinlan 1992; Wang and Witten 1997)."""

import math

import numpy as np
from sklearn.utils import check_scalar

from counterplay.compiled import kernel
from counterplay.papers.learners.estimator import Floats, Indices, Regressor
from counterplay.papers.learners.linear import akaike_fit
from counterplay.papers.learners.tree import LEAF, grow

_SETTLED_SHARE = 0.05
"""A node is not split once its standard deviation is below this share of the whole's."""


class M5Regressor(Regressor):
    """A model tree, pruned by expected error. A leaf's answer is blended with those of the nodes above it.

    In that blend a parent's model counts for as much as `smoothing` rows of its child. A split leaves
    at least `min_samples_leaf` rows on each side.
    """

    def __init__(self, *, min_samples_leaf: int = 2, smoothing: float = 15) -> None:
        self.min_samples_leaf = min_samples_leaf
        self.smoothing = smoothing

    def _predict(self, X: Floats) -> Floats:
        models = self.models_.take(self.tree_.leaves(X), axis=0)
        answers: Floats = np.vecdot(X, models[:, :-1]) + models[:, -1]
        return answers

    def _fit(self, X: Floats, y: Floats) -> None:
        check_scalar(self.min_samples_leaf, "min_samples_leaf", (int, np.integer), min_val=1)
        check_scalar(self.smoothing, "smoothing", (int, float), min_val=0)
        settled = _SETTLED_SHARE * y.std()
        self.tree_, rows = grow(
            X, lambda columns, order: _best_split(columns, order, y, self.min_samples_leaf, settled)
        )
        self.models_ = self._smoothed(self._prune(X, y, rows), [len(each) for each in rows])

    def _prune(self, X: Floats, y: Floats, rows: list[Indices]) -> Floats:
        """Give each node a model, intercept last, and make it a leaf if its subtree is no better."""
        feature, _, low = self.tree_
        models = np.zeros((len(rows), X.shape[1] + 1))
        tested = np.zeros((len(rows), X.shape[1]), np.bool_)
        total_errors = np.zeros(len(rows))
        for node in reversed(range(len(rows))):
            children, targets = slice(low[node], low[node] + 2), y[rows[node]]
            if feature[node] == LEAF:
                models[node, -1] = mean = targets.mean()
                total_errors[node] = _expected_error(targets - mean, terms=1)
                continue
            # A node's model may use only the features that are tested at or below it.
            tested[node] = tested[children].any(axis=0)
            tested[node, feature[node]] = True
            inputs = X[rows[node]][:, tested[node]]
            coefficients, intercept = akaike_fit(inputs, targets)
            models[node, :-1][tested[node]], models[node, -1] = coefficients, intercept
            own = _expected_error(
                targets - inputs @ coefficients - intercept, int(np.count_nonzero(coefficients)) + 1
            )
            if own <= total_errors[children].sum():
                feature[node] = LEAF
            total_errors[node] = min(own, total_errors[children].sum())
        return models

    def _smoothed(self, models: Floats, sizes: list[int]) -> Floats:
        """Fold the blend along each leaf's path into one model, so that a prediction is one product."""
        feature, _, low = self.tree_
        from_above, own_share = np.zeros_like(models), np.ones(len(models))
        for node in np.flatnonzero(feature != LEAF):
            for child in low[node], low[node] + 1:
                own_share[child] = own_share[node] * sizes[child] / (sizes[child] + self.smoothing)
                from_above[child] = from_above[node] + (own_share[node] - own_share[child]) * models[node]
        return from_above + own_share[:, None] * models


def _expected_error(residuals: Floats, terms: int) -> float:
    """The absolute error in all, raised by as much as a model of this size flatters itself on these rows."""
    rows = len(residuals)
    return float(abs(residuals).sum()) * (rows + terms) / max(rows - terms, 1)


@kernel
def _best_split(columns: Floats, order: Indices, y: Floats, fewest: int, settled: float) -> tuple[int, int]:
    """The cut that most reduces the standard deviation."""
    rows, origin = order.shape[1], y[order[0, 0]]
    total = squares = 0.0
    for row in order[0]:
        total += y[row] - origin
        squares += (y[row] - origin) ** 2
    best, least = (LEAF, 0), _deviations(rows, total, squares)
    if least <= rows * settled:
        return best
    for feature in range(len(order)):
        values, ranked = columns[feature], order[feature]
        low_total = low_squares = 0.0
        for count in range(1, rows - fewest + 1):
            low_total += y[ranked[count - 1]] - origin
            low_squares += (y[ranked[count - 1]] - origin) ** 2
            if count >= fewest and values[ranked[count - 1]] < values[ranked[count]]:
                left = _deviations(count, low_total, low_squares)
                left += _deviations(rows - count, total - low_total, squares - low_squares)
                if left < least * (1 - 1e-9):
                    best, least = (feature, count), left
    return best


@kernel
def _deviations(rows: int, total: float, squares: float) -> float:
    """The standard deviation, times the number of rows."""
    return math.sqrt(max(rows * squares - total * total, 0.0))
