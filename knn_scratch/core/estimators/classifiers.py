"""Classification by the neighbors' vote."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from knn_scratch.core import validation, voting
from knn_scratch.core.estimators.base import Model, public
from knn_scratch.core.estimators.neighbors import ByCount, ByRadius
from knn_scratch.core.explanation import Explanation
from knn_scratch.errors import InputError, InputTypeError


class Output(NamedTuple):
    """One column of labels: training row i has the label `classes[codes[i]]`."""

    classes: np.ndarray
    codes: np.ndarray


@dataclass(kw_only=True, eq=False, repr=False)
class Classifier(Model):
    """The vote, whichever way the neighbors were chosen.

    If `y` has several columns, each column gets a vote of its own.
    """

    _kind = "classifier"
    _DERIVED = (*Model._DERIVED, "_outputs", "classes_", "outputs_2d_")
    weights: voting.Weights = "uniform"
    ties: str = "smallest"

    def fit(self, X: ArrayLike, y: Any) -> Self:
        """Keep private copies of `X` (rows, features) and `y` (rows,) or (rows, outputs)."""
        voting.check_rules(self.weights, self.ties)
        training = self._checked_training(X)
        columns = validation.as_label_columns(y, "y", len(training["X"]))
        outputs = [voting.encode(labels) for labels in columns]
        for classes, _ in outputs:
            validation.check_classes(classes, "y")
        self._outlier_labels([Output(*output) for output in outputs])  # refuse a bad one now
        self._learn(training | {"classes_and_codes": outputs})
        return self

    def predict(self, X: ArrayLike | None) -> np.ndarray:
        """Return the labels, (queries,) or (queries, outputs), for `X` (queries, features)."""
        winners = self._for_each_output(X, self._winners)
        return self._as_columns([self._labels(output, each) for output, each in enumerate(winners)])

    def predict_proba(self, X: ArrayLike | None) -> Any:
        """Return each class's share of the vote (queries, classes), in the order of `classes_`.

        With several outputs, return a list of those.
        """
        all_shares = self._for_each_output(X, lambda count: count.totals)
        for output, shares in enumerate(all_shares):
            total = shares.sum(axis=1, keepdims=True)
            shares /= np.where(total > 0, total, 1)
            if (alone := total[:, 0] == 0).any():
                shares[alone] = self._outputs[output].classes == self._outlier_label(output, alone)
        return all_shares if self.outputs_2d_ else all_shares[0]

    def is_tied(self, X: ArrayLike | None) -> np.ndarray:
        """Mark the queries (queries,) whose vote was a tie, so that the `ties` rule decided."""
        tied = self._for_each_output(X, lambda count: count.leaders().sum(axis=1) > 1)
        return self._as_columns(tied)

    def score(self, X: ArrayLike | None, y: Any, sample_weight: ArrayLike | None = None) -> float:
        """Return the share of rows of `X` that get their label in `y`, or all their labels."""
        predicted = self.predict(X)
        n_rows = len(predicted)
        columns = validation.as_label_columns(y, "y", n_rows)
        if len(columns) != len(self._outputs):
            raise InputError(f"y has {len(columns)} outputs; give it as many as in fit.")
        right = np.ones(n_rows, bool)
        for output, actual in enumerate(columns):
            example = self._outputs[output].classes.item(0)
            matching = predicted.reshape(n_rows, -1)[:, output] == actual
            if not matching.any() and isinstance(actual[0], str) != isinstance(example, str):
                raise InputError(
                    f"y has labels like {actual.item(0)!r}, but fit had labels like "
                    f"{example!r}; give both as text, or both as numbers."
                )
            right &= matching
        return float(np.average(right, weights=validation.as_row_weights(sample_weight, n_rows)))

    def explain(self, x: ArrayLike) -> Explanation:
        """Show the neighbors, weights and tally behind the prediction for one sample."""
        (found,) = self._matches(self._one_query(x))
        if self.outputs_2d_:
            raise InputError("explain shows one vote; fit a model on one column of y.")
        classes, codes = self._outputs[0]
        (count,) = voting.count(found, codes, len(classes), self.weights)
        (totals,) = count.totals
        return Explanation(
            prediction=self._labels(0, self._winners(count)).item(),
            rows=found.rows,
            distances=found.distances,
            weights=count.poll.weights,
            labels=classes[count.choices],
            tally={classes.item(code): totals.item(code) for code in totals.nonzero()[0]},
            tie_rule=self.ties if count.leaders().sum() > 1 else None,
        )

    def _learn(self, training: dict[str, Any]) -> None:
        super()._learn(training)
        self._outputs = [Output(*output) for output in training["classes_and_codes"]]
        self.outputs_2d_ = len(self._outputs) > 1
        all_classes = [output.classes for output in self._outputs]
        self.classes_: Any = all_classes if self.outputs_2d_ else all_classes[0]

    def _for_each_output(
        self, X: ArrayLike | None, summarize: Callable[[voting.Count], np.ndarray]
    ) -> list[np.ndarray]:
        """Search once, count each output's votes, and join what `summarize` makes of the counts."""
        self._queries(None)
        parts: list[list[np.ndarray]] = [[] for _ in self._outputs]
        for found in self._matches(X):
            for (classes, codes), part in zip(self._outputs, parts, strict=True):
                part += map(summarize, voting.count(found, codes, len(classes), self.weights))
        return [np.concatenate(part) for part in parts]

    def _winners(self, count: voting.Count) -> np.ndarray:
        """Return each query's class, or -1 if it has no neighbors."""
        return np.where(count.poll.matches.counts() > 0, count.winners(self.ties), -1)

    def _labels(self, output: int, winners: np.ndarray) -> np.ndarray:
        """Turn the result of `_winners` into labels."""
        classes = self._outputs[output].classes
        if winners.min() < 0:  # put the outlier label last, where -1 finds it
            choices = [*classes.tolist(), self._outlier_label(output, winners < 0)]
            classes = validation.as_labels(choices, "outlier_label", len(choices))
        return np.asarray(classes[winners])

    def _as_columns(self, columns: list[np.ndarray]) -> np.ndarray:
        return np.stack(columns, axis=1) if self.outputs_2d_ else columns[0]

    def _outlier_labels(self, outputs: list[Output]) -> list[Any] | None:
        """Return each output's label for a query that has no neighbors, if there is one."""
        return None

    def _outlier_label(self, output: int, alone: np.ndarray) -> Any:
        """Return the label for the queries marked `alone`, which have no neighbors."""
        labels = self._outlier_labels(self._outputs)
        if labels is None:
            raise InputError(
                f"No neighbors lie within the radius of {alone.sum()} of the queries, "
                f"first query {alone.argmax()}; raise the radius, or set outlier_label."
            )
        return labels[output]


