"""The formula of each distance. Every distance that the kit reports is computed here.

Each function compares along the last axis: two arrays (..., features) give float64 (...).
A pair of rows gets the same bits whatever else is in the arrays.
"""

from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np

from knn_scratch.core.parallel import unbuffered
from knn_scratch.errors import InputError

# numpy adds fewer numbers than this from left to right, and is much faster column by column.
FEW_FEATURES = 8
# Wider rows are added from left to right too. Zeros then cannot change the rounding,
# so a sparse row can leave them out and still get the same distance.
MANY_FEATURES = 4096
# Below this cosine distance, 1 - cos has lost too many digits to cancellation.
NEARLY_PARALLEL = 1e-6

Adder = Callable[[np.ndarray], np.ndarray]


def add_up(terms: np.ndarray) -> np.ndarray:
    """Add `terms` (..., features) along the last axis, in an order that only the width decides."""
    if terms.shape[-1] > MANY_FEATURES:
        return add_left_to_right(terms)
    return _combine(np.add, terms)


def add_left_to_right(terms: np.ndarray) -> np.ndarray:
    """Add `terms` (..., features) along the last axis, one after another."""
    # numpy may add in any order, but must subtract in this one.
    return np.asarray(0 - np.subtract.reduce(terms, axis=-1, initial=0))


# Distances made of the gaps |a - b|


def euclidean(a: np.ndarray, b: np.ndarray, add: Adder = add_up) -> np.ndarray:
    """Return the straight-line distance.

    >>> euclidean(np.uint8([[3, 0], [6, 4]]), np.uint8([6, 4]))
    array([5., 0.])
    """
    if _both_bytes(a, b):
        return np.asarray(np.sqrt(squared_euclidean(a, b)))
    return _length_of_difference(a, b, lambda gaps: add(np.square(gaps, out=gaps)))


def squared_euclidean(a: np.ndarray, b: np.ndarray, add: Adder = add_up) -> np.ndarray:
    """Return the sum of the squared gaps."""
    gaps = _gaps(a, b)
    if gaps.dtype == np.uint8:
        gaps = gaps.astype(np.float32)
        return _dot_of_bytes(gaps, gaps)
    with np.errstate(over="ignore", under="ignore"):
        return add(np.square(gaps, out=gaps))


def manhattan(a: np.ndarray, b: np.ndarray, add: Adder = add_up) -> np.ndarray:
    """Return the sum of the gaps."""
    gaps = _gaps(a, b)
    if gaps.dtype == np.uint8:
        return _dot_of_bytes(gaps.astype(np.float32), np.ones(gaps.shape[-1], np.float32))
    return add(gaps)


def chebyshev(a: np.ndarray, b: np.ndarray, add: Adder = add_up) -> np.ndarray:
    """Return the largest gap. Nothing is added, so `add` makes no difference."""
    return _combine(np.maximum, _gaps(a, b)).astype(np.float64, copy=False)


def minkowski(
    a: np.ndarray,
    b: np.ndarray,
    add: Adder = add_up,
    *,
    p: float,
    scales: np.ndarray | None = None,
) -> np.ndarray:
    """Return the p-th root of the sum of the gaps' p-th powers.

    With `scales` (features,), each gap is first multiplied by its feature's scale.
    """
    gaps = _gaps(a, b).astype(np.float64, copy=False)
    with np.errstate(all="ignore"):
        if scales is not None:
            gaps *= scales
        if p == np.inf:
            return _combine(np.maximum, gaps)
        if p != 3:
            total = add(gaps**p)
        elif scales is None and _both_bytes(a, b):  # nothing rounds, so any order of adding will do
            total = np.asarray(np.vecdot(np.square(gaps), gaps))
        else:
            total = add(gaps * gaps * gaps)  # multiplying is ten times faster than a power
        distances: np.ndarray = total ** (1 / p)
        unsafe = (total < 1e-280) | (total == np.inf)
        if unsafe.any():  # the powers did not fit in a float: factor out the largest gap
            largest = gaps[unsafe].max(axis=-1, initial=5e-324)
            shares = np.nan_to_num(gaps[unsafe] / largest[:, None], nan=1)
            distances[unsafe] = largest * add(shares**p) ** (1 / p)
    return distances


def mahalanobis(a: np.ndarray, b: np.ndarray, inverse_covariance: np.ndarray) -> np.ndarray:
    """Return the square root of (a - b) . inverse_covariance . (a - b)."""

    def squared_length(difference: np.ndarray) -> np.ndarray:
        # A loop, because a matrix product rounds differently for different numbers of rows.
        product = np.zeros(difference.shape)
        for feature, row in enumerate(inverse_covariance):
            product += difference[..., feature, None] * row
        squares = add_up(product * difference)
        if (squares < 0).any():
            raise InputError(
                "VI gives a negative squared distance, so it is not the inverse of a covariance "
                "matrix; use np.linalg.inv(np.cov(X, rowvar=False))."
            )
        return np.asarray(np.abs(squares))  # a sum of -0.0 is -0.0

    return _length_of_difference(a, b, squared_length)


