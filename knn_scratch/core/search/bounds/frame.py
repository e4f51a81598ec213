"""Coordinates in which float32 works well: near the origin, and of moderate size."""

from typing import NamedTuple

import numpy as np

from knn_scratch.core import storage
from knn_scratch.core.parallel import CACHE_CELLS
from knn_scratch.core.storage import Rows

# Coordinates are clipped here, so that their squares cannot overflow. Clipping only brings
# two points closer, so a lower bound on their distance is still a lower bound.
EDGE = 2.0**40
NO_LIMIT = 2.0**120  # above any squared distance inside the edge


def relative_error(n_features: int, dtype: type[np.floating]) -> float:
    """Return gamma: a dot product x.q is off by at most gamma |x| |q|, in any order of adding."""
    worst = (n_features + 4) * (2.0**-24 if dtype is np.float32 else 2.0**-53)
    return worst / (1 - worst) if worst < 0.01 else np.inf


class Frame(NamedTuple):
    """The map `point -> (point - center) * scale`, rounded to `dtype`. It affects only speed."""

    center: np.ndarray | None
    scale: float
    dtype: type[np.floating]
    spread: float = 1.0
    """The largest coordinate of a typical point, before scaling."""

    @classmethod
    def fit(cls, points: Rows, always_center: bool = False) -> "Frame":
        """Choose a frame from a small sample of `points` (rows, features)."""
        n_points, n_features = points.shape
        some = storage.sample(points, min(32, 8 + CACHE_CELLS // n_features)).astype(np.float64)
        some = some[typical(some - np.sort(some, axis=0)[len(some) // 2])]
        center = some.sum(axis=0) / len(some)
        some -= center
        spread = float(np.abs(some).max())
        scale = 1.0 if 2**-10 < spread < 2**20 else 2.0 ** -max(int(np.frexp(spread)[1]), -1000)
        dtype = np.float32 if _float32_is_precise_enough(some * scale, n_points) else np.float64
        if scale == 1 and not always_center and np.abs(center).max() <= spread:
            return cls(None, scale, dtype, spread)  # near the origin: save a subtraction per row
        # Subtracting in float32 is faster, and safe if the values are float32 to begin with.
        if scale == 1 and dtype is np.float32 and np.can_cast(points.dtype, dtype):
            return cls(center.astype(np.float32), scale, dtype, spread)
        return cls(center, scale, dtype, spread)

    def place(self, points: np.ndarray, out: np.ndarray) -> np.ndarray:
        """Write `points` (n, features) into `out` in this frame; return squared lengths (n,)."""
        with np.errstate(over="ignore", under="ignore"):
            if self.center is None:
                out[...] = points
            elif self.scale == 1:
                np.subtract(points, self.center, out=out)
            else:
                np.multiply(points - self.center, self.scale, out=out)
            squares = squared_lengths(out)
            if squares.max() >= EDGE**2 / 2:
                out.clip(-EDGE, EDGE, out=out)
                squares = squared_lengths(out)
        return squares

    def is_far_from(self, points: np.ndarray) -> bool:
        """Return whether many of `points` (n, features) lie too far out for float32."""
        offsets = points if self.center is None else points - self.center
        return bool((np.abs(offsets).max(axis=1) > 50 * self.spread).mean() > 0.05)


def squared_lengths(points: np.ndarray) -> np.ndarray:
    """Return the squared length (n,) of each of `points` (n, features)."""
    if points.shape[1] >= 32:
        return np.asarray(np.vecdot(points, points))
    return np.asarray(np.square(points) @ np.ones(points.shape[1], points.dtype))  # for short rows


def typical(points: np.ndarray) -> np.ndarray:
    """Mark the points (n, features) that are not far more distant from the origin than most."""
    sizes = np.abs(points).max(axis=1)
    nonzero = np.sort(sizes[sizes > 0])
    return np.asarray(sizes <= (100 * nonzero[len(nonzero) // 2] if len(nonzero) else 0))


def _float32_is_precise_enough(sample: np.ndarray, n_points: int) -> bool:
    """Return whether float32's rounding is small beside the differences between neighbors.

    It is not for tight clusters far apart, for very many points, or for very many features.
    """
    n_sampled, n_features = sample.shape
    gamma = relative_error(n_features, np.float32)
    if n_sampled < 4 or gamma == np.inf:
        return gamma < np.inf
    products = sample @ sample.T
    squares = products.diagonal()
    distances = np.sort(squares[:, None] + squares - 2 * products)  # each row's own 0 is first
    nearest, farthest = distances[:, 1], distances[:, -1]
    # Among all the points, the nearest one is closer than in the sample.
    among_all = nearest * min(1, 100 / n_points) ** (2 / n_features)
    precise = np.minimum(among_all, farthest - nearest) >= 200 * gamma * squares
    return bool(2 * np.count_nonzero(precise) >= n_sampled)
