"""Mistakes in measuring distances, choosing the neighbors and reporting them."""

from functools import partial

import numpy as np

from knn_scratch import distances
from knn_scratch.classroom.catalog.model import Step, ranked
from knn_scratch.classroom.exercise import Mistake


def _of_gaps(combine: Step) -> Step:
    return lambda data, x: combine(data - x)


def _columns(part: slice) -> Step:
    return lambda points: points[..., part]


def _fixed(count: int) -> Step:
    return lambda d, _: ranked(d)[:count]


def _deleting(d: np.ndarray, n: int) -> list[int]:
    nearest = ranked(d)[:n]
    return [row - np.sum(nearest[:place] < row) for place, row in enumerate(nearest)]


def _metric(what: str, *variants: Step) -> Mistake:
    advice = f"It {what}. Square each difference, add the squares, and take the square root."
    return Mistake("wrong metric", advice, "metric", variants)


def _cosine(data: np.ndarray, x: np.ndarray) -> np.ndarray:
    return np.asarray(1 - data @ x / np.linalg.norm(data, axis=1) / np.linalg.norm(x)).round(9)


def _in_int16(root: Step) -> Step:
    return _of_gaps(lambda gaps: root(((gaps**2 + 2**15) % 2**16 - 2**15).sum(1)))


MEASURING = (
    _metric(
        "adds the differences without squaring them (the Manhattan distance)",
        distances.manhattan,
        _of_gaps(lambda gaps: np.sqrt(abs(gaps).sum(1))),
    ),
    _metric("takes only the largest difference (the Chebyshev distance)", distances.chebyshev),
    _metric("compares directions (the cosine distance)", _cosine),
    _metric("multiplies the points (the dot product)", np.matmul, lambda data, x: -data @ x),
    _metric("counts the features that differ", distances.hamming),
    _metric("cubes the differences", partial(distances.minkowski, p=3)),
    _metric(
        "adds differences that still have their signs, so they cancel",
        _of_gaps(lambda gaps: gaps.sum(1)),
        _of_gaps(lambda gaps: -gaps.sum(1)),
        _of_gaps(lambda gaps: abs(gaps.sum(1))),
    ),
    _metric("adds the two points in place of subtracting", lambda a, b: distances.euclidean(a, -b)),
    _metric(
        "squares the points, not their differences",
        lambda data, x: np.sqrt(abs((data**2 - x**2).sum(1))),
        lambda data, x: np.sqrt(abs(data**2 - x**2).sum(1)),
        lambda data, x: abs(np.linalg.norm(data, axis=1) - np.linalg.norm(x)),
    ),
    Mistake(
        "wrong axis",
        "It adds over the samples, which gives one number for each feature. Add the other way.",
        "metric",
        [_of_gaps(lambda gaps: np.linalg.norm(gaps, axis=0))],
    ),
    Mistake(
        "only some features",
        "Some features do not count toward the distance. Add over all, however many there are.",
        "features",
        [_columns(slice(stop)) for stop in (1, 2, 3, 4, -1, 28, 256)]
        + [_columns(part) for part in (slice(1, None), slice(-1, None), slice(None, None, 2))],
    ),
    Mistake(
        "whole numbers assumed",
        "Converting to an integer type turns 2.5 into 2. Convert to float.",
        "features",
        [np.trunc],
    ),
    Mistake(
        "distances rounded",
        "The distances lose their fractions, as happens in an integer array. Keep them as floats.",
        "metric",
        [lambda a, b, cut=cut: cut(distances.euclidean(a, b)) for cut in (np.trunc, np.round)],
    ),
    Mistake(
        "int16 overflow",
        "A squared pixel difference can be 65,025, and int16 ends at 32,767. Convert to float.",
        "metric",
        # Code that takes no root sorts a negative sum first; code that does gets nan, sorted last.
        [_in_int16(np.sqrt), _in_int16(lambda sums: np.sign(sums) * np.sqrt(abs(sums)))],
    ),
)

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
        "It takes the first rows, whatever their distances. Was the sorted order thrown away?",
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
