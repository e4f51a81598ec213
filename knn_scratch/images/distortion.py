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
    ours = query.transpose(1, 2, 0)[::step, ::step, None, None, None]
    theirs = np.pad(candidates.transpose(2, 3, 1, 0), [(reach, reach)] * 2 + [(0, 0)] * 2)

    def within_reach(values: np.ndarray) -> np.ndarray:
        windows = sliding_window_view(values, (2 * reach + 1,) * 2, axis=(0, 1))
        return np.moveaxis(windows[::step, ::step], (-2, -1), (2, 3))

    # (a - b)^2 = a^2 - 2ab + b^2 is much faster, and exact for small whole numbers.
    costs = -2 * ours @ within_reach(theirs)
    costs += within_reach(np.einsum("yxcn,yxcn->yxn", theirs, theirs)[:, :, None])
    costs += np.vecdot(ours, ours)[..., None]
    return np.asarray(costs.reshape(*costs.shape[:2], -1, len(candidates)))
