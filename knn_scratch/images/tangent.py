"""Tangent distance (Simard, LeCun and Denker, 1993), which forgives small smooth changes."""

import numpy as np

from knn_scratch.images.filters import slopes
from knn_scratch.images.moments import centered_grid


def tangents(image: np.ndarray) -> np.ndarray:
    """Return how the pixels of `image` (height, width) start to change in 7 ways: (7, pixels)."""
    down, right = slopes(image)
    y, x = centered_grid(*image.shape)
    shifts = [down, right]
    stretches = [y * down, x * right]
    shears = [x * down, y * right]  # one minus the other is a rotation
    thickening = np.hypot(down, right)
    return np.reshape([*shifts, *stretches, *shears, thickening], (7, -1))


def tangent_distances(query: np.ndarray, candidates: np.ndarray) -> np.ndarray:
    """Return the distance (n,) from each of `candidates` to the tangent plane of `query`."""
    plane = np.linalg.qr(tangents(query.astype(float)).T).Q
    gaps = (candidates - query.astype(float)).reshape(len(candidates), -1)
    along = gaps @ plane
    return np.asarray(np.sqrt((np.vecdot(gaps, gaps) - np.vecdot(along, along)).clip(0)))
