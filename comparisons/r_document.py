"""The R document, zeros against eights, step by step in every implementation."""

import numpy as np
from side_by_side import SideBySide

from knn_scratch.crosscheck import Answer
from knn_scratch.datasets import r_digits
from knn_scratch.errors import DownloadError

try:
    my_train, my_labels = r_digits.get_digits([0, 8], 100)
except DownloadError as error:
    raise SystemExit(str(error)) from error
my_test, _ = r_digits.columns([*range(10000, 10100), *range(7900, 8000)])
fives, _ = r_digits.columns(range(4900, 5000))


def first_six_distances(answer: Answer) -> str:
    """Put the distances back in the order of the training images."""
    return " ".join(f"{d:.3f}" for d in answer.distances[0][answer.rows[0].argsort()[:6]])


def mistakes(answer: Answer) -> str:
    """Count the errors among 100 zeros followed by 100 eights."""
    zeros, eights = (answer.labels != my_labels).reshape(2, 100).sum(axis=1)
    return f"wrong: {zeros} of the zeros, {eights} of the eights"


def split(answer: Answer) -> str:
    """Count how often each label was given."""
    return f"{np.sum(answer.labels == 0)} as 0, {np.sum(answer.labels == 8)} as 8"


document = SideBySide()
document.step(
    "Distances from the first training image",
    (my_train, my_labels, my_train[:1], len(my_train)),
    first_six_distances,
    printed="0.000 1805.859 1456.509 1547.326 2067.671 1897.901",
)
document.step(
    "The training set (flattering: each image is its own nearest neighbor)",
    (my_train, my_labels, my_train, 5),
    mistakes,
    printed="wrong: 0 of the zeros, 0 of the eights",
)
document.step(
    "The test set (its first column, 10000, is also a training image)",
    (my_train, my_labels, my_test, 5),
    mistakes,
    printed="wrong: 1 of the zeros, 4 of the eights",
)
document.step(
    "A hundred fives (k-NN can only answer with labels that it has seen)",
    (my_train, my_labels, fives, 5),
    split,
    printed="51 as 0, 49 as 8",
)
document.finish()
