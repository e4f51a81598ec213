"""Columns that must not be features: those that identify rows, and copies of the label."""

import re

import numpy as np

from knn_scratch.userdata.tables.column import Column
from knn_scratch.userdata.tables.layout import Table

ID_NAME = re.compile(r"(?i:^(.*[\W_])?u?u?id$|^id[\W_]|^unnamed: 0)|[a-z](Id|ID)$")
# These may also name a measurement or a class, so the values must bear them out.
POSSIBLE_ID_NAME = re.compile(r"(?i)^(.*[\W_])?(#|no|nr|number|index|row|rownames|name|key)\.?$")


def is_id(table: Table, column: Column) -> bool:
    """Return whether the column is named like an identifier, or numbers or names the rows."""
    if ID_NAME.search(column.name) or (table.has_header and not column.name):
        return column.is_mostly_distinct or not column.is_text or column is table.columns[0]
    if not column.is_mostly_distinct:
        return False
    whole = column.whole_numbers
    if POSSIBLE_ID_NAME.search(column.name):
        return column.is_text or whole is not None
    if len(column.codes) < 10 or len(table.columns) < 3:
        return False
    if column.is_text:  # but not dates or times
        return column is table.columns[0] and all(text[:1].isalpha() for text in column.texts)
    return whole is not None and whole.min() in (0, 1) and (np.diff(np.sort(whole)) == 1).all()


def may_be_id(table: Table, column: Column) -> bool:
    """Return whether the column holds whole numbers that rise, or are long and come first."""
    whole = column.whole_numbers if column.is_mostly_distinct and len(column.codes) >= 10 else None
    if whole is None or column.unit:
        return False
    serial = (np.diff(whole) > 0).all() or (np.diff(np.sort(whole)) == 1).all()
    return bool(serial or (column is table.columns[0] and np.median(whole) >= 100_000))


def is_copy(column: Column, label: Column) -> bool:
    """Return whether the column is the label in another coding, such as 0 for setosa."""
    if len(label.codes) < 10:  # in a handful of rows, a match may be chance
        return False
    if 2 * len(label.texts) <= len(label.codes):
        n_values, rows = len(set(label.texts)), slice(None)
        if not 1 < n_values == len(set(column.texts)):
            return False
        return len(set(zip(column.at(rows), label.at(rows), strict=True))) == n_values
    # Values that seldom repeat always pair off, so a quantity's copy must lie on a line with it.
    both = [next(iter(c.readings.values()))[c.codes] for c in (column, label) if c.readings]
    with np.errstate(all="ignore"):  # a constant has no correlation
        return len(both) == 2 and bool(abs(np.corrcoef(both)[0, 1]) > 0.999999)
