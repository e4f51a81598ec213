"""`load`: read a data set, settle its labels and test rows, and fit its encoder."""

import warnings
from collections.abc import Iterable
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from knn_scratch.core.splitting import originals
from knn_scratch.datasets import catalog, r_digits, reading
from knn_scratch.datasets.dataset import Dataset
from knn_scratch.errors import InputError
from knn_scratch.userdata import labels as labeling
from knn_scratch.userdata import rescaling
from knn_scratch.userdata.options import Options
from knn_scratch.userdata.wording import counted


def load(
    source: str | PathLike[str] = "mnist", labels: Iterable[Any] | None = None, **options: Any
) -> Dataset:
    """Load one of `NAMES`, a file or a folder, keeping only `labels` if given.

    The keywords, such as `label`, `ignore`, `test` and `scale`, are those of `Options`.

    >>> load("mnist", labels=[0, 8])
    <Dataset mnist: train (11774, 784), test (1954, 784)>
    """
    chosen, wanted = Options(**options), None if labels is None else list(labels)
    if isinstance(source, str) and source.lower() in catalog.NAMES and not Path(source).exists():
        source = source.lower()
    if source == "r-digits":
        r_digits.check_digits(wanted or [])
    if source in catalog.NAMES:
        chosen.refuse(("label", "ignore", "keep", "missing", "sheet", "pictures"), source)
        dataset = catalog.LOADERS[str(source)]()
    elif (path := Path(source).expanduser()).exists():
        dataset = reading.read_training(path, chosen)
    else:
        raise InputError(
            f"There is no data set, file or folder '{path}'; "
            f"give a path or one of {', '.join(catalog.NAMES)}."
        )

    is_users = source not in catalog.NAMES or chosen.test is not None
    if chosen.test is not None:
        dataset = _with_test_file(dataset, Path(chosen.test).expanduser(), chosen)
    dataset = _with_settled_labels(dataset, chosen.regression, describe=is_users)
    if is_users:
        dataset = _noted(dataset, *_copies(dataset))
    if chosen.hold_out and not len(dataset.test_labels):
        dataset = _held_out(dataset, chosen.seed)
    dataset = _encoded(dataset if wanted is None else dataset.only(wanted), chosen.scale)
    return _noted(dataset, *dataset.encoding_notes)


def _with_test_file(dataset: Dataset, path: Path, options: Options) -> Dataset:
    test = reading.read_like(path, dataset, options, labeled=True)
    dataset = replace(dataset, test_labels=np.asarray(test.labels))
    if dataset.raw:
        dataset = replace(dataset, raw=(dataset.train_raw, test.data))
        dataset = replace(dataset, test_data=dataset.encode(test.data))
    else:
        dataset = replace(dataset, test_data=test.data)
    return _noted(dataset, *test.notes, f"Testing on {path}.")


def _with_settled_labels(dataset: Dataset, regression: bool | None, describe: bool) -> Dataset:
    labels, n_train = np.append(dataset.train_labels, dataset.test_labels), len(dataset.train_data)
    if regression:
        labels = labeling.as_targets(labels, dataset.name)
    else:
        certain = regression is False or dataset.image_shape is not None
        labels = labeling.as_classes(labels, dataset.name, certain)
    train, test = labels[:n_train], labels[n_train:]
    dataset = replace(dataset, train_labels=train, test_labels=test, regression=bool(regression))
    if describe and not regression:
        return _noted(dataset, *labeling.describe_classes(train, test, dataset.name))
    return dataset


def _copies(dataset: Dataset) -> list[str]:
    """Say how many rows are copies: within the training rows, and from there to the test rows."""
    notes, groups = [], dataset.groups
    if n_copies := len(groups) - len(originals(groups)):
        notes.append(
            f"Found {counted(n_copies, 'copied row')} among {len(groups):,}: equal to an earlier "
            "row in every feature. A row and its copies stay on one side of every split."
        )
    n_test = len(dataset.test_labels)
    if n_test and (n_copies := int(dataset.copied_test_rows.sum())):
        notes.append(
            f"Found copies of training rows among the test rows: {n_copies:,} of {n_test:,}. "
            "Those are answered from memory, which raises the score."
        )
    return notes


def _held_out(dataset: Dataset, seed: int) -> Dataset:
    split = dataset.held_out(seed)
    return _noted(
        split,
        f"Held out {len(split.test_labels):,} of {len(dataset.train_labels):,} rows for testing, "
        f"stratified, with seed {seed}.",
    )


def _encoded(dataset: Dataset, scale: str | None) -> Dataset:
    """Apply `scale`. If it is None, a table of numbers alone keeps its numbers."""
    has_words = dataset.encoder is not None and bool(dataset.encoder.worded)
    if scale is not None or has_words:
        return dataset.rescaled(scale or "auto")
    # A program may pair these rows with others of its own, so they must not change unasked.
    dataset = dataset.rescaled("none")
    names = list(dataset.columns)
    if names and (
        reason := rescaling.swamping(dataset.train_data, names, rescaling.WORTH_A_WARNING)
    ):
        warnings.warn(f"{reason} Load with scale='standard', or scale='none'.", stacklevel=3)
    return dataset


def _noted(dataset: Dataset, *notes: str) -> Dataset:
    return replace(dataset, notes=dataset.notes + notes) if notes else dataset
