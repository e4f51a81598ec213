"""Decide which column is the label, which are features, and which only identify a row."""

import re
import unicodedata
from typing import NamedTuple

import numpy as np

from knn_scratch.datasets.options import ColumnNames, Options
from knn_scratch.datasets.tables.column import Column
from knn_scratch.datasets.tables.layout import LABEL_NAMES, Table
from knn_scratch.datasets.wording import listing
from knn_scratch.errors import InputError

ID_NAME = re.compile(r"(?i:^(.*[\W_])?u?u?id$|^id[\W_]|^unnamed: 0)|[a-z](Id|ID)$")
# These may also name a measurement or a class, so the values must bear them out.
POSSIBLE_ID_NAME = re.compile(r"(?i)^(.*[\W_])?(#|no|nr|number|index|row|rownames|name|key)\.?$")
MOST_CLASSES = 30  # in a column of numbers that is taken for the label without being asked


class Roles(NamedTuple):
    """`left_out` has the reason for each column that is neither the label nor a feature."""

    label: Column
    features: list[Column]
    left_out: dict[Column, str]


def assign(table: Table, options: Options) -> Roles:
    """Follow the options; where they are silent, do what is plain from the table, or ask."""
    kept = find(table, options.keep)
    ignored = find(table, options.ignore)
    left_out = dict.fromkeys(ignored, "as asked")
    for column in table.columns:
        if not any(column.texts):
            left_out.setdefault(column, "empty")
        elif column not in kept and _is_id(table, column):
            left_out.setdefault(column, "it identifies rows; --keep uses it anyway")
    rest = [column for column in table.columns if column not in left_out]
    # A column such as class_id is no feature, but it may be the label.
    eligible = [
        c for c in table.columns if c not in left_out or (c not in ignored and _has_classes(c))
    ]
    label = _choose_label(table, eligible, options)
    left_out.pop(label, None)
    features = [column for column in rest if column is not label]
    if not features:
        raise InputError(f"{table.path} has no features beside its label; add columns of numbers.")
    for column in features:
        if column not in kept and len(features) > 1 and _may_be_id(table, column):
            name = column.argument
            raise InputError(
                f"{table.path}: {column} ({listing(column.at(slice(3)))}, ...) may be an "
                f"identifier, which would spoil distances. Say --ignore {name} or --keep {name}."
            )
    return Roles(label, features, left_out)


def find(table: Table, wanted: ColumnNames) -> list[Column]:
    """Return the columns with these names or numbers. One string may list several."""
    by_name = {str(column.number): column for column in table.columns}
    by_name |= {column.name.casefold(): column for column in table.columns if column.name}
    by_name |= {column.name: column for column in table.columns if column.name}
    found = []
    for item in [wanted] if isinstance(wanted, str | int) else wanted:
        name = unicodedata.normalize("NFC", str(item).strip())
        if column := by_name.get(name) or by_name.get(name.casefold()):
            found.append(column)
        elif "," in name:
            found += find(table, name.split(","))
        else:
            raise InputError(f"{table.path} has no column {name!r}; {_choices(table.columns)}.")
    return found


def _choose_label(table: Table, columns: list[Column], options: Options) -> Column:
    if options.label is not None:
        candidates = find(table, options.label)
    else:
        names = {column.name.lower() for column in columns}
        telling = names & LABEL_NAMES or ({"y"} if "x" not in names else set())
        candidates = [column for column in columns if column.name.lower() in telling]
        if not candidates and columns and not options.regression:
            candidates = _like_labels(table, columns)
    if len(candidates) != 1:
        raise InputError(
            f"Which column of {table.path} is to be predicted? Say --label COLUMN; "
            f"{_choices(candidates or table.columns)}."
        )
    return candidates[0]


def _like_labels(table: Table, columns: list[Column]) -> list[Column]:
    texts = [column for column in columns if column.is_text]
    texts = [column for column in texts if not _mostly_distinct(column)] or texts
    if texts == columns[-1:]:
        return texts
    if len(columns) == 1 + 28 * 28 and not texts:  # pixels take few values too, so try both ends
        return [column for column in (columns[0], columns[-1]) if _has_classes(column)]
    codes = [column for column in columns if not column.is_text and _has_classes(column)]
    if texts:
        return texts + [column for column in codes if column is columns[-1]]
    ends = [columns[-1]] if table.has_header else [columns[0], columns[-1]]
    return codes if len(codes) > 1 or set(codes) <= set(ends) else []


def _has_classes(column: Column) -> bool:
    few = 1 < len(column.texts) <= min(MOST_CLASSES, len(column.codes) // 2)
    return few and (
        column.whole_numbers is not None or not re.search("[.,]", "".join(column.texts))
    )


def _is_id(table: Table, column: Column) -> bool:
    if ID_NAME.search(column.name) or (table.has_header and not column.name):
        return _mostly_distinct(column) or not column.is_text or column is table.columns[0]
    if not _mostly_distinct(column):
        return False
    whole = column.whole_numbers
    if POSSIBLE_ID_NAME.search(column.name):
        return column.is_text or whole is not None
    if len(column.codes) < 10 or len(table.columns) < 3:
        return False
    if column.is_text:  # but not $1.50 or 12 kg
        return column is table.columns[0] and all(text[:1].isalpha() for text in column.texts)
    return whole is not None and whole.min() in (0, 1) and (np.diff(np.sort(whole)) == 1).all()


def _may_be_id(table: Table, column: Column) -> bool:
    whole = column.whole_numbers if _mostly_distinct(column) and len(column.codes) >= 10 else None
    if whole is None:
        return False
    serial = (np.diff(whole) > 0).all() or (np.diff(np.sort(whole)) == 1).all()
    return bool(serial or (column is table.columns[0] and np.median(whole) >= 100_000))


def _mostly_distinct(column: Column) -> bool:
    return len(column.texts) >= 0.9 * len(column.codes)


def _choices(columns: list[Column]) -> str:
    return f"choose among {listing((column.name or column.number for column in columns), 30)}"
