"""Choose k by cross-validation. One search per fold serves every k and every weighting."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from knn_scratch.core import metrics, search, validation, voting
from knn_scratch.core.matches import Neighbors
from knn_scratch.core.splitting import fold_numbers
from knn_scratch.errors import InputError


class Choice(NamedTuple):
    """A setting, and the share of held-out rows that it labeled correctly."""

    k: int
    weights: voting.Weights
    accuracy: float


@dataclass(frozen=True)
class Scores:
    """`accuracy[weights][k - 1]` is the share of all rows labeled correctly while held out."""

    accuracy: dict[voting.Weights, np.ndarray]

    @property
    def best(self) -> Choice:
        """The most accurate setting; among equals, the first weighting and the smallest k."""
        choices = (
            Choice(int(by_k.argmax()) + 1, w, float(by_k.max()))
            for w, by_k in self.accuracy.items()
        )
        return max(choices, key=lambda choice: choice.accuracy)


def choose_k(
    X: ArrayLike,
    y: Any,
    max_k: int = 25,
    *,
    folds: int | Literal["loo"] = 5,
    weights: Sequence[voting.Weights] = voting.WEIGHTS,
    metric: metrics.MetricChoice = "minkowski",
    p: float = 2,
    ties: str = "smallest",
    seed: int = 0,
) -> Scores:
    """Score every k up to `max_k` on the training rows `X` (rows, features) and labels `y`.

    `folds` is a number of stratified folds, or "loo" to leave one row out at a time.
    k stops short of `max_k` if a fold leaves fewer rows than that.

    >>> choose_k([[0], [1], [2], [7], [8], [9]], list("aaabbb"), folds="loo").best
    Choice(k=1, weights='uniform', accuracy=1.0)
    """
    data = validation.as_matrix(X, "X")
    classes, codes = voting.encode(validation.as_labels(y, "y", len(data)))
    max_k = validation.as_neighbor_count(max_k, "max_k", n_rows=2**62)
    weightings = [weights] if isinstance(weights, str) or callable(weights) else weights
    for weighting in weightings:
        voting.check_rules(weighting, ties)
    found = _held_out_neighbors(data, codes, metrics.resolve(metric, p), max_k, folds, seed)

    def accuracy(weighting: voting.Weights, k: int) -> float:
        winners = voting.winners(found.first(k).as_matches(), codes, len(classes), weighting, ties)
        return float(np.mean(winners == codes))

    ks = range(1, found.rows.shape[1] + 1)
    return Scores({each: np.array([accuracy(each, k) for k in ks]) for each in weightings})


def _held_out_neighbors(
    data: np.ndarray,
    codes: np.ndarray,
    metric: metrics.Metric,
    max_k: int,
    folds: int | str,
    seed: int,
) -> Neighbors:
    """Return each row's neighbors among the rows that are not held out with it."""
    n_rows = len(data)
    if folds == "loo" and n_rows > 1:
        return search.nearest_others(search.index_for(data, metric), min(max_k, n_rows - 1))
    if not isinstance(folds, Integral) or not 2 <= int(folds) <= n_rows:
        raise InputError(
            f"Cannot split {n_rows} rows into {folds!r} folds; "
            "use 'loo', or 2 or more folds of at least one row each."
        )
    fold = fold_numbers(codes, int(folds), seed)
    k = min(max_k, n_rows - np.bincount(fold).max())
    found = Neighbors(np.empty((n_rows, k)), np.empty((n_rows, k), np.intp))
    for number in range(int(folds)):
        held_out, others = fold == number, np.flatnonzero(fold != number)
        distances, places = search.index_for(data[others], metric).nearest(data[held_out], int(k))
        found.distances[held_out], found.rows[held_out] = distances, others[places]
    return found
