"""Check what comes one per row: labels, targets and weights."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from knn_scratch.core.validation.numbers import as_numbers
from knn_scratch.errors import InputError


def as_labels(values: Any, name: str, n_rows: int) -> np.ndarray:
    """Return one label per row, with shape (rows,), each still equal to what went in."""
    _require(values, name)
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
    if labels.dtype.kind == "f" and np.isinf(labels).any():
        raise InputError(f"{name} contains infinity; label that row or drop it.")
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


def as_targets(values: ArrayLike | None, name: str, n_rows: int) -> np.ndarray:
    """Return a float64 copy of one number, or one row of numbers, per training row."""
    _require(values, name)
    targets = as_numbers(values, name)
    if targets.ndim not in (1, 2) or len(targets) != n_rows or targets.size == 0:
        raise InputError(
            f"{name} has shape {targets.shape}; give a target for each of {n_rows} rows."
        )
    return targets.astype(np.float64)


def as_row_weights(values: ArrayLike | None, n_rows: int) -> np.ndarray | None:
    """Return a `sample_weight` (rows,), if there is one."""
    if values is None:
        return None
    weights = as_numbers(values, "sample_weight")
    if weights.shape != (n_rows,) or weights.min() < 0 or not weights.any():
        raise InputError(f"sample_weight must be {n_rows} numbers that are at least 0, not all 0.")
    return weights


def _require(values: object, name: str) -> None:
    if values is None:
        raise InputError(f"Learning requires {name} to be passed, but the target {name} is None.")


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
