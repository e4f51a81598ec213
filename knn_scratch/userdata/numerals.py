"""Numbers as people write them: 1234.5, 1234,5, 1,234.5, 1.234,5, 1 234,5, $5 or 5 kg."""

import re
from collections import Counter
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
CURRENCY = re.compile(r"[A-Z]{0,2}[$£¥\u20a0-\u20c0]|USD|EUR|GBP|CHF")  # the range has € and others
_UNIT = rf"(?:[^\W\d_]|[%°]|{CURRENCY.pattern})[^\d,;|\t]{{0,9}}(?:(?<=m)[23])?"
_WITH_UNIT = re.compile(
    rf"(?P<sign>[-+\N{{MINUS SIGN}}]?)(?P<before>{CURRENCY.pattern})?\s*"
    rf"(?P<number>{_NUMBER[''].pattern})(?<=\d)\s*(?P<after>{_UNIT})?"
)


def split_unit(text: str) -> tuple[str, str]:
    """Return the number and its unit, or else `text` and no unit.

    >>> [split_unit(text) for text in ("-$1,200", "12 kg", "7", "7.png", "room 7")]
    [('-1,200', '$'), ('12', 'kg'), ('7', ''), ('7.png', ''), ('room 7', '')]
    """
    if not (found := _WITH_UNIT.fullmatch(text)):
        return text, ""
    return found["sign"] + found["number"], (found["before"] or "") + (found["after"] or "")


def usual_unit(texts: Sequence[str]) -> str:
    """Return the unit that most of `texts` have, if there is one."""
    if _PLAIN.fullmatch("\n".join(texts)):
        return ""
    unit, count = Counter(split_unit(text)[1] for text in texts).most_common(1)[0]
    return unit if 2 * count > len(texts) else ""


def is_number(text: str, mark: str = "") -> bool:
    """Return whether `text` is a number with this decimal mark, or by default with either."""
    return _NUMBER[mark].fullmatch(text) is not None


def is_quantity(text: str) -> bool:
    """Return whether `text` is a number, with or without a unit."""
    return is_number(text) or is_number(split_unit(text)[0])


def parse(texts: Sequence[str], mark: str) -> np.ndarray | None:
    """Return the numbers (texts,), or None unless all are numbers with this decimal mark.

    >>> parse(["1.234,5", "-2"], ","), parse(["1.234,5"], ".")
    (array([1234.5,   -2. ]), None)
    """
    if not texts:
        return np.empty(0)
    if mark == "." and _PLAIN.fullmatch("\n".join(texts)):  # the usual case, three times as fast
        try:
            return np.array(texts, np.float64)
        except ValueError:
            return None
    if not all(map(_NUMBER[mark].fullmatch, texts)):
        return None
    return np.array("\n".join(texts).translate(_AS_PYTHON[mark]).split("\n"), np.float64)
