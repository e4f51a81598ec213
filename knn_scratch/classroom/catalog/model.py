"""k-NN in replaceable steps. Replacing a step predicts what a student's mistake would answer."""

from collections import Counter
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np

from knn_scratch.classroom.exercise import Case
from knn_scratch.classroom.fairness import AnyOrder
from knn_scratch.core.distances import euclidean

Step = Callable[..., Any]


def unchanged(value: Any, *_: Any) -> Any:
    """Stand in for a step that a right solution does not have."""
    return value


def ranked(distances: np.ndarray) -> np.ndarray:
    """Return all row numbers, nearest first."""
    return distances.argsort(kind="stable")


def leaders(labels: np.ndarray, _distances: Any = None, best: Step = max) -> list[Any]:
    """Return the labels that have the most votes, in order."""
    votes = Counter(labels.tolist())
    return sorted(label for label in votes if votes[label] == best(votes.values()))


def measure(
    case: Case, features: Step = unchanged, metric: Step = euclidean, **_: Step
) -> np.ndarray:
    """Return the distance from `case.x` to each row: (rows,)."""
    data, x = (features(each.astype(float)) for each in (case.data, case.x))
    return np.asarray(metric(data, x))


def search(
    case: Case,
    features: Step = unchanged,
    metric: Step = euclidean,
    select: Step = lambda distances, n: ranked(distances)[:n],
    on_tie: Step = lambda: None,
    **_: Step,
) -> tuple[np.ndarray, np.ndarray]:
    """Return the chosen rows and their distances. Call `on_tie` if others would do as well."""
    rows, distances, is_tied = _search(case, features, metric, select)
    if is_tied:
        on_tie()
    return rows, distances


@lru_cache(maxsize=2**12)  # many theories differ only in a later step
def _search(
    case: Case, features: Step, metric: Step, select: Step
) -> tuple[np.ndarray, np.ndarray, bool]:
    distances = measure(case, features, metric)
    rows = np.asarray(select(distances, case.n), int)
    chosen = distances[rows].tolist()
    equally_near = sum(distance in chosen for distance in distances.tolist())
    return rows, distances[rows], len(set(rows.tolist())) == len(rows) < equally_near


def neighbors(case: Case, report: Step = unchanged, **steps: Step) -> AnyOrder:
    """Return the list that is handed back as the neighbors."""
    return AnyOrder(np.asarray(report(*search(case, **steps), case)).tolist())


def classify(
    case: Case,
    voters: Step = lambda rows, labels: labels[rows],
    vote: Step = leaders,
    on_tie: Step = lambda: None,
    **steps: Step,
) -> Any:
    """Return the neighbors' verdict, or None if there are no voters."""
    rows, distances = search(case, on_tie=on_tie, **steps)
    labels = voters(rows, case.labels)
    winners: set[Any] = set(np.ravel(vote(labels, distances)).tolist() if len(labels) else [None])
    if len(winners) != 1:
        on_tie()
    return min(winners)


def label_and_neighbors(case: Case, pack: Step = lambda *pair: pair, **steps: Step) -> Any:
    """Return what `knn()` does."""
    return pack(classify(case, **steps), neighbors(case, **steps))


def distances_by_hand(case: Case) -> str:
    """List the true distances."""
    return "the distances are " + ", ".join(f"{distance:.4g}" for distance in measure(case))
