"""Decide whether an answer is right. Every choice among ties is left to the kit's one judge."""

import math
from collections import Counter
from collections.abc import Iterator
from itertools import combinations
from typing import Any

import numpy as np

from knn_scratch import reference
from knn_scratch.classroom.tasks.task import Case
from knn_scratch.core.distances import euclidean
from knn_scratch.crosscheck import Agreement, Answer, Arithmetic, judge

# The least exact arithmetic that a right solution may use.
ARITHMETIC = Arithmetic(np.float32, multiplies_out=True)
_OBJECTIONS = {
    "malformed": "The neighbors must be a list of {k} different whole numbers from {low} to {top}.",
    "wrong neighbor": "These neighbors are not the nearest.",
    "wrong vote": "The neighbors are right, but the label is not their most frequent one.",
}
ANY = ...  # stands for a part of an answer that is not given, or does not matter


class OneOf(frozenset[Any]):
    """Answers of which any one will do."""


class AnyOrder(list[Any]):
    """A list whose order does not matter."""


def to_neighbors(case: Case, rows: Any, first_row: int = 0) -> str:
    """Object to `rows` unless they are the `case.k` nearest, in any order."""
    return to_pair(case.but(labels=np.zeros(len(case.data))), [0, rows], first_row)


def to_pair(case: Case, answer: Any, first_row: int = 0) -> str:
    """Object to `answer` unless it is a right (label, neighbors)."""
    if not isinstance(answer, list) or len(answer) != 2:
        return "The answer must be a pair: (label, neighbors)."
    label, rows = answer
    if rows is ANY:
        return to_label(case, label)
    if label is ANY:
        return to_neighbors(case, rows, first_row)
    distances = euclidean(case.data, case.x)
    numbers = range(first_row, first_row + len(distances))
    if isinstance(rows, list) and all(type(row) is int and row in numbers for row in rows):
        rows = sorted((row - first_row for row in rows), key=lambda row: distances[row])
    elif isinstance(rows, list) and rows and all(type(row) is float for row in rows):
        return "The neighbors are floats, which cannot index an array. They must be integers."
    else:
        rows = None
    winner, nearest = reference.knn(case.data, case.labels, case.x, case.k)
    expected, given = Answer(nearest, distances[nearest], winner), Answer(rows, None, label)
    verdict = judge(case.data, case.labels, case.x, expected, given, ARITHMETIC)
    if verdict.agreement is not Agreement.DIFFERENT:
        return ""
    return _OBJECTIONS[verdict.cause].format(k=case.k, low=first_row, top=numbers[-1])


def to_label(case: Case, label: Any) -> str:
    """Object to `label` unless some right choice of neighbors elects it."""
    distances = euclidean(case.data, case.x)
    edge = np.sort(distances)[case.k - 1]
    rows, level = (np.flatnonzero(each).tolist() for each in (distances < edge, distances == edge))
    labels = case.labels.tolist()
    # Fill the places that are tied so as to favor `label`, and spread the other votes thinly.
    while len(rows) < case.k:
        votes = Counter(labels[row] for row in rows)
        rows.append(min(level, key=lambda row: (labels[row] != label, votes[labels[row]])))
        level.remove(rows[-1])
    is_wrong = label is ANY or to_pair(case, [label, rows])
    return "This is not the most frequent label among the nearest rows." if is_wrong else ""


def right_choices(case: Case) -> Iterator[list[int]]:
    """Yield each set of `case.k` rows that no other row is nearer than."""
    distances = euclidean(case.data, case.x)
    edge = np.sort(distances)[case.k - 1]
    inside, level = (
        np.flatnonzero(rows).tolist() for rows in (distances < edge, distances == edge)
    )
    for chosen in combinations(level, case.k - len(inside)):
        yield [*inside, *chosen]


def same(answer: Any, expected: Any) -> bool:
    """Return whether a student's answer equals ours, but for rounding.

    >>> same([3.0000001, [2, 0]], (3, AnyOrder([0, 2])))
    True
    """
    if answer is ANY or expected is ANY:
        return True
    if isinstance(expected, OneOf):
        return any(same(answer, each) for each in expected)
    if isinstance(expected, np.ndarray | np.generic):
        expected = expected.tolist()
    if isinstance(expected, list | tuple):
        if not isinstance(answer, list) or len(answer) != len(expected):
            return False
        if isinstance(expected, AnyOrder):
            try:
                answer, expected = sorted(answer), sorted(expected)
            except TypeError:
                return False
        return all(map(same, answer, expected))
    if isinstance(expected, dict) and isinstance(answer, dict):
        items = {str(key): value for key, value in expected.items()}
        return answer.keys() == items.keys() and all(same(answer[key], items[key]) for key in items)
    if expected is None and isinstance(answer, float):
        expected = math.nan  # the mean of no neighbors
    if isinstance(answer, int | float) and isinstance(expected, int | float):
        both_nan = math.isnan(answer) and math.isnan(expected)
        return both_nan or math.isclose(answer, expected, rel_tol=1e-5, abs_tol=1e-6)
    return bool(answer == expected)
