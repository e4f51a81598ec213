"""The one judge of whether an answer agrees with the kit's."""

from collections import Counter
from enum import StrEnum
from typing import Any, NamedTuple

import numpy as np

from knn_scratch.core.distances import euclidean
from knn_scratch.crosscheck.implementation import Answer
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
) -> Verdict:
    """Judge the answer `given` for one query. Nothing that it claims is taken on trust."""
    flaw = _flaw_in_rows(given.rows, len(expected.rows), len(data))
    if flaw:
        return Verdict(Agreement.DIFFERENT, "malformed", flaw)
    rows = np.asarray(given.rows)
    true = euclidean(data[rows], query)
    error = arithmetic.error(data[rows], query)
    verdicts = [
        _judge_rows(rows, true, expected, error + arithmetic.error(data[expected.rows], query)),
        _judge_distances(rows, true, given.distances, error),
        _judge_vote(labels[rows].tolist(), given.labels),
    ]
    return max(verdicts, key=lambda verdict: list(Agreement).index(verdict.agreement))


def _flaw_in_rows(rows: Any, k: int, n_rows: int) -> str | None:
    listed = rows.tolist() if isinstance(rows, np.ndarray) else rows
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
            limit = f"; its arithmetic can blur {slack.max():.2g}" if cause == "rounding" else ""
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


def _judge_vote(votes: list[Any], label: Any) -> Verdict:
    """Check the label against the answer's own neighbors, which a tie may have changed."""
    counts = Counter(votes)
    leaders = sorted(vote for vote in counts if counts[vote] == max(counts.values()))
    label = label.tolist() if isinstance(label, np.ndarray | np.generic) else label
    if label not in leaders:
        detail = f"its neighbors' labels are {votes}, but it says {label!r}"
        return Verdict(Agreement.DIFFERENT, "wrong vote", detail)
    if label != leaders[0]:
        detail = f"the labels {leaders} have equally many votes, and it chose {label!r}"
        return Verdict(Agreement.EQUIVALENT, "tied vote", detail)
    return IDENTICAL
