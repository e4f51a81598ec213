"""Mistakes in choosing the neighbors and reporting them."""

import numpy as np

from knn_scratch.classroom.catalog.model import Step, ranked
from knn_scratch.classroom.exercise import Mistake


def _fixed(count: int) -> Step:
    return lambda d, _: ranked(d)[:count]


def _deleting(d: np.ndarray, n: int) -> list[int]:
    nearest = ranked(d)[:n]
    return [row - np.sum(nearest[:place] < row) for place, row in enumerate(nearest)]


SELECTING = (
    Mistake(
        "farthest rows",
        "It takes the largest distances. Sort from small to large, and keep the start.",
        "select",
        [lambda d, n: ranked(-d)[:n], lambda d, n: ranked(d)[-n:]],
    ),
    Mistake(
        "nearest skipped",
        "It leaves out the very nearest. The point is new, so that neighbor counts like any other.",
        "select",
        [
            lambda d, n: ranked(d)[1 : n + 1],
            lambda d, n: ranked(d)[1:n],
            lambda d, n: ranked(d)[np.sum(d == 0) :][:n],
        ],
    ),
    Mistake(
        "too few neighbors",
        "It keeps one neighbor fewer than it is asked for. Look at where the slice or loop ends.",
        "select",
        [lambda d, n: ranked(d)[: n - 1], lambda d, n: ranked(d)[: max(n - 1, 1)]],
    ),
    Mistake(
        "too many neighbors",
        "It keeps more neighbors than it is asked for. Keep exactly that many, even on a tie.",
        "select",
        [
            lambda d, n: ranked(d)[: n + 1],
            lambda d, _: ranked(d),
            lambda d, n: ranked(d)[: np.sum(d <= np.sort(d)[n - 1])],
        ],
    ),
    Mistake(
        "fixed n",
        "It uses the same number of neighbors whatever it is asked for. Use the argument.",
        "select",
        [_fixed(count) for count in range(1, 12)],
    ),
    Mistake(
        "n overwritten",
        "It keeps all rows but one. Does a loop reuse the name of the number of neighbors?",
        "select",
        [lambda d, _: ranked(d)[:-1]],
    ),
    Mistake(
        "only the last neighbor",
        "It picks the single row at that place in the order. Take all the rows up to that place.",
        "select",
        [lambda d, n: ranked(d)[n - 1 : n]],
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
        [lambda d, n: [d.tolist().index(each) for each in np.sort(d)[:n]]],
    ),
    Mistake(
        "rows not sorted",
        "It takes the first rows, whatever their distances. Was the sorted order thrown away, "
        "or does one sum run on from row to row?",
        "select",
        [lambda _, n: range(n)],
    ),
    Mistake(
        "ranks for rows",
        "It asks what place each row has. You need the reverse: which row has each place.",
        "select",
        [lambda d, n: ranked(ranked(d))[:n]],
    ),
    Mistake(
        "a row never tried",
        "The first or the last training row is never a neighbor. Look at the ends of the loop.",
        "select",
        [lambda d, n: ranked(d[:-1])[:n], lambda d, n: ranked(d[1:])[:n] + 1],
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
