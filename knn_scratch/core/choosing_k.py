"""Choose k by cross-validation. One search per fold serves every k and every weighting."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from knn_scratch.core import metrics, search, storage, validation, voting
from knn_scratch.core.estimators.regressors import r_squared
from knn_scratch.core.matches import Neighbors
from knn_scratch.core.splitting import copy_groups, fold_numbers
from knn_scratch.errors import InputError


class Choice(NamedTuple):
    """A setting, and the share of held-out rows that it labeled correctly."""

    k: int
    weights: voting.Weights
    accuracy: float


class RegressionChoice(NamedTuple):
    """A setting, and the R squared of its predictions for held-out rows."""

    k: int
    weights: voting.Weights
    r2: float


@dataclass(frozen=True)
class Scores:
    """`accuracy[weights][k - 1]` is the share of all rows labeled correctly while held out."""

    accuracy: dict[voting.Weights, np.ndarray]

    @property
    def best(self) -> Choice:
        """The most accurate setting; among equals, the first weighting and the smallest k."""
        return Choice(*_highest(self.accuracy))


@dataclass(frozen=True)
class RegressionScores:
    """`r2[weights][k - 1]` and `rmse[weights][k - 1]` score the rows' held-out predictions."""

    r2: dict[voting.Weights, np.ndarray]
    rmse: dict[voting.Weights, np.ndarray]

    @property
    def best(self) -> RegressionChoice:
        """The setting with the least error; among equals, the first weighting and smallest k."""
        return RegressionChoice(*_highest(self.r2))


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
    regression: bool = False,
    groups: ArrayLike | None = None,
) -> Any:
    """Score every k up to `max_k` on the training rows `X` (rows, features) and labels `y`.

    Return `Scores`, or with `regression`, where `y` is a quantity, `RegressionScores`.
    `folds` is a number of stratified folds, or "loo" to leave one row out at a time.
    Rows with the same value in `groups` (rows,) are held out together; by default, copies are.
    k stops short of `max_k` if a fold leaves fewer rows than that.

    >>> choose_k([[0], [1], [2], [7], [8], [9]], list("aaabbb"), folds="loo").best
    Choice(k=1, weights='uniform', accuracy=1.0)
    >>> choose_k([[0], [1], [2], [3], [4]], [0, 2, 4, 6, 8], folds="loo", regression=True).best.k
    2
    """
    data = validation.as_matrix(X, "X")
    targets = _as_targets(y, len(data), regression)
    max_k = validation.as_neighbor_count(max_k, "max_k", n_rows=2**62)
    weightings = [weights] if isinstance(weights, str) or callable(weights) else weights
    for weighting in weightings:
        voting.check_rules(weighting, ties)
    if groups is None:
        groups = copy_groups(data, targets)
    _, group = voting.encode(validation.as_labels(groups, "groups", len(data)))

    distance = metrics.resolve(metric, p)
    if folds == "loo" and group.any():
        k = min(max_k, len(data) - int(np.bincount(group).max()))
        found = search.nearest_others(search.index_for(data, distance), k, group)
    else:
        fold = fold_numbers(targets, folds, seed, group, regression)
        found = _neighbors_in_other_folds(data, distance, max_k, fold)

    predicted = {w: predictions_by_k(found, targets, w, ties, regression) for w in weightings}
    if not regression:
        return Scores({w: np.mean(by_k == targets, axis=1) for w, by_k in predicted.items()})
    return RegressionScores(
        {w: np.array([r_squared(targets, each) for each in by_k]) for w, by_k in predicted.items()},
        {w: np.sqrt(np.mean((by_k - targets) ** 2, axis=1)) for w, by_k in predicted.items()},
    )


