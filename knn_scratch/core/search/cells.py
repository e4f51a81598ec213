"""Group points into *cells* by k-means, and tell which cells can hold a query's neighbors.

Take two centers: a query's nearest one, its *home*, and that of another cell. The number

    lean(p) = |p - home|^2 - |p - center|^2

says how far a point p leans toward the other cell. It is linear in p: a step of length r changes
it by at most 2 r |home - center|. So if the least lean of the cell's points exceeds the query's
lean by more than that, no point of the cell is within r of the query.

All points here are lifted, as in bounds/product.py, so a product gives their squared distances.
"""

from typing import NamedTuple

import numpy as np

from knn_scratch.core import storage
from knn_scratch.core.parallel import CACHE_CELLS, chunks, for_each, shares
from knn_scratch.core.search.bounds import product
from knn_scratch.core.search.bounds.frame import relative_error, squared_lengths
from knn_scratch.core.search.partition import order_by_group

SAMPLE_PER_CELL = 12  # k-means sees only this many points for each center
ROUNDS = 2  # of k-means; poor centers can only cost time
OVERSIZE = 3  # a cell with this many times the average number of points is cut up
MOST_AXES = 10_000  # with more, the allowance for rounding would leave no cell to skip


class Located(NamedTuple):
    """Where some queries lie among the cells."""

    squares: np.ndarray  # (queries, cells): the squared distances to the centers
    home: np.ndarray  # (queries,)
    home_squares: np.ndarray  # (queries,): those to the homes, plus an allowance for rounding


class Cells:
    """About `n_cells` groups of `points` (points, axes + 2), from the smallest to the largest.

    Cell i holds the `sizes[i]` points whose numbers are `order[starts[i] : starts[i + 1]]`.
    The `table` has the points themselves in that order.
    """

    def __init__(self, points: np.ndarray, n_cells: int) -> None:
        self.margin = 8 * relative_error(points.shape[1], points.dtype.type)
        centers = self._k_means(points, min(n_cells, len(points)))
        self.order, self.starts, center_of_cell = _grouped(points, centers, n_cells)
        self.sizes, self.table = np.diff(self.starts), points.take(self.order, axis=0)
        self.centers = centers[center_of_cell]
        columns = product.as_queries(self.centers).T.copy()
        self.least_lean = self._least_lean(columns)  # (home, cell)
        between = self.centers @ columns
        between += self._allowance(self.centers[:, None, -2], self.centers[:, -2])
        self.slope = 2.0001 * np.sqrt(between)  # (home, cell); the 0.0001 is for rounding

    def locate(self, queries: np.ndarray) -> Located:
        """Compare `queries` (queries, axes + 2) with all the centers."""
        squares = queries @ self.centers.T
        home = squares.argmin(axis=1)
        to_home = squares[np.arange(len(home)), home]
        to_home += self._allowance(queries[:, -1], self.centers[home, -2])
        return Located(squares, home, to_home)

    def within_reach(self, located: Located, reach: np.ndarray) -> np.ndarray:
        """Mark (cells, queries) where a cell may hold a point within `reach` (queries,)."""
        squares, home, home_squares = located
        marks = np.empty(squares.shape[::-1], bool)
        for part in chunks(len(home), CACHE_CELLS // len(marks)):
            most_lean = self.slope.take(home[part], axis=0)
            most_lean *= reach[part, None]
            most_lean += home_squares[part, None]
            most_lean -= squares[part]
            marks[:, part] = (self.least_lean.take(home[part], axis=0) <= most_lean).T
        return marks

    def _k_means(self, points: np.ndarray, n_centers: int) -> np.ndarray:
        """Start from random points, and move each center to the mean of those nearest to it."""
        some = storage.sample(points, SAMPLE_PER_CELL * n_centers)
        centers = some[:n_centers]
        for _ in range(ROUNDS):
            order, starts, _ = _grouped(some, centers, n_centers)
            sums = np.add.reduceat(some.take(order, axis=0), starts[:-1])
            centers = sums / sums[:, -1:]  # the last column counts the points
            product.append_lengths(centers, squared_lengths(centers[:, :-2]), self.margin)
        return centers

    def _least_lean(self, columns: np.ndarray) -> np.ndarray:
        """Return a lower bound on the lean of each cell's points, from each home: (home, cell)."""
        least, starts = np.empty((len(self.sizes),) * 2, self.table.dtype), self.starts.tolist()

        def fill(cells: slice) -> None:
            for cell in range(cells.start, cells.stop):
                members = self.table[starts[cell] : starts[cell + 1]]
                (members @ (columns - columns[:, cell, None])).min(axis=0, out=least[cell])

        for_each(fill, shares(len(least), 16), threads=self.table.size > 4 * CACHE_CELLS)
        longest = np.maximum.reduceat(self.table[:, -2], self.starts[:-1])
        return np.ascontiguousarray(least.T - self._allowance(longest, self.centers[:, -2]))

    def _allowance(self, squares: np.ndarray, other_squares: np.ndarray) -> np.ndarray:
        """Return more than rounding can change a product of points with these squared lengths."""
        allowance = 2.1 * self.margin * (squares + other_squares)
        return np.asarray(allowance + 4 * product.UNDERFLOW_ALLOWANCE)


def expected_share(queries: np.ndarray, centers: np.ndarray, squared_reach: np.ndarray) -> float:
    """Estimate the share of the cells that `queries` reach, before any cells are made.

    A few random points stand in for the `centers`. No point of a cell has a lean below 0.
    """
    to_centers = queries @ centers.T
    between = product.as_queries(centers[to_centers.argmin(axis=1)]) @ centers.T
    most_change = 2 * np.sqrt(between.clip(0)) * np.sqrt(squared_reach.clip(0))[:, None]
    lean = to_centers.min(axis=1, keepdims=True) - to_centers
    return float((lean + 0.9 * most_change >= 0).mean())  # 0.9, as real cells lean a little more


def _grouped(
    points: np.ndarray, centers: np.ndarray, n_cells: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Group `points` by their nearest center, into cells that are neither empty nor oversize.

    Returns the points' numbers in order, where each cell starts (cells + 1,), and its center.
    """
    nearest = _nearest_center(points, centers)
    order = order_by_group(nearest, len(centers))
    counts = np.bincount(nearest, minlength=len(centers))
    # Cut each center's points into as few pieces as will do.
    largest = OVERSIZE * -(-len(points) // n_cells)
    n_pieces = -(-counts // largest)
    center = np.arange(len(centers)).repeat(n_pieces)
    piece = np.arange(len(center)) - (n_pieces.cumsum() - n_pieces)[center]
    sizes = np.minimum(counts[center] - piece * largest, largest)
    # Then move the pieces into order of size.
    by_size = sizes.argsort(kind="stable")
    starts = np.append(0, sizes[by_size].cumsum())
    moved_by = (sizes.cumsum() - sizes)[by_size] - starts[:-1]
    order = order.take(np.arange(len(order)) + moved_by.repeat(sizes[by_size]))
    return order, starts, center[by_size]


def _nearest_center(points: np.ndarray, centers: np.ndarray) -> np.ndarray:
    """Return the number (points,) of each point's nearest center."""
    columns, nearest = product.as_queries(centers).T.copy(), np.empty(len(points), np.intp)

    def fill(part: slice) -> None:
        (points[part] @ columns).argmin(axis=1, out=nearest[part])

    parts = list(chunks(len(points), 4 * CACHE_CELLS // len(centers)))
    for_each(fill, parts, threads=len(parts) > 2)
    return nearest
