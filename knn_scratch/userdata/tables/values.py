"""Turn columns into numbers and labels, or name the cell that stands in the way."""

import unicodedata

import numpy as np

from knn_scratch.core.validation.numbers import LARGEST_FLOAT
from knn_scratch.errors import InputError
from knn_scratch.userdata.numerals import CURRENCY
from knn_scratch.userdata.tables.column import Column
from knn_scratch.userdata.tables.layout import Table
from knn_scratch.userdata.wording import counted, listing


def without_gaps(table: Table, label: Column, numeric: list[Column]) -> Table:
    """Leave out the rows that lack their label, or a number in one of the `numeric` columns."""
    gaps = np.any([~label.filled(), *(c.missing() for c in numeric if not c.is_text)], axis=0)
    if gaps.all():
        raise InputError(f"Every row of {table.path} has a gap; --ignore the emptiest columns.")
    if not gaps.any():
        return table
    note = (
        f"Skipped {counted(gaps.sum(), 'incomplete row')} of {len(gaps):,} in {table.path.name}: "
        f"{listing(table.rows[gaps])}."
    )
    columns = [column.only(~gaps, column.name) for column in table.columns]
    return table._replace(columns=columns, rows=table.rows[~gaps], notes=(*table.notes, note))


def marks_shown(columns: list[Column]) -> set[str]:
    """Return the decimal marks that cells such as 0,5 reveal."""
    return {next(iter(column.readings)) for column in columns if len(column.readings) == 1}


def numbers(table: Table, columns: list[Column], decimal: str | None) -> np.ndarray:
    """Return the values (rows, columns) in float64, of columns that have passed `faults`."""
    shown = marks_shown(columns) or set(table.decimal or ())
    data = np.empty((len(columns), len(table.rows)))
    for column, values in zip(columns, data, strict=True):
        mark = decimal or _decimal_mark(table, column, shown)
        column.readings[mark].take(column.codes, out=values)
        if (too_large := np.abs(values) > LARGEST_FLOAT).any():
            raise table.fault(column, too_large.argmax(), "this number is too large; correct it.")
    return data.T


def labels(table: Table, column: Column) -> np.ndarray:
    """Return the labels (rows,) as they are written, so that NA and 007 stay what they are."""
    for code, text in enumerate(column.texts):
        if not text or "\n" in text or len(text) > 200:
            problem = "is empty; fill it in, or say --skip-incomplete"
            if text:
                problem = "is very long, or runs on after an unclosed quote; mend it"
            raise table.fault(column, (column.codes == code).argmax(), f"the label {problem}.")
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
    if len(readings) == 1:
        return next(iter(readings))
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
    smaller, larger = sorted(readings, key=lambda mark: np.abs(readings[mark]).sum())
    # Only a small price, such as that of fuel, has three decimals.
    if CURRENCY.fullmatch(column.unit) and readings[smaller][differs].max() >= 10:
        return larger
    either, other = (readings[mark][column.codes[row]] for mark in ".,")
    raise table.fault(
        column,
        row,
        f"{text!r} could mean {either:g} or {other:g}; say which with --decimal . or --decimal ,",
    )