@public
@dataclass(eq=False, repr=False)
class KNeighborsClassifier(ByCount, Classifier):
    """Label each query by a vote of its `n_neighbors` nearest training rows.

    >>> model = KNeighborsClassifier(3).fit([[0], [1], [2], [9]], ["a", "b", "b", "a"])
    >>> model.predict([[0.2]]).tolist(), model.predict_proba([[0.2]]).round(2).tolist()
    (['b'], [[0.33, 0.67]])
    """


@public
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

    @property
    def outlier_label_(self) -> list[Any] | None:
        """Each output's label for a query that has no neighbors."""
        return self._outlier_labels(self._outputs)

    def _outlier_labels(self, outputs: list[Output]) -> list[Any] | None:
        given = self.outlier_label
        given = given.tolist() if isinstance(given, np.ndarray | np.generic) else given
        if given is None:
            return None
        if given == "most_frequent":
            return [classes.item(np.bincount(codes).argmax()) for classes, codes in outputs]
        labels = given if isinstance(given, list) else [given] * len(outputs)
        if any(isinstance(label, list) for label in labels):
            raise InputTypeError(f"outlier_label is {given!r}; give a label, or a list of labels.")
        if len(labels) != len(outputs):
            raise InputError(
                f"outlier_label has {len(labels)} labels for {len(outputs)} columns of y; "
                "give one for each column."
            )
        return labels
