"""The 16x16 `digits` table of the R package RnavGraphImageData.

The table has ten blocks of 1,100 columns, meant to hold the digits 1, 2, ..., 9, 0.
But its sixth and seventh blocks repeat the fifth: it has no sixes and no sevens.
"""

from collections.abc import Iterable
from functools import cache
from typing import Any

import numpy as np

from knn_scratch.datasets import rda
from knn_scratch.datasets.dataset import Dataset
from knn_scratch.datasets.download import Source
from knn_scratch.errors import InputError

SOURCE = Source(
    "r-digits",
    "https://raw.githubusercontent.com/cran/RnavGraphImageData/efebb5f84ba4820f62e5d87ceb991d28c9b3756b/data/",
    {"digits.rda": "d787b736cca9dc49e63ed385349d9f9d42fc87d55fe2ea571e62c156dc30820e"},
)
BLOCK = 1100
DIGIT_IN_BLOCK = (1, 2, 3, 4, 5, 5, 5, 8, 9, 0)


def load() -> Dataset:
    """Return the 8,800 distinct images. The table has no test set, so a fifth is held out."""
    images, digits = get_digits([1, 2, 3, 4, 5, 8, 9, 0], BLOCK)
    return Dataset.whole(SOURCE.name, images, digits, image_shape=(16, 16)).held_out()


def columns(numbers: Iterable[int]) -> tuple[np.ndarray, np.ndarray]:
    """Return upright images (n, 256) and their true labels (n,), by R's column numbers, from 1."""
    wanted = np.array(list(numbers))
    if wanted.dtype.kind not in "iu" or wanted.min() < 1 or wanted.max() > 10 * BLOCK:
        raise InputError(
            f"Give one or more column numbers as R counts them: integers from 1 to {10 * BLOCK}."
        )
    return _images()[wanted - 1], np.array(DIGIT_IN_BLOCK, np.uint8).repeat(BLOCK)[wanted - 1]


def get_digits(digits: Iterable[int], size: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the first `size` images of each of `digits`, and their labels, as `columns` does."""
    digits = list(digits)
    check_digits(digits)
    if size not in range(1, BLOCK + 1):
        raise InputError(f"size is {size!r}; choose from 1 to {BLOCK}, the images per digit.")
    return columns(
        DIGIT_IN_BLOCK.index(digit) * BLOCK + n + 1 for digit in digits for n in range(int(size))
    )


def check_digits(digits: Iterable[Any]) -> None:
    """Refuse digits that the table does not have."""
    for digit in digits:
        if digit not in DIGIT_IN_BLOCK:
            raise InputError(
                f"r-digits has no images of {digit!r}. It has 0 to 5, 8 and 9; the columns "
                "meant for 6 and 7 are copies of the fives. For all ten digits at 16x16, use usps."
            )


@cache
def _images() -> np.ndarray:
    table = rda.read_table(SOURCE.fetch() / "digits.rda")
    # R lists an image's pixels column by column; numpy expects them row by row.
    return table.T.reshape(-1, 16, 16).transpose(0, 2, 1).reshape(-1, 256).astype(np.uint8)