def nan_euclidean(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Return the Euclidean distance over the features that both rows have, scaled up to all.

    Rows that have no feature in common are infinitely far apart.
    """
    difference = _difference(a, b)
    missing = np.isnan(difference)
    present = a.shape[-1] - missing.sum(axis=-1)
    difference[missing] = 0
    length = euclidean(difference, np.zeros(a.shape[-1]))
    return np.where(present > 0, length * np.sqrt(a.shape[-1] / np.maximum(present, 1)), np.inf)


def canberra(a: np.ndarray, b: np.ndarray, add: Adder = add_up) -> np.ndarray:
    """Return the sum of |a - b| / (|a| + |b|), in which 0 / 0 counts as 0."""
    sizes = np.add(np.abs(a, dtype=np.float64), np.abs(b, dtype=np.float64), order="C")
    return add(ratio(np.abs(_difference(a, b)), sizes))


def bray_curtis(a: np.ndarray, b: np.ndarray, add: Adder = add_up) -> np.ndarray:
    """Return the sum of |a - b|, divided by the sum of |a + b|."""
    return ratio(manhattan(a, b, add), add(np.abs(np.add(a, b, dtype=np.float64, order="C"))))


def hamming(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Return the share of features that differ."""
    return np.asarray((a != b).sum(axis=-1, dtype=np.uint32) / a.shape[-1])


# Distances made of angles


def cosine(a: np.ndarray, b: np.ndarray, add: Adder = add_up) -> np.ndarray:
    """Return 1 minus the cosine of the angle between the rows.

    A row of zeros has no direction. It is at 0 from other such rows, and at 1 from the rest.

    >>> cosine(np.array([[3, 3], [1, -1], [0, 0]]), np.array([1, 1]))
    array([0., 1., 1.])
    """

    def from_rows(a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return cosine_from_dots(*_dots(a, b, add), a.shape[-1])

    try:
        with np.errstate(over="raise", under="raise"):
            distances = from_rows(a, b)
    except FloatingPointError:
        with np.errstate(under="ignore"):
            distances = from_rows(_near_one(a)[0], _near_one(b)[0])
    parallel = distances == 0
    if parallel.any():
        # 1 - cos is also half the squared distance between unit vectors, which does not cancel.
        a, b = (unit_vectors(rows[parallel], add) for rows in np.broadcast_arrays(a, b))
        distances[parallel] = squared_euclidean(a, b, add) / 2
    return distances


def correlation(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Return 1 minus the correlation between the two rows' values."""
    return cosine(centered(a), centered(b))


def haversine(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Return the angle between two places on a globe, given as (latitude, longitude) in radians."""
    with np.errstate(under="ignore"):
        sines = np.sin(_difference(a, b) / 2) ** 2
        cosines = np.cos(a[..., 0].astype(np.float64)) * np.cos(b[..., 0].astype(np.float64))
        half_chord = np.sqrt((sines[..., 0] + cosines * sines[..., 1]).clip(0, 1))
    return np.asarray(2 * np.arcsin(half_chord))


def unit_vectors(rows: np.ndarray, add: Adder = add_up) -> np.ndarray:
    """Scale `rows` (n, features) to length 1. Rows that are exactly parallel become equal."""
    with np.errstate(under="ignore"):
        scaled = np.array(rows, np.float64, order="C")
        scaled = ratio(scaled, np.abs(scaled).max(axis=-1, keepdims=True))
        return ratio(scaled, np.sqrt(add(scaled * scaled))[:, None])


def centered(rows: np.ndarray) -> np.ndarray:
    """Subtract each row's own mean. A constant row becomes exactly zero."""
    shifted: np.ndarray = np.subtract(rows, rows[..., :1], dtype=np.float64, order="C")
    shifted -= (add_up(shifted) / rows.shape[-1])[..., None]
    return shifted


# Distances that need only the dot products a.b, a.a and b.b, and the number of features


def euclidean_from_dots(ab: np.ndarray, aa: np.ndarray, bb: np.ndarray, n: int) -> np.ndarray:
    """Return the Euclidean distance. This cancels, so it is exact only for whole numbers."""
    return np.asarray(np.sqrt(squared_euclidean_from_dots(ab, aa, bb, n)))


def squared_euclidean_from_dots(
    ab: np.ndarray, aa: np.ndarray, bb: np.ndarray, n: int
) -> np.ndarray:
    """Return the squared Euclidean distance, which likewise cancels."""
    return np.asarray(np.maximum(aa + bb - 2 * ab, 0))


def cosine_from_dots(ab: np.ndarray, aa: np.ndarray, bb: np.ndarray, n: int) -> np.ndarray:
    """Return the cosine distance, or 0 if it is below `NEARLY_PARALLEL`."""
    # For whole numbers only the division rounds, so equal angles give equal distances.
    squared_cosine = ab * ab / (np.where(aa > 0, aa, 1) * np.where(bb > 0, bb, 1))
    distances = np.asarray(1 - np.copysign(np.sqrt(squared_cosine), ab))
    distances[(distances < NEARLY_PARALLEL) | ((aa == 0) & (bb == 0))] = 0
    return distances


def between_sets(
    formula: Callable[..., np.ndarray], a: np.ndarray, b: np.ndarray, n: int | None = None
) -> np.ndarray:
    """Apply a `formula` of dot products to rows read as yes or no: any nonzero value is a yes.

    `n` is the number of features, if some that are no in both rows have been left out.
    """
    a, b = a != 0, b != 0
    counts = (marks.sum(axis=-1, dtype=np.float64) for marks in (a & b, a, b))
    return formula(*counts, n or a.shape[-1])


# A user's own distance


def by_function(function: Callable[..., float], a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Call a user's `function` on each pair of rows, as float64 copies that it may change."""
    a, b = np.broadcast_arrays(a, b)
    distances = np.empty(a.shape[:-1])
    for pair in np.ndindex(distances.shape):
        distances[pair] = checked(function(a[pair].astype(np.float64), b[pair].astype(np.float64)))
    return distances


def checked(distance: Any) -> float:
    """Return what a user's function returned, if it can be a distance."""
    is_number = isinstance(distance, int | float | np.integer | np.floating | np.bool)
    if not is_number or not 0 <= distance < np.inf:
        raise InputError(f"The metric returned {distance!r}; it must give one finite number >= 0.")
    return abs(float(distance))  # -0.0 passes the check


# The arithmetic behind the formulas


def ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    """Divide, counting 0 / 0 as 0."""
    with np.errstate(divide="ignore", over="ignore", under="ignore"):
        return np.asarray(np.divide(top, np.where(top == 0, 1, bottom), order="C"))


def _both_bytes(a: np.ndarray, b: np.ndarray) -> bool:
    """Return whether the faster arithmetic on bytes applies. It gives the same bits."""
    return a.dtype == b.dtype == np.uint8 and 32 <= a.shape[-1] < 2**24


def _difference(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Return a - b in float64."""
    if a.shape[-1] >= FEW_FEATURES or max(a.size, b.size) < 256:
        # numpy adds in an order that depends on the layout, so always use the same layout.
        return np.asarray(np.subtract(a, b, dtype=np.float64, order="C"))
    columns = np.empty((a.shape[-1], *np.broadcast(a, b).shape[:-1]))
    a, b = a.astype(np.float64, copy=False), b.astype(np.float64, copy=False)
    with unbuffered():
        for feature, column in enumerate(columns):
            np.subtract(a[..., feature], b[..., feature], out=column)
    return columns.transpose(*range(1, columns.ndim), 0)


def _gaps(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Return |a - b|, as bytes or as float64."""
    if _both_bytes(a, b):
        gaps: np.ndarray = np.maximum(a, b)  # a plain subtraction of bytes would wrap around
        gaps -= np.minimum(a, b)
        return gaps
    difference = _difference(a, b)
    return np.asarray(np.abs(difference, out=difference))


def _combine(operation: np.ufunc, values: np.ndarray) -> np.ndarray:
    """Combine the features of `values` (..., features) with `operation`."""
    if values.shape[-1] >= FEW_FEATURES or values.size < 256:
        return np.asarray(operation.reduce(values, axis=-1))
    return reduce(operation, (values[..., feature] for feature in range(values.shape[-1])))


def _length_of_difference(a: np.ndarray, b: np.ndarray, squared_length: Adder) -> np.ndarray:
    """Return the square root of `squared_length(a - b)`, even if the squares do not fit."""
    try:
        with np.errstate(over="raise", under="raise"):
            return np.asarray(np.sqrt(squared_length(_difference(a, b))))
    except FloatingPointError:
        with np.errstate(over="ignore", under="ignore"):
            scaled, exponent = _near_one(_difference(a, b))
            return np.asarray(np.ldexp(np.sqrt(squared_length(scaled)), exponent))


def _near_one(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Divide each row by 2 ** exponent, so that its largest value is near 1; return both.

    Dividing by a power of two changes no digits.
    """
    rows = np.asarray(rows, np.float64, order="C")
    _, exponent = np.frexp(np.abs(rows).max(axis=-1))
    return np.ldexp(rows, -exponent[..., None]), exponent


def _dots(a: np.ndarray, b: np.ndarray, add: Adder) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return a . b, a . a and b . b in float64."""
    if _both_bytes(a, b):
        a, b = a.astype(np.float32), b.astype(np.float32)
        return _dot_of_bytes(a, b), _dot_of_bytes(a, a), _dot_of_bytes(b, b)
    a, b = (np.asarray(rows, np.float64, order="C") for rows in (a, b))
    return add(np.multiply(a, b, order="C")), add(a * a), add(b * b)


def _dot_of_bytes(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Return a . b for float32 arrays of byte values. float32 is exact for sums below 2**24."""
    sums = np.asarray(np.vecdot(a, b), np.float64)
    if sums.max(initial=0) >= 2**24:
        return np.asarray((a * b).sum(axis=-1, dtype=np.float64))
    return sums
