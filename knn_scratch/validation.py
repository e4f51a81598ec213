"""Turn what a user passes into clean arrays, or say exactly what is wrong with it."""

from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from knn_scratch.errors import InputError

LARGEST_FLOAT = 1e290  # leaves room for any distance between such values
LARGEST_INTEGER = 2**53  # beyond it, float64 cannot tell neighboring integers apart


def as_matrix(values: ArrayLike, name: str) -> np.ndarray:
    """Return finite numbers with shape (rows, features), without a copy where possible."""
    array = _as_numbers(values, name)
    if array.size == 0:
        raise InputError(
            f"{name} is empty (shape {array.shape}); it needs at least one row and one feature."
        )
    if array.ndim != 2:
        remedy = (
            f"flatten each sample with {name}.reshape(len({name}), -1)"
            if array.ndim > 2
            else "use reshape(1, -1) for one sample, or reshape(-1, 1) for one feature"
        )
        raise InputError(
            f"{name} must be 2-D, one sample per row, but has shape {array.shape}; {remedy}."
        )
    return array


def as_queries(values: ArrayLike, name: str, n_features: int) -> np.ndarray:
    """Return a matrix (queries, features) as wide as the training data."""
    queries = as_matrix(values, name)
    if queries.shape[1] != n_features:
        raise InputError(
            f"{name} has {queries.shape[1]} features, but the training data has {n_features}; "
            "give both the same columns."
        )
    return queries


def as_point(values: ArrayLike, name: str, n_features: int) -> np.ndarray:
    """Return one sample (features,) as a matrix (1, features)."""
    point = _as_numbers(values, name)
    if point.shape not in ((n_features,), (1, n_features)):
        raise InputError(
            f"{name} must be one sample with the training data's {n_features} features, but has "
            f"shape {point.shape}; pass a single row, and flatten an image with ravel()."
        )
    return point.reshape(1, n_features)


def as_neighbor_count(k: object, name: str, n_rows: int) -> int:
    """Return `k` as an int from 1 to `n_rows`."""
    if isinstance(k, bool) or not isinstance(k, Integral):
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


def as_labels(values: Any, name: str, n_rows: int) -> np.ndarray:
    """Return one label per row, with shape (rows,), each still equal to what went in."""
    if np.ma.is_masked(values):
        raise InputError(f"{name} has masked entries; label those rows or drop them.")
    labels = _sequence_as_array(values) if isinstance(values, list | tuple) else np.asarray(values)
    if labels.ndim == 2 and labels.shape[1] == 1:  # OpenCV's examples use a column
        labels = labels[:, 0]
    if labels.ndim != 1:
        raise InputError(f"{name} must be 1-D, one label per row, but has shape {labels.shape}.")
    if len(labels) != n_rows:
        raise InputError(
            f"{name} has {len(labels)} labels for {n_rows} rows; give each row one label."
        )
    if labels.dtype.kind in "fmMO":
        try:
            missing = labels != labels  # true only of NaN and NaT
        except TypeError as error:  # pandas.NA will not even be compared
            raise InputError(f"{name} has a missing label; label that row or drop it.") from error
        if missing.any():
            raise InputError(
                f"{name} is missing (NaN) at row {missing.argmax()}; label that row or drop it."
            )
    return labels


def _sequence_as_array(values: list[Any] | tuple[Any, ...]) -> np.ndarray:
    """Convert a list of labels without numpy's coercions, such as [1, "a"] to ["1", "a"]."""
    types = set(map(type, values))
    if types == {list} and len(set(map(len, values))) == 1:
        return np.array([_sequence_as_array(column) for column in zip(*values, strict=True)]).T
    if len(types) == 1 and (
        types <= {bool, int, float, str, bytes} or isinstance(values[0], np.generic)
    ):
        array = np.asarray(values)
        if array.tolist() == list(values):
            return array
    return np.fromiter(values, dtype=object, count=len(values))


def _as_numbers(values: ArrayLike, name: str) -> np.ndarray:
    """Return an array of integers, float32 or float64 that float64 arithmetic can handle."""
    if np.ma.is_masked(values):
        raise InputError(f"{name} has masked entries; fill them in or drop those rows.")
    try:
        array = np.asarray(values)
    except ValueError as error:
        raise InputError(
            f"{name} is ragged; give every row the same number of features."
        ) from error
    if array.dtype.kind == "O":
        array = _unbox(array, name)
    if array.dtype.kind == "b":
        return array.astype(np.uint8)
    if array.dtype.kind not in "iuf":
        found = "text" if array.dtype.kind in "UST" else f"{array.dtype} values"
        raise InputError(
            f"{name} must hold real numbers, but holds {found}; convert or drop those columns."
        )
    if array.dtype.kind == "f" and array.itemsize == 2:
        array = array.astype(np.float32)
    if array.size and (array.dtype.kind == "f" or array.itemsize == 8):
        _check_range(array, name)
    return array.astype(np.float64) if array.itemsize > 8 else array


def _unbox(array: np.ndarray, name: str) -> np.ndarray:
    """Convert an array of Python objects, as a data frame of mixed types gives, to float64."""
    cells = array.ravel().tolist()
    if any(isinstance(cell, list | tuple | np.ndarray) for cell in cells):
        raise InputError(
            f"{name} is ragged or nested; make it a table with one number in each cell."
        )
    for cell in cells:
        if isinstance(cell, Integral) and abs(int(cell)) > LARGEST_INTEGER:
            raise _too_large_an_integer(name)
    try:
        return array.astype(np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be a dense table of real numbers: {error}.") from error


def _check_range(array: np.ndarray, name: str) -> None:
    if array.dtype.kind == "f" and array.size > 2**16:
        lines = array.T if np.isfortran(array) else array
        with np.errstate(all="ignore"):
            if np.isfinite(np.vecdot(lines, lines)).all():
                return  # finite squares prove it in one pass over a large array
    largest = max(-float(array.min()), float(array.max()))  # NaN if any value is
    if array.dtype.kind != "f":
        if (
            largest >= LARGEST_INTEGER
            and max(-int(array.min()), int(array.max())) > LARGEST_INTEGER
        ):
            raise _too_large_an_integer(name)
    elif not largest <= LARGEST_FLOAT:
        bad = np.argwhere(~np.isfinite(array))
        if len(bad) == 0:
            raise InputError(
                f"{name} exceeds {LARGEST_FLOAT:g}, where distances overflow; scale it down."
            )
        what = "NaN" if np.isnan(array[tuple(bad[0])]) else "infinity"
        raise InputError(
            f"{name} contains {what} at index {bad[0].tolist()}; replace it or drop that row."
        )


def _too_large_an_integer(name: str) -> InputError:
    return InputError(
        f"{name} has integers beyond 2**53, which float64 distances cannot tell apart; "
        "subtract a common offset, or convert to float to accept the rounding."
    )
