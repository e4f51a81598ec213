"""Read a training table, and other tables that must match it."""

import math
import re
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from knn_scratch.errors import InputError
from knn_scratch.userdata.options import Options
from knn_scratch.userdata.tables import matching, roles, screening, values
from knn_scratch.userdata.tables.column import Column
from knn_scratch.userdata.tables.layout import Table, counts_up, read_table
from knn_scratch.userdata.tables.matching import Schema
from knn_scratch.userdata.wording import counted, listing, option

PIXEL_NAME = re.compile(r"(?i)(pixel|px)[\W_\d]*\d|\d+x\d+")


class TableRows(NamedTuple):
    """`features` is a data frame of floats and categories, indexed by row number in the file.

    If the rows are images without gaps, it is an array (rows, pixels), which needs no encoder.
    """

    schema: Schema
    features: pd.DataFrame | np.ndarray
    labels: np.ndarray | None
    notes: tuple[str, ...]
    image_shape: tuple[int, ...] | None = None


def read_training(path: Path, options: Options) -> TableRows:
    """Return all the rows that have a label."""
    table = read_table(path, options, [options.label] if isinstance(options.label, str) else [])
    label = roles.find_label(table, options)
    _check_first_row(table, label, options)
    found = roles.assign(table, label, options)
    schema = _usable_rows(Schema(table, label, found.features, found.identifier), options)
    features = schema.features

    worded = [column.is_text for column in found.features]
    image_shape = None if any(worded) else _image_shape(features)
    columns, labels = _values(schema, worded, options)
    doubtful = [
        column
        for column in found.features
        if len(features) > 1
        and screening.may_be_identifier(column)
        and column not in roles.find(table, options.keep)
    ]
    notes = (
        *schema.table.notes,
        f"Predicting {label} from {counted(len(features), 'feature')}: "
        f"{listing(column.title for column in features)}.",
        *screening.describe({column.title: why for column, why in found.left_out.items()}),
        *(
            f"Kept {column} ({listing(column.at(slice(3)))}, ...); if it only identifies the "
            f"rows, say {option('ignore', column.argument)}."
            for column in doubtful
        ),
        *(
            f"Read {column} as numbers in {column.unit}."
            for column in [*features, *[label] * bool(options.regression)]
            if column.unit and not column.is_text
        ),
    )
    if image_shape and not any(column.gaps.any() for column in features):
        return TableRows(schema, _as_array(features, columns), labels, notes, image_shape)
    return TableRows(schema, _as_frame(schema, columns, features), labels, notes, image_shape)


def read_like(
    path: Path, known: Schema | None, known_rows: Any, options: Options, labeled: bool
) -> TableRows:
    """Read test rows or queries. `known_rows` are the training rows' features, as they were read.

    The new rows get the same form: a data frame with the same columns, or an array.
    """
    names = [column.name for column in known.table.columns] if known else []
    table = read_table(path, options.for_other_files(), names)
    if known and table.delimiter and table.delimiter == known.table.delimiter:  # saved alike
        marks = values.marks_shown(known.table.columns)
        table = replace(table, decimal=marks.pop() if len(marks) == 1 else None)
    if not labeled and (n_empty := int(np.sum(np.diff(table.rows) - 1))):
        note = f"Gave no answer for {counted(n_empty, 'empty row')} in {path}."
        table = replace(table, notes=(*table.notes, note))
    schema = matching.match(table, known, known_rows.shape[1])
    if labeled and schema.label is None:
        raise InputError(f"{path} has no labels to test against; add them, or only predict them.")
    schema = _usable_rows(schema, options) if labeled else schema._replace(label=None)

    is_array = isinstance(known_rows, np.ndarray)
    worded = [not is_array and kind == "category" for kind in _column_types(known_rows)]
    if known:
        pairs = zip([*schema.features, schema.label], [*known.features, known.label], strict=True)
        for (column, its), is_text in zip(pairs, [*worded, not options.regression], strict=True):
            if column and its and not is_text:
                matching.check_unit(table, column, its)
    columns, labels = _values(schema, worded, options)
    if known and not is_array:
        features = _as_frame(schema, columns, known.features)
        return TableRows(schema, features, labels, schema.table.notes)
    data, notes = _as_array(schema.features, columns), schema.table.notes
    if (gaps := np.isnan(data)).any():
        data = np.where(gaps, np.median(known_rows, axis=0), data)
        notes += (f"Filled {counted(gaps.sum(), 'gap')} in {path} with the training median.",)
    return TableRows(schema, data, labels, notes)


