"""Regression by the neighbors' average."""

import warnings
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from knn_scratch.core import validation, voting
from knn_scratch.core.estimators.base import Model, public
from knn_scratch.core.estimators.neighbors import ByCount, ByRadius
from knn_scratch.core.explanation import Explanation
from knn_scratch.errors import InputError


@dataclass(kw_only=True, eq=False, repr=False)
class Regressor(Model):
    """The average, whichever way the neighbors were chosen."""

    _kind = "regressor"
    weights: voting.Weights = "uniform"

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Keep private copies of `X` (rows, features) and `y` (rows,) or (rows, outputs)."""
        voting.check_rules(self.weights)
        training = self._checked_training(X)
        self._learn(training | {"targets": validation.as_targets(y, "y", len(training["X"]))})
        return self

    def predict(self, X: ArrayLike | None) -> np.ndarray:
        """Return the neighbors' weighted mean, (queries,) or (queries, outputs) as `y` was."""
        polls = (voting.Poll.of(found, self.weights) for found in self._matches(X))
        means = np.concatenate([self._average(poll) for poll in polls])
        if np.isnan(means).any():
            message = "Some queries have no neighbors within the radius; they are predicted as NaN."
            warnings.warn(message, stacklevel=2)
        return means

    def score(
        self, X: ArrayLike | None, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> float:
        """Return the `r_squared` of the predictions for `X`."""
        predicted = self.predict(X)
        n_rows = len(predicted)
        actual = validation.as_targets(y, "y", n_rows).reshape(n_rows, -1)
        if actual.size != predicted.size:
            raise InputError(f"y has {actual.shape[1]} outputs; give it as many as in fit.")
        weights = validation.as_row_weights(sample_weight, n_rows)
        return r_squared(actual, predicted.reshape(n_rows, -1), weights)

    def explain(self, x: ArrayLike) -> Explanation:
        """Show the neighbors and weights behind the prediction for one sample."""
        (found,) = self._matches(self._one_query(x))
        poll = voting.Poll.of(found, self.weights)
        prediction = self._average(poll)[0].tolist()
        return Explanation(
            prediction, found.rows, found.distances, poll.weights, self._targets[found.rows]
        )

    @property
    def _targets(self) -> np.ndarray:
        targets: np.ndarray = self._training["targets"]
        return targets

    def _average(self, poll: voting.Poll) -> np.ndarray:
        means = poll.average(self._targets.reshape(len(self._targets), -1))
        return means.reshape(-1, *self._targets.shape[1:])


@public
@dataclass(eq=False, repr=False)
class KNeighborsRegressor(ByCount, Regressor):
    """Predict the mean target of each query's `n_neighbors` nearest training rows.

    >>> KNeighborsRegressor(2).fit([[0], [1], [9]], [10, 20, 90]).predict([[0.4]])
    array([15.])
    """


@public
@dataclass(eq=False, repr=False)
class RadiusNeighborsRegressor(ByRadius, Regressor):
    """Predict the mean target of the rows within `radius`; with none, warn and give NaN."""


def r_squared(
    actual: np.ndarray, predicted: np.ndarray, weights: np.ndarray | None = None
) -> float:
    """Score predictions (rows,) or (rows, outputs): 1 is perfect, 0 no better than the mean."""
    missed = np.atleast_1d(np.average((actual - predicted) ** 2, 0, weights))
    spread = np.average((actual - np.average(actual, 0, weights)) ** 2, 0, weights)
    # A constant output has no spread to explain: it scores 1 if exactly right, or else 0.
    return float(np.mean(1 - np.divide(missed, spread, out=np.sign(missed), where=spread > 0)))
