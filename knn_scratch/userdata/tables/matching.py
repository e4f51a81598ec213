"""Find the training data's columns in a table of test rows or queries."""

from typing import NamedTuple

from knn_scratch.datasets.dataset import Dataset, Schema
from knn_scratch.errors import InputError
from knn_scratch.userdata.options import Options
from knn_scratch.userdata.tables import leaks, roles
from knn_scratch.userdata.tables.column import Column
from knn_scratch.userdata.tables.layout import Table
from knn_scratch.userdata.wording import counted, listing, typed


class Match(NamedTuple):
    """`features` are in the training data's order."""

    label: Column | None
    features: list[Column]
    identifier: Column | None = None


def match(table: Table, dataset: Dataset) -> Match:
    """Go by name if both tables have a header, and otherwise by position."""
    schema = dataset.schema
    if schema and schema.has_header and table.has_header:
        return _by_name(table, schema)
    found = _by_position(table, schema, dataset.train_data.shape[1])
    if leaks.ID_NAME.search((first := found.features[0]).name):
        raise InputError(f"{table.path} does not match the training data; remove its {first}.")
    return found


def check_units(table: Table, columns: list[Column], schema: Schema) -> None:
    """Refuse grams for kilograms. `columns` are the features, and then perhaps the label."""
    for column, place in zip(columns, (*schema.features, schema.label), strict=False):
        if column.unit not in ("", schema.units[place]):
            raise InputError(
                f"{table.path}: {column} is in {column.unit}, but the training data's has "
                f"{schema.units[place] or 'no unit'}; write both in the same way."
            )


def _by_name(table: Table, schema: Schema) -> Match:
    by_name = {column.title.casefold(): column for column in table.columns}
    by_name |= {column.title: column for column in table.columns}
    found = [by_name.get(name) or by_name.get(name.casefold()) for name in schema.names]
    if missing := [schema.names[place] for place in schema.features if not found[place]]:
        may_be_label = len(missing) == 1 and found[schema.label]
        raise InputError(
            f"{table.path} lacks the training data's {listing(missing)}; "
            f"its columns are {listing(column.title for column in table.columns)}."
            + (
                f" If that is to be predicted, say --label {typed(missing)}."
                if may_be_label
                else ""
            )
        )
    features = [column for place in schema.features if (column := found[place])]
    identifier = None if schema.identifier is None else found[schema.identifier]
    return Match(found[schema.label], features, identifier)


def _by_position(table: Table, schema: Schema | None, n_features: int) -> Match:
    columns = table.columns
    if len(columns) == n_features:
        return Match(None, columns)
    if schema and len(columns) == len(schema.names):
        identifier = None if schema.identifier is None else columns[schema.identifier]
        return Match(columns[schema.label], [columns[p] for p in schema.features], identifier)
    if schema is None and len(columns) > n_features:
        label, features, _ = roles.assign(table, Options())
        if len(features) == n_features:
            return Match(label, features)
    raise InputError(
        f"{table.path} has {counted(len(columns), 'column')}; give it just the "
        f"{counted(n_features, 'feature')}, or all the columns of the training data."
    )
