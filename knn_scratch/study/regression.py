"""Predict a test set's quantities and measure the misses."""

import time
from dataclasses import dataclass

import numpy as np

from knn_scratch.core.estimators import KNeighborsRegressor
from knn_scratch.core.estimators.regressors import r_squared
from knn_scratch.datasets import Dataset


@dataclass(frozen=True)
class Fit:
    """`errors` counts the predictions that are not exact. `mae` and `rmse` say by how much."""

    errors: int
    total: int
    seconds: float
    mae: float
    rmse: float
    r2: float


def evaluate(model: KNeighborsRegressor, dataset: Dataset) -> Fit:
    """Fit `model` on the training part of `dataset` and score it on the test part."""
    start = time.perf_counter()
    predicted = model.fit(dataset.train_data, dataset.train_labels).predict(dataset.test_data)
    return measure(dataset.test_labels, predicted, time.perf_counter() - start)


def measure(actual: np.ndarray, predicted: np.ndarray, seconds: float = 0.0) -> Fit:
    """Score the `predicted` quantities (rows,), which took so many `seconds`."""
    misses = np.abs(predicted - actual)
    mae, rmse = float(misses.mean()), float(np.sqrt(np.mean(misses**2)))
    r2 = r_squared(actual, predicted)
    return Fit(int(np.count_nonzero(misses)), len(misses), seconds, mae, rmse, r2)
