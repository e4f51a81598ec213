"""The task of condensing the training rows by Hart's rule."""

from functools import partial
from operator import attrgetter, ne
from typing import Any

import numpy as np

from knn_scratch.classroom.tasks import difficulties, inputs, model
from knn_scratch.classroom.tasks.distance_mistakes import MEASURING
from knn_scratch.classroom.tasks.judging import AnyOrder, same
from knn_scratch.classroom.tasks.task import (
    Ability,
    Case,
    Check,
    Difficulty,
    Inputs,
    Mistake,
    Step,
    Task,
    unchanged,
)

_SHAPES = [(4, 1, 1), (5, 1, 1), (6, 1, 1), (5, 2, 1), (6, 2, 1), (8, 2, 1), (9, 3, 1), (12, 2, 1)]


def _condense(
    case: Case,
    most_passes: Step = len,
    judges: Step = lambda kept, at_start, row, rows: kept,
    voter: Step = lambda judges, place: judges[place],
    adds: Step = ne,
    report: Step = unchanged,
    on_tie: Step = lambda: None,
    **steps: Step,
) -> AnyOrder:
    """`judges` picks the rows among which a row's nearest neighbor is looked for."""
    rows = list(range(len(case.data)))
    distances = np.array([model.measure(case.but(x=x), **steps) for x in case.data])
    kept = [0]
    for _ in range(most_passes(rows)):
        at_start = list(kept)
        for row in (row for row in rows if row not in at_start):
            among = judges(kept, at_start, row, rows)
            nearest, *others = model.ranked(distances[row, among])
            if others and distances[row, among[nearest]] == distances[row, among[others[0]]]:
                on_tie()
            if adds(case.labels[voter(among, nearest)], case.labels[row]):
                kept.append(row)
        if kept == at_start:
            break
    return AnyOrder(np.asarray(report(kept, case)).tolist())


def _cases(drawn: Inputs, several_passes: bool) -> list[Case]:
    def keep(case: Case) -> bool:
        kept = _condense(case)
        needs_more = kept != _condense(case, most_passes=lambda _: 1)
        if len(kept) == len(case.data) or needs_more != several_passes:
            return False
        return all(inputs.distinct(case.but(x=x, k=len(case.data))) for x in case.data)

    shapes = _SHAPES if several_passes else _SHAPES * 2
    return inputs.draw(drawn, f"condensing {several_passes}", shapes, keep, 60)


def _objection(case: Case, answer: Any) -> str:
    right = same(answer, _condense(case)) and all(type(row) is int for row in answer)
    return "" if right else "These are not the row numbers that the rule keeps."


_MISTAKES = [
    *(mistake for mistake in MEASURING if mistake.name in ("wrong metric", "only some features")),
    Mistake(
        "one pass only",
        "A row added late can spoil one that was right before. Repeat until a pass adds none.",
        "most_passes",
        [lambda _: 1],
    ),
    Mistake(
        "all rows searched",
        "It looks for the nearest among all the rows. Look only among those kept so far.",
        "judges",
        [
            lambda kept, at_start, row, rows: rows,
            lambda kept, at_start, row, rows: [each for each in rows if each != row],
        ],
    ),
    Mistake(
        "rows added too late",
        "Rows join only at the end of a pass. Add each at once, so that it counts for the next.",
        "judges",
        [lambda kept, at_start, row, rows: at_start],
    ),
    Mistake(
        "labels out of step",
        "argmin gives a place among the kept rows, which is not a row number. Use kept[place].",
        "voter",
        [lambda _, place: place],
    ),
    Mistake(
        "right rows kept",
        "It keeps the rows that already get their own label. Keep those that do not.",
        "adds",
        [np.equal],
    ),
    Mistake(
        "points as rows",
        "It returns the kept points. Return their row numbers.",
        "report",
        [lambda kept, case: case.data[kept]],
    ),
    Mistake(
        "dropped rows returned",
        "It returns the rows that are not needed. Return the others.",
        "report",
        [lambda kept, case: np.setdiff1d(np.arange(len(case.data)), kept)],
    ),
]

CONDENSING = Task(
    {"data": attrgetter("data"), "labels": attrgetter("labels")},
    _condense,
    _objection,
    Difficulty(partial(_cases, several_passes=False)),
    [Ability("one pass")],
    [Check("several passes", [Difficulty(partial(_cases, several_passes=True))], 3)],
    _MISTAKES,
    restrictions=[difficulties.LABELS_ASSUMED],
)
