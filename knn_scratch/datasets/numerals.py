"""Numbers as people write them: 1234.5, 1234,5, 1,234.5, 1.234,5 or 1 234,5."""

import re
from collections.abc import Sequence

import numpy as np

_SPACERS = " '\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\N{THIN SPACE}\u2019"
_OTHER = {".": ",", ",": "."}


def _pattern(mark: str) -> str:
    grouped = rf"[1-9][0-9]{{0,2}}(?:[{_OTHER[mark]}{_SPACERS}][0-9]{{3}})+"
    digits = rf"(?:[0-9]+|{grouped})(?:[{mark}][0-9]*)?|[{mark}][0-9]+"
    return rf"[-+\N{{MINUS SIGN}}]?(?:{digits})(?:[eE][-+]?[0-9]+)?"


_NUMBER = {mark: re.compile(_pattern(mark)) for mark in _OTHER}
_NUMBER[""] = re.compile(f"{_pattern('.')}|{_pattern(',')}")
_PLAIN = re.compile(r"[-+.0-9eE\n]*")
_AS_PYTHON = {
    mark: str.maketrans(f"{mark}\N{MINUS SIGN}", ".-", _OTHER[mark] + _SPACERS) for mark in _OTHER
}


def is_number(text: str, mark: str = "") -> bool:
    """Return whether `text` is a number with this decimal mark, or by default with either."""
    return _NUMBER[mark].fullmatch(text) is not None


def parse(texts: Sequence[str], mark: str) -> np.ndarray | None:
    """Return the numbers (texts,), or None unless all are numbers with this decimal mark.

    >>> parse(["1.234,5", "-2"], ","), parse(["1.234,5"], ".")
    (array([1234.5,   -2. ]), None)
    """
    if mark == "." and _PLAIN.fullmatch("\n".join(texts)):  # the usual case, three times as fast
        try:
            return np.array(texts, np.float64)
        except ValueError:
            return None
    if not all(map(_NUMBER[mark].fullmatch, texts)):
        return None
    return np.array("\n".join(texts).translate(_AS_PYTHON[mark]).split("\n"), np.float64)
