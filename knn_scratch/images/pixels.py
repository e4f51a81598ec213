"""From rows of numbers to images of ink, whatever their size, range and background."""

import math
from numbers import Integral

import numpy as np

from knn_scratch.errors import InputError

SMALLEST_GUESS = 8  # a table of 4 or 16 columns is more likely measurements than a square image
SAMPLE = 200  # images that are looked at, to learn how a data set is drawn
SIDE = 28  # the recipes count in pixels, and expect strokes about two pixels wide


def as_image_shape(shape: object, n_features: int) -> tuple[int, int, int]:
    """Return the height, width and colors of images with `n_features` values. None is square."""
    if shape is None:
        side = math.isqrt(n_features)
        if side**2 != n_features or side < SMALLEST_GUESS:
            raise InputError(
                f"Recipes are for images, and rows of {n_features} features are not square images "
                f"of at least {SMALLEST_GUESS} x {SMALLEST_GUESS} pixels. Use k-NN without a "
                "recipe or, if they are images, give image_shape=(height, width)."
            )
        return side, side, 1
    match shape:
        case (Integral(), Integral()) | (Integral(), Integral(), 1 | 3):
            height, width, colors = (*map(int, shape), 1)[:3]
        case _:
            raise InputError(
                f"image_shape is {shape!r}; give (height, width), or (height, width, 3) for color."
            )
    if min(height, width) < 1 or height * width * colors != n_features:
        raise InputError(
            f"Rows of {n_features} features are not images of shape {shape}; correct image_shape."
        )
    return height, width, colors


def has_dark_ink(images: np.ndarray, paper: np.ndarray | float | None = None) -> bool:
    """Return whether `images` (n, height, width, ...) show dark ink on light paper.

    Ink is what differs most from the `paper`, whose shade is that of the corners unless given.
    """
    sample = images[:: math.ceil(len(images) / SAMPLE)].astype(float)
    corners = sample[:, [0, 0, -1, -1], [0, -1, 0, -1]]
    gaps = sample - (corners.mean() if paper is None else paper)
    gaps /= abs(gaps).max() or 1
    return bool(np.sum(gaps * gaps * gaps) < 0)  # cubes keep the sign, and favor the large gaps


def as_ink(images: np.ndarray, dark_ink: bool = False) -> np.ndarray:
    """Turn `images` (n, height, width, colors) gray, each from 0, the paper, to 1. Shrink if large.

    >>> as_ink(np.reshape([-1, 0, 1, -1], (1, 2, 2, 1))).tolist()
    [[[0.0, 0.5], [1.0, 0.0]]]
    """
    ink: np.ndarray = images.sum(axis=3, dtype=np.result_type(images, np.float32))
    if dark_ink:
        ink *= -1
    ink -= ink.min(axis=(1, 2), keepdims=True)
    strongest = ink.max(axis=(1, 2), keepdims=True)
    ink /= np.where(strongest > 0, strongest, 1)
    ink = ink.astype(np.float32, copy=False)
    _, height, width = ink.shape
    factor = max(height, width) / SIDE
    return _shrinking(height, factor) @ ink @ _shrinking(width, factor).T if factor > 1 else ink


def as_bytes(values: np.ndarray) -> np.ndarray:
    """Store values from 0 to 1 in a quarter of the memory."""
    return np.asarray((values * 255 + 0.5).clip(0, 255).astype(np.uint8))


def resampling(length: int, start: float, step: float, count: int) -> np.ndarray:
    """Return the matrix (count, length) that turns a line of `length` pixels into `count` pixels.

    The new pixels are `step` old pixels wide, and the first begins at `start`. Each is the average
    of what it covers. One that is narrower than an old pixel blends the two nearest.

    >>> resampling(4, start=0, step=2, count=2).tolist()
    [[0.5, 0.5, 0.0, 0.0], [0.0, 0.0, 0.5, 0.5]]
    """
    centers = start + step * (np.arange(count)[:, None] + 0.5) - np.arange(length)
    width = max(step, 1)
    covered = (centers + width / 2).clip(0, 1) - (centers - width / 2).clip(0, 1)
    return np.asarray(covered / width, np.float32)


def _shrinking(length: int, factor: float) -> np.ndarray:
    fewer = max(1, round(length / factor))
    return resampling(length, 0, length / fewer, fewer)
