"""Find the training table's columns in a table of test rows or queries."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from knn_scratch.errors import InputError
from knn_scratch.userdata.options import Options
from knn_scratch.userdata.tables import roles, screening
from knn_scratch.userdata.tables.column import Column
from knn_scratch.userdata.tables.layout import Table
from knn_scratch.userdata.wording import counted, listing, option


class Schema(NamedTuple):
    """A table as it is written, and the roles of its columns. Queries may have no `label`."""

    table: Table
    label: Column | None
    features: list[Column]
    identifier: Column | None = None

    def cells(self, columns: list[Column], row: int) -> list[str]:
        """Return what `columns` hold in the row that has this number in the file."""
        place = np.searchsorted(self.table.rows, row)
        return [column.texts[column.codes[place]] for column in columns]


def match(table: Table, training: Schema | None, n_features: int) -> Schema:
    """Go by name if both tables have a header, and otherwise by position.

    The features come in the training data's order. `training` is None if that is no table.
    """
    if training and training.table.has_header and table.has_header:
        found = _by_name(table, training)
    else:
        found = _by_position(table, training, n_features)
    if found.identifier or not table.has_header:
        return found
    others = (c for c in table.columns if c is not found.label and c not in found.features)
    return found._replace(identifier=next(filter(screening.is_named_identifier, others), None))


def check_unit(table: Table, column: Column, known: Column) -> None:
    """Refuse grams for kilograms. `known` is the training table's column of numbers."""
    if column.unit not in ("", known.unit):
        raise InputError(
            f"{table.path}: {column} is in {column.unit}, but the training data's has "
            f"{known.unit or 'no unit'}; write both in the same way."
        )


def _by_name(table: Table, training: Schema) -> Schema:
    by_name = {column.title.casefold(): column for column in table.columns}
    by_name |= {column.title: column for column in table.columns}

    def counterpart(known: Column | None) -> Column | None:
        return known and (by_name.get(known.title) or by_name.get(known.title.casefold()))

    if absent := [known.title for known in training.features if not counterpart(known)]:
        may_be_label = len(absent) == 1 and counterpart(training.label)
        hint = f" If that is to be predicted, say {option('label', absent[0])}."
        raise InputError(
            f"{table.path} lacks the training data's {listing(absent)}; its columns are "
            f"{listing(column.title for column in table.columns)}. Add what it lacks, or leave "
            f"that out with `ignore`.{hint if may_be_label else ''}"
        )
    features = [column for column in map(counterpart, training.features) if column]
    return Schema(table, counterpart(training.label), features, counterpart(training.identifier))


def _by_position(table: Table, training: Schema | None, n_features: int) -> Schema:
    """Take the columns for the features alone, or for all of the training table's, label or not."""
    columns = table.columns
    known_width = len(training.table.columns) if training else n_features
    widths = n_features, known_width, known_width - bool(training)
    if not table.has_header and table.width in widths and len(columns) not in widths:
        # Without a heading, a column of gaps alone was taken for no column at all.
        by_number, gaps = {c.number: c for c in columns}, np.zeros(len(table.rows), np.intp)
        numbers = range(1, table.width + 1)
        columns = [by_number.get(number) or Column(number, [""], gaps) for number in numbers]
        table = replace(table, columns=columns)
    if len(columns) == n_features:
        if screening.is_named_identifier(columns[0]):
            raise InputError(
                f"{table.path} does not match the training data; remove its {columns[0]}."
            )
        return Schema(table, None, columns)
    if training:
        every = training.table.columns
        for known in every, [column for column in every if column is not training.label]:
            if len(known) == len(columns):
                own: dict[Column | None, Column] = dict(zip(known, columns, strict=True))
                features = [own[column] for column in training.features]
                return Schema(
                    table, own.get(training.label), features, own.get(training.identifier)
                )
    elif len(columns) > n_features:
        found = roles.assign(table, label := None, Options())
        if len(found.features) != n_features:
            found = roles.assign(table, label := roles.find_label(table, Options()), Options())
        if len(found.features) == n_features:
            return Schema(table, label, found.features, found.identifier)
    raise InputError(
        f"{table.path} has {counted(len(columns), 'column')}; give it just the "
        f"{counted(n_features, 'feature')}, or all the columns of the training data."
    )
