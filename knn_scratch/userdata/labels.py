"""Settle what a data set's labels are: classes, or a quantity."""

import re
from dataclasses import replace

import numpy as np

from knn_scratch.core.validation.numbers import as_numbers
from knn_scratch.datasets.dataset import Dataset
from knn_scratch.errors import InputError
from knn_scratch.userdata.numerals import is_quantity
from knn_scratch.userdata.wording import counted, listing

# 7, 7.0 and numpy's 7.000000000000000000e+00, but not 007
INTEGER = re.compile(r"(0|-?[1-9][0-9]{0,14})([.,]00?|\.0{6,})?|-?[0-9]\.[0-9]{18}e\+0[0-9]")


def as_targets(dataset: Dataset) -> Dataset:
    """Make the labels real numbers."""
    train, test = (
        as_numbers(labels, f"The target in {dataset.name}").astype(np.float64)
        for labels in (dataset.train_labels, dataset.test_labels)
    )
    return replace(dataset, train_labels=train, test_labels=test)


def as_classes(dataset: Dataset, certain: bool) -> Dataset:
    """Give both parts' labels one type. Unless `certain`, check that they are classes at all."""
    labels, n_train = np.append(dataset.train_labels, dataset.test_labels), len(dataset.train_data)
    classes, codes, counts = np.unique(labels, return_inverse=True, return_counts=True)
    texts = list(map(str, classes.tolist()))
    integers = _as_integers(texts)
    once_only = np.count_nonzero(counts == 1)
    scattered = once_only > 10 or once_only == len(labels) > 4
    if not integers:  # 1.5 is seldom the name of a class
        scattered |= len(texts) > 20 or once_only > 2
    numeric = all(is_quantity(text) and not re.match(r"0\d", text) for text in texts)
    in_doubt = not (certain or dataset.image_shape)
    if in_doubt and numeric and scattered:
        raise InputError(
            f"The labels in {dataset.name} are {len(texts):,} different numbers, which looks like "
            "a quantity. Use --regression (with evaluate or predict), another --label, "
            "or --classification if they really are classes."
        )
    if in_doubt and once_only > max(4, len(labels) / 4):
        raise InputError(
            f"{once_only:,} of the {len(texts):,} labels in {dataset.name} occur only once "
            f"({listing(classes[counts == 1], 4)}), so they cannot be learned as classes. Choose "
            "another --label, or say --classification if they really are classes."
        )
    if integers and labels.dtype.kind not in "iu":
        labels = np.array(integers)[codes]
    return replace(dataset, train_labels=labels[:n_train], test_labels=labels[n_train:])


def _as_integers(texts: list[str]) -> list[int] | None:
    if not all(map(INTEGER.fullmatch, texts)):
        return None
    values = [float(text.replace(",", ".")) for text in texts]
    return list(map(int, values)) if all(map(float.is_integer, values)) else None


def remarks(dataset: Dataset) -> list[str]:
    """Describe the classes, or refuse them if nothing could be learned or tested."""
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
    said = [f"{counted(len(known), 'label')}: {listing(known)}."]
    if len(unknown):
        said.append(f"No training row has the test label {listing(unknown)}.")
    if len({str(label).casefold() for label in known}) < len(known):
        said.append("Some labels differ only in capitals; they count as different classes.")
    return said
