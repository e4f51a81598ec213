"""The task of finding the nearest point in a k-d tree, without measuring every point."""

import math
from functools import partial
from operator import attrgetter
from typing import Any

import numpy as np

from knn_scratch.classroom.tasks import forms, inputs, model
from knn_scratch.classroom.tasks.judging import AnyOrder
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

Node = dict[str, Any] | None


def _build(data: np.ndarray, rows: np.ndarray, axis: int) -> Node:
    if not len(rows):
        return None
    rows, middle = rows[model.ranked(data[rows, axis])], len(rows) // 2
    next_axis = (axis + 1) % data.shape[1]
    return {
        "row": int(rows[middle]),
        "point": data[rows[middle]].tolist(),
        "axis": axis,
        "left": _build(data, rows[:middle], next_axis),
        "right": _build(data, rows[middle + 1 :], next_axis),
    }


def _query(
    case: Case,
    crosses: Step = lambda gap, best: abs(gap) < best,
    skips: Step = lambda *_: True,  # replacing this can only add to the rows that are measured
    sides: Step = lambda gap: ("left", "right") if gap < 0 else ("right", "left"),
    axis_of: Step = lambda node: node["axis"],
    decide: Step = lambda best_before, best_after: best_after,
    is_candidate: Step = lambda _: True,
    best: float = math.inf,
    measures_late: bool = False,
    **_: Step,
) -> tuple[int, AnyOrder]:
    """Return the nearest row and the rows measured. `measures_late` is another right order."""
    nearest, measured = -1, AnyOrder()

    def measure(node: dict[str, Any]) -> None:
        nonlocal best, nearest
        if is_candidate(node):
            measured.append(node["row"])
            if (distance := math.dist(node["point"], case.x)) < best:
                best, nearest = distance, node["row"]

    def visit(node: Node) -> None:
        if node is None:
            return
        gap = case.x[axis_of(node)] - node["point"][axis_of(node)]
        near, far = sides(gap)
        if not measures_late:
            measure(node)
        best_before = best
        visit(node[near])
        if measures_late:
            measure(node)
        if crosses(gap, decide(best_before, best)) or not skips(gap, best):
            visit(node[far])

    visit(case.tree)
    return nearest, measured


def _planted(case: Case, factor: float) -> Case:
    """Add the tree. Moving x by a half keeps it off every split."""
    case = inputs.scaled(case.but(x=case.x + 0.5), factor)
    return case.but(tree=_build(case.data, np.arange(len(case.data)), 0))


def _cases(drawn: Inputs, shapes: list[inputs.Shape], factor: float = 1) -> list[Case]:
    """Return cases of which every other has its nearest point beyond a split."""

    def has_no_tie(case: Case) -> bool:
        return len(np.unique(np.sort(model.measure(_planted(case, 1)))[:8])) == min(
            8, len(case.data)
        )

    def needs_far_side(case: Case) -> bool:
        case = _planted(case, 1)
        return _query(case, crosses=lambda *_: False)[0] != _query(case)[0]

    drawn = Inputs(drawn.seed, drawn.is_fresh)
    cases = inputs.draw(drawn, f"tree {factor}", shapes, has_no_tie)
    cases += inputs.draw(drawn, "far side", shapes, lambda c: has_no_tie(c) and needs_far_side(c))
    return [_planted(case, factor) for case in cases]


def _row_and_measured(case: Case, value: Any) -> list[Any]:
    row, measured = forms.pair(value)
    return [forms.label(case, row), forms.flat_list(measured)]


def _has_wrong_row(case: Case, answer: Any) -> bool:
    return bool(answer[0] != model.nearest(case)[0])


def _objection(case: Case, answer: Any) -> str:
    if _has_wrong_row(case, answer):
        return "This row is not the nearest."
    # Even a search that knew the smallest distance from the start would measure these.
    unavoidable = _query(case, best=model.measure(case).min())[1]
    if missing := sorted(set(unavoidable) - set(answer[1])):
        return f"Row {missing[0]} is not listed as measured, but no right search can skip it."
    most = max(len(_query(case, measures_late=late)[1]) for late in (False, True))
    count = len(answer[1])
    return f"It measures {count} rows, where {most} are enough." if count > most else ""


_MISTAKES = [
    Mistake(
        "far side never searched",
        "It only walks down to a leaf. The nearest point can lie just beyond a split.",
        "crosses",
        [lambda *_: False],
    ),
    Mistake(
        "test reversed",
        "It searches the far side when the split is farther than the best point. "
        "Search it when the split is nearer.",
        "crosses",
        [lambda gap, best: abs(gap) > best],
    ),
    Mistake(
        "square against distance",
        "It compares a squared number with one that is not squared. Square both, or neither.",
        "crosses",
        [lambda gap, best: gap**2 < best, lambda gap, best: abs(gap) < best**2],
    ),
    Mistake(
        "wrong feature",
        'It does not compare x with a node along that node\'s own feature, node["axis"].',
        "axis_of",
        [lambda _: 0, lambda node: node["axis"] % 2],
    ),
    Mistake(
        "leaves only",
        "It measures only the nodes without children. Every node holds a point.",
        "is_candidate",
        [lambda node: not (node["left"] or node["right"])],
    ),
    Mistake(
        "wrong side first",
        "It does not start on the side of the split where x lies.",
        "sides",
        [
            lambda _: ("left", "right"),
            lambda gap: ("right", "left") if gap < 0 else ("left", "right"),
        ],
    ),
    Mistake(
        "nothing skipped",
        "It always searches both sides. Skip the far one if the split is beyond the best point.",
        "skips",
        [lambda *_: False],
    ),
    Mistake(
        "gap keeps its sign",
        "A negative gap is always less than the best distance. Take its absolute value.",
        "skips",
        [lambda gap, best: gap >= best, lambda gap, best: -gap >= best],
    ),
    Mistake(
        "old best distance",
        "It decides about the far side with the best distance from before the near side.",
        "decide",
        [unchanged],
    ),
]
_SHAPES = [(rows, features, 1) for rows in (3, 5, 7, 15, 31) for features in (2, 2, 3)]
_SWAPPED = Mistake("swapped return value", "It returns (measured, row). The row comes first.")

KD_TREE = Task(
    {"tree": attrgetter("tree"), "x": attrgetter("x")},
    _query,
    _objection,
    Difficulty(partial(_cases, shapes=_SHAPES)),
    [
        Ability("nearest row", is_at_fault=_has_wrong_row),
        Ability(
            "skipping branches",
            ["skips", "sides", "decide"],
            is_at_fault=lambda *given: not _has_wrong_row(*given),
        ),
        Ability(FORM),
    ],
    [
        Check("fractions", [Difficulty(partial(_cases, shapes=_SHAPES[6:], factor=1 / 64))]),
        Check("realistic sizes", [Difficulty(partial(_cases, shapes=[(200, 2, 1), (200, 4, 1)]))]),
    ],
    _MISTAKES,
    [Form(_row_and_measured), Form(forms.swapped(_row_and_measured), _SWAPPED)],
    "The answer must be a pair: (row, measured).",
    working=model.distances_by_hand,
)
