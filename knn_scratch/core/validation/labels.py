"""Check what comes one per row: labels, targets and weights."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from knn_scratch.core.validation.numbers import as_numbers
from knn_scratch.errors import InputError


def as_labels(values: Any, name: str, n_rows: int) -> np.ndarray:
    """Return one label per row, with shape (rows,), each still equal to what went in."""
    _require(values, name)
    if getattr(values, "_mask", None) is not None and np.ma.is_masked(values):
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


def as_label_columns(values: Any, name: str, n_rows: int) -> list[np.ndarray]:
    """Return one array of labels (rows,) for each column of `values`. Usually there is one."""
    if isinstance(values, list | tuple):
        values = _sequence_as_array(values)
    elif hasattr(values, "toarray"):
        values = values.toarray()
    elif values is not None:
        values = np.asanyarray(values)
    columns = values.T if np.ndim(values) == 2 and values.shape[1] > 1 else [values]
    return [as_labels(column, name, n_rows) for column in columns]


def check_classes(labels: np.ndarray, name: str) -> None:
    """Refuse `labels` (n,) that are measurements. A vote among those means nothing."""
    if labels.dtype.kind == "O":
        labels = np.array([label for label in labels if isinstance(label, float | np.floating)])
    if labels.dtype.kind == "f" and (fractional := labels != labels.round()).any():
        raise InputError(
            f"Unknown label type: {name} is continuous, with values such as "
            f"{labels[fractional][0]:g}. To predict a quantity, use KNeighborsRegressor or "
            f"RadiusNeighborsRegressor; if these are classes, give them as text."
        )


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
    if types == {np.ndarray}:  # a list of rows
        return _sequence_as_array([row.tolist() for row in values])
    if types == {list} and len(set(map(len, values))) == 1:
        return np.array([_sequence_as_array(column) for column in zip(*values, strict=True)]).T
    if len(types) == 1 and (
        types <= {bool, int, float, str, bytes} or isinstance(values[0], np.generic)
    ):
        array = np.asarray(values)
        if array.tolist() == list(values):
            return array
    return np.fromiter(values, dtype=object, count=len(values))
