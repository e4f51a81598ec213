"""The image distortion model (Keysers et al., 2007): every patch finds its own best match."""

from collections.abc import Callable

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from knn_scratch.images.edges import gradients
from knn_scratch.images.filters import bell


def distortion_distances(
    query: np.ndarray,
    candidates: np.ndarray,
    describe: Callable[[np.ndarray], np.ndarray] = gradients,
    reach: int = 2,
    step: int = 2,
    context: float = 0.8,
) -> np.ndarray:
    """Return the distance (n,) from `query` (height, width) to `candidates` (n, height, width).

    Every `step`-th pixel of the query may move up to `reach` pixels each way. It takes the move
    that best suits itself and the pixels about `context` steps around it.
    """
    costs = move_costs(describe(query[None])[0], describe(candidates), reach, step)
    rows, columns, _, n = costs.shape
    costs = bell(rows, context) @ costs.reshape(rows, -1)
    costs = bell(columns, context) @ costs.reshape(rows, columns, -1)
    best = costs.reshape(rows * columns, -1, n).min(axis=1)
    return np.asarray(np.sqrt(best.sum(axis=0, dtype=float)))


def move_costs(query: np.ndarray, candidates: np.ndarray, reach: int, step: int) -> np.ndarray:
    """Compare `query` (channels, height, width) with `candidates` (n, channels, height, width).

    Return the squared difference for each pixel and each move: (rows, columns, moves, n).
    """
    n, channels, height, width = candidates.shape
    side = 2 * reach + 1
    dtype = np.result_type(candidates, np.float32)
    # (a - b)^2 = (-2a, a^2, 1) . (b, 1, b^2) is much faster, and exact for small whole numbers.
    a = query.transpose(1, 2, 0)[::step, ::step].astype(dtype)
    ours = np.dstack([-2 * a, np.vecdot(a, a), np.ones_like(a[..., 0])])
    theirs = np.zeros((channels + 2, height + 2 * reach, width + 2 * reach, n), dtype)
    b = theirs[:channels]
    b[:, reach : reach + height, reach : reach + width] = candidates.transpose(1, 2, 3, 0)
    theirs[-2] = 1
    np.einsum("cyxn,cyxn->yxn", b, b, out=theirs[-1])

    # All the sideways moves of all candidates are next to each other, so one product does them.
    windows = sliding_window_view(theirs, (side, side), axis=(1, 2))[:, ::step, ::step]
    windows = windows.transpose(1, 2, 4, 0, 5, 3)  # (rows, columns, down, channels, across, n)
    costs = ours[:, :, None, None] @ windows.reshape(*windows.shape[:4], side * n)
    return np.asarray(costs.reshape(*costs.shape[:2], side * side, n))
