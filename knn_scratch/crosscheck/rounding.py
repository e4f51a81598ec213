"""How far another implementation's distances can honestly be from the true ones."""

from dataclasses import dataclass

import numpy as np

from knn_scratch.core.distances import euclidean
from knn_scratch.core.search.bounds import relative_error


@dataclass(frozen=True)
class Arithmetic:
    """An implementation's float type, and whether it computes |x|^2 + |q|^2 - 2 x.q."""

    dtype: type[np.floating] = np.float64
    multiplies_out: bool = False

    def error(self, rows: np.ndarray, query: np.ndarray) -> np.ndarray:
        """Return the most that rounding can change the distance from `query` to each of `rows`.

        Shapes: (n, features) and (features,) give (n,). It is 0 where the arithmetic is exact.
        """
        points = np.vstack([rows, query]).astype(np.float64)
        with np.errstate(over="ignore"):
            stored = points.astype(self.dtype)
            distances = euclidean(points[:-1], points[-1])
            lengths = euclidean(points, np.zeros(len(query)))
            largest_sum = (lengths[:-1] + lengths[-1] if self.multiplies_out else distances) ** 2
        if not (np.isfinite(stored).all() and largest_sum.max() < np.finfo(self.dtype).max):
            return np.zeros(len(rows))  # overflow is not rounding, and excuses nothing

        moved = euclidean(points, stored)  # by converting the input
        whole = (points == points.round()).all(axis=1)
        exact = whole[:-1] & whole[-1] & (largest_sum < 2 / np.finfo(self.dtype).eps - 0.5)
        # The kit's float64 distances round too, and never by more than these do.
        in_square = np.where(exact, 0, 2 * relative_error(len(query), self.dtype) * largest_sum)
        in_distance = np.sqrt(in_square)
        apart = distances > in_distance
        in_distance[apart] = in_square[apart] / distances[apart]
        return np.asarray(moved[:-1] + moved[-1] + in_distance)
