"""Decide which column is the label, which are features, and which are left out."""

import re
import unicodedata
from pathlib import Path
from typing import NamedTuple

from knn_scratch.errors import InputError
from knn_scratch.userdata.formats import is_table
from knn_scratch.userdata.options import ColumnNames, Options
from knn_scratch.userdata.tables import leaks
from knn_scratch.userdata.tables.column import Column
from knn_scratch.userdata.tables.layout import LABEL_NAMES, Table, read_table
from knn_scratch.userdata.wording import listing, typed

MOST_CLASSES = 30  # in a column of numbers that is taken for the label without being asked
MOST_CODES = 10  # in a column of numbers that may be the label as well as a column of words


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
        elif column not in kept and leaks.is_id(table, column):
            left_out.setdefault(column, "it looks like an identifier; --keep uses it anyway")
    rest = [column for column in table.columns if column not in left_out]
    # A column such as class_id is no feature, but it may be the label.
    eligible = [
        c for c in table.columns if c not in left_out or (c not in ignored and _has_classes(c))
    ]
    label = _choose_label(table, eligible, options)
    left_out.pop(label, None)
    features = [column for column in rest if column is not label]
    copies = [c for c in eligible if c not in (label, *kept) and leaks.is_copy(c, label)]
    if others := [column for column in features if column not in copies]:
        features = others
        left_out |= dict.fromkeys(copies, "it is a copy of the label; --keep uses it anyway")
    if not features:
        raise InputError(f"{table.path} has no features beside its label; add columns of numbers.")
    for column in features:
        if column not in kept and len(features) > 1 and leaks.may_be_id(table, column):
            name = typed([column.argument])
            raise InputError(
                f"{table.path}: {column} ({listing(column.at(slice(3)))}, ...) may be an "
                f"identifier, which would spoil distances. Say --ignore {name} or --keep {name}."
            )
    return Roles(label, features, left_out)


def as_list(wanted: ColumnNames) -> list[str | int]:
    """Return what an option names, be it one column or several."""
    return [wanted] if isinstance(wanted, str | int) else list(wanted)


def find(table: Table, wanted: ColumnNames) -> list[Column]:
    """Return the columns with these names or numbers. One string may list several."""
    by_name = {str(column.number): column for column in table.columns}
    by_name |= {column.name.casefold(): column for column in table.columns if column.name}
    by_name |= {column.name: column for column in table.columns if column.name}
    found = []
    for item in as_list(wanted):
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
            candidates = _not_in_queries(table, columns, options)
    if len(candidates) != 1:
        raise InputError(
            f"Which column of {table.path} is to be predicted? Say --label COLUMN; "
            f"{_choices(table.columns)}."
        )
    return candidates[0]


def _like_labels(table: Table, columns: list[Column]) -> list[Column]:
    """Return the columns that look like classes, or none if the only one is in an odd place."""
    texts = [column for column in columns if column.is_text]
    texts = [column for column in texts if not column.is_mostly_distinct] or texts
    if len(columns) == 1 + 28 * 28:  # pixels take few values too, so try both ends
        return texts or [column for column in (columns[0], columns[-1]) if _has_classes(column)]
    codes = [column for column in columns if not column.is_text and _has_classes(column)]
    if texts:
        rivals = [column for column in codes if len(column.texts) <= MOST_CODES]
        return texts + rivals if columns[-1] in texts else []
    ends = [columns[-1]] if table.has_header else [columns[0], columns[-1]]
    return codes if set(codes) <= set(ends) else []


def _not_in_queries(table: Table, columns: list[Column], options: Options) -> list[Column]:
    path = Path(options.queries or "").expanduser()
    if not (table.has_header and is_table(path) and path.exists()):
        return []
    queries = read_table(path, options.for_other_files(), [c.name for c in table.columns])
    given = {column.name.casefold() for column in queries.columns if any(column.texts)}
    return [c for c in columns if queries.has_header and c.name.casefold() not in given]


def _has_classes(column: Column) -> bool:
    few = 1 < len(column.texts) <= min(MOST_CLASSES, len(column.codes) // 2)
    return few and (
        column.whole_numbers is not None or not re.search("[.,]", "".join(column.texts))
    )


def _choices(columns: list[Column]) -> str:
    return f"choose among {listing((column.argument for column in columns), 30)}"
