"""Tangent distance (Simard, LeCun and Denker, 1993), which forgives small smooth changes."""

import numpy as np

from knn_scratch.images.filters import blur, slopes
from knn_scratch.images.moments import centered_grid


def tangents(images: np.ndarray) -> np.ndarray:
    """Return how `images` (..., height, width) start to change in 7 ways: (..., 7, pixels)."""
    down, right = slopes(images)
    y, x = centered_grid(*images.shape[-2:])
    shifts = [down, right]
    stretches = [y * down, x * right]
    shears = [x * down, y * right]  # one minus the other is a rotation
    thickening = np.sqrt(down**2 + right**2)
    changes = np.stack([*shifts, *stretches, *shears, thickening], axis=-3)
    return changes.reshape(*changes.shape[:-2], -1)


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


def two_sided_distances(
    query: np.ndarray, candidates: np.ndarray, smoothing: float = 1.0, stiffness: float = 0.05
) -> np.ndarray:
    """Change both `query` and each of `candidates` along their tangents, until they are nearest.

    The shapes are those of `tangent_distances`. Tangents are taken after a blur of `smoothing`
    pixels, which lets them hold for larger changes. Each change adds the share `stiffness` of its
    own squared length to the squared distance, so that no image changes without limit.
    """
    images = np.concatenate([query[None], candidates], dtype=np.float32)
    planes = tangents(blur(images, smoothing))
    ours, theirs = planes[0], planes[1:]
    both = np.concatenate([np.broadcast_to(ours, theirs.shape), theirs], axis=1)  # (n, 14, pixels)
    gaps = (images[1:] - images[0]).reshape(len(candidates), -1, 1)

    # Least squares, by the normal equations. The added 1 keeps them solvable for a blank image.
    products, overlaps = (both @ both.mT).astype(float), both @ gaps
    products += np.eye(len(both[0])) * (stiffness * products + 1)
    amounts = np.linalg.solve(products, overlaps)
    squares = np.sum(gaps**2, axis=(1, 2)) - np.sum(amounts * overlaps, axis=(1, 2))
    return np.asarray(np.sqrt(squares.clip(0)))
