"""Read a training table, and other tables that must match it."""

import math
import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from knn_scratch.datasets.dataset import Dataset, Examples, Schema
from knn_scratch.errors import InputError
from knn_scratch.userdata.options import Options
from knn_scratch.userdata.tables import faults, leaks, matching, roles, values
from knn_scratch.userdata.tables.column import Column
from knn_scratch.userdata.tables.layout import Table, counts_up, read_table
from knn_scratch.userdata.wording import counted, listing

PIXEL_NAME = re.compile(r"(?i)(pixel|px)[\W_\d]*\d|\d+x\d+")


def read_training(path: Path, options: Options) -> Dataset:
    """Return all the rows as training rows."""
    table = read_table(path, options)
    label, features, left_out = roles.assign(table, options)
    if options.skip_incomplete:  # gaps may have hidden a copy of the label, so look again
        table = values.without_gaps(table, label, _numeric(label, features, options))
        label, features, left_out = roles.assign(table, replace(options, label=label.argument))
    data, labels = _values(table, label, features, options)
    _check_first_row(table, label, options)
    side = math.isqrt(len(features))
    is_image = side**2 == len(features) > 1 and (
        side == 28 or all(PIXEL_NAME.fullmatch(column.name) for column in features)
    )
    if is_image and data.min() >= 0 and data.max() < 256:
        pixels = data.astype(np.uint8)
        data = pixels if (pixels == data).all() else data
    numeric = _numeric(label, features, options)
    marks = values.marks_shown(numeric)
    ids = [c for c in left_out if leaks.is_id(table, c) or leaks.may_be_id(table, c)]
    schema = Schema(
        names=tuple(column.title for column in table.columns),
        has_header=table.has_header,
        label=table.columns.index(label),
        features=tuple(map(table.columns.index, features)),
        identifier=min((table.columns.index(c) for c in ids if c.is_mostly_distinct), default=None),
        units=tuple(column.unit for column in table.columns),
        delimiter=table.delimiter,
        decimal=marks.pop() if len(marks) == 1 else None,
    )
    notes = (
        *table.notes,
        f"Predicting {label} from {counted(len(features), 'feature')}: "
        f"{listing(column.title for column in features)}.",
        *(f"Left out {column} ({reason})." for column, reason in left_out.items()),
        *(f"Read {column} as numbers in {column.unit}." for column in numeric if column.unit),
    )
    shape = (side, side) if is_image else None
    dataset = Dataset.whole(str(path), np.ascontiguousarray(data), labels, shape)
    return replace(dataset, schema=schema, notes=notes)


def read_like(path: Path, dataset: Dataset, options: Options, labeled: bool) -> Examples:
    """Return the rows of a table with the features of `dataset`, in its order."""
    schema = dataset.schema
    table = read_table(path, options.for_other_files(), schema.names if schema else ())
    if schema and table.delimiter and table.delimiter == schema.delimiter:  # saved in the same way
        table = table._replace(decimal=schema.decimal)
    label, features, identifier = matching.match(table, dataset)
    if labeled and label is None:
        raise InputError(f"{path} has no labels to test against; to label it, use knn predict.")
    if labeled and label and options.skip_incomplete:
        table = values.without_gaps(table, label, _numeric(label, features, options))
        label, features, identifier = matching.match(table, dataset)
    label = label if labeled else None
    if schema:
        matching.check_units(table, _numeric(label, features, options), schema)
    data, labels = _values(table, label, features, options)
    return Examples(
        data,
        labels if labeled else None,
        [f"{path.name}, row {row}" for row in table.rows.tolist()],
        table.notes,
        ids=tuple(identifier.at(slice(None))) if identifier else (),
    )


def _numeric(label: Column | None, features: list[Column], options: Options) -> list[Column]:
    return [*features, label] if label and options.regression else features


def _values(
    table: Table, label: Column | None, features: list[Column], options: Options
) -> tuple[np.ndarray, np.ndarray]:
    """Return the data (rows, features) and the labels (rows,), which are empty for queries."""
    if label and options.regression:
        faults.check_target(table, label, options)
    faults.check_features(table, features, options, label)
    data = values.numbers(table, _numeric(label, features, options), options.decimal)
    if label and options.regression:
        return data[:, :-1], data[:, -1]
    return data, values.labels(table, label) if label else np.empty(0)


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
