"""Read a training table, and other tables that must match it."""

import math
import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from knn_scratch.datasets.dataset import Dataset, Examples, Schema
from knn_scratch.datasets.options import Options
from knn_scratch.datasets.tables import roles, values
from knn_scratch.datasets.tables.column import Column
from knn_scratch.datasets.tables.layout import Table, counts_up, read_table
from knn_scratch.datasets.wording import counted, listing
from knn_scratch.errors import InputError

PIXEL_NAME = re.compile(r"(?i)(pixel|px)[\W_\d]*\d|\d+x\d+")


def read_training(path: Path, options: Options) -> Dataset:
    """Return all the rows as training rows."""
    table = read_table(path, options)
    label, features, left_out = roles.assign(table, options)
    data = values.numbers(table, features, options.decimal)
    labels = _labels(table, label, options)
    _check_first_row(table, label, options)
    side = math.isqrt(len(features))
    is_image = side**2 == len(features) > 1 and (
        side == 28 or all(PIXEL_NAME.fullmatch(column.name) for column in features)
    )
    if is_image and data.min() >= 0 and data.max() < 256:
        pixels = data.astype(np.uint8)
        data = pixels if (pixels == data).all() else data
    schema = Schema(
        names=tuple(column.title for column in table.columns),
        has_header=table.has_header,
        label=table.columns.index(label),
        features=tuple(map(table.columns.index, features)),
    )
    notes = (
        *table.notes,
        f"Predicting {label} from {counted(len(features), 'feature')}: "
        f"{listing(column.title for column in features)}.",
        *(f"Left out {column} ({reason})." for column, reason in left_out.items()),
    )
    shape = (side, side) if is_image else None
    dataset = Dataset.whole(str(path), np.ascontiguousarray(data), labels, shape)
    return replace(dataset, schema=schema, notes=notes)


def read_like(path: Path, dataset: Dataset, options: Options, labeled: bool) -> Examples:
    """Return the rows of a table with the features of `dataset`, in its order."""
    schema = dataset.schema
    # --sheet and --header describe the training file. Its names reveal a header in this one.
    options = replace(options, sheet=None, header=None if options.header else options.header)
    table = read_table(path, options, schema.names if schema else ())
    if schema and schema.has_header and table.has_header:
        label, features = _by_name(table, schema)
    else:
        label, features = _by_position(table, schema, dataset.train_data.shape[1])
        if (first := features[0]).name and roles.ID_NAME.search(first.name):
            raise InputError(f"{path} does not match the training data; remove its {first}.")
    if labeled and label is None:
        raise InputError(f"{path} has no labels to test against; to label it, use knn predict.")
    return Examples(
        values.numbers(table, features, options.decimal),
        _labels(table, label, options) if label and labeled else None,
        [f"{path.name}, row {row}" for row in table.rows.tolist()],
        table.notes,
    )


def _by_name(table: Table, schema: Schema) -> tuple[Column | None, list[Column]]:
    by_name = {column.title.casefold(): column for column in table.columns}
    by_name |= {column.title: column for column in table.columns}
    found = [by_name.get(name) or by_name.get(name.casefold()) for name in schema.names]
    if missing := [schema.names[place] for place in schema.features if not found[place]]:
        raise InputError(
            f"{table.path} lacks the training data's {listing(missing)}; "
            f"its columns are {listing(column.title for column in table.columns)}."
        )
    return found[schema.label], [column for place in schema.features if (column := found[place])]


def _by_position(
    table: Table, schema: Schema | None, n_features: int
) -> tuple[Column | None, list[Column]]:
    columns = table.columns
    if len(columns) == n_features:
        return None, columns
    if schema and len(columns) == len(schema.names):
        return columns[schema.label], [columns[place] for place in schema.features]
    if schema is None and len(columns) > n_features:
        label, features, _ = roles.assign(table, Options())
        if len(features) == n_features:
            return label, features
    raise InputError(
        f"{table.path} has {counted(len(columns), 'column')}; give it just the "
        f"{counted(n_features, 'feature')}, or all the columns of the training data."
    )


def _labels(table: Table, column: Column, options: Options) -> np.ndarray:
    if options.regression:
        return values.numbers(table, [column], options.decimal)[:, 0]
    return values.labels(table, column)


def _check_first_row(table: Table, label: Column, options: Options) -> None:
    """Ask about a first row such as 0,1,2 or 2019,2020,species, which may well be a header."""
    if table.has_header or options.header is not None or len(table.rows) < 10:
        return
    first = [column.texts[column.codes[0]] for column in table.columns]
    is_unique = (label.codes == label.codes[0]).sum() == 1
    if (len(first) > 2 and counts_up(first)) or (
        is_unique and 3 * len(label.texts) < len(table.rows)
    ):
        raise InputError(
            f"Is row {table.rows[0]} of {table.path} ({listing(first, 6)}) a header? "
            "Say --header or --no-header."
        )
