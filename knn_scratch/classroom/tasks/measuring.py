"""The tasks on distances: one, and all at once."""

from operator import attrgetter
from typing import Any

import numpy as np

from knn_scratch.classroom.tasks import difficulties, forms, inputs, model
from knn_scratch.classroom.tasks.distance_mistakes import MEASURING
from knn_scratch.classroom.tasks.judging import ARITHMETIC, same
from knn_scratch.classroom.tasks.task import (
    FORM,
    Ability,
    Case,
    Check,
    Difficulty,
    Form,
    Inputs,
    Mistake,
    Step,
    Task,
    unchanged,
)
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


def _table(case: Case, scale: Step = unchanged, arrange: Step = unchanged, **steps: Step) -> Any:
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
    """Turn up to two training rows into more queries."""
    moved = min(2, len(case.data) // 3)
    return case.but(x=np.vstack([case.x, case.data[:moved]]), data=case.data[moved:])


def _many_points(drawn: Inputs) -> list[Case]:
    """Return many rows for two queries, and many queries for two rows."""
    cases = inputs.many_rows(drawn, 1200)
    tall = [case.but(x=np.vstack([case.x, case.data[0]])) for case in cases]
    return tall + [case.but(data=case.x, x=case.data) for case in tall[:1]]


def _against_themselves(drawn: Inputs) -> list[Case]:
    """Return fractions n / 255, which floats must round."""
    shapes = [(2, 3, 1)] * 4 + inputs.LADDER[9:]
    cases = inputs.draw(drawn, "themselves", shapes, lambda _: True, 255)
    return [case.but(data=case.data / 255, x=case.data / 255) for case in cases]


_FRACTIONS = Check("fractions", [difficulties.QUARTERS])
_SIZES = Check("realistic sizes", [difficulties.LARGE_VALUES, difficulties.MANY_FEATURES])

DISTANCE = Task(
    {"row": lambda case: case.data[0], "x": attrgetter("x")},
    _distance,
    lambda case, answer: "" if same(answer, _distance(case)) else "This is not the distance.",
    Difficulty(lambda drawn: inputs.ordinary(drawn)[::2], adapt=_one_row),
    [Ability("distances")],
    [check.adapted(_one_row) for check in (difficulties.PIXELS, _FRACTIONS, _SIZES)],
    [
        *(each for each in _MISTAKES if each.name != "wrong axis"),  # a point has only one axis
        Mistake(
            "no sum",
            "It returns a number for each feature. Add the squares before you take the root.",
            "metric",
            [lambda data, x: abs(data - x)],
        ),
    ],
    restrictions=difficulties.POINTS_ASSUMED,
    from_data=_one_row,
    instead_of_loop="With arrays, a - b subtracts all the features at once.",
)

ALL_DISTANCES = Task(
    {"queries": attrgetter("x"), "data": attrgetter("data")},
    _table,
    _to_table,
    Difficulty(lambda drawn: inputs.ordinary(drawn)[::2], adapt=_with_queries),
    [Ability("distances"), Ability(FORM, ["arrange"])],
    [
        difficulties.PIXELS.adapted(_with_queries),
        _FRACTIONS.adapted(_with_queries),
        Check(
            "rows against themselves",
            [
                Difficulty(
                    _against_themselves,
                    lambda case: case.but(x=case.x + 1),
                    [difficulties.ROOT_OF_NEGATIVE],
                )
            ],
        ),
        Check(
            _SIZES.name,
            [
                *_SIZES.adapted(_with_queries).difficulties,
                Difficulty(_many_points, may_be_slow=True),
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
    [Form(forms.rows_of_numbers)],
    "The answer must be an array with a row for each query and a column for each training row.",
    difficulties.POINTS_ASSUMED,
    from_data=_with_queries,
    instead_of_loop="One matrix product can give all the distances at once.",
)