def predictions_by_k(
    found: Neighbors,
    targets: np.ndarray,
    weights: voting.Weights = "uniform",
    ties: str = "smallest",
    regression: bool = False,
) -> np.ndarray:
    """Return what the first 1, 2, ..., k of the neighbors `found` predict: (k, queries).

    `targets` (training rows,) holds class codes or, with `regression`, quantities.

    >>> found = Neighbors(np.array([[1.0, 2.0, 3.0]]), np.array([[0, 1, 2]]))
    >>> predictions_by_k(found, np.array([1, 0, 1])).ravel().tolist()
    [1, 0, 1]
    """
    n_queries, max_k = found.rows.shape
    if callable(weights):  # a user's weight for one neighbor may depend on all the others
        each_k = (found.first(k).as_matches() for k in range(1, max_k + 1))
        if regression:
            polls = (voting.Poll.of(matches, weights) for matches in each_k)
            return np.array([poll.average(targets[:, None])[:, 0] for poll in polls])
        n_classes = int(targets.max()) + 1
        return np.array([voting.winners(m, targets, n_classes, weights, ties) for m in each_k])

    weight = voting.Poll.of(found.as_matches(), weights).weights.reshape(n_queries, max_k).T
    votes = targets[found.rows.T]
    if regression:
        weight = weight / weight[0]  # the nearest weighs most, so the sums cannot overflow
        return np.asarray((weight * votes).cumsum(axis=0) / weight.cumsum(axis=0))
    return _running_winners(np.ascontiguousarray(votes), np.ascontiguousarray(weight), ties)


def _running_winners(votes: np.ndarray, weight: np.ndarray, ties: str) -> np.ndarray:
    """Add `votes` (k, queries) one neighbor at a time, and return the winner after each.

    A neighbor raises the total of one class, so that class takes the lead or nothing changes.
    A class's total is kept at the place of its nearest voter, however many classes there are.
    """
    voting.check_rules(ties=ties)
    queries = np.arange(votes.shape[1])
    totals, winners = np.zeros(votes.shape), np.empty_like(votes)
    leader = np.zeros(len(queries), np.intp)
    for k, vote in enumerate(votes):
        place = (votes[: k + 1] == vote).argmax(axis=0)
        totals[place, queries] += weight[k]
        total, leading_total = totals[place, queries], totals[leader, queries]
        wins_tie = place < leader if ties == "nearest" else vote < votes[leader, queries]
        takes_lead = (total > leading_total) | ((total == leading_total) & wins_tie)
        leader = np.where(takes_lead, place, leader)
        winners[k] = votes[leader, queries]
    return winners


def _neighbors_in_other_folds(
    data: np.ndarray, metric: metrics.Metric, max_k: int, fold: np.ndarray
) -> Neighbors:
    """Return each row's neighbors among the rows that have another number in `fold` (rows,)."""
    k = min(max_k, len(data) - int(np.bincount(fold).max()))
    found = Neighbors(np.empty((len(data), k)), np.empty((len(data), k), np.intp))
    for number in range(fold.max() + 1):
        held_out, others = np.flatnonzero(fold == number), np.flatnonzero(fold != number)
        index = search.index_for(storage.subset(data, others), metric)
        distances, places = index.nearest(storage.subset(data, held_out), k)
        found.distances[held_out], found.rows[held_out] = distances, others[places]
    return found


def _as_targets(y: Any, n_rows: int, regression: bool) -> np.ndarray:
    """Return class codes, or one quantity for each row: (rows,)."""
    if not regression:
        return voting.encode(validation.as_labels(y, "y", n_rows))[1]
    targets = validation.as_targets(y, "y", n_rows)
    if targets.size != n_rows:
        raise InputError(f"y has {targets.shape[1]} outputs; choose k for one of them at a time.")
    return targets.ravel().astype(np.float64)


def _highest(scores: dict[voting.Weights, np.ndarray]) -> tuple[int, voting.Weights, float]:
    choices = ((int(by_k.argmax()) + 1, w, float(by_k.max())) for w, by_k in scores.items())
    return max(choices, key=lambda choice: choice[2])
