"""Read cells as numbers, words and labels, or name the cell that stands in the way."""

import unicodedata
from dataclasses import replace

import numpy as np
import pandas as pd

from knn_scratch.core.validation.numbers import LARGEST_FLOAT
from knn_scratch.errors import InputError
from knn_scratch.userdata.numerals import CURRENCY, is_number
from knn_scratch.userdata.tables.column import GAPS_AMONG_WORDS, Column
from knn_scratch.userdata.tables.layout import Table, tidy
from knn_scratch.userdata.wording import counted, listing, option


def numbers(table: Table, columns: list[Column], decimal: str | None) -> list[np.ndarray]:
    """Return each column's `texts` as numbers (texts,), with NaN for the gaps."""
    for column in columns:
        if not (decimal in column.readings if decimal else column.readings):
            raise _not_a_number(table, column, decimal)
    shown = marks_shown(columns) or set(table.decimal or ())
    found = [column.readings[decimal or _decimal_mark(table, column, shown)] for column in columns]
    for column, values in zip(columns, found, strict=True):
        if (too_large := np.abs(values) > LARGEST_FLOAT).any():
            row = too_large[column.codes].argmax()
            raise table.fault(column, row, "this number is too large; correct it.")
    return found


def words(column: Column) -> pd.Categorical:
    """Return the cells (rows,) as words, with NaN for the gaps."""
    tidied = column.rewritten(lambda text: "" if text.lower() in GAPS_AMONG_WORDS else tidy(text))
    found = pd.Categorical.from_codes(tidied.codes, pd.Index(tidied.texts, dtype=object))
    return found.remove_categories([""]) if "" in tidied.texts else found


def plain(word: str) -> str:
    """Make MALE, Male and "male." one word. The single letters a and A may be different codes."""
    word = unicodedata.normalize("NFKC", word).rstrip(".") or word
    return word.casefold() if len(word) > 1 else word


def labels(table: Table, column: Column) -> np.ndarray:
    """Return the labels (rows,) as they are written, so that NA and 007 stay what they are."""
    for code, text in enumerate(column.texts):
        if "\n" in text or len(text) > 200:
            problem = "the label is very long, or runs on after an unclosed quote; mend it."
            raise table.fault(column, (column.codes == code).argmax(), problem)
    tidied = column.rewritten(tidy)
    _check_spellings(table, tidied)
    return np.asarray(np.array(tidied.texts)[tidied.codes])


def unlabeled(label: Column) -> np.ndarray:
    """Mark the rows (rows,) that have no label. Among words, NA is one: North America, say."""
    if label.readings and label.n_values > 1:
        return label.gaps.take(label.codes)
    return np.array([text in ("", "?") for text in label.texts]).take(label.codes)


def incomplete(columns: list[Column]) -> np.ndarray:
    """Mark the rows (rows,) that have a gap in one of `columns`."""
    gaps = [words(c).isna() if c.is_text else c.gaps.take(c.codes) for c in columns]
    return np.asarray(np.any(gaps, axis=0))


def without_rows(table: Table, left_out: np.ndarray, reason: str) -> Table:
    """Leave out the marked rows (rows,), with a note. `reason` is such as "with no label"."""
    if left_out.all():
        raise InputError(
            f"{table.path} has only rows {reason}; fill them in, or use other columns."
        )
    if not left_out.any():
        return table
    note = (
        f"Left out {counted(left_out.sum(), 'row')} {reason}, of {len(left_out):,} in "
        f"{table.path}: {listing(table.rows[left_out])}."
    )
    columns = [column.only(~left_out) for column in table.columns]
    return replace(table, columns=columns, rows=table.rows[~left_out], notes=(*table.notes, note))


def comparable(frames: list[pd.DataFrame]) -> np.ndarray:
    """Stack frames as numbers (rows, columns) that are equal where the words or gaps are equal."""
    whole = pd.concat(frames)
    columns = [
        cells.fillna(-LARGEST_FLOAT) if cells.dtype.kind == "f" else pd.factorize(cells)[0]
        for _, cells in whole.items()
    ]
    return np.column_stack(columns)


def marks_shown(columns: list[Column]) -> set[str]:
    """Return the decimal marks that cells such as 0,5 reveal."""
    return {next(iter(column.readings)) for column in columns if len(column.readings) == 1}


def _not_a_number(table: Table, column: Column, decimal: str | None) -> InputError:
    """Name the first faulty cell. If neither decimal mark fits, the rarer one is at fault."""
    by_mark = (
        np.array([not is_number(text, mark) for text in column.bare]) & ~column.gaps
        for mark in decimal or ".,"
    )
    faulty = min(by_mark, key=np.count_nonzero).take(column.codes)
    row, n_others = int(faulty.argmax()), int(faulty.sum()) - 1
    code = column.codes[row]
    text = column.texts[code][:40]
    remedy = "Correct it, or empty the cell."
    if is_number(column.bare[code]):
        problem = "has the wrong decimal mark"
    else:
        problem = "is not a number" + (f" in {column.unit}" if column.unit else "")
        if text.startswith("(") or text.endswith("-"):
            remedy = "Write a negative number with a minus sign in front."
        elif isinstance(table.path, str):  # a data frame has no options for reading it
            remedy = "Correct it, or put NaN there."
        elif not any(map(str.isdigit, text)):
            remedy = f"Correct it, or say {option('missing', text)} if it stands for a gap."
    if n_others:
        problem += f", and {n_others:,} more in this column cannot be read either"
    if row == 0 and not table.has_header:
        remedy += " If this row is a header, say `header=True`."
    return table.fault(column, row, f"{text!r} {problem}. {remedy}")


def _check_spellings(table: Table, column: Column) -> None:
    """Refuse a stray "Setosa" or "setosa." among many "setosa", which would be a class apart."""
    texts, counts = column.texts, column.counts
    usual: dict[str, int] = {}
    for code in np.argsort(-counts, kind="stable").tolist():
        common = usual.setdefault(plain(texts[code]), code)
        if 4 * counts[code] < counts[common]:
            problem = f"the label {texts[code]!r} is elsewhere {texts[common]!r}; use one spelling."
            raise table.fault(column, (column.codes == code).argmax(), problem)


def _decimal_mark(table: Table, column: Column, shown: set[str]) -> str:
    """Decide whether 1.234 is about one or about a thousand, or else ask."""
    readings = column.readings
    if len(readings) == 1:
        return next(iter(readings))
    differs = (readings["."] != readings[","]) & ~column.gaps
    if not differs.any():
        return "."
    row = int(differs[column.codes].argmax())
    text = column.texts[column.codes[row]]
    # Points are likely to separate thousands only where semicolons separate the cells.
    if "." in text and table.delimiter != ";":
        if "," not in shown:
            return "."
    elif len(shown) == 1:
        return next(iter(shown))
    smaller, larger = sorted(readings, key=lambda mark: np.nansum(np.abs(readings[mark])))
    # Only a small price, such as that of fuel, has three decimals.
    if CURRENCY.fullmatch(column.unit) and readings[smaller][differs].max() >= 10:
        return larger
    either, other = (readings[mark][column.codes[row]] for mark in ".,")
    raise table.fault(
        column,
        row,
        f"{text!r} could mean {either:g} or {other:g}; "
        "say which with `decimal='.'` or `decimal=','`",
    )
