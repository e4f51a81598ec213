"""Convert anything array-like to numbers that float64 arithmetic can handle."""

from numbers import Integral
from typing import Any

import numpy as np

from knn_scratch.errors import InputError, InputTypeError

LARGEST_FLOAT = 1e290  # leaves room for any distance between such values
LARGEST_INTEGER = 2**53  # beyond it, float64 cannot tell neighboring integers apart


def as_numbers(values: Any, name: str, allow_nan: bool = False) -> np.ndarray:
    """Return an array of integers, float32 or float64 that float64 arithmetic can handle."""
    if getattr(values, "_mask", None) is not None and np.ma.is_masked(values):
        raise InputError(f"{name} has masked entries; fill them in or drop those rows.")
    if hasattr(values, "toarray"):
        raise InputError(f"{name} is sparse, which only the classes accept; pass {name}.toarray().")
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
    if array.dtype.kind == "c":
        raise InputError(f"Complex data not supported; split {name} into real and imaginary parts.")
    if array.dtype.kind not in "iuf":
        found = "text" if array.dtype.kind in "UST" else f"{array.dtype} values"
        raise InputError(
            f"{name} must hold real numbers, but holds {found}; convert or drop those columns."
        )
    if array.dtype.kind == "f" and array.itemsize == 2:
        array = array.astype(np.float32)
    if array.size and (array.dtype.kind == "f" or array.itemsize == 8):
        known = np.where(np.isnan(array), 0, array) if allow_nan else array
        if _may_be_large(known, name) and not isinstance(values, np.ndarray):
            # Beside floats, a large integer has just been rounded without a word. Look again.
            is_frame = hasattr(values, "astype")
            _unbox(np.array(values.astype(object) if is_frame else values, object), name)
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
        raise InputTypeError(f"{name} must be a table of real numbers: {error}.") from error


def _may_be_large(array: np.ndarray, name: str) -> bool:
    """Refuse values that float64 cannot measure; return whether any is beyond 2**53."""
    if array.dtype.kind == "f" and _sum_of_squares(array) < float(LARGEST_INTEGER) ** 2:
        return False  # the usual case, proved in one pass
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
    return largest >= LARGEST_INTEGER


def _sum_of_squares(array: np.ndarray) -> float:
    if array.size < 10_000:
        return float(np.vdot(array, array))
    # In long lines, since vdot would copy some layouts, and start threads.
    lines = array.T if array.flags.fnc else array
    if lines.flags.c_contiguous and lines.shape[-1] < 1000:
        flat, rest = lines.ravel(), lines.size % 1000
        return _sum_of_squares(flat[:rest]) + _sum_of_squares(flat[rest:].reshape(-1, 1000))
    if lines.ndim == 1:
        lines = lines[None]
    with np.errstate(all="ignore"):
        return float(np.vecdot(lines, lines).sum())


def _too_large_an_integer(name: str) -> InputError:
    return InputError(
        f"{name} has integers beyond 2**53, which float64 distances cannot tell apart; "
        "subtract a common offset, or convert to float to accept the rounding."
    )
