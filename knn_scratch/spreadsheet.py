"""Write a CSV file in which a spreadsheet runs none of a user's text as a formula."""

import csv
import re
from collections.abc import Iterable
from pathlib import Path

_FORMULA_START = re.compile(r"\s*[-+=@]")
_NUMBER_OR_SIGNS = re.compile(r"[-+](\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d+)?%?|[-+]+")


def write(path: Path, rows: Iterable[Iterable[str | float]], for_excel: bool = True) -> None:
    """Save `rows` of text and numbers as UTF-8.

    Excel needs a byte-order mark to show letters beyond ASCII, but many programs take that mark
    for a part of the first column's name.
    """
    with path.open("w", encoding="utf-8-sig" if for_excel else "utf-8", newline="") as file:
        csv.writer(file).writerows(
            [as_text(cell) if isinstance(cell, str) else cell for cell in row] for row in rows
        )


def as_text(cell: str) -> str:
    """Put an apostrophe before a formula. All other text must still match the user's own.

    >>> [as_text(cell) for cell in ("Ada", "=1+1", "007", "<=50K", "-1", "+")]
    ['Ada', "'=1+1", '007', '<=50K', '-1', '+']
    """
    is_formula = _FORMULA_START.match(cell) and not _NUMBER_OR_SIGNS.fullmatch(cell)
    return f"'{cell}" if is_formula else cell
