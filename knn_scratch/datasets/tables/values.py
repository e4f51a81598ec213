"""Turn columns into numbers and labels, or name the cell that stands in the way."""

import unicodedata

import numpy as np

from knn_scratch.datasets.numerals import is_number
from knn_scratch.datasets.tables.column import MISSING, Column
from knn_scratch.datasets.tables.layout import Table
from knn_scratch.errors import InputError
from knn_scratch.validation.numbers import LARGEST_FLOAT


def numbers(table: Table, columns: list[Column], decimal: str | None) -> np.ndarray:
    """Return the values (rows, columns) in float64."""
    # A cell such as 0,5 settles how the whole file writes its numbers.
    shown = {next(iter(column.readings)) for column in columns if len(column.readings) == 1}
    data = np.empty((len(columns), len(table.rows)))
    for column, values in zip(columns, data, strict=True):
        mark = decimal or _decimal_mark(table, column, shown)
        if mark not in column.readings:
            raise _not_a_number(table, column, mark)
        column.readings[mark].take(column.codes, out=values)
        if (too_large := np.abs(values) > LARGEST_FLOAT).any():
            raise table.fault(column, too_large.argmax(), "this number is too large; correct it.")
    return data.T


def labels(table: Table, column: Column) -> np.ndarray:
    """Return the labels (rows,) as they are written, so that NA and 007 stay what they are."""
    for code, text in enumerate(column.texts):
        if not text or "\n" in text or len(text) > 200:
            problem = "is empty" if not text else "is very long, or runs on after an unclosed quote"
            row = int((column.codes == code).argmax())
            raise table.fault(column, row, f"the label {problem}; mend it or delete the row.")
    texts = [unicodedata.normalize("NFC", " ".join(text.split())) for text in column.texts]
    _check_spellings(table, column, texts)
    return np.asarray(np.array(texts)[column.codes])


def _check_spellings(table: Table, column: Column, texts: list[str]) -> None:
    """Refuse a stray "Setosa" or "setosa." among many "setosa", which would be a class apart."""
    counts = np.bincount(column.codes)
    usual: dict[str, int] = {}
    for code in np.argsort(-counts, kind="stable").tolist():
        plain = unicodedata.normalize("NFKC", texts[code]).casefold().rstrip(".")
        common = usual.setdefault(plain, code)
        if len(plain) > 1 and texts[code] != texts[common] and 4 * counts[code] < counts[common]:
            problem = f"the label {texts[code]!r} is elsewhere {texts[common]!r}; use one spelling."
            raise table.fault(column, (column.codes == code).argmax(), problem)


def _decimal_mark(table: Table, column: Column, shown: set[str]) -> str:
    readings = column.readings
    if len(readings) < 2:  # if neither fits, the fault lies with the cells that are outnumbered
        return next(iter(readings), None) or max(
            ".,", key=lambda mark: sum(is_number(text, mark) for text in column.texts)
        )
    differs = readings["."] != readings[","]
    if not differs.any():
        return "."
    row = int(differs[column.codes].argmax())
    (text,) = column.at(slice(row, row + 1))
    # Points are likely to separate thousands only where semicolons separate the cells.
    if "." in text and table.delimiter != ";":
        if "," not in shown:
            return "."
    elif len(shown) == 1:
        return next(iter(shown))
    either, other = (readings[mark][column.codes[row]] for mark in ".,")
    raise table.fault(
        column,
        row,
        f"{text!r} could mean {either:g} or {other:g}; say which with --decimal . or --decimal ,",
    )


def _not_a_number(table: Table, column: Column, mark: str) -> InputError:
    faulty = np.array([not is_number(text, mark) for text in column.texts])[column.codes]
    row, others = int(faulty.argmax()), faulty.sum() - 1
    (text,) = column.at(slice(row, row + 1))
    if text.lower() in MISSING:
        problem = f"the value is missing ({text!r})" if text else "the cell is empty"
    elif is_number(text):
        problem = f"{text!r} is not a number with the decimal mark {mark!r}"
    elif column.is_text:
        return table.fault(
            column,
            row,
            f"{text[:40]!r} is text, like the rest of the column, and distances need numbers. "
            f"Code the column as numbers, or say --ignore {column.argument}.",
        )
    else:
        problem = f"{text[:40]!r} is not a number"
    more = f", and {others:,} more in this column cannot be read either" if others else ""
    header = " If this row is a header, say --header." if row == 0 and not table.has_header else ""
    return table.fault(
        column,
        row,
        f"{problem}{more}. Put a number there, delete the row, "
        f"or say --ignore {column.argument}.{header}",
    )
