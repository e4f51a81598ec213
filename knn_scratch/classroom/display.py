"""Write inputs and answers as code that a student can paste and try."""

import gzip
from typing import Any

import numpy as np

from knn_scratch.classroom.running import r_code

MOST_NUMBERS = 120


def assignment(name: str, value: Any, language: str) -> str:
    """Return a line that gives `name` its value.

    >>> assignment("x", np.uint8([16, 3]), "python")
    'x = np.array([16, 3], dtype=np.uint8)'
    """
    array = value.values if isinstance(value, r_code.DataFrame) else value
    if isinstance(array, np.ndarray) and array.size > MOST_NUMBERS:
        return f"{name}: {' x '.join(map(str, array.shape))} numbers, too many to show"
    if language == "r":
        return f"{name} <- {r_code.literal(value)}"
    if isinstance(value, np.ndarray):
        dtype = ", dtype=np.uint8" if value.dtype == np.uint8 else ""
        return f"{name} = np.array({value.tolist()}{dtype})"
    code = _bytes(value) if isinstance(value, bytes) else repr(_rounded(value, digits=None))
    return f"{name} = {code}" if len(code) < 10 * MOST_NUMBERS else f"{name}: too long to show"


def _bytes(content: bytes) -> str:
    if content.startswith(b"\x1f\x8b"):
        return f"gzip.compress({_bytes(gzip.decompress(content))})"
    more = f" + {len(content) - 40} more bytes" if len(content) > 40 else ""
    return f'bytes.fromhex("{content[:40].hex(" ", -4)}"){more}'


def answer(value: Any, language: str) -> str:
    """Return a right answer as the student's language writes it."""
    if language == "r":
        return shortened(r_code.literal(value.round(6) if _has_floats(value) else value))
    return shortened(repr(_rounded(value, digits=6)))


def _has_floats(value: Any) -> bool:
    return isinstance(value, np.ndarray | np.generic) and value.dtype.kind == "f"


def _rounded(value: Any, digits: int | None) -> Any:
    """Turn numpy's types into Python's, so that they print plainly."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, list | tuple):
        items = [_rounded(item, digits) for item in value]
        return tuple(items) if isinstance(value, tuple) else items
    return round(value, digits) if isinstance(value, float) and digits else value


def shortened(text: str) -> str:
    """Cut off what nobody would read."""
    return text if len(text) <= 220 else f"{text[:220]} ..."
