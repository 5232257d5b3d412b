"""C4.5 on numeric features (Quinlan 1993, with the penalty on thresholds of Quinlan 1996). Weka's J48."""

import math
from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import xlogy
from sklearn.utils import check_scalar

from counterplay.compiled import kernel
from counterplay.papers.learners.estimator import Classifier, Floats, Indices
from counterplay.papers.learners.tree import LEAF, grow

_SIMPLER_WINS_BY = 0.1
"""A smaller tree is taken even if it is expected to make this many more errors."""


class C45Classifier(Classifier):
    """A decision tree grown by gain ratio, and pruned by replacing and raising subtrees.

    `confidence` is that of the upper limit on a leaf's error rate: the lower, the more is pruned.
    A split leaves at least `min_samples_leaf` rows on each side.
    """

    def __init__(self, *, confidence: float = 0.25, min_samples_leaf: int = 2) -> None:
        self.confidence = confidence
        self.min_samples_leaf = min_samples_leaf

    def predict_proba(self, X: ArrayLike) -> Floats:
        X = self._checked(X)
        counts = self.counts_[self.tree_.leaves(X)]
        shares: Floats = counts / counts.sum(axis=1, keepdims=True)
        return shares

    def _predict(self, X: Floats) -> Indices:
        labels: Indices = self.counts_.argmax(axis=1)[self.tree_.leaves(X)]
        return labels

    def _fit(self, X: Floats, labels: Indices) -> None:
        check_scalar(self.confidence, "confidence", float, min_val=0, max_val=0.5, include_boundaries="right")
        check_scalar(self.min_samples_leaf, "min_samples_leaf", (int, np.integer), min_val=1)
        classes, sizes = len(self.classes_), np.arange(len(X) + 1)
        n_log_n = xlogy(sizes, sizes)

        def best_split(columns: Floats, order: Indices) -> tuple[int, int]:
            # A large node must not be split to peel off a handful of rows.
            fewest = max(self.min_samples_leaf, min(25, math.ceil(order.shape[1] / (10 * classes))))
            return _best_split(columns, order, labels, classes, fewest, n_log_n)

        self.tree_, _ = grow(X, best_split)
        # C4.5 only prints, and so only tests, values that occur in the data.
        for feature in set(self.tree_.feature.tolist()) - {LEAF}:
            values, nodes = np.sort(X[:, feature]), self.tree_.feature == feature
            self.tree_.threshold[nodes] = values[
                values.searchsorted(self.tree_.threshold[nodes], "right") - 1
            ]
        self._prune(X, labels)

    def _prune(self, X: Floats, labels: Indices) -> None:
        """From the leaves up, make each node the best of three: a leaf, its larger branch, or as it is."""
        feature, threshold, low = tree = self.tree_
        classes, deviations = len(self.classes_), NormalDist().inv_cdf(1 - self.confidence)
        self.counts_ = counts = np.zeros((len(feature), classes), np.intp)
        errors = np.zeros(len(feature))

        def expected_errors(leaf_counts: Indices) -> float:
            return _expected_errors(leaf_counts, self.confidence, deviations)

        waiting = [(0, np.arange(len(X)), False)]
        while waiting:
            node, rows, branches_are_pruned = waiting.pop()
            first, second = low[node], low[node] + 1
            if not branches_are_pruned:
                counts[node] = np.bincount(labels[rows], minlength=classes)
                errors[node] = expected_errors(counts[node : node + 1])
                if feature[node] != LEAF:
                    high = X[rows, feature[node]] > threshold[node]
                    waiting += (node, rows, True), (first, rows[~high], False), (second, rows[high], False)
                continue
            larger = first if counts[first].sum() >= counts[second].sum() else second
            cells = tree.leaves(X[rows], larger) * classes + labels[rows]
            raised = expected_errors(np.bincount(cells, minlength=counts.size).reshape(counts.shape))
            kept = errors[first] + errors[second]
            if errors[node] <= min(raised, kept) + _SIMPLER_WINS_BY:
                feature[node] = LEAF
            elif raised <= kept + _SIMPLER_WINS_BY:
                for array in tree:
                    array[node] = array[larger]
                waiting.append((node, rows, False))
            else:
                errors[node] = kept


@kernel
def _expected_errors(leaf_counts: Indices, confidence: float, deviations: float) -> float:
    """The sum, over leaves, of the upper confidence limit on the number of errors."""
    total = 0.0
    for counts in leaf_counts:
        rows = right = 0
        for count in counts:
            rows += count
            right = max(right, count)
        if rows > right:  # Wilson's limit, with a correction for continuity.
            wrong, squared = rows - right + 0.5, deviations * deviations
            spread = deviations * math.sqrt(wrong * (1 - wrong / rows) + squared / 4)
            total += rows * (wrong + squared / 2 + spread) / (rows + squared)
        elif rows:
            total += rows * (1 - confidence ** (1 / rows))
    return total


@kernel
def _best_split(
    columns: Floats, order: Indices, labels: Indices, classes: int, fewest: int, n_log_n: Floats
) -> tuple[int, int]:
    """The best gain ratio, among the columns whose best cut has at least the average gain."""
    features, rows = order.shape
    total, low = np.zeros(classes, np.intp), np.zeros(classes, np.intp)
    for row in order[0]:
        total[labels[row]] += 1
    gains, cuts = np.zeros(features), np.zeros(features, np.intp)
    gain_sum, useful = 0.0, 0
    for feature in range(features):
        values, ranked = columns[feature], order[feature]
        if values[ranked[0]] == values[ranked[-1]]:
            continue
        low[:] = 0
        # Gains are in nats for all the rows together, so that moving one row changes only four terms.
        purity, candidates = 0.0, 0
        for count in range(1, rows - fewest + 1):
            label = labels[ranked[count - 1]]
            here, there = low[label], total[label] - low[label]
            purity += n_log_n[here + 1] - n_log_n[here] + n_log_n[there - 1] - n_log_n[there]
            low[label] += 1
            if count >= fewest and values[ranked[count - 1]] < values[ranked[count]]:
                candidates += 1
                gain = purity + n_log_n[rows] - n_log_n[count] - n_log_n[rows - count]
                if gain > gains[feature] + 1e-9:
                    gains[feature], cuts[feature] = gain, count
        gains[feature] -= math.log(max(candidates, 1))  # The cost of saying which threshold.
        if gains[feature] > 0:
            gain_sum += gains[feature]
            useful += 1

    best, best_ratio = LEAF, 0.0
    for feature in range(features):
        if gains[feature] > 0 and gains[feature] >= gain_sum / useful - 1e-9:
            count = cuts[feature]
            ratio = gains[feature] / (n_log_n[rows] - n_log_n[count] - n_log_n[rows - count])
            if ratio > best_ratio + 1e-9:
                best, best_ratio = feature, ratio
    return best, cuts[best]
