"""The task of standardizing features, with nothing learned from the queries."""

from functools import partial
from operator import attrgetter
from typing import Any

import numpy as np

from knn_scratch.classroom.tasks import forms, inputs
from knn_scratch.classroom.tasks.judging import same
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
)

_SHAPES = [(4, 2, 1), (4, 2, 1), (5, 2, 1), (6, 3, 1), (7, 2, 1), (8, 4, 1), (12, 3, 1), (30, 5, 1)]


def _with_queries(case: Case) -> Case:
    return case.but(data=case.data[2:], queries=np.vstack([case.x, case.data[:2]]))


def _cases(drawn: Inputs) -> list[Case]:
    def every_feature_varies(case: Case) -> bool:
        parts = _with_queries(case)
        return all(np.ptp(each, axis=0).all() for each in (parts.data, parts.queries))

    cases = inputs.draw(
        Inputs(drawn.seed, drawn.is_fresh), "scaling", _SHAPES, every_feature_varies
    )
    return list(map(_with_queries, cases))


def _with_first_column(case: Case, values: Any) -> Case:
    data = case.data.copy()
    data[:, 0] = values
    return case.but(data=data)


def _as_type(case: Case, dtype: type) -> Case:
    return case.but(data=case.data.astype(dtype), queries=case.queries.astype(dtype))


def _standardize(
    case: Case,
    learn_from: Step = lambda data, _: (data, data),
    center: Step = np.mean,
    spread: Step = np.std,
    axis: Step = lambda: 0,
    **_: Step,
) -> tuple[np.ndarray, ...]:
    """`learn_from` says whose statistics scale the training rows, and whose the queries."""

    def scaled(rows: np.ndarray, source: np.ndarray | None) -> np.ndarray:
        if source is None:
            return rows
        middle, width = (each(source, axis=axis(), keepdims=True) for each in (center, spread))
        return np.asarray((rows - middle) / np.where(width == 0, 1, width))

    tables = case.data.astype(float), case.queries.astype(float)
    return tuple(map(scaled, tables, learn_from(*tables)))


def _two_tables(case: Case, value: Any) -> list[Any]:
    first, second = (forms.rows_of_numbers(case, each) for each in forms.pair(value))
    if (len(first), len(second)) != (len(case.data), len(case.queries)):
        raise ValueError
    return [first, second]


def _training_rows_are_wrong(case: Case, answer: Any) -> bool:
    return not same(answer[0], _standardize(case)[0])


def _queries_at_fault(case: Case, answer: Any) -> bool | None:
    return None if _training_rows_are_wrong(case, answer) else True


def _objection(case: Case, answer: Any) -> str:
    if _training_rows_are_wrong(case, answer):
        return "The training rows are not standardized by their columns' means and deviations."
    right = same(answer[1], _standardize(case)[1])
    return "" if right else "The queries are not scaled as the training rows are."


def _by_hand(case: Case) -> str:
    means, deviations = (each(case.data, axis=0).round(3).tolist() for each in (np.mean, np.std))
    return f"the means are {means} and the standard deviations {deviations}"


def _constant(value: float) -> Step:
    return lambda *_, **__: value


def _wrong_spread(what: str, *variants: Step) -> Mistake:
    return Mistake(
        "wrong divisor", f"It {what}. Divide by np.std of the column.", "spread", variants
    )


_MISTAKES = [
    Mistake(
        "queries leak into the scaling",
        "The mean and deviation come from the training rows and the queries together. "
        "The model must learn nothing from the rows that it is tested on.",
        "learn_from",
        [
            lambda data, queries: (np.vstack([data, queries]),) * 2,
            lambda data, queries: (data, np.vstack([data, queries])),
        ],
    ),
    Mistake(
        "queries scaled by themselves",
        "The queries get a mean and deviation of their own, so the same point lands elsewhere "
        "than among the training rows. Use the training rows' numbers for both.",
        "learn_from",
        [lambda data, queries: (data, queries), lambda _, queries: (queries, queries)],
    ),
    Mistake(
        "queries not scaled",
        "The queries come back as they are. Are the statistics taken after the training rows were "
        "scaled, when they are 0 and 1?",
        "learn_from",
        [lambda data, _: (data, None)],
    ),
    Mistake(
        "wrong axis",
        "It takes one mean for the whole table, or for each row. Give each column its own.",
        "axis",
        [lambda: None, lambda: 1],
    ),
    Mistake("not centered", "It does not subtract the mean.", "center", [_constant(0)]),
    Mistake(
        "wrong center",
        "It subtracts the minimum or the median. Subtract the mean.",
        "center",
        [np.min, np.median],
    ),
    _wrong_spread("does not divide", _constant(1)),
    _wrong_spread("divides by the variance", np.var),
    _wrong_spread("divides by the range, or by the largest value", np.ptp, np.max),
    _wrong_spread("uses n - 1 in the deviation, as pandas and R do", partial(np.std, ddof=1)),
]
_CONSTANT_COLUMN = Difficulty(
    lambda drawn: [_with_first_column(case, 4) for case in _cases(drawn)],
    lambda case: _with_first_column(case, np.arange(len(case.data))),
    [
        Mistake(
            "constant column",
            "It works once every column varies. A constant one has deviation 0; divide it by 1.",
        )
    ],
    has_ties=True,
)
_INTEGERS = Difficulty(
    lambda drawn: [_as_type(case, np.int64) for case in _cases(drawn)],
    partial(_as_type, dtype=float),
    [
        Mistake(
            "floats assumed",
            "The same numbers work as floats. An array of integers cannot hold the results.",
        )
    ],
    control_is_exact=True,
)
_SWAPPED = Mistake("swapped return value", "The training rows come first, and then the queries.")

SCALING = Task(
    {"data": attrgetter("data"), "queries": attrgetter("queries")},
    _standardize,
    _objection,
    Difficulty(_cases),
    [
        Ability("scaling", [], _training_rows_are_wrong),
        Ability("no leak", ["learn_from"], _queries_at_fault),
        Ability(FORM),
    ],
    [Check("a constant column", [_CONSTANT_COLUMN]), Check("integers", [_INTEGERS])],
    _MISTAKES,
    [Form(_two_tables), Form(forms.swapped(_two_tables), _SWAPPED)],
    "The answer must be a pair of tables, with the shapes of the training rows and the queries.",
    working=_by_hand,
    from_data=_with_queries,
)
