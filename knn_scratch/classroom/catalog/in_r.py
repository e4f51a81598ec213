"""The exercises in R, where each sample is a column and columns count from 1."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from knn_scratch.classroom import fairness
from knn_scratch.classroom.catalog import checks, inputs, model
from knn_scratch.classroom.catalog.distance_mistakes import MEASURING
from knn_scratch.classroom.catalog.model import Step
from knn_scratch.classroom.catalog.search_mistakes import REPORTING, SELECTING
from knn_scratch.classroom.catalog.vote_mistakes import VOTERS, VOTING
from knn_scratch.classroom.exercise import Case, Check, Exercise, Mistake
from knn_scratch.classroom.running.r_code import DataFrame

_FROM_ONE = "R counts from 1: x[0] is nothing, and order() already gives column numbers."


def _for_r(case: Case) -> Case:
    """Give points a second feature, as R drops a dimension of size 1."""
    if len(case.x) > 1:
        return case
    return case.but(data=np.pad(case.data, [(0, 0), (0, 1)]), x=np.append(case.x, 0))


def _train(case: Case) -> Any:
    return case.data.T if getattr(case, "matrix", False) else DataFrame(case.data.T)


def _columns(case: Case, report: Step = lambda rows, *_: rows + 1, **steps: Step) -> Any:
    return model.neighbors(case, report, **steps)


def _along_rows(data: np.ndarray, x: np.ndarray) -> np.ndarray:
    """Measure each feature as if it were a sample, repeating the shorter vector as R does."""
    length = max(data.shape)
    gaps = [np.resize(feature, length) - np.resize(x, length) for feature in data.T]
    # Past the end R answers NA. A tie there keeps such inputs out of the evidence.
    return np.append(np.linalg.norm(gaps, axis=1), [np.inf] * length)


def _as_label(vector: Any) -> Any:
    """Take the label out of its vector. In R, "8" == 8, and table() gives labels as strings."""
    if not isinstance(vector, list) or len(vector) > 1:
        return vector
    label = vector[0] if vector else None
    return int(label) if isinstance(label, str) and label.isdecimal() else label


_MATRIX = Check(
    "a matrix",
    lambda: [case.but(matrix=True) for case in inputs.ordinary()[:16]],
    lambda case: case.but(matrix=False),
    [
        Mistake(
            "data frame assumed",
            "The same numbers work as a data frame. sapply() and length() see the columns of a "
            "data frame, but the single cells of a matrix. Use ncol(), apply() or colSums().",
        )
    ],
)
_CHECKS = [checks.ORDINARY, _MATRIX, checks.FRACTIONS, checks.EQUAL_DISTANCES, checks.EVERY_ROW]
_SEARCHING = (
    *MEASURING,
    *SELECTING,
    Mistake(
        "rows for columns",
        "It measures the rows of my_train, but each sample is a column: my_train[, j].",
        "metric",
        [_along_rows],
    ),
    Mistake(
        "0-based rows",
        f"{_FROM_ONE} So 0:(k - 1) and 1:k - 1 both give one neighbor too few; use 1:k.",
        "select",
        [lambda d, n: model.ranked(d)[: n - 1]],
    ),
)

GET_KNN = Exercise(
    "get_knn",
    "ex11_my_knn.R",
    ("k", "my_train", "new_digit"),
    lambda case: (case.n, _train(case), case.x),
    _columns,
    partial(fairness.to_neighbors, first_row=1),
    [checks.adapted(check, _for_r) for check in _CHECKS],
    (
        *_SEARCHING,
        *REPORTING,
        Mistake(
            "0-based rows",
            f"Each column number is off by one. {_FROM_ONE}",
            "report",
            [model.unchanged, lambda rows, *_: rows + 2],
        ),
    ),
    model.distances_by_hand,
    guards_inputs=False,  # R passes copies
    instead_of_loop="colSums((as.matrix(my_train) - point)^2) measures every column at once.",
)

MY_KNN = replace(
    GET_KNN,
    name="my_knn",
    parameters=("k", "my_train", "my_labels", "test_ip"),
    arguments=lambda case: (case.n, _train(case), case.labels, case.x),
    solve=model.classify,
    objection=fairness.to_label,
    checks=[
        *GET_KNN.checks,
        *(
            checks.adapted(check, _for_r)
            for check in (checks.TIED_VOTES, checks.LARGE_LABELS, checks.WORD_LABELS)
        ),
    ],
    mistakes=(
        *_SEARCHING,
        *VOTING,
        VOTERS,
        Mistake(
            "0-based rows",
            f"It takes the labels from one place beside the neighbors'. {_FROM_ONE}",
            "voters",
            [
                lambda rows, labels: labels[rows[rows > 0] - 1],
                lambda rows, labels: labels[rows[rows < len(labels) - 1] + 1],
            ],
        ),
        Mistake(
            "0-based rows",
            "The label 0 never gets a vote. R counts from 1, so do not use a label as an index.",
            "vote",
            [lambda labels, _: model.leaders(labels[labels > 0])],
        ),
    ),
    tidy=_as_label,
)
