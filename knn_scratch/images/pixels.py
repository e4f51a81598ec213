"""From rows of numbers to images of ink, whatever their size, range and background."""

import math
from numbers import Integral

import numpy as np

from knn_scratch.errors import InputError

SMALLEST_GUESS = 8  # a table of 4 or 16 columns is more likely measurements than a square image
LONGEST_SIDE = 28  # the recipes count in pixels, and expect strokes about two pixels wide


def as_image_shape(shape: object, n_features: int) -> tuple[int, int]:
    """Return the height and width of images with `n_features` pixels. None means square."""
    if shape is None:
        side = math.isqrt(n_features)
        if side**2 != n_features or side < SMALLEST_GUESS:
            raise InputError(
                f"Recipes are for images, and rows of {n_features} features are not square images "
                f"of at least {SMALLEST_GUESS} x {SMALLEST_GUESS} pixels. Use k-NN without a "
                "recipe or, if they are images, give image_shape=(height, width)."
            )
        return side, side
    sides = list(shape) if isinstance(shape, tuple | list | np.ndarray) else []
    if len(sides) != 2 or not all(isinstance(side, Integral) and int(side) > 1 for side in sides):
        raise InputError(
            f"image_shape is {shape!r}, but recipes are for gray images; "
            "give a height and a width of at least 2, such as (28, 28)."
        )
    height, width = map(int, sides)
    if height * width != n_features:
        raise InputError(
            f"Images of {height} x {width} have {height * width} pixels, but the rows have "
            f"{n_features} features; correct image_shape."
        )
    return height, width


def has_dark_ink(images: np.ndarray) -> bool:
    """Return whether `images` (n, height, width) are dark on light, judging by their corners."""
    corners = images[:, [0, 0, -1, -1], [0, -1, 0, -1]]
    return bool(corners.mean(dtype=float) > images.mean(dtype=float))


def as_ink(images: np.ndarray, dark_ink: bool = False) -> np.ndarray:
    """Stretch each of `images` (n, height, width) from 0, the paper, to 1; shrink large ones.

    >>> as_ink(np.array([[[-1, 0], [1, -1]]])).tolist()
    [[[0.0, 0.5], [1.0, 0.0]]]
    """
    ink = images.astype(np.result_type(images, np.float32))
    if dark_ink:
        ink *= -1
    ink -= ink.min(axis=(1, 2), keepdims=True)
    strongest = ink.max(axis=(1, 2), keepdims=True)
    ink /= np.where(strongest > 0, strongest, 1)
    ink = ink.astype(np.float32, copy=False)
    _, height, width = ink.shape
    factor = max(height, width) / LONGEST_SIDE
    return _averaging(height, factor) @ ink @ _averaging(width, factor).T if factor > 1 else ink


def as_bytes(values: np.ndarray) -> np.ndarray:
    """Store values from 0 to 1 in a quarter of the memory."""
    return np.asarray((values * 255 + 0.5).clip(0, 255).astype(np.uint8))


def _averaging(size: int, factor: float) -> np.ndarray:
    """Return the matrix (fewer, size) that averages each run of about `factor` pixels."""
    fewer = max(2, round(size / factor))
    edges = np.linspace(0, size, fewer + 1)
    covered = (edges[:, None] - np.arange(size)).clip(0, 1)
    return np.asarray(np.diff(covered, axis=0) * fewer / size, np.float32)
