"""A lower bound from a float32 matrix product, the fastest thing that numpy can do.

|x - q|^2 = |x|^2 + |q|^2 - 2 x.q, so with two extra columns it is a single dot product:

    row    [   x,  |x|^2,    1   ]
    query  [ -2q,    1,    |q|^2 ]

Adding these columns is called *lifting*. Each squared length is first reduced by a *margin*,
which is more than all rounding errors together can add. So the product is never too large.
"""

from functools import partial

import numpy as np

from knn_scratch.core import storage
from knn_scratch.core.embeddings import Embedding
from knn_scratch.core.search.bounds.base import PreparedQueries
from knn_scratch.core.search.bounds.frame import NO_LIMIT, Frame, relative_error, squared_lengths
from knn_scratch.core.storage import Rows

UNDERFLOW_ALLOWANCE = 2.0**-70  # covers numbers too small for float32


class ProductBound:
    """Bounds the squared Euclidean distance between the points that `embedding` makes of rows."""

    values_per_pair = 1

    def __init__(
        self, data: Rows, embedding: Embedding, frame: Frame, stored: bool = False
    ) -> None:
        """If the lifted rows are not `stored`, each tile lifts its rows again."""
        self.embedding, self.frame = embedding, frame
        width = embedding.points(data[:1]).shape[1] + 2
        shape, dtype = (len(data), width), np.dtype(frame.dtype)
        lifted = storage.ComputedRows(shape, dtype, lambda rows: self.lift(data[rows]))
        self.table: Rows = storage.stored(lifted) if stored else lifted
        # A tile of wide rows needs more queries, to repay reading those rows.
        self.tile_shape = 2**21 // width, 1024 if width > 66 else 512
        self.padding_row = padding_row(width, frame.dtype)

    def margin(self, n_axes: int) -> float:
        """Return the share by which squared lengths are reduced."""
        return 8 * relative_error(n_axes, self.frame.dtype)

    def lift(self, rows: np.ndarray) -> np.ndarray:
        """Lift `rows` (n, features) to (n, axes + 2)."""
        points = self.embedding.points(rows)
        lifted = np.empty((len(points), points.shape[1] + 2), self.frame.dtype)
        squares = self.frame.place(points, out=lifted[:, :-2])
        append_lengths(lifted, squares, self.margin(points.shape[1]))
        return lifted

    def prepare(self, queries: Rows) -> PreparedQueries:
        """Lift the queries."""
        table = as_queries(self.lift(queries[:]))
        margin = self.margin(table.shape[1] - 2)
        return PreparedQueries(table, self.limit, partial(widen, table[:, -1].copy(), margin))

    def limit(self, radius: np.ndarray) -> np.ndarray:
        """Return each radius as a squared distance between points."""
        with np.errstate(over="ignore", under="ignore"):
            # A length too small for a normal float64 may have been rounded down by one step.
            squares = np.square((self.embedding.reach(radius) + 5e-324) * self.frame.scale)
            return np.asarray(np.minimum(squares, NO_LIMIT), self.frame.dtype)

    def tile(self, rows: slice, queries: PreparedQueries) -> np.ndarray:
        """Multiply."""
        return np.asarray(self.table[rows] @ queries.table.T)

    def between(self, queries: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Multiply, for many groups of queries and rows at once."""
        return np.asarray(queries @ rows.mT)

    def row_points(self, table: np.ndarray) -> np.ndarray:
        """Drop the two extra columns."""
        return table[:, :-2]

    def query_points(self, table: np.ndarray) -> np.ndarray:
        """Drop the two extra columns, and undo the factor of -2."""
        return np.asarray(table[:, :-2] / -2)

    def of_gaps(self, gaps: np.ndarray) -> np.ndarray:
        """Return the sum of the squared gaps."""
        return squared_lengths(gaps)


class WholeProductBound(ProductBound):
    """The same for Euclidean distance between small whole numbers, where nothing rounds.

    With no margin, rows at equal distances get equal bounds. The shortlist can then drop the
    later ones without measuring them.
    """

    @staticmethod
    def is_exact(largest: float, n_features: int) -> bool:
        """Return whether every sum fits in float32's 24 bits, for values up to `largest`."""
        return largest < 2**11 and n_features * (2 * largest) ** 2 < 2**24

    def margin(self, n_axes: int) -> float:
        """Return no margin."""
        return 0

    def limit(self, radius: np.ndarray) -> np.ndarray:
        """Return the largest whole squared distance within each radius."""
        return np.asarray(np.floor(np.minimum(radius, 2.0**20) ** 2 * (1 + 1e-12)), np.float32)


def append_lengths(lifted: np.ndarray, squares: np.ndarray, margin: float) -> None:
    """Fill the last two columns of `lifted`, given the points' squared lengths (n,)."""
    lifted[:, -2] = squares * (1 - margin) - UNDERFLOW_ALLOWANCE if margin else squares
    lifted[:, -1] = 1


def as_queries(lifted: np.ndarray) -> np.ndarray:
    """Turn lifted rows into lifted queries."""
    queries: np.ndarray = -2 * lifted
    queries[:, -2], queries[:, -1] = lifted[:, -1], lifted[:, -2]
    return queries


def padding_row(width: int, dtype: type[np.floating]) -> np.ndarray:
    """Return a lifted row whose bound is above every limit."""
    row = np.zeros(width, dtype)
    row[-2] = 4 * NO_LIMIT
    return row


def widen(query_squares: np.ndarray, margin: float, bounds: np.ndarray) -> np.ndarray:
    """Add back what the margin took. It acts on |x|^2 + |q|^2 <= 3 |q|^2 + 2 |x - q|^2."""
    if not margin:
        return bounds
    bounds = np.maximum(bounds, 0)
    allowance = 4 * margin * query_squares + 8 * UNDERFLOW_ALLOWANCE
    return np.asarray(np.minimum(bounds * (1 + 3 * margin + 1e-5) + allowance, 2 * NO_LIMIT))
