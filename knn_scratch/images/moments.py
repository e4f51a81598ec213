"""Straighten handwriting, using the mean and covariance of where its ink lies."""

from typing import NamedTuple

import numpy as np

from knn_scratch.images.pixels import SIDE

PIXEL_VARIANCE = 1 / 12  # a pixel is a square of ink, not a point, so no spread is ever 0


class Moments(NamedTuple):
    """The ink's center and spread in pixels, and its slant. Each has shape (n, 1, 1)."""

    y: np.ndarray
    x: np.ndarray
    height: np.ndarray
    width: np.ndarray  # once the slant is gone
    slant: np.ndarray  # how far x moves for each step in y


def moments(images: np.ndarray) -> Moments:
    """Measure `images` (n, height, width)."""
    y, x = np.indices(images.shape[1:], np.float32).reshape(2, -1)
    ink = images.reshape(len(images), 1, -1)
    sums = np.vecdot(ink, np.stack([np.ones_like(y), y, x, y * y, x * x, x * y])).T[..., None, None]
    mean_y, mean_x, yy, xx, xy = sums[1:] / np.where(sums[0] > 0, sums[0], 1)
    variance_y = yy - mean_y**2 + PIXEL_VARIANCE
    variance_x = xx - mean_x**2 + PIXEL_VARIANCE
    covariance = xy - mean_x * mean_y
    slant = (covariance / variance_y).clip(-1, 1)  # beyond 45 degrees a stroke is lying down
    width = np.sqrt(variance_x - 2 * slant * covariance + slant**2 * variance_y)
    return Moments(mean_y, mean_x, np.sqrt(variance_y), width, slant)


def deskew(images: np.ndarray) -> np.ndarray:
    """Center each of `images` (n, height, width), and slide its rows until it stands upright."""
    ink = moments(images)
    y, x = centered_grid(*images.shape[1:])
    return resample(images, ink.y + y, ink.x + x + ink.slant * y)


def normalize(images: np.ndarray, spread: float = 6.2, widening: float = 0.5) -> np.ndarray:
    """Deskew `images` (n, height, width), and redraw them all at one size: (n, 28, 28).

    Along its longer side, the ink gets a standard deviation of `spread` pixels. A `widening` of 0
    keeps its proportions, and 1 makes it square: a narrow 0 gains by that, but a 1 becomes a slab.
    """
    ink = moments(images)
    longer = np.maximum(ink.height, ink.width)
    y, x = centered_grid(SIDE, SIDE)
    y = y * longer / spread * (ink.height / longer) ** widening
    x = x * longer / spread * (ink.width / longer) ** widening
    return resample(images, ink.y + y, ink.x + x + ink.slant * y)


def centered_grid(height: int, width: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the pixels' places, counted from the middle: (height, 1) and (1, width)."""
    y, x = np.indices((height, width), np.float32, sparse=True)
    return y - (height - 1) / 2, x - (width - 1) / 2


def resample(images: np.ndarray, y: np.ndarray, x: np.ndarray) -> np.ndarray:
    """Read `images` between their pixels, at `y` (n, rows, 1) and `x` (n, rows, columns)."""
    n, height, width = images.shape
    lines = (1 - abs(y - np.arange(height, dtype=np.float32))).clip(0) @ images
    lines = np.pad(lines, [(0, 0), (0, 0), (1, 2)])  # whatever lies outside reads as paper
    x = (x + 1).clip(0, width + 1)
    whole = np.floor(x)
    places = whole.astype(np.intp) + np.arange(0, lines.size, width + 3).reshape(n, -1, 1)
    left, right = lines.take(places), lines.take(places + 1)
    return np.asarray(left + (x - whole) * (right - left))
