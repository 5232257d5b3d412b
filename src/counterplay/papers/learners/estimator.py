"""scikit-learn's contract, kept in one place: a learner sees only checked arrays and numbered classes."""

from abc import ABC, abstractmethod
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]

# Numba compiles a kernel once for each kind of array, so every input is made the same kind.
_ONE_KIND = {"dtype": np.float64, "order": "C", "force_writeable": True}


class _Estimator(BaseEstimator, ABC):  # type: ignore[misc]
    def _checked(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        checked: Floats = validate_data(self, X, reset=False, **_ONE_KIND)
        return checked


class Classifier(ClassifierMixin, _Estimator):  # type: ignore[misc]
    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        X, y = validate_data(self, X, y, **_ONE_KIND)
        check_classification_targets(y)
        self.classes_, labels = np.unique(y, return_inverse=True)
        self._fit(np.asarray(X), labels)
        return self

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        labels = self._predict(self._checked(X))
        return self.classes_[labels]

    @abstractmethod
    def _fit(self, X: Floats, labels: Indices) -> None:
        """Learn from labels that are positions in `classes_`."""

    @abstractmethod
    def _predict(self, X: Floats) -> Indices: ...


class Regressor(RegressorMixin, _Estimator):  # type: ignore[misc]
    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        X, y = validate_data(self, X, y, y_numeric=True, **_ONE_KIND)
        self._fit(np.asarray(X), np.array(y, np.float64))
        return self

    def predict(self, X: ArrayLike) -> Floats:
        return self._predict(self._checked(X))

    @abstractmethod
    def _fit(self, X: Floats, y: Floats) -> None: ...

    @abstractmethod
    def _predict(self, X: Floats) -> Floats: ...
