"""Check the fields of a request. They may come from a link that someone has edited."""

import reprlib
from collections.abc import Collection
from numbers import Integral, Real
from typing import Any

import numpy as np

from knn_scratch.errors import InputError

LARGEST = 1e30  # coordinates up to this size can be stretched and squared without overflow


def record(value: Any, name: str) -> dict[str, Any]:
    """Return a JSON object."""
    if not isinstance(value, dict):
        raise _wrong(value, name, "a JSON object")
    return value


def choice(value: Any, name: str, choices: Collection[str]) -> str:
    """Return one of `choices`."""
    if not isinstance(value, str) or value not in choices:
        raise _wrong(value, name, f"one of {', '.join(choices)}")
    return value


def integer(value: Any, name: str, least: int, most: int) -> int:
    """Return a whole number from `least` to `most`."""
    if not isinstance(value, Integral) or not least <= int(value) <= most:
        raise _wrong(value, name, f"a whole number from {least:,} to {most:,}")
    return int(value)


def number(value: Any, name: str, least: float, most: float) -> float:
    """Return a number from `least` to `most`."""
    if not isinstance(value, Real) or value < least or not value <= most:  # NaN fails too
        raise _wrong(value, name, f"a number from {least:g} to {most:g}")
    return float(value)


def items(value: Any, name: str, least: int, most: int) -> list[Any]:
    """Return a list of `least` to `most` items."""
    if not isinstance(value, list) or not least <= len(value) <= most:
        count = f"{least:,}" if least == most else f"{least:,} to {most:,}"
        raise _wrong(value, name, f"a list of {count} items")
    return value


def places(value: Any, name: str, least: int, most: int) -> np.ndarray:
    """Return `least` to `most` places in the plane: (places, 2)."""
    pairs = items(value, name, least, most)
    try:
        array = np.array(pairs, np.float64).reshape(len(pairs), 2)
    except (TypeError, ValueError, OverflowError) as error:
        raise _wrong(value, name, "pairs of numbers") from error
    if not (abs(array) <= LARGEST).all():
        raise _wrong(value, name, f"finite numbers below {LARGEST:g}")
    return array


def _wrong(value: Any, name: str, expected: str) -> InputError:
    return InputError(f"{name} is {reprlib.repr(value)}; use {expected}.")
