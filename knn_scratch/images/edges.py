"""Describe the edges of the strokes, which say more about a shape than the ink itself does.

Each function turns images (n, height, width) of bytes into (n, channels, height, width).
"""

import numpy as np

from knn_scratch.images.filters import blur, slopes

TYPICAL = 24  # the root mean square of `directions`, which leaves room for peaks in a byte


def gradients(images: np.ndarray) -> np.ndarray:
    """Return the two slopes at each pixel, as whole numbers."""
    return np.asarray(np.rint(np.stack(slopes(images), axis=1)))


def directions(images: np.ndarray, sigma: float = 1.0, step: int = 1) -> np.ndarray:
    """Return how much edge faces each of 8 directions near every `step`-th pixel, from 0 to 255."""
    down, right = slopes(images)
    falling, rising = (right + down) * 0.5**0.5, (right - down) * 0.5**0.5
    facing = np.empty((8, *images.shape), np.float32)
    # An edge counts fully toward the direction that it faces, and not at all from 45 degrees off.
    axes = [(down, right), (right, down), (falling, rising), (rising, falling)]
    for number, (along, across) in enumerate(axes):
        facing[number], facing[number + 4] = along - abs(across), -along - abs(across)
    amounts = blur(facing.clip(0, out=facing), sigma, step).swapaxes(0, 1)
    amounts *= TYPICAL**2 / amounts.mean(axis=(1, 2, 3), keepdims=True).clip(1e-6)
    # The square root makes whether there is an edge matter more than how strong it is.
    return np.asarray(np.rint(np.sqrt(amounts)).clip(max=255))
