"""Mistakes in measuring distances."""

from functools import partial

import numpy as np

from knn_scratch.classroom.tasks.task import Case, Mistake, Step
from knn_scratch.core import distances


def _of_gaps(combine: Step) -> Step:
    return lambda data, x: combine(data - x)


def _columns(part: slice) -> Step:
    return lambda points: points[..., part]


def _metric(what: str, *variants: Step) -> Mistake:
    advice = f"It {what}. Square each difference, add the squares, and take the square root."
    return Mistake("wrong metric", advice, "metric", variants)


def _cosine(data: np.ndarray, x: np.ndarray) -> np.ndarray:
    return np.asarray(1 - data @ x / np.linalg.norm(data, axis=1) / np.linalg.norm(x)).round(9)


def _centered(points: np.ndarray) -> np.ndarray:
    return points - points.mean() if points.size else points


def _rescaled(spread: Step) -> Step:
    return lambda data, x: np.linalg.norm((data - x) / (spread(data, axis=0) + 1e-9), axis=1)


def _with_label_column(case: Case) -> Case:
    return case.but(data=np.c_[case.data, case.labels], x=np.r_[case.x, 0])


def _rounded(cut: Step, step: float) -> Step:
    """Round distances. A `step` above 0 keeps equal ones in row order, as a stable sort does."""
    return lambda data, x: cut(distances.euclidean(data, x)) + step * np.arange(len(data))


def _in_int16(root: Step) -> Step:
    return _of_gaps(lambda gaps: root(((gaps**2 + 2**15) % 2**16 - 2**15).sum(1)))


MEASURING = (
    Mistake(
        "scaled differently",
        "The points are not scaled or centered alike. Do the same to all of them, or nothing.",
        "metric",
        [
            lambda data, x: distances.euclidean(data / 255, x),
            lambda data, x: distances.euclidean(data, x / 255),
            lambda data, x: distances.euclidean(_centered(data), _centered(x)),
            lambda data, x: distances.euclidean((data - data.mean(0)) / (data.std(0) + 1e-9), x),
        ],
    ),
    _metric(
        "adds the differences without squaring them (the Manhattan distance)",
        distances.manhattan,
        _of_gaps(lambda gaps: np.sqrt(abs(gaps).sum(1))),
    ),
    _metric("takes only the largest difference (the Chebyshev distance)", distances.chebyshev),
    _metric("compares directions (the cosine distance)", _cosine),
    _metric("multiplies the points (the dot product)", np.matmul, lambda data, x: -data @ x),
    _metric("counts the features that differ", distances.hamming),
    _metric(
        "raises the differences to another power than 2",
        *(partial(distances.minkowski, p=p) for p in (1.5, 3, 4)),
    ),
    _metric(
        "adds the differences before it squares them, or never does, so their signs cancel",
        _of_gaps(lambda gaps: gaps.sum(1)),
        _of_gaps(lambda gaps: -gaps.sum(1)),
        _of_gaps(lambda gaps: abs(gaps.sum(1))),
    ),
    _metric("adds the two points in place of subtracting", lambda a, b: distances.euclidean(a, -b)),
    _metric(
        "squares the points, not their differences",
        lambda data, x: np.sqrt(abs((data**2 - x**2).sum(1))),
        lambda data, x: np.sqrt(abs(data**2 - x**2).sum(1)),
        lambda data, x: np.sqrt(abs(data**2 - x**2)).sum(1),
        lambda data, x: abs(np.linalg.norm(data, axis=1) - np.linalg.norm(x)),
    ),
    Mistake(
        "features rescaled",
        "It rescales the features before it measures. Here the distance is that of the numbers "
        "as they are given.",
        "metric",
        [_rescaled(np.std), _rescaled(np.ptp)],
    ),
    Mistake(
        "label counted as a feature",
        "The column of labels is part of the distance. Leave it out.",
        "table",
        [_with_label_column],
    ),
    Mistake(
        "image size assumed",
        "It expects 784 features, as in MNIST. It must work with any number.",
        symptom=r"cannot reshape .* into shape .*\b(784|28, ?28)\b",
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
        [_columns(slice(stop)) for stop in (1, 2, 3, 4, -1, -2, 28, 256)]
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
        [_rounded(cut, step) for cut in (np.trunc, np.round) for step in (0, 1e-9)],
    ),
    Mistake(
        "int16 overflow",
        "A squared pixel difference can be 65,025, and int16 ends at 32,767. Convert to float.",
        "metric",
        # Code that takes no root sorts a negative sum first; code that does gets nan, sorted last.
        [_in_int16(np.sqrt), _in_int16(lambda sums: np.sign(sums) * np.sqrt(abs(sums)))],
    ),
)
