"""The one judge of whether an answer agrees with the kit's."""

from collections import defaultdict
from enum import StrEnum
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from knn_scratch.core.distances import euclidean, manhattan
from knn_scratch.crosscheck.implementation import PLAIN, Answer, Method
from knn_scratch.crosscheck.rounding import Arithmetic


class Agreement(StrEnum):
    """The three outcomes, best first."""

    IDENTICAL = "identical"
    EQUIVALENT = "equivalent"
    DIFFERENT = "different"


class Verdict(NamedTuple):
    """An outcome, its `cause` in a word or two, and the evidence as a sentence."""

    agreement: Agreement
    cause: str = ""
    detail: str = ""


IDENTICAL = Verdict(Agreement.IDENTICAL)


def judge(
    data: np.ndarray,
    labels: np.ndarray,
    query: np.ndarray,
    expected: Answer,
    given: Answer,
    arithmetic: Arithmetic,
    method: Method = PLAIN,
) -> Verdict:
    """Judge the answer `given` for one query. Nothing that it claims is taken on trust."""
    flaw = _flaw_in_rows(given.rows, len(expected.rows), len(data))
    if flaw:
        return Verdict(Agreement.DIFFERENT, "malformed", flaw)
    rows = np.asarray(given.rows)
    true = (manhattan if method.metric == "manhattan" else euclidean)(data[rows], query)
    error = arithmetic.error(data[rows], query, method.metric)
    slack = error + arithmetic.error(data[expected.rows], query, method.metric)
    on_distances = _judge_distances(rows, true, given.distances, error)

    # The prediction must follow from the answer's own neighbors, which a tie may have changed,
    # and from its own distances, once they are known to be right to within rounding.
    verified = given.distances is not None and on_distances == IDENTICAL
    own_weights = _weights(np.asarray(given.distances) if verified else true, method)
    predicted = _as_python(given.labels)
    if method.regression:
        on_label = _judge_mean(labels[rows], own_weights, predicted, expected.labels, arithmetic)
    else:
        weights = _weights(true, method)
        on_label = _judge_vote(labels[rows].tolist(), weights, own_weights, predicted, arithmetic)

    verdicts = [_judge_rows(rows, true, expected, slack), on_distances, on_label]
    return max(verdicts, key=lambda verdict: list(Agreement).index(verdict.agreement))


def _as_python(value: Any) -> Any:
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else value


def _flaw_in_rows(rows: Any, k: int, n_rows: int) -> str | None:
    listed = _as_python(rows)
    if not isinstance(listed, list | tuple) or not all(_is_integer(row) for row in listed):
        return "the neighbors are not a list of integer row numbers"
    if len(listed) != k:
        return f"there are {len(listed)} neighbors, not {k}"
    if not all(0 <= row < n_rows for row in listed):
        return f"a row number is outside 0 to {n_rows - 1}"
    return "a row is listed twice" if len(set(listed)) < k else None


def _is_integer(value: object) -> bool:
    return isinstance(value, int | np.integer) and not isinstance(value, bool)


def _judge_rows(rows: np.ndarray, true: np.ndarray, expected: Answer, slack: np.ndarray) -> Verdict:
    """Compare place by place: another row may stand in only if it is truly as near."""
    gaps = np.abs(true - expected.distances)
    for agreement, cause, places in [
        (Agreement.DIFFERENT, "wrong neighbor", gaps > slack.max()),
        (Agreement.EQUIVALENT, "rounding", gaps > 0),
        (Agreement.EQUIVALENT, "equal distances", rows != expected.rows),
    ]:
        if places.any():
            at = places.argmax()
            detail = (
                f"neighbor {at + 1} is row {rows[at]} at distance {true[at]}, "
                f"for row {expected.rows[at]} at {expected.distances[at]}"
            )
            limit = (
                f"; its arithmetic can be off by {slack.max():.2g}" if cause == "rounding" else ""
            )
            return Verdict(agreement, cause, detail + limit)
    return IDENTICAL


def _judge_distances(
    rows: np.ndarray, true: np.ndarray, claimed: Any, error: np.ndarray
) -> Verdict:
    if claimed is None:
        return IDENTICAL
    if np.shape(claimed) != true.shape:
        return Verdict(Agreement.DIFFERENT, "malformed", "there is not one distance per neighbor")
    right = np.abs(claimed - true) <= error + np.spacing(true)  # the square root rounds too
    if right.all():
        return IDENTICAL
    at = right.argmin()
    detail = f"row {rows[at]} is at distance {true[at]}, not {claimed[at]}"
    return Verdict(Agreement.DIFFERENT, "wrong distance", detail)


def _weights(distances: np.ndarray, method: Method) -> np.ndarray:
    """Weigh one query's neighbors (k,). The judge does not rely on the kit's own vote."""
    if method.weights == "uniform":
        return np.ones(len(distances))
    exact = distances < 1e-300  # 1 / distance would overflow
    return exact.astype(float) if exact.any() else 1 / distances


def _leaders(votes: list[Any], weights: np.ndarray, slack: float = 0) -> list[Any]:
    """Return the labels whose weight is within `slack` of the greatest, smallest label first."""
    totals: dict[Any, float] = defaultdict(float)
    for vote, weight in zip(votes, weights, strict=True):
        totals[vote] += weight
    enough = max(totals.values()) - slack
    return sorted(vote for vote, total in totals.items() if total >= enough)


def _judge_vote(
    votes: list[Any],
    weights: np.ndarray,
    own_weights: np.ndarray,
    label: Any,
    arithmetic: Arithmetic,
) -> Verdict:
    """`weights` (k,) come from the true distances, and `own_weights` from the answer's."""
    leaders = _leaders(votes, weights)
    if label in leaders[:1]:
        return IDENTICAL
    if label in leaders:
        detail = f"the labels {leaders} have equally many votes, and it chose {label!r}"
        return Verdict(Agreement.EQUIVALENT, "tied vote", detail)
    counted = np.isin(own_weights, (0, 1)).all()  # whole votes add up without rounding
    slack = 0 if counted else arithmetic.sum_error(len(votes), own_weights.sum())
    if label in _leaders(votes, own_weights, slack):
        detail = f"the vote is so close that rounding the weights lets {label!r} win"
        return Verdict(Agreement.EQUIVALENT, "rounded weights", detail)
    detail = f"its neighbors' labels are {votes}, but it says {label!r}"
    return Verdict(Agreement.DIFFERENT, "wrong vote", detail)


def _judge_mean(
    targets: np.ndarray,
    weights: np.ndarray,
    predicted: Any,
    expected: float,
    arithmetic: Arithmetic,
) -> Verdict:
    mean = float(weights / weights.sum() @ targets)
    error = arithmetic.sum_error(len(targets), np.abs(targets).max())
    if not (isinstance(predicted, Real) and abs(float(predicted) - mean) <= error):
        detail = f"the mean of its neighbors' targets is {mean}, but it says {predicted!r}"
        return Verdict(Agreement.DIFFERENT, "wrong mean", detail)
    if predicted != expected:
        detail = f"it says {predicted} for {expected}; its arithmetic can be off by {error:.2g}"
        return Verdict(Agreement.EQUIVALENT, "rounded mean", detail)
    return IDENTICAL
