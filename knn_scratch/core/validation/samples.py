"""Check training rows and queries."""

from itertools import zip_longest
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from knn_scratch.core.storage import Rows, SparseRows
from knn_scratch.core.validation.numbers import as_numbers
from knn_scratch.errors import InputError, InputTypeError


def as_rows(values: Any, name: str, allow_nan: bool = False, keep_zeros: bool = False) -> Rows:
    """Return `as_matrix`, or for one of scipy's sparse matrices, a copy in one standard form."""
    if not hasattr(values, "tocsr"):
        return as_matrix(values, name, allow_nan)
    if keep_zeros and values.format in ("bsr", "dia", "dok"):
        raise InputTypeError(
            f"The {values.format} format is not supported due to its handling of explicit zeros, "
            f"which are distances here; build {name} as a CSR matrix."
        )
    _check_shape(values.shape, name)
    matrix = values.tocsr(copy=True)
    matrix.sum_duplicates()
    matrix.data = as_numbers(matrix.data, name, allow_nan).astype(np.float64, copy=False)
    if not keep_zeros:
        matrix.eliminate_zeros()
    return SparseRows(matrix)


def as_matrix(values: ArrayLike, name: str, allow_nan: bool = False) -> np.ndarray:
    """Return finite numbers with shape (rows, features), without a copy where possible."""
    array = as_numbers(values, name, allow_nan)
    _check_shape(array.shape, name)
    return array


def as_queries(
    values: ArrayLike, name: str, n_features: int, user: str = "the search"
) -> np.ndarray:
    """Return a matrix (queries, features) as wide as the training data."""
    queries = as_matrix(values, name)
    check_same_width(queries, name, n_features, user)
    return queries


def as_point(values: ArrayLike, name: str, n_features: int, allow_nan: bool = False) -> np.ndarray:
    """Return one sample (features,) as a matrix (1, features)."""
    point = as_numbers(values.toarray() if hasattr(values, "toarray") else values, name, allow_nan)
    if point.shape not in ((n_features,), (1, n_features)):
        raise InputError(
            f"{name} must be one sample with the training data's {n_features} features, but has "
            f"shape {point.shape}; pass a single row, and flatten an image with ravel()."
        )
    return point.reshape(1, n_features)


def column_names(values: object) -> list[Any] | None:
    """Return the column names of a data frame, or of one row taken from it."""
    names = getattr(values, "columns", getattr(values, "index", None))
    return None if names is None or callable(names) else list(names)


def check_same_columns(values: object, expected: list[Any] | None) -> None:
    """Refuse named columns that are not the training data's, in the same order."""
    names = column_names(values) if expected else None
    if expected and names and names != expected:
        place = next(n for n, pair in enumerate(zip_longest(names, expected)) if pair[0] != pair[1])
        raise InputError(
            f"From column {place} on, the query has {names[place : place + 3]} where the "
            f"training data has {expected[place : place + 3]}; "
            "select the same columns, in the same order."
        )


def check_same_width(queries: Rows, name: str, n_features: int, user: str) -> None:
    """Refuse queries that are not as wide as the training data."""
    if queries.shape[1] != n_features:
        raise InputError(
            f"{name} has {queries.shape[1]} features, but {user} is expecting {n_features} "
            "features as input; give it the same columns as the training data."
        )


def check_width(n_features: int, parameter: str, rows: Rows) -> None:
    """Refuse rows that do not fit a metric's `parameter`, which is for `n_features`."""
    if rows.shape[1] != n_features:
        raise InputError(
            f"{parameter} is for {n_features} features, but the data have {rows.shape[1]}; "
            f"compute {parameter} from the columns of the training data."
        )


def check_places(rows: Rows) -> None:
    """Refuse rows that are not a latitude and a longitude in radians."""
    if rows.shape[1] != 2:
        raise InputError(
            f"The haversine distance needs 2 features, but the data have {rows.shape[1]}; "
            "give the latitude and the longitude."
        )
    latitude, longitude = (np.abs(column, dtype=np.float64).max() for column in rows[:].T)
    if latitude > np.pi / 2 + 1e-6 or longitude > 2 * np.pi + 1e-6:
        raise InputError(
            f"The latitudes reach {latitude:g} and the longitudes {longitude:g}, which are not "
            "radians on a globe; put the latitude first, and convert degrees with np.radians."
        )


def check_distances(rows: Rows) -> None:
    """Refuse precomputed distances that are negative."""
    values = rows.matrix.data if isinstance(rows, SparseRows) else rows[:]
    if (lowest := values.min(initial=0)) < 0:
        raise InputError(
            f"Negative values in data passed to precomputed distance matrix: the lowest is "
            f"{lowest:g}. Give distances, not similarities, and clip rounding errors to 0."
        )


def _check_shape(shape: tuple[int, ...], name: str) -> None:
    if len(shape) == 2 and shape[0] and not shape[1]:
        raise InputError(
            f"{name} is empty: it has 0 feature(s) (shape={shape}) "
            "while a minimum of 1 is required."
        )
    if 0 in shape:
        raise InputError(f"{name} is empty (shape {shape}); it needs at least one row.")
    if len(shape) != 2:
        remedy = (
            f"flatten each sample with {name}.reshape(len({name}), -1)"
            if len(shape) > 2
            else "use reshape(1, -1) for one sample, or reshape(-1, 1) for one feature"
        )
        raise InputError(
            f"{name} must be 2-D, one sample per row, but has shape {shape}. "
            f"Reshape your data: {remedy}."
        )
