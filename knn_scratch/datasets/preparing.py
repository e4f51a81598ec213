"""The steps between reading a data set and using it: labels, test rows and scale."""

import re
import warnings
from dataclasses import replace
from pathlib import Path

import numpy as np

from knn_scratch import scaling
from knn_scratch.datasets import readers
from knn_scratch.datasets.dataset import Dataset
from knn_scratch.datasets.numerals import is_number
from knn_scratch.datasets.options import Options
from knn_scratch.datasets.wording import counted, listing
from knn_scratch.errors import InputError
from knn_scratch.validation.numbers import as_numbers

INTEGER = re.compile(r"(0|-?[1-9][0-9]{0,14})(?:[.,]00?)?")  # 7 and 7.0, but not 007


def with_test_rows(dataset: Dataset, options: Options) -> Dataset:
    """Take the test rows from the test file, from the data set itself, or by holding rows out."""
    if options.test is not None:
        test = readers.read_like(Path(options.test).expanduser(), dataset, options, labeled=True)
        dataset = replace(dataset, test_data=test.data, test_labels=np.asarray(test.labels))
        dataset = _noted(dataset, *test.notes, f"Testing on {options.test}.")
    dataset = _as_targets(dataset) if options.regression else _as_classes(dataset)
    if len(dataset.test_data) or not options.hold_out:
        return dataset
    split = dataset.held_out(options.seed)
    return _noted(
        split,
        f"Held out {len(split.test_data):,} of {len(dataset.train_data):,} rows for testing, "
        f"stratified, with seed {options.seed}.",
    )


def scaled(dataset: Dataset, method: str | None) -> Dataset:
    """Scale by what the training rows show; "auto" does so if one feature swamps others."""
    reason = ""
    if method in (None, "auto"):
        found = None if dataset.image_shape else scaling.swamping(dataset.train_data)
        if found is None:
            return dataset
        loud, quiet = (
            repr(dataset.feature_names[place]) if dataset.feature_names else f"feature {place}"
            for place in found[:2]
        )
        reason = f"{loud} varies {found[2]:,.0f} times as much as {quiet}, and would swamp it. "
        if method is None:  # a program may pair these rows with others, so they must not change
            warnings.warn(f"{reason}Load with scale='standard', or scale='none'.", stacklevel=3)
            return dataset
        method = "standard"
    if method == "none":
        return dataset
    if dataset.image_shape and not dataset.conventions:  # scaling would hide them
        from knn_scratch.images.photo import Conventions

        conventions = Conventions.of(dataset.train_data, dataset.image_shape)
        dataset = replace(dataset, conventions=conventions)
    scaler = scaling.Scaler.fit(dataset.train_data, str(method))
    train, test = (
        scaler.transform(data) if len(data) else data
        for data in (dataset.train_data, dataset.test_data)
    )
    return _noted(
        replace(dataset, train_data=train, test_data=test, scaler=scaler),
        f"{reason}Applied {method} scaling, fitted on the training rows"
        f"{' (--scale none turns it off)' if reason else ''}.",
    )


def _as_targets(dataset: Dataset) -> Dataset:
    train, test = (
        as_numbers(labels, f"The target in {dataset.name}").astype(np.float64)
        for labels in (dataset.train_labels, dataset.test_labels)
    )
    return replace(dataset, train_labels=train, test_labels=test)


def _as_classes(dataset: Dataset) -> Dataset:
    """Give both parts' labels one type, and check that they are classes at all."""
    labels, n_train = np.append(dataset.train_labels, dataset.test_labels), len(dataset.train_data)
    classes, codes = np.unique(labels, return_inverse=True)
    texts = list(map(str, classes.tolist()))
    integers = [int(match[1]) for text in texts if (match := INTEGER.fullmatch(text))]
    are_integers = len(integers) == len(texts)
    most_classes = max(10, len(labels) / 2) if are_integers else min(20, max(2, len(labels) / 2))
    if len(texts) > most_classes and all(is_number(t) and not re.match(r"0\d", t) for t in texts):
        raise InputError(
            f"The labels in {dataset.name} are {len(texts):,} different numbers, which looks like "
            "a quantity rather than classes. Use --regression (with evaluate or predict), "
            "or choose another column with --label."
        )
    if are_integers and labels.dtype.kind not in "iu":
        labels = np.array(integers)[codes]
    dataset = replace(dataset, train_labels=labels[:n_train], test_labels=labels[n_train:])
    return _noted(dataset, *_remarks_on_classes(dataset)) if dataset.notes else dataset


def _remarks_on_classes(dataset: Dataset) -> list[str]:
    known, tested = np.unique(dataset.train_labels), np.unique(dataset.test_labels)
    unknown = np.setdiff1d(tested, known)
    if len(known) == 1:
        raise InputError(
            f"Every training row of {dataset.name} has the label {known.item()!r}, so there is "
            "nothing to tell apart; check that this is the right column or folder."
        )
    if len(unknown) == len(tested) > 0:
        raise InputError(
            f"The test labels ({listing(tested)}) are not the training labels ({listing(known)}); "
            "write them the same way in both."
        )
    remarks = [f"{counted(len(known), 'label')}: {listing(known)}."]
    if len(unknown):
        remarks.append(f"No training row has the test label {listing(unknown)}.")
    if len({str(label).casefold() for label in known}) < len(known):
        remarks.append("Some labels differ only in capitals; they count as different classes.")
    return remarks


def _noted(dataset: Dataset, *notes: str) -> Dataset:
    return replace(dataset, notes=dataset.notes + notes)
