"""What the readers of pictures, .npz files and IDX files return."""

import math
from pathlib import Path
from typing import NamedTuple

import numpy as np

from knn_scratch.images.conventions import Conventions


class Arrays(NamedTuple):
    """A data set as it was read. Data are (rows, features); there may be no test rows."""

    train_data: np.ndarray
    train_labels: np.ndarray
    test_data: np.ndarray
    test_labels: np.ndarray
    image_shape: tuple[int, ...] | None = None
    notes: tuple[str, ...] = ()
    conventions: Conventions | None = None


class Place(NamedTuple):
    """Where a character was found.

    Lines count from 1. `box` is (left, top, right, bottom), in pixels of the upright picture.
    """

    path: Path
    line: int
    box: tuple[int, int, int, int]


class Rows(NamedTuple):
    """Test rows or queries. `origins` says where each is from, and `refused` why others are not.

    Rows from pictures have one of `places` each.
    """

    data: np.ndarray
    labels: np.ndarray | None
    origins: list[str]
    refused: tuple[str, ...] = ()
    places: tuple[Place, ...] = ()


def as_rows(array: np.ndarray) -> np.ndarray:
    """Flatten each item of `array` (n, ...) into a row, even if there are no items."""
    return array.reshape(len(array), math.prod(array.shape[1:])) if array.ndim else array
