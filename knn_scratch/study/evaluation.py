"""Classify a test set and count the mistakes."""

import time
from collections import Counter
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from knn_scratch.core.estimators import KNeighborsClassifier
from knn_scratch.datasets import Dataset


class Confusion(NamedTuple):
    """Test rows labeled `actual` were given the label `predicted` this many `times`."""

    actual: Any
    predicted: Any
    times: int


class ClassScore(NamedTuple):
    """`total` test rows have this label, it was `predicted` so often, and so often was `right`."""

    label: Any
    total: int
    predicted: int
    right: int

    @property
    def precision(self) -> float | None:
        """The share of the rows given this label that really have it, if any were given it."""
        return self.right / self.predicted if self.predicted else None

    @property
    def recall(self) -> float | None:
        """The share of the rows with this label that were given it, if any have it."""
        return self.right / self.total if self.total else None


@dataclass(frozen=True, eq=False)
class Evaluation:
    """The `actual` and `predicted` labels (rows,). `seconds` covers fitting and predicting."""

    actual: np.ndarray
    predicted: np.ndarray
    seconds: float

    @property
    def total(self) -> int:
        """The number of test rows."""
        return len(self.actual)

    @property
    def errors(self) -> int:
        """The number of test rows that got a wrong label."""
        return int(np.count_nonzero(self.predicted != self.actual))

    @property
    def accuracy(self) -> float:
        """The share of test rows that got the right label."""
        return (self.total - self.errors) / self.total

    @property
    def confusions(self) -> list[Confusion]:
        """The kinds of mistake, the most frequent first."""
        return confusions(self.actual, self.predicted)


def evaluate(model: KNeighborsClassifier, dataset: Dataset) -> Evaluation:
    """Fit `model` on the training part of `dataset` and score it on the test part."""
    start = time.perf_counter()
    predicted = model.fit(dataset.train_data, dataset.train_labels).predict(dataset.test_data)
    return Evaluation(dataset.test_labels, predicted, time.perf_counter() - start)


def confusions(actual: np.ndarray, predicted: np.ndarray) -> list[Confusion]:
    """Count each kind of mistake. The most frequent come first, and equals in label order.

    >>> confusions(np.array([7, 7, 1, 1]), np.array([1, 1, 7, 1]))
    [Confusion(actual=7, predicted=1, times=2), Confusion(actual=1, predicted=7, times=1)]
    """
    wrong = actual != predicted
    pairs = Counter(sorted(zip(actual[wrong].tolist(), predicted[wrong].tolist(), strict=True)))
    return [Confusion(*pair, times) for pair, times in pairs.most_common()]


def class_scores(actual: np.ndarray, predicted: np.ndarray) -> list[ClassScore]:
    """Score each label that occurs in `actual` or `predicted`, in label order.

    >>> ones, sevens = class_scores(np.array([7, 7, 1, 1]), np.array([1, 7, 1, 1]))
    >>> sevens.precision, sevens.recall
    (1.0, 0.5)
    """
    totals, given = Counter(actual.tolist()), Counter(predicted.tolist())
    right = Counter(actual[actual == predicted].tolist())
    return [
        ClassScore(label, totals[label], given[label], right[label])
        for label in sorted(totals | given)
    ]
