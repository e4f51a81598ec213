"""Settle what a data set's labels are: classes, or a quantity."""

import re

import numpy as np

from knn_scratch.core.validation.numbers import as_numbers
from knn_scratch.errors import InputError
from knn_scratch.userdata.numerals import is_quantity
from knn_scratch.userdata.wording import counted, listing

# 7, 7.0 and numpy's 7.000000000000000000e+00, but not 007
INTEGER = re.compile(r"(0|-?[1-9][0-9]{0,14})([.,]00?|\.0{6,})?|-?[0-9]\.[0-9]{18}e\+0[0-9]")


def as_targets(labels: np.ndarray, source: str) -> np.ndarray:
    """Return the labels (rows,) as real numbers."""
    return as_numbers(labels, f"The target in {source}").astype(np.float64)


def as_classes(labels: np.ndarray, source: str, certain: bool) -> np.ndarray:
    """Return the labels (rows,) as integers or text. Unless `certain`, check that they repeat."""
    if certain and labels.dtype.kind in "iu":
        return labels
    classes, codes, counts = np.unique(labels, return_inverse=True, return_counts=True)
    texts = list(map(str, classes.tolist()))
    integers = _as_integers(texts)
    if not certain:
        _check_are_classes(texts, counts, integers is not None, source)
    if labels.dtype.kind in "iub":
        return labels
    return np.asarray(np.array(integers or texts)[codes])  # a classifier takes "1.5", but not 1.5


def spellings(texts: list[str]) -> dict[int, str]:
    """Return how each label is written in `texts`, if the labels have become integers.

    >>> spellings(["1.0", "0.0"]), spellings(["1", "NA"])
    ({1: '1.0', 0: '0.0'}, {})
    """
    return dict(zip(_as_integers(texts) or [], texts, strict=False))


def _check_are_classes(texts: list[str], counts: np.ndarray, are_whole: bool, source: str) -> None:
    single = [text for text, count in zip(texts, counts, strict=True) if count == 1]
    scattered = len(single) > 10 or len(single) == counts.sum() > 4
    if not are_whole:  # 1.5 is seldom the name of a class
        scattered |= len(texts) > 20 or len(single) > 2
    if scattered and all(is_quantity(text) and not re.match(r"0\d", text) for text in texts):
        raise InputError(
            f"The labels in {source} are {len(texts):,} different numbers, which looks like a "
            "quantity. Use `regression=True`, another `label`, or `regression=False` if they "
            "really are classes."
        )
    if len(single) > max(4, counts.sum() / 4):
        raise InputError(
            f"{len(single):,} of the {len(texts):,} labels in {source} occur only once "
            f"({listing(single, 4)}), so they cannot be learned as classes. Choose another "
            "`label`, or say `regression=False` if they really are classes."
        )


def _as_integers(texts: list[str]) -> list[int] | None:
    if not all(map(INTEGER.fullmatch, texts)):
        return None
    values = [float(text.replace(",", ".")) for text in texts]
    return list(map(int, values)) if all(map(float.is_integer, values)) else None


def describe_classes(train: np.ndarray, test: np.ndarray, source: str) -> list[str]:
    """Describe the classes, or refuse them if nothing could be learned or tested."""
    known, tested = np.unique(train), np.unique(test)
    unknown = np.setdiff1d(tested, known)
    if len(known) == 1:
        raise InputError(
            f"Every training row of {source} has the label {known.item()!r}, so there is "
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
