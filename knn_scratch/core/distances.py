"""One definition of each metric. Every distance that the kit reports is computed here.

Each function compares along the last axis: (..., features) twice gives float64 (...).
"""

from collections.abc import Callable
from functools import reduce

import numpy as np

from knn_scratch.errors import InputError

# numpy adds fewer numbers than this in plain order, and does so much faster column by column.
FEW_FEATURES = 8


def euclidean(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Return the straight-line distance.

    >>> euclidean(np.uint8([[3, 0], [6, 4]]), np.uint8([6, 4]))
    array([5., 0.])
    """
    if _both_bytes(a, b):
        return np.asarray(np.sqrt(_sum_of_byte_squares(_gaps(a, b))))
    try:
        with np.errstate(over="raise", under="raise"):
            return _length(_difference(a, b))
    except FloatingPointError:
        # Scale by a power of two, which is exact, so that the squares fit.
        difference = _difference(a, b)
        _, exponent = np.frexp(_across(np.maximum, np.abs(difference)))
        with np.errstate(over="ignore", under="ignore"):
            scaled = np.ldexp(difference, -exponent[..., None], out=difference)
            return np.asarray(np.ldexp(_length(scaled), exponent))


def manhattan(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Return the sum of the gaps."""
    gaps = _gaps(a, b)
    if gaps.dtype == np.uint8:
        return np.asarray(gaps.sum(axis=-1, dtype=np.uint32), np.float64)
    return _across(np.add, gaps)


def chebyshev(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Return the largest gap."""
    return _across(np.maximum, _gaps(a, b)).astype(np.float64, copy=False)


def minkowski(a: np.ndarray, b: np.ndarray, p: float) -> np.ndarray:
    """Return the p-th root of the sum of the gaps' p-th powers."""
    gaps = _gaps(a, b).astype(np.float64, copy=False)
    with np.errstate(all="ignore"):
        powers = gaps * gaps * gaps if p == 3 else gaps**p  # multiplying is ten times faster
        total = _across(np.add, powers)
        distances: np.ndarray = total ** (1 / p)
        unsafe = (total < 1e-280) | (total == np.inf)
        if unsafe.any():  # the powers did not fit in a float: factor out the largest gap
            largest = gaps[unsafe].max(axis=-1, initial=5e-324)
            shares = gaps[unsafe] / largest[:, None]
            distances[unsafe] = largest * _across(np.add, shares**p) ** (1 / p)
    return distances


def hamming(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Return the share of features that differ."""
    return np.asarray((a != b).sum(axis=-1, dtype=np.uint32) / a.shape[-1])


def unit_vectors(rows: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Scale `rows` (n, features) to length 1, giving (n, features + 1).

    Cosine distance is half the squared Euclidean distance between these. A zero row has no
    direction, so it gets the extra axis: it is at 0 from other zero rows and at 1 from the rest.
    """
    units = np.empty((len(rows), rows.shape[1] + 1))
    units[:, -1] = lengths == 0
    with np.errstate(under="ignore"):
        np.divide(rows, np.where(lengths == 0, 1, lengths)[:, None], out=units[:, :-1])
    return units


def by_function(function: Callable[..., float], a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Call a user's `function` on each pair of rows, as float64 copies that it may change."""
    a, b = np.broadcast_arrays(a, b)
    distances = np.empty(a.shape[:-1])
    for pair in np.ndindex(distances.shape):
        distance = function(a[pair].astype(np.float64), b[pair].astype(np.float64))
        if (
            not isinstance(distance, int | float | np.integer | np.floating | np.bool)
            or not 0 <= distance < np.inf
        ):
            raise InputError(
                f"The metric returned {distance!r}; it must give one finite number >= 0."
            )
        distances[pair] = abs(distance)  # -0.0 passes the check
    return distances


def byte_gaps(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Return |a - b| for uint8 arrays, in which a plain subtraction would wrap around."""
    gaps: np.ndarray = np.maximum(a, b)
    gaps -= np.minimum(a, b)
    return gaps


def _both_bytes(a: np.ndarray, b: np.ndarray) -> bool:
    """Return whether the faster byte arithmetic applies; it gives the same bits."""
    return a.dtype == b.dtype == np.uint8 and 32 <= a.shape[-1] < 2**24


def _difference(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    if a.shape[-1] >= FEW_FEATURES:
        # numpy adds in an order that depends on the layout, so always use the same one.
        return np.asarray(np.subtract(a, b, dtype=np.float64, order="C"))
    columns = np.empty((a.shape[-1], *np.broadcast(a, b).shape[:-1]))
    for feature, column in enumerate(columns):
        np.subtract(a[..., feature], b[..., feature], out=column, dtype=np.float64)
    return columns.transpose(*range(1, columns.ndim), 0)


def _gaps(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Return |a - b|, as bytes or as float64."""
    if _both_bytes(a, b):
        return byte_gaps(a, b)
    difference = _difference(a, b)
    return np.asarray(np.abs(difference, out=difference))


def _across(operation: np.ufunc, values: np.ndarray) -> np.ndarray:
    """Combine the features with `operation`."""
    if values.shape[-1] >= FEW_FEATURES:
        return np.asarray(operation.reduce(values, axis=-1))
    return reduce(operation, (values[..., feature] for feature in range(values.shape[-1])))


def _length(vectors: np.ndarray) -> np.ndarray:
    """Return the length of each vector, overwriting `vectors`."""
    return np.asarray(np.sqrt(_across(np.add, np.square(vectors, out=vectors))))


def _sum_of_byte_squares(gaps: np.ndarray) -> np.ndarray:
    """Add in float32, which is exact for whole numbers below 2**24, and redo the larger sums."""
    gaps = gaps.astype(np.float32)
    sums: np.ndarray = np.einsum("...i,...i->...", gaps, gaps).astype(np.float64)
    too_large = sums >= 2**24
    if too_large.any():
        sums[too_large] = np.square(gaps[too_large]).sum(axis=-1, dtype=np.float64)
    return sums
