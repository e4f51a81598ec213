"""Check single settings."""

from numbers import Integral, Real
from typing import Any

import numpy as np

from knn_scratch.core.validation.numbers import as_numbers
from knn_scratch.errors import InputError


def as_neighbor_count(k: object, name: str, n_rows: int) -> int:
    """Return `k` as an int from 1 to `n_rows`."""
    if isinstance(k, bool) or not isinstance(k, int | Integral):
        raise InputError(f"{name} must be an integer, such as 5, but is {k!r}.")
    count = int(k)
    if count < 1:
        raise InputError(f"{name} must be at least 1, but is {count}.")
    if count > n_rows:
        raise InputError(
            f"{name} is {count}, but the number of rows to choose from is only {n_rows}; "
            "ask for fewer neighbors or add training data."
        )
    return count


def as_radius(radius: Any, n_queries: int = 1) -> float | np.ndarray:
    """Return `radius` as a float that is at least 0, or as one for each query (queries,)."""
    if np.ndim(radius) == 1:
        if len(radius) != n_queries:
            raise InputError(f"There are {len(radius)} radii; give 1, or {n_queries}: one a query.")
        return np.array([as_radius(each) for each in radius])
    if isinstance(radius, bool) or not isinstance(radius, Real) or not float(radius) >= 0:
        raise InputError(f"radius must be a number that is at least 0, but is {radius!r}.")
    return float(radius)


def as_thread_count(n_jobs: object) -> int | None:
    """Return `n_jobs` as None or a nonzero int."""
    if n_jobs is None:
        return None
    if not isinstance(n_jobs, Integral) or n_jobs == 0:
        raise InputError(f"n_jobs is {n_jobs!r}; give a number of threads, or -1 for all cores.")
    return int(n_jobs)


def as_feature_values(values: Any, name: str, may_be_zero: bool) -> np.ndarray:
    """Return a metric's weights or variances (features,) as a float64 copy."""
    array = as_numbers(values, name).astype(np.float64)
    if array.ndim != 1 or array.size == 0:
        raise InputError(f"{name} has shape {array.shape}; give one number for each feature.")
    bad = array < 0 if may_be_zero else array <= 0
    if bad.any():
        remedy = "it must be at least 0" if may_be_zero else "drop features that do not vary"
        raise InputError(f"{name} is {array[bad][0]:g} for feature {bad.argmax()}; {remedy}.")
    return array


def as_invertible(values: Any, name: str) -> np.ndarray:
    """Return a covariance matrix, or its inverse, as a float64 copy (features, features)."""
    matrix = np.atleast_2d(as_numbers(values, name)).astype(np.float64)
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1] or matrix.size == 0:
        raise InputError(f"{name} has shape {matrix.shape}; it must be (features, features).")
    # The features' units must not decide, so scale the diagonal to 1.
    units = np.sqrt(np.abs(matrix.diagonal()))
    if not units.all() or np.linalg.matrix_rank(matrix / units / units[:, None]) < len(matrix):
        raise InputError(
            f"{name} is singular: a feature is constant, or a combination of others. "
            "Drop that feature, and compute the matrix again with np.cov(X, rowvar=False)."
        )
    return matrix