def _column_types(rows: Any) -> list[Any]:
    return [rows.dtype] * rows.shape[1] if isinstance(rows, np.ndarray) else list(rows.dtypes)


def _usable_rows(schema: Schema, options: Options) -> Schema:
    """Leave out the rows that have no label and, if so asked, those that have a gap."""
    assert schema.label is not None
    schema = _without_rows(schema, values.unlabeled(schema.label), "with no label")
    if options.skip_incomplete:
        return _without_rows(schema, values.incomplete(schema.features), "with a gap")
    return schema


def _without_rows(schema: Schema, left_out: np.ndarray, reason: str) -> Schema:
    table = values.without_rows(schema.table, left_out, reason)
    shorter: dict[Column | None, Column] = dict(
        zip(schema.table.columns, table.columns, strict=True)
    )
    features = [shorter[column] for column in schema.features]
    return Schema(table, shorter.get(schema.label), features, shorter.get(schema.identifier))


def _values(
    schema: Schema, worded: list[bool], options: Options
) -> tuple[list[np.ndarray | None], np.ndarray | None]:
    """Return each feature's `texts` as numbers, or None if it is `worded`; and the labels."""
    table, label = schema.table, schema.label
    numeric = [c for c, is_text in zip(schema.features, worded, strict=True) if not is_text]
    if label and options.regression:
        if label.is_text:
            problem = "holds words, not a quantity. Choose another `label`, or drop `regression`."
            raise InputError(f"{table.path}: {label} {problem}")
        numeric.append(label)  # its cells help to show the decimal mark, as the features' do
    numbers = dict(zip(numeric, values.numbers(table, numeric, options.decimal), strict=True))
    labels = None
    if label:
        labels = numbers[label][label.codes] if options.regression else values.labels(table, label)
    return [numbers.get(column) for column in schema.features], labels


def _as_frame(
    schema: Schema, numbers: list[np.ndarray | None], namesakes: list[Column]
) -> pd.DataFrame:
    """Return the features, each under the title of its counterpart in `namesakes`."""
    columns = {
        namesake.title: values.words(column) if found is None else found[column.codes]
        for column, found, namesake in zip(schema.features, numbers, namesakes, strict=True)
    }
    return pd.DataFrame(columns, index=schema.table.rows, copy=False)


def _as_array(features: list[Column], numbers: list[Any]) -> np.ndarray:
    """Return the features (rows, features), as bytes if all are whole numbers from 0 to 255."""
    are_bytes = bool(np.isin(np.concatenate(numbers), np.arange(256)).all())
    data = np.empty((len(features), len(features[0].codes)), np.uint8 if are_bytes else np.float64)
    for column, found, cells in zip(features, numbers, data, strict=True):
        found.astype(data.dtype).take(column.codes, out=cells)
    return np.ascontiguousarray(data.T)


def _image_shape(features: list[Column]) -> tuple[int, int] | None:
    side = math.isqrt(len(features))
    are_pixels = side == 28 or all(PIXEL_NAME.fullmatch(column.name) for column in features)
    return (side, side) if side**2 == len(features) > 1 and are_pixels else None


def _check_first_row(table: Table, label: Column, options: Options) -> None:
    """Ask about a first row such as 0,1,2 or 2019,2020,species, which may well be a header."""
    if table.has_header or options.header is not None or len(table.rows) < 10:
        return
    first = [column.texts[column.codes[0]] for column in table.columns]
    is_unique = label.counts[label.codes[0]] == 1 and not label.gaps[label.codes[0]]
    is_odd_class = is_unique and not options.regression and 3 * len(label.texts) < len(table.rows)
    if is_odd_class or (len(first) > 2 and counts_up(first)):
        raise InputError(
            f"Is row {table.rows[0]} of {table.path} ({listing(first, 6)}) a header? "
            "Say `header=True` or `header=False`."
        )
