"""How far another implementation's distances can honestly be from the true ones."""

from dataclasses import dataclass

import numpy as np

from knn_scratch.core.distances import euclidean, manhattan
from knn_scratch.core.search.bounds.frame import relative_error


@dataclass(frozen=True)
class Arithmetic:
    """An implementation's float type, and whether it computes |x|^2 + |q|^2 - 2 x.q."""

    dtype: type[np.floating] = np.float64
    multiplies_out: bool = False

    def error(self, rows: np.ndarray, query: np.ndarray, metric: str = "euclidean") -> np.ndarray:
        """Return the most that rounding can change the distance from `query` to each of `rows`.

        Shapes: (n, features) and (features,) give (n,). It is 0 where the arithmetic is exact.
        """
        points = np.vstack([rows, query]).astype(np.float64)
        if metric == "manhattan":
            return self._manhattan_error(points)
        return self._euclidean_error(points)

    def sum_error(self, n_terms: int, size: float) -> float:
        """Return the most that rounding can change a weighted sum whose terms add up to `size`."""
        # Each term rounds in its weight, in the sum of the weights and in the sum of the terms.
        limits = np.finfo(self.dtype)
        return 4 * (n_terms + 2) * float(limits.eps) * float(size) + float(limits.tiny)

    def _manhattan_error(self, points: np.ndarray) -> np.ndarray:
        """`points` (n + 1, features) are the rows and then the query."""
        with np.errstate(over="ignore"):
            stored = points.astype(self.dtype)
        distances = manhattan(points[:-1], points[-1])
        if not (np.isfinite(stored).all() and distances.max() < np.finfo(self.dtype).max):
            return np.zeros(len(distances))
        moved = manhattan(points, stored)
        in_sum = 2 * relative_error(points.shape[1], self.dtype) * distances
        return np.asarray(
            moved[:-1] + moved[-1] + np.where(self._exact(points, distances), 0, in_sum)
        )

    def _euclidean_error(self, points: np.ndarray) -> np.ndarray:
        n_features = points.shape[1]
        with np.errstate(over="ignore"):
            stored = points.astype(self.dtype)
            distances = euclidean(points[:-1], points[-1])
            lengths = euclidean(points, np.zeros(n_features))
            largest_sum = (lengths[:-1] + lengths[-1] if self.multiplies_out else distances) ** 2
        if not (np.isfinite(stored).all() and largest_sum.max() < np.finfo(self.dtype).max):
            return np.zeros(len(distances))  # overflow is not rounding, and excuses nothing

        moved = euclidean(points, stored)  # by converting the input
        exact = self._exact(points, largest_sum)
        # The kit's float64 distances round too, and never by more than these do.
        in_square = np.where(exact, 0, 2 * relative_error(n_features, self.dtype) * largest_sum)
        in_distance = np.sqrt(in_square)
        apart = distances > in_distance
        in_distance[apart] = in_square[apart] / distances[apart]
        return np.asarray(moved[:-1] + moved[-1] + in_distance)

    def _exact(self, points: np.ndarray, largest_sum: np.ndarray) -> np.ndarray:
        """Mark the rows (n,) whose sums are whole numbers, small enough never to round."""
        whole = (points == points.round()).all(axis=1)
        small = largest_sum < 2 / np.finfo(self.dtype).eps - 0.5
        return np.asarray(whole[:-1] & whole[-1] & small)
