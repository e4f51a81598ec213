"""The checks that several exercises share, each with its control experiment."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from knn_scratch.classroom.catalog import inputs, model
from knn_scratch.classroom.exercise import Case, Check, Mistake


def adapted(check: Check, change: Callable[[Case], Case]) -> Check:
    """Return a check whose cases and controls have all gone through `change`."""
    controls: dict[Case, Case] = {}

    def make_cases() -> list[Case]:
        cases = list(map(change, check.cases))
        controls.update(zip(cases, map(change, check.controls), strict=False))
        return cases

    control = controls.__getitem__ if check.control else None
    return replace(check, make_cases=make_cases, control=control)


def _without_equal_distances(case: Case) -> Case:
    """Move each row a little farther out than the one before."""
    nudges = np.arange(1, len(case.data) + 1)[:, None] / 256
    return case.but(data=case.data + np.where(case.data < case.x, -nudges, nudges))


def _without_tied_vote(case: Case) -> Case:
    """Have one neighbor change sides."""
    rows, labels = model.search(case)[0], case.labels.copy()
    winner, rival, *_ = model.leaders(labels[rows])
    labels[rows[labels[rows] == rival][0]] = winner
    return case.but(labels=labels)


def _with_spare_row(case: Case) -> Case:
    return case.but(
        data=np.vstack([case.data, case.x + 50]),
        labels=np.append(case.labels, 0),
        targets=np.append(case.targets, 0),
    )


def _with_digit_labels(case: Case) -> Case:
    return case.but(labels=np.unique(case.labels, return_inverse=True)[1])


ORDINARY = Check("ordinary inputs", inputs.ordinary)
PIXELS = Check(
    "uint8 pixels",
    inputs.pixels,
    lambda case: inputs.as_type(case, np.int64),
    [
        Mistake(
            "uint8 wrap-around",
            "The same numbers work as int64. A uint8 holds only 0 to 255, so 3 - 16 gives 243 "
            "and 16 * 16 gives 0. Convert with .astype(float) before any arithmetic.",
        )
    ],
    points=2,
)
FRACTIONS = Check(
    "fractions",
    inputs.fractions,
    lambda case: case.but(data=case.data * 4, x=case.x * 4),
    [
        Mistake(
            "whole numbers assumed",
            "It works once the points are scaled to whole numbers. Are they turned into integers?",
        )
    ],
)
EQUAL_DISTANCES = Check(
    "equal distances",
    inputs.equal_distances,
    _without_equal_distances,
    [
        Mistake(
            "equal distances",
            "It works once no two rows are equally far. A distance does not identify a row, "
            "so sort the row numbers, and keep exactly as many as are asked for.",
        )
    ],
    has_ties=True,
)
TIED_VOTES = Check(
    "tied votes",
    inputs.tied_votes,
    _without_tied_vote,
    [Mistake("tied vote", "It works once one label leads. On a tie, return any one of the tied.")],
    has_ties=True,
)
EVERY_ROW = Check(
    "every row a neighbor",
    inputs.every_row,
    _with_spare_row,
    [
        Mistake(
            "no row to spare",
            "np.argpartition counts from 0, so the last neighbor has place n - 1, not n.",
            symptom=r"kth\(=\d+\) out of bounds",
        ),
        Mistake("no row to spare", "It works only if some row is left over as no neighbor."),
    ],
)
LARGE_LABELS = Check(
    "labels above 9",
    inputs.large_labels,
    _with_digit_labels,
    [
        Mistake(
            "labels assumed 0 to 9",
            "It works once the labels are renamed 0, 1, 2. Count the labels that occur, "
            "whatever they are.",
        )
    ],
)
WORD_LABELS = Check(
    "words as labels",
    inputs.word_labels,
    _with_digit_labels,
    [Mistake("labels assumed numbers", "It works once the words are replaced by numbers.")],
)
