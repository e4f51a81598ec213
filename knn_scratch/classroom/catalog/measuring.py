"""The exercises on distances: one, and all at once."""

from typing import Any

import numpy as np

from knn_scratch.classroom.catalog import checks, inputs, model
from knn_scratch.classroom.catalog.distance_mistakes import MEASURING
from knn_scratch.classroom.catalog.model import Step
from knn_scratch.classroom.exercise import Case, Check, Exercise, Mistake
from knn_scratch.classroom.fairness import ARITHMETIC, same
from knn_scratch.core import distances

_MISTAKES = (
    *MEASURING,
    Mistake(
        "no square root",
        "No root has been taken. Use np.sqrt; ** 1 / 2 only halves.",
        "scale",
        [np.square, lambda table: table**2 / 2],
    ),
    Mistake(
        "mean for sum",
        "It averages the squared differences. Add them.",
        "metric",
        [lambda data, x: distances.euclidean(data, x) / np.sqrt(len(x))],
    ),
    Mistake(
        "distances rounded",
        "It rounds the result. Return it with all its digits.",
        "scale",
        [lambda table, digits=digits: table.round(digits) for digits in range(1, 5)],
    ),
)


def _table(
    case: Case, scale: Step = model.unchanged, arrange: Step = model.unchanged, **steps: Step
) -> Any:
    """Return the distance from each query in `case.x` to each row: (queries, rows)."""
    return arrange(scale(np.array([model.measure(case.but(x=x), **steps) for x in case.x])))


def _to_table(case: Case, answer: Any) -> str:
    true = _table(case)
    try:
        given = np.array(answer)
    except ValueError:  # rows of different lengths
        given = np.array(None)
    if given.shape != true.shape or given.dtype.kind not in "if":
        return f"The answer must be an array of numbers with shape {true.shape}."
    blur = np.array([ARITHMETIC.error(case.data, x) for x in case.x]) + 1e-6 * true
    return "" if (abs(given - true) <= blur).all() else "These are not the Euclidean distances."


def _distance(case: Case, **steps: Step) -> Any:
    return _table(case.but(x=case.x[None]), **steps)[0, 0]


def _one_row(case: Case) -> Case:
    return case.but(data=case.data[:1])


def _with_queries(case: Case) -> Case:
    """Turn up to two training rows into more queries, or all but three if there are very many."""
    rows = len(case.data)
    moved = rows - 3 if rows > 100 else min(2, rows // 3)
    return case.but(x=np.vstack([case.x, case.data[:moved]]), data=case.data[moved:])


def _ordinary_tables() -> list[Case]:
    many_rows = checks.ORDINARY.cases[-1]
    return [*map(_with_queries, checks.ORDINARY.cases), many_rows.but(x=many_rows.x[None])]


def _against_themselves() -> list[Case]:
    """Return tenths, which floats cannot hold exactly."""
    cases = inputs.draw([(2, 2, 1), (2, 3, 1)] * 8 + inputs.LADDER[8:], inputs.distinct, 99)
    return [case.but(data=case.data / 10, x=case.data / 10) for case in cases]


DISTANCE = Exercise(
    "distance_between",
    "ex01_distance.py",
    ("a", "b"),
    lambda case: (case.data[0], case.x),
    _distance,
    lambda case, answer: "" if same(answer, _distance(case)) else "This is not the distance.",
    [checks.adapted(each, _one_row) for each in (checks.ORDINARY, checks.PIXELS, checks.FRACTIONS)],
    [
        *(each for each in _MISTAKES if each.name != "wrong axis"),  # a point has only one axis
        Mistake(
            "no sum",
            "It returns a number for each feature. Add the squares before you take the root.",
            "metric",
            [lambda data, x: abs(data - x)],
        ),
    ],
    instead_of_loop="With arrays, a - b subtracts all the features at once.",
)

ALL_DISTANCES = Exercise(
    "all_distances",
    "ex05_all_distances.py",
    ("queries", "training_data"),
    lambda case: (case.x, case.data),
    _table,
    _to_table,
    [
        Check(checks.ORDINARY.name, _ordinary_tables),
        checks.adapted(checks.PIXELS, _with_queries),
        checks.adapted(checks.FRACTIONS, _with_queries),
        Check(
            "rows against themselves",
            _against_themselves,
            lambda case: case.but(x=case.x + 1),
            [
                Mistake(
                    "root of a negative",
                    "Rounding can leave a squared distance just below 0, and its root is nan. "
                    "Raise it to 0 with np.maximum first.",
                    symptom="invalid value encountered in (sqrt|power)|math domain error",
                )
            ],
        ),
    ],
    [
        *_MISTAKES,
        Mistake(
            "transposed",
            "It has a row for each training row. It needs a row for each query.",
            "arrange",
            [np.transpose],
        ),
    ],
    instead_of_loop="This exercise is meant to have none: see the hints at the end of its file.",
)
