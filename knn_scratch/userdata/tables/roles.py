"""Decide which column is the label, which are features, and which are left out."""

import re
from pathlib import Path
from typing import NamedTuple

from knn_scratch.errors import InputError
from knn_scratch.userdata.formats import is_table
from knn_scratch.userdata.options import ColumnNames, Options
from knn_scratch.userdata.tables import screening
from knn_scratch.userdata.tables.column import Column
from knn_scratch.userdata.tables.layout import LABEL_NAMES, Table, read_table, tidy
from knn_scratch.userdata.wording import listing

MOST_CLASSES = 30  # in a column of numbers that is taken for the label without being asked
MOST_CODES = 10  # in a column of numbers that may be the label as well as a column of words


class Roles(NamedTuple):
    """`left_out` has the reason for each column that is no feature.

    `identifier` is the one among those that tells the rows apart, if any does.
    """

    features: list[Column]
    left_out: dict[Column, str]
    identifier: Column | None


def find_label(table: Table, options: Options) -> Column:
    """Follow the options; where they are silent, do what is plain from the table, or ask."""
    if options.label is not None:
        candidates = find(table, options.label)
    else:
        candidates = [c for c in table.columns if table.declared.get(c.number) == "label"]
        candidates = candidates or _guess_label(table, options)
    if len(candidates) != 1:
        raise InputError(
            f"Which column of {table.path} is to be predicted? Name it with `label`; "
            f"{_choices(table.columns)}."
        )
    return candidates[0]


def assign(table: Table, label: Column | None, options: Options) -> Roles:
    """Sort the columns other than `label` into features and the rest."""
    kept, ignored = find(table, options.keep), _ignored(table, options)
    others = [column for column in table.columns if column is not label]
    left_out = {column: screening.ASKED for column in others if column in ignored}
    left_out |= screening.unusable([column for column in others if column not in ignored], kept)
    row_names = table.columns[0]  # pandas and R leave them without a heading
    if table.has_header and not row_names.name and row_names not in (label, *kept):
        left_out[row_names] = screening.IDENTIFIER

    features = [column for column in others if column not in left_out]
    copies = [c for c in features if label and c not in kept and screening.is_label_copy(c, label)]
    if len(copies) < len(features):
        features = [column for column in features if column not in copies]
        left_out |= dict.fromkeys(copies, screening.LABEL_COPY)
    if not features:
        notes = screening.describe({column.title: why for column, why in left_out.items()})
        said = f"{table.path} has no features; give it columns of numbers, or of words that repeat."
        raise InputError(" ".join([said, *notes]))

    identifiers = [column for column in left_out if left_out[column] == screening.IDENTIFIER]
    identifiers += [
        column
        for column in others
        if column in left_out
        and column.is_mostly_distinct
        and (column.is_text or column.whole_numbers is not None)
    ]
    # One with a name, such as PassengerId, says more than the row numbers that pandas wrote.
    return Roles(features, left_out, min(identifiers, key=lambda c: not c.name, default=None))


def find(table: Table, wanted: ColumnNames) -> list[Column]:
    """Return the columns with these names or numbers. One string may list several."""
    by_name = {str(column.number): column for column in table.columns}
    by_name |= {column.name.casefold(): column for column in table.columns if column.name}
    by_name |= {column.name: column for column in table.columns if column.name}
    found = []
    for item in [wanted] if isinstance(wanted, str | int) else wanted:
        name = tidy(str(item))
        if column := by_name.get(name) or by_name.get(name.casefold()):
            found.append(column)
        elif "," in name:
            found += find(table, name.split(","))
        else:
            raise InputError(f"{table.path} has no column {name!r}; {_choices(table.columns)}.")
    return found


def _ignored(table: Table, options: Options) -> list[Column]:
    declared = [column for column in table.columns if table.declared.get(column.number) == "other"]
    kept = find(table, options.keep)
    return find(table, options.ignore) + [column for column in declared if column not in kept]


def _guess_label(table: Table, options: Options) -> list[Column]:
    ignored = _ignored(table, options)
    unusable = screening.unusable(table.columns)
    columns = [
        column
        for column in table.columns
        if column not in ignored
        and unusable.get(column, screening.FREE_TEXT) == screening.FREE_TEXT
    ]
    names = {column.name.lower() for column in columns}
    telling = names & LABEL_NAMES or ({"y"} if "x" not in names else set())
    candidates = [column for column in columns if column.name.lower() in telling]
    if not candidates and columns and not options.regression:
        candidates = _like_labels(table, columns)
    return candidates if len(candidates) == 1 else _not_in_queries(table, columns, options)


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
    if not queries.has_header:
        return []
    n_values = {column.name.casefold(): column.n_values for column in queries.columns}
    absent = [column for column in columns if column.name.casefold() not in n_values]
    return absent or [column for column in columns if not n_values[column.name.casefold()]]


def _has_classes(column: Column) -> bool:
    few = 1 < len(column.texts) <= min(MOST_CLASSES, len(column.codes) // 2)
    return few and (
        column.whole_numbers is not None or not re.search("[.,]", "".join(column.texts))
    )


def _choices(columns: list[Column]) -> str:
    return f"choose among {listing((column.argument for column in columns), 30)}"
