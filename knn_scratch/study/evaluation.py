"""Classify a test set and count the mistakes."""

import time
from collections import Counter
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from knn_scratch.core.estimators import KNeighborsClassifier
from knn_scratch.core.splitting import originals
from knn_scratch.datasets import Dataset

FEWEST_SORTED_ROWS, MOST_SORTED_ROWS = 12, 20_000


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
class Predictions:
    """The `actual` and `predicted` values (rows,). `seconds` covers fitting and predicting."""

    actual: np.ndarray
    predicted: np.ndarray
    seconds: float = 0.0

    @property
    def total(self) -> int:
        """The number of test rows."""
        return len(self.actual)

    @property
    def errors(self) -> int:
        """The number of test rows whose prediction is not exactly right."""
        return int(np.count_nonzero(self.predicted != self.actual))


class Evaluation(Predictions):
    """Predictions of labels."""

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


def deciding_column(dataset: Dataset) -> str | None:
    """Return a column that alone nearly decides the training rows' labels, if there are others.

    With the rows sorted by such a column, each has nearly the label of the next. In any other
    order, it differs from the next as much as from any row.
    """
    if len(dataset.columns) < 2:
        return None
    rows = np.random.default_rng(0).permutation(originals(dataset.groups))[:MOST_SORTED_ROWS]
    labels = dataset.train_labels[rows]

    def change_to_next(order: np.ndarray) -> float:
        before, after = labels[order[:-1]], labels[order[1:]]
        return float(np.mean((after - before) ** 2 if dataset.regression else after != before))

    if len(rows) < FEWEST_SORTED_ROWS:
        return None
    changes = {
        name: change_to_next(np.lexsort(dataset.train_data[rows, features].T))
        for name, features in dataset.columns.items()
    }
    best = min(changes, key=changes.__getitem__)
    # With few rows, the changes from one class to the next would add up to too much.
    unavoidable = 0 if dataset.regression else (len(np.unique(labels)) - 1) / (len(rows) - 1)
    usual = change_to_next(np.arange(len(rows)))
    return best if changes[best] - unavoidable < (usual - unavoidable) / 10 else None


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
