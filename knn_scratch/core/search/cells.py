"""Group points into *cells* by k-means, and tell which cells can hold a query's neighbors.

Take two centers: a query's nearest one, its *home*, and that of another cell. The number

    lean(p) = |p - home|^2 - |p - center|^2

says how far a point p leans toward the other cell. It is linear in p: a step of length r changes
it by at most 2 r |home - center|. So if all the rows of that cell lean more than that much
farther than the query does, none of them is within r of the query.
"""

from typing import NamedTuple

import numpy as np

from knn_scratch.core import storage
from knn_scratch.core.parallel import CACHE_CELLS, chunks, for_each, shares
from knn_scratch.core.search.bounds import product
from knn_scratch.core.search.bounds.frame import relative_error, squared_lengths

SAMPLE_PER_CELL = 12  # k-means sees only this many points for each center
ROUNDS = 2
OVERSIZE = 3  # a cell with this many times the average number of points is cut up
BLOCK = 4 * CACHE_CELLS  # distances to centers that are computed at once


class Located(NamedTuple):
    """Where some queries lie among the cells."""

    squares: np.ndarray  # (queries, cells): lower bounds on the squared distances to the centers
    home: np.ndarray  # (queries,)
    home_squares: np.ndarray  # (queries,): upper bounds on the squared distances to the homes


class Cells:
    """About `n_cells` groups of `lifted` points (points, axes + 2), from smallest to largest.

    Cell i holds the `sizes[i]` points `order[starts[i] : starts[i + 1]]`. The `table` has the
    lifted points in that order.
    """

    def __init__(self, lifted: np.ndarray, n_cells: int) -> None:
        self.margin = 8 * relative_error(lifted.shape[1], lifted.dtype.type)
        centers = self._k_means(lifted, min(n_cells, len(lifted)))
        nearest = _nearest_center(lifted, centers)
        self.order, self.starts, center_of_cell = _grouped(nearest, len(centers))
        self.sizes = np.diff(self.starts)
        self.table = lifted.take(self.order, axis=0)
        self.centers = centers[center_of_cell]  # lifted
        columns = product.as_queries(self.centers).T.copy()
        self.least_lean = self._least_lean(columns)  # (home, cell)
        between = self.centers @ columns
        between += self._allowance(self.centers[:, None, -2], self.centers[:, -2])
        self.slope = np.sqrt(between) * 2.0001  # (home, cell); the 0.0001 is for rounding

    def locate(self, queries: np.ndarray) -> Located:
        """Compare lifted `queries` (queries, axes + 2) with all the centers."""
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

    def _k_means(self, lifted: np.ndarray, n_centers: int) -> np.ndarray:
        """Start from random points, and move each center to the mean of those nearest to it."""
        some = storage.sample(lifted, SAMPLE_PER_CELL * n_centers)
        centers = some[:n_centers]
        for _ in range(ROUNDS):
            order, starts, _ = _grouped(_nearest_center(some, centers), len(centers))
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

        for_each(
            fill, shares(len(least), 16), threads=self.table.size > 3000 * len(least) ** 0.5 * 8
        )
        longest = np.maximum.reduceat(self.table[:, -2], self.starts[:-1])
        return np.ascontiguousarray(least.T - self._allowance(longest, self.centers[:, -2]))

    def _allowance(self, squares: np.ndarray, other_squares: np.ndarray) -> np.ndarray:
        """Return what turns a lower bound between points of these lengths into an upper bound."""
        return 2.1 * self.margin * (squares + other_squares) + 4 * product.UNDERFLOW_ALLOWANCE


def expected_share(queries: np.ndarray, centers: np.ndarray, squares: np.ndarray) -> float:
    """Estimate the share of cells that lifted `queries` reach with these squared radii (queries,).

    Random lifted points stand in for the `centers`, and their cells lean no less than 0.
    """
    to_centers = queries @ centers.T
    between = product.as_queries(centers[to_centers.argmin(axis=1)]) @ centers.T
    most_lean = 2 * np.sqrt(between.clip(0)) * np.sqrt(squares.clip(0))[:, None]
    lean = to_centers - to_centers.min(axis=1, keepdims=True)
    return float((lean <= 0.9 * most_lean).mean())  # real cells lean a little more


def _nearest_center(lifted: np.ndarray, centers: np.ndarray) -> np.ndarray:
    """Return the number (points,) of each lifted point's nearest lifted center."""
    columns, nearest = product.as_queries(centers).T.copy(), np.empty(len(lifted), np.intp)

    def fill(part: slice) -> None:
        (lifted[part] @ columns).argmin(axis=1, out=nearest[part])

    parts = list(chunks(len(lifted), BLOCK // len(centers)))
    for_each(fill, parts, threads=len(parts) > 2)
    return nearest


def _grouped(center: np.ndarray, n_centers: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Group points by their `center` (points,) into cells that are neither empty nor oversize.

    Returns the points in order, where each cell starts (cells + 1,), and each cell's center.
    """
    order = center.astype(np.min_scalar_type(n_centers)).argsort(kind="stable")
    counts = np.bincount(center, minlength=n_centers)
    largest = OVERSIZE * -(-len(center) // n_centers)
    n_pieces = -(-counts // largest)
    owner = np.arange(n_centers).repeat(n_pieces)
    piece = np.arange(len(owner)) - (n_pieces.cumsum() - n_pieces)[owner]
    sizes = np.minimum(counts[owner] - piece * largest, largest)
    by_size = sizes.argsort(kind="stable")
    starts = np.append(0, sizes[by_size].cumsum())
    moved_by = (sizes.cumsum() - sizes)[by_size] - starts[:-1]
    return (
        order.take(np.arange(len(order)) + moved_by.repeat(sizes[by_size])),
        starts,
        owner[by_size],
    )
