"""Classification by the neighbors' vote."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from knn_scratch.core import validation, voting
from knn_scratch.core.estimators.base import ByCount, ByRadius, Model
from knn_scratch.core.explanation import Explanation
from knn_scratch.errors import InputError


@dataclass(kw_only=True, eq=False, repr=False)
class Classifier(Model):
    """The vote, whichever way the neighbors were chosen."""

    _kind = "classifier"
    weights: voting.Weights = "uniform"
    ties: str = "smallest"

    def fit(self, X: ArrayLike, y: Any) -> Self:
        """Keep private copies of `X` (rows, features) and its labels `y` (rows,)."""
        voting.check_rules(self.weights, self.ties)
        data = validation.as_matrix(X, "X")
        classes, codes = voting.encode(validation.as_labels(y, "y", len(data)))
        self._remember(X, data)
        self.classes_, self._codes = classes, codes
        return self

    def predict(self, X: ArrayLike | None) -> np.ndarray:
        """Return a label (queries,) for each row of `X` (queries, features)."""
        return self._labels(np.concatenate([self._winners(count) for count in self._counts(X)]))

    def predict_proba(self, X: ArrayLike | None) -> np.ndarray:
        """Return each class's share of the vote (queries, classes), in the order of `classes_`."""
        totals = np.concatenate([count.totals for count in self._counts(X)])
        cast = totals.sum(axis=1, keepdims=True)
        if not cast.all():
            totals[cast[:, 0] == 0] = self.classes_ == self._fallback(cast[:, 0] == 0)
        return np.asarray(totals / np.where(cast > 0, cast, 1))

    def is_tied(self, X: ArrayLike | None) -> np.ndarray:
        """Mark the queries (queries,) whose vote was a tie, so that the `ties` rule decided."""
        return np.concatenate([count.leaders().sum(axis=1) > 1 for count in self._counts(X)])

    def score(self, X: ArrayLike | None, y: Any, sample_weight: ArrayLike | None = None) -> float:
        """Return the share of rows of `X` that get their label in `y`."""
        predicted = self.predict(X)
        actual = validation.as_labels(y, "y", len(predicted))
        right = predicted == actual
        if not right.any() and isinstance(actual[0], str) != isinstance(self.classes_[0], str):
            raise InputError(
                f"y has labels like {actual.item(0)!r}, but fit had labels like "
                f"{self.classes_.item(0)!r}; give both as text, or both as numbers."
            )
        return float(
            np.average(right, weights=validation.as_row_weights(sample_weight, len(right)))
        )

    def explain(self, x: ArrayLike) -> Explanation:
        """Show the neighbors, weights and tally behind the prediction for one sample."""
        (count,) = self._counts(self._one_query(x))
        found, weights = count.poll
        tally = {self.classes_.item(c): count.totals.item(c) for c in count.totals[0].nonzero()[0]}
        prediction = self._labels(self._winners(count)).item()
        labels, tied = self.classes_[count.choices], count.leaders().sum() > 1
        return Explanation(
            prediction,
            found.rows,
            found.distances,
            weights,
            labels,
            tally,
            self.ties if tied else None,
        )

    def _counts(self, X: ArrayLike | None) -> Iterator[voting.Count]:
        for found in self._matches(X):
            yield from voting.count(found, self._codes, len(self.classes_), self.weights)

    def _winners(self, count: voting.Count) -> np.ndarray:
        """Return each query's class, or -1 if it has no neighbors."""
        return np.where(count.poll.matches.counts() > 0, count.winners(self.ties), -1)

    def _labels(self, winners: np.ndarray) -> np.ndarray:
        if winners.min() >= 0:
            return np.asarray(self.classes_[winners])
        # Last in line, at -1. Joining as labels keeps numbers numbers beside a text fallback.
        choices = [*self.classes_.tolist(), self._fallback(winners < 0)]
        return np.asarray(validation.as_labels(choices, "outlier_label", len(choices))[winners])

    def _fallback(self, alone: np.ndarray) -> Any:
        """Return the label for the queries marked `alone`, which have no neighbors."""
        raise NotImplementedError


@dataclass(eq=False, repr=False)
class KNeighborsClassifier(ByCount, Classifier):
    """Label each query by a vote of its `n_neighbors` nearest training rows.

    >>> model = KNeighborsClassifier(3).fit([[0], [1], [2], [9]], ["a", "b", "b", "a"])
    >>> model.predict([[0.2]]).tolist(), model.predict_proba([[0.2]]).round(2).tolist()
    (['b'], [[0.33, 0.67]])
    """


@dataclass(eq=False, repr=False)
class RadiusNeighborsClassifier(ByRadius, Classifier):
    """Label each query by a vote of all training rows within `radius`.

    A query with no neighbors is an error, unless `outlier_label` gives a label for it,
    or is "most_frequent".

    >>> model = RadiusNeighborsClassifier(2, outlier_label="?").fit([[0], [5]], ["a", "b"])
    >>> model.predict([[1], [99]]).tolist()
    ['a', '?']
    """

    outlier_label: Any = field(default=None, kw_only=True)

    def _fallback(self, alone: np.ndarray) -> Any:
        label = self.outlier_label
        if label is None:
            raise InputError(
                f"No neighbors lie within radius {self.radius} of {alone.sum()} of the queries, "
                f"first query {alone.argmax()}; raise the radius, or set outlier_label."
            )
        if label == "most_frequent":
            return self.classes_.item(np.bincount(self._codes).argmax())
        return label.item() if isinstance(label, np.generic) else label
