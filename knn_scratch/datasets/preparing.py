"""The steps between reading a data set and using it: labels, test rows and scale."""

import warnings
from dataclasses import replace
from pathlib import Path

import numpy as np

from knn_scratch.core import scaling
from knn_scratch.datasets.dataset import Dataset
from knn_scratch.userdata import labels, readers
from knn_scratch.userdata.options import Options


def with_test_rows(dataset: Dataset, options: Options) -> Dataset:
    """Take the test rows from the test file, from the data set itself, or by holding rows out."""
    if options.test is not None:
        test = readers.read_like(Path(options.test).expanduser(), dataset, options, labeled=True)
        dataset = replace(dataset, test_data=test.data, test_labels=np.asarray(test.labels))
        dataset = _noted(dataset, *test.notes, f"Testing on {options.test}.")
    if options.regression:
        dataset = labels.as_targets(dataset)
    else:
        dataset = labels.as_classes(dataset, certain=options.regression is False)
        if dataset.notes:  # a named data set needs no introduction
            dataset = _noted(dataset, *labels.remarks(dataset))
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


def _noted(dataset: Dataset, *notes: str) -> Dataset:
    return replace(dataset, notes=dataset.notes + notes)
