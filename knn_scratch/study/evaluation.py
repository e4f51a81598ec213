"""Classify a test set and count the mistakes."""

import time
from collections import Counter
from dataclasses import dataclass
from typing import Any, NamedTuple

from knn_scratch.core.estimators import KNeighborsClassifier
from knn_scratch.datasets import Dataset


class Confusion(NamedTuple):
    """Test rows labeled `actual` were given the label `predicted` this many `times`."""

    actual: Any
    predicted: Any
    times: int


@dataclass(frozen=True)
class Evaluation:
    """`seconds` covers fitting and predicting; `confusions` has the most frequent first."""

    errors: int
    total: int
    seconds: float
    confusions: list[Confusion]

    @property
    def accuracy(self) -> float:
        """The share of test rows that got the right label."""
        return (self.total - self.errors) / self.total


def evaluate(model: KNeighborsClassifier, dataset: Dataset) -> Evaluation:
    """Fit `model` on the training part of `dataset` and score it on the test part."""
    start = time.perf_counter()
    predicted = model.fit(dataset.train_data, dataset.train_labels).predict(dataset.test_data)
    seconds = time.perf_counter() - start

    wrong = predicted != dataset.test_labels
    mistakes = Counter(
        sorted(zip(dataset.test_labels[wrong].tolist(), predicted[wrong].tolist(), strict=True))
    )
    confusions = [
        Confusion(actual, guess, times) for (actual, guess), times in mistakes.most_common()
    ]
    return Evaluation(mistakes.total(), len(predicted), seconds, confusions)
