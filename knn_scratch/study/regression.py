"""Predict a test set's quantities and measure the misses."""

import time
from dataclasses import dataclass

import numpy as np

from knn_scratch.core.estimators import KNeighborsRegressor
from knn_scratch.core.estimators.regressors import r_squared
from knn_scratch.datasets import Dataset

RESAMPLES = 1000


@dataclass(frozen=True, eq=False)
class Fit:
    """The `actual` and `predicted` quantities (rows,). `seconds` covers fitting and predicting."""

    actual: np.ndarray
    predicted: np.ndarray
    seconds: float = 0.0

    @property
    def total(self) -> int:
        """The number of test rows."""
        return len(self.actual)

    @property
    def errors(self) -> int:
        """The number of predictions that are not exact."""
        return int(np.count_nonzero(self.predicted != self.actual))

    @property
    def mae(self) -> float:
        """The mean absolute error."""
        return float(np.mean(np.abs(self.predicted - self.actual)))

    @property
    def rmse(self) -> float:
        """The root mean square error."""
        return float(np.sqrt(np.mean((self.predicted - self.actual) ** 2)))

    @property
    def r2(self) -> float:
        """R squared: 1 is perfect, and 0 no better than always predicting the mean."""
        return r_squared(self.actual, self.predicted)

    def r2_interval(self, n_drawn: int) -> tuple[float, float]:
        """Return a 95% interval for `r2`, by scoring `n_drawn` random rows many times."""
        rng = np.random.default_rng(0)
        draws = (rng.integers(self.total, size=n_drawn) for _ in range(RESAMPLES))
        scores = [r_squared(self.actual[rows], self.predicted[rows]) for rows in draws]
        low, high = np.quantile(scores, [0.025, 0.975])
        return float(low), float(high)


def evaluate(model: KNeighborsRegressor, dataset: Dataset) -> Fit:
    """Fit `model` on the training part of `dataset` and score it on the test part."""
    start = time.perf_counter()
    predicted = model.fit(dataset.train_data, dataset.train_labels).predict(dataset.test_data)
    return Fit(dataset.test_labels, predicted, time.perf_counter() - start)
