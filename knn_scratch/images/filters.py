"""Blur and slopes. Images have shape (..., height, width), and are blank beyond their edges."""

from functools import cache

import numpy as np


def blur(images: np.ndarray, sigma: float, step: int = 1) -> np.ndarray:
    """Average each pixel with those within about `sigma`, and keep every `step`-th."""
    height, width = images.shape[-2:]
    return np.asarray(bell(height, sigma, step) @ images @ bell(width, sigma, step).T)


def slopes(images: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return how fast the ink grows downward and rightward at each pixel."""
    height, width = images.shape[-2:]
    return _difference(height) @ images, images @ _difference(width).T


@cache
def bell(size: int, sigma: float, step: int = 1) -> np.ndarray:
    """Return the matrix (kept, size) that blurs along one axis: a bell curve in each row."""
    kept = np.arange(0, size, step) + (size - 1) % step / 2
    gaps = (kept[:, None] - np.arange(size)) / sigma
    weights = np.exp(-(gaps**2) / 2) * (abs(gaps) < 4)
    return np.asarray(weights / weights.sum(axis=1).max(), np.float32)


@cache
def _difference(size: int) -> np.ndarray:
    return (np.eye(size, k=1, dtype=np.float32) - np.eye(size, k=-1, dtype=np.float32)) / 2
