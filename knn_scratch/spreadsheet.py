"""Write a CSV file in which a spreadsheet leaves users' text as text."""

import csv
import re
from collections.abc import Iterable
from pathlib import Path

_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_FORMULA = r"\W.*"
_NUMBER_OR_DATE = rf"(?!.*: )\d[-\d.,:/ ]*(e[-+]?\d+|%|[ap]m|{_MONTH}[-\d/ ]*)?|{_MONTH}[-/ ]?\d+"
_CONVERTED = re.compile(f"{_FORMULA}|{_NUMBER_OR_DATE}|true|false", re.IGNORECASE | re.DOTALL)
_SHOWN_UNCHANGED = re.compile(r"-?(0|[1-9]\d{0,10})(\.\d{0,3}[1-9])?")


def write(path: Path, rows: Iterable[Iterable[str | float]]) -> None:
    """Save `rows` of text and numbers."""
    with path.open("w", encoding="utf-8-sig", newline="") as file:  # Excel needs the mark
        csv.writer(file).writerows(
            [as_text(cell) if isinstance(cell, str) else cell for cell in row] for row in rows
        )


def as_text(cell: str) -> str:
    """Put an apostrophe before text that a spreadsheet would compute or convert.

    >>> [as_text(cell) for cell in ("Ada", "=1+1", "007", "1-2", "4711", "-1", "7.png")]
    ['Ada', "'=1+1", "'007", "'1-2", '4711', '-1', '7.png']
    """
    changes = _CONVERTED.fullmatch(cell) and not _SHOWN_UNCHANGED.fullmatch(cell)
    return f"'{cell}" if changes else cell
