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
    """Change `query` (height, width) along its tangents to fit each of `candidates` best.

    Return the Euclidean distance (n,) that remains to each of them (n, height, width).
    """
    query = query.astype(float)
    plane = tangents(query)
    gaps = (candidates - query).reshape(len(candidates), -1)
    # Least squares. The pseudo-inverse copes with a query that some changes leave as it is.
    gaps -= gaps @ np.linalg.pinv(plane, rtol=1e-10) @ plane
    return np.asarray(np.sqrt(np.vecdot(gaps, gaps)))
