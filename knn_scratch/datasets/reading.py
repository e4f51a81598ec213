"""Hand a user's file or folder to the reader for its kind, and wrap up what that returns.

pandas and Pillow are slow to import, so their readers are imported when they are needed.
"""

from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from knn_scratch.datasets.dataset import Dataset, Examples
from knn_scratch.errors import InputError
from knn_scratch.images.conventions import Conventions
from knn_scratch.userdata import formats, idx_folder, mismatch, npz
from knn_scratch.userdata.arrays import Rows
from knn_scratch.userdata.options import Options


def read_training(path: Path, options: Options) -> Dataset:
    """Return what the file or folder holds, which may or may not include test rows."""
    if path.suffix.lower() not in formats.WORKBOOKS:
        options.refuse(["sheet"], path)
    if formats.is_table(path):
        options.refuse(["pictures"], path)
        return _read_training_table(path, options)
    options.refuse(["label", "ignore", "keep", "missing"], path)
    if path.suffix.lower() == ".npz":
        dataset = Dataset.of(str(path), npz.read_training(path))
        if not options.trust_scale and options.test is None:
            _check_scale(dataset.test_data, dataset, f"The test array in {path}")
        return dataset
    if not path.is_dir():
        raise _unknown_kind(path, "For IDX files or pictures, give the folder that holds them.")
    if idx_folder.files_in(path):
        return Dataset.of(str(path), idx_folder.read_training(path))
    from knn_scratch.userdata import pictures

    return Dataset.of(str(path), pictures.read_training(path, options.pictures))


def read_like(path: Path, dataset: Dataset, options: Options, labeled: bool) -> Examples:
    """Return the rows of another file or folder, in the form of `dataset.train_raw`."""
    if not path.exists():
        raise InputError(f"There is no file or folder '{path}'; check its name.")
    if path.is_dir() or formats.is_picture(path):  # these are brought to the data set's scale
        return _read_pictures_like(path, dataset, labeled)
    if formats.is_table(path):
        found = _read_table_like(path, dataset, options, labeled)
    elif path.suffix.lower() == ".npz":
        found = _in_raw_form(npz.read_rows(path, dataset.train_data.shape[1], labeled), dataset)
    else:
        raise _unknown_kind(path, "Save a picture as PNG or JPEG.")
    if not options.trust_scale:
        _check_scale(found.data, dataset, path)
    return found


def read_queries(source: str | PathLike[str], dataset: Dataset, **options: Any) -> Examples:
    """Read a table, .npz file, picture or folder of pictures for a model of `dataset` to label."""
    found = read_like(Path(source).expanduser(), dataset, Options(**options), labeled=False)
    return found._replace(data=dataset.encode(found.data))


def _read_training_table(path: Path, options: Options) -> Dataset:
    from knn_scratch.userdata.tables import reading

    schema, rows, labels, notes, image_shape = reading.read_training(path, options)
    assert labels is not None
    if isinstance(rows, np.ndarray):
        dataset = Dataset.whole(str(path), rows, labels, image_shape)
    else:  # the encoder makes the data, and will make them again once the rows are split
        dataset = Dataset.whole(str(path), np.empty(0), labels, image_shape)
        dataset = replace(dataset, raw=(rows, rows[:0])).rescaled("none")
    return replace(dataset, schema=schema, notes=notes)


def _read_table_like(path: Path, dataset: Dataset, options: Options, labeled: bool) -> Examples:
    from knn_scratch.userdata.tables import reading

    found = reading.read_like(path, dataset.schema, dataset.train_raw, options, labeled)
    origins = [f"{path.name}, row {row}" for row in found.schema.table.rows.tolist()]
    remarks = dataset.encoder.remarks(found.features) if dataset.encoder and not labeled else ()
    notes = (*found.notes, *(f"{path.name}: {remark}" for remark in remarks))
    return Examples(found.features, found.labels, origins, notes, schema=found.schema)


def _read_pictures_like(path: Path, dataset: Dataset, labeled: bool) -> Examples:
    from knn_scratch.userdata import pictures

    if dataset.image_shape is None:
        raise InputError(f"{dataset.name} does not hold images; give a table in place of {path}.")
    conventions = dataset.conventions or Conventions.of(dataset.train_data, dataset.image_shape)
    return _in_raw_form(pictures.read_rows(path, conventions, labeled), dataset)


def _in_raw_form(rows: Rows, dataset: Dataset) -> Examples:
    """Give rows of numbers the column names of the training table, if there is one."""
    found = Examples(**rows._asdict())
    if dataset.encoder is None:
        return found
    if dataset.encoder.worded:
        raise InputError(f"{dataset.name} has columns of words; give the new rows as a table too.")
    import pandas as pd

    return found._replace(data=pd.DataFrame(found.data, None, [*dataset.encoder.columns], float))


def _check_scale(rows: Any, dataset: Dataset, source: object) -> None:
    known, names = dataset.train_raw, dataset.feature_names
    if dataset.encoder:
        names = tuple(name for name in known if name not in dataset.encoder.worded)
        rows, known = (frame[list(names)].to_numpy() for frame in (rows, known))
    mismatch.check(rows, known, names, dataset.image_shape is not None, source)


def _unknown_kind(path: Path, hint: str) -> InputError:
    return InputError(
        f"Cannot tell how to read {path}. Save a table as .csv, .tsv or .xlsx and arrays as .npz, "
        f"and unpack an archive first. {hint}"
    )
