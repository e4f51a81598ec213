"""The image distortion model (Keysers and others, 2007): every pixel finds its own best match."""

import numpy as np

from knn_scratch.images.filters import slopes


def distortion_distances(query: np.ndarray, candidates: np.ndarray, reach: int = 2) -> np.ndarray:
    """Return the distance (n,) from `query` (height, width) to `candidates` (n, height, width)."""
    height, width = query.shape
    ours = np.array(slopes(query.astype(np.float32)))[..., None]
    theirs = np.moveaxis(slopes(candidates.astype(np.float32)), 1, -1)
    theirs = np.pad(theirs, [(0, 0), (reach, reach), (reach, reach), (0, 0)])
    best = np.float32(np.inf)
    for y, x in np.ndindex(2 * reach + 1, 2 * reach + 1):
        cost = ((theirs[:, y : y + height, x : x + width] - ours) ** 2).sum(axis=0)
        cost = cost[:-2] + cost[1:-1] + cost[2:]
        best = np.minimum(best, cost[:, :-2] + cost[:, 1:-1] + cost[:, 2:])
    return np.asarray(np.sqrt(best.sum(axis=(0, 1), dtype=float)))
