"""Predict a test set's quantities and measure the misses."""

import time

import numpy as np

from knn_scratch.core.estimators import KNeighborsRegressor
from knn_scratch.core.estimators.regressors import r_squared
from knn_scratch.datasets import Dataset
from knn_scratch.study.evaluation import Predictions

RESAMPLES = 1000


class Fit(Predictions):
    """Predictions of quantities."""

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
