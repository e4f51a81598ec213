"""A distance that forgives a shift of the whole image."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view


def shifted_distances(query: np.ndarray, candidates: np.ndarray, reach: int = 1) -> np.ndarray:
    """Move `query` (height, width) up to `reach` pixels each way, and keep the best fit.

    Return the Euclidean distance (n,) to each of `candidates` (n, height, width).
    """
    moved = sliding_window_view(np.pad(query, reach), query.shape).reshape(-1, query.size)
    moved, others = moved.astype(float), candidates.reshape(-1, query.size).astype(float)
    # (a - b)^2 = a^2 - 2ab + b^2, which is exact for whole numbers.
    squares = np.vecdot(moved, moved) - 2 * others @ moved.T + np.vecdot(others, others)[:, None]
    return np.asarray(np.sqrt(squares.min(axis=1).clip(0)))
