"""k-NN in replaceable steps. Replacing a step predicts what a student's mistake would answer."""

from collections import Counter
from functools import lru_cache
from typing import Any

import numpy as np

from knn_scratch.classroom.tasks.judging import AnyOrder
from knn_scratch.classroom.tasks.task import Case, Step, unchanged
from knn_scratch.core.distances import euclidean


def ranked(distances: np.ndarray) -> np.ndarray:
    """Return all row numbers, nearest first."""
    return distances.argsort(kind="stable")


def leaders(labels: np.ndarray, _distances: Any = None, best: Step = max) -> list[Any]:
    """Return the labels that have the most votes, in order."""
    votes = Counter(labels.tolist())
    most = best(votes.values(), default=0)
    return sorted(label for label in votes if votes[label] == most)


def measure(
    case: Case, features: Step = unchanged, metric: Step = euclidean, **_: Step
) -> np.ndarray:
    """Return the distance from `case.x` to each row: (rows,)."""
    data, x = (features(each.astype(float)) for each in (case.data, case.x))
    return np.asarray(metric(data, x))


def nearest(case: Case) -> np.ndarray:
    """Return the right neighbors: (k,)."""
    return ranked(measure(case))[: case.k]


def search(
    case: Case,
    table: Step = unchanged,
    features: Step = unchanged,
    metric: Step = euclidean,
    select: Step = lambda distances, k: ranked(distances)[:k],
    on_tie: Step = lambda: None,
    **_: Step,
) -> tuple[np.ndarray, np.ndarray]:
    """Return the chosen rows and their distances. Call `on_tie` if the outcome is open."""
    rows, distances, is_tied = _search(case, table, features, metric, select)
    if is_tied or not len(rows):
        on_tie()
    return rows, distances


@lru_cache(maxsize=2**12)  # many theories differ only in a later step
def _search(
    case: Case, table: Step, features: Step, metric: Step, select: Step
) -> tuple[np.ndarray, np.ndarray, bool]:
    distances = measure(table(case), features, metric)
    rows = np.asarray(select(distances, case.k), int)
    comparable = np.nan_to_num(distances, nan=np.inf).tolist()
    chosen = {comparable[row] for row in rows.tolist()}
    equally_near = sum(distance in chosen for distance in comparable)
    return rows, distances[rows], len(set(rows.tolist())) == len(rows) < equally_near


def neighbors(case: Case, report: Step = unchanged, **steps: Step) -> AnyOrder:
    """Return the list that is handed back as the neighbors."""
    return AnyOrder(np.asarray(report(*search(case, **steps), case)).tolist())


def classify(
    case: Case,
    voters: Step = lambda rows, labels: labels[rows],
    vote: Step = leaders,
    settle: Step = min,
    **steps: Step,
) -> Any:
    """Return the neighbors' verdict, or None if there are no voters. `settle` ends a tied vote."""
    rows, distances = search(case, **steps)
    labels = voters(rows, case.labels)
    return settle(set(np.ravel(vote(labels, distances)).tolist())) if len(labels) else None


def label_and_neighbors(case: Case, **steps: Step) -> Any:
    """Return what `knn()` does."""
    return classify(case, **steps), neighbors(case, **steps)


def distances_by_hand(case: Case) -> str:
    """List the true distances."""
    return "the distances are " + ", ".join(f"{distance:.4g}" for distance in measure(case))
