"""Mistakes in choosing the neighbors and reporting them."""

import numpy as np

from knn_scratch.classroom.tasks.model import ranked
from knn_scratch.classroom.tasks.task import Mistake, Step


def _fixed(count: int) -> list[Step]:
    """With too few rows, a slice takes them all, and a loop fails."""
    return [lambda d, _: ranked(d)[:count], lambda d, _: ranked(d)[np.arange(count)]]


def _deleting(d: np.ndarray, k: int) -> list[int]:
    nearest = ranked(d)[:k]
    return [row - np.sum(nearest[:place] < row) for place, row in enumerate(nearest)]


def _ranks(d: np.ndarray, k: int) -> np.ndarray:
    if len(np.unique(d)) < len(d):
        raise ValueError("Equal distances can be ranked in many ways.")
    return ranked(ranked(d))[:k]


SELECTING = (
    Mistake(
        "farthest rows",
        "It takes the largest distances. Sort from small to large, and keep the start.",
        "select",
        [lambda d, k: ranked(-d)[:k], lambda d, k: ranked(d)[-k:]],
    ),
    Mistake(
        "nearest skipped",
        "It leaves out the very nearest. The point is new, so that neighbor counts like any other.",
        "select",
        [
            lambda d, k: ranked(d)[1 : k + 1],
            lambda d, k: ranked(d)[1:k],
            lambda d, k: ranked(d)[np.sum(d == 0) :][:k],
        ],
    ),
    Mistake(
        "too few neighbors",
        "It keeps one neighbor fewer than it is asked for. Look at where the slice or loop ends.",
        "select",
        [lambda d, k: ranked(d)[: k - 1], lambda d, k: ranked(d)[: max(k - 1, 1)]],
    ),
    Mistake(
        "too many neighbors",
        "It keeps more neighbors than it is asked for. Keep exactly that many, even on a tie.",
        "select",
        [
            lambda d, k: ranked(d)[: k + 1],
            lambda d, _: ranked(d),
            lambda d, k: ranked(d)[: np.sum(d <= np.sort(d)[k - 1])],
        ],
    ),
    Mistake(
        "fixed k",
        "It uses the same number of neighbors whatever it is asked for. "
        "Use the argument, not a constant or a global variable.",
        "select",
        [variant for count in range(1, 16) for variant in _fixed(count)],
    ),
    Mistake(
        "k overwritten",
        "It keeps all rows but one. Does a loop reuse the name of the number of neighbors?",
        "select",
        [lambda d, _: ranked(d)[:-1]],
    ),
    Mistake(
        "only the last neighbor",
        "It picks the single row at that place in the order. Take all the rows up to that place.",
        "select",
        [lambda d, k: ranked(d)[k - 1 : k]],
    ),
    Mistake(
        "rows shifted",
        "Deleting a distance renumbers the rows after it. Set it to infinity instead.",
        "select",
        [_deleting],
    ),
    Mistake(
        "row repeated on ties",
        "Looking a distance up, as list.index or match does, finds the first of equal rows "
        "every time. Sort the row numbers by their distances instead.",
        "select",
        [lambda d, k: [d.tolist().index(each) for each in np.sort(d)[:k]]],
    ),
    Mistake(
        "rows not sorted",
        "It takes the first rows, whatever their distances. Was the sorted order thrown away, "
        "or does one sum run on from row to row?",
        "select",
        [lambda _, k: range(k)],
    ),
    Mistake(
        "ranks for rows",
        "It asks what place each row has. You need the reverse: which row has each place.",
        "select",
        [_ranks],
    ),
    Mistake(
        "a row never tried",
        "The first or the last training row is never a neighbor. Look at the ends of the loop.",
        "select",
        [lambda d, k: ranked(d[:-1])[:k], lambda d, k: ranked(d[1:])[:k] + 1],
    ),
)


def _reported(name: str, what: str, *variants: Step) -> Mistake:
    advice = f"It returns the neighbors' {what}. Return their positions in the training data."
    return Mistake(name, advice, "report", variants)


REPORTING = (
    _reported("labels as rows", "labels", lambda rows, _, case: case.labels[rows]),
    _reported("distances as rows", "distances", lambda _, d, __: d, lambda _, d, __: d**2),
    _reported(
        "pairs as rows",
        "rows paired with their distances",
        lambda rows, d, _: np.c_[d, rows],
        lambda rows, d, _: np.c_[rows, d],
        lambda rows, d, _: np.c_[d**2, rows],
    ),
    _reported("points as rows", "features", lambda rows, _, case: case.data[rows]),
)

FROM_ONE = Mistake(
    "1-based rows",
    "Each row number is one too high. Python counts from 0.",
    "report",
    [lambda rows, *_: rows + 1],
)

R_COUNTS_FROM_ONE = "R counts from 1: x[0] is nothing, and order() already gives positions."


def _along_rows(data: np.ndarray, x: np.ndarray) -> np.ndarray:
    """Measure each feature as if it were a sample, repeating the shorter vector as R does."""
    length = max(data.shape)
    gaps = [np.resize(feature, length) - np.resize(x, length) for feature in data.T]
    # Past the end R answers NA. A tie there keeps such inputs out of the evidence.
    return np.append(np.linalg.norm(gaps, axis=1), [np.inf] * length)


def _recycled_down_columns(data: np.ndarray, x: np.ndarray) -> np.ndarray:
    return np.asarray(np.linalg.norm(data - np.resize(x, data.T.shape).T, axis=1))


SEARCHING_IN_R = (
    Mistake(
        "rows for columns",
        "It measures along the wrong side of the table. Is a sample a row here, or a column?",
        "metric",
        [_along_rows],
    ),
    Mistake(
        "recycled down the columns",
        "A matrix minus a vector runs down the columns, but here each sample is a row. "
        "Use sweep(), or transpose the matrix first.",
        "metric",
        [_recycled_down_columns],
    ),
    Mistake(
        "0-based rows",
        f"{R_COUNTS_FROM_ONE} So 0:(k - 1) and 1:k - 1 both give one neighbor too few; use 1:k.",
        "select",
        [lambda d, k: ranked(d)[: k - 1]],
    ),
)

OFF_BY_ONE_IN_R = Mistake(
    "0-based rows",
    f"Each position is off by one. {R_COUNTS_FROM_ONE}",
    "report",
    [lambda rows, *_: rows, lambda rows, *_: rows + 2],
)
