"""A lower bound from dot products, for sparse rows and for rows of yes and no.

Several metrics need only a.b, a.a and b.b. For whole numbers those have no rounding error,
so the bound is the distance itself, and ties cost nothing.
"""

from typing import Any, NamedTuple

import numpy as np

from knn_scratch.core import storage
from knn_scratch.core.distances import NEARLY_PARALLEL
from knn_scratch.core.metrics import Metric
from knn_scratch.core.parallel import CACHE_CELLS, chunks
from knn_scratch.core.search.bounds.base import PreparedQueries
from knn_scratch.core.search.bounds.frame import relative_error, squared_lengths
from knn_scratch.core.storage import Rows, SparseRows

SAFE_SIZE = 1e15  # products of values from 1 / SAFE_SIZE to SAFE_SIZE fit in a float32


class DotQueries(NamedTuple):
    """A batch of queries. Only the `columns` in which one of them is nonzero are kept."""

    columns: np.ndarray | slice
    values: np.ndarray  # (columns, queries)
    squares: np.ndarray  # (queries,): each query's dot product with itself
    error: np.ndarray  # (queries,): the most that rounding changes a.b, as a share of |a| |b|


class DotBound:
    """Applies the metric's `from_dots` formula.

    No value of a row or query is above `largest_whole`, which is infinity if any has a fraction.
    """

    tile_shape = 4096, 512

    def __init__(self, data: Rows, metric: Metric, largest_whole: float) -> None:
        assert metric.from_dots is not None
        self.formula, self.yes_or_no = metric.from_dots, metric.yes_or_no
        self.n_features = data.shape[1]
        self.is_sparse = isinstance(data, SparseRows)
        # No dot product has more terms than the longest row has nonzeros.
        self.most_terms = self.n_features
        if isinstance(data, SparseRows):
            self.most_terms = int(np.diff(data.matrix.indptr).max())
        largest_square = (1 if metric.yes_or_no else largest_whole) ** 2
        self.is_exact = 4 * self.n_features * largest_square < 2**53
        fits_float32 = self.most_terms * (largest_square if self.is_exact else 2**8) < 2**24
        self.dtype = np.float32 if fits_float32 else np.float64
        self.squares_error = 0 if self.is_exact else 8 * relative_error(self.n_features, np.float64)

        self._blocks: dict[tuple[int, int], Any] = {}
        self.rows: Any
        if isinstance(data, SparseRows):
            matrix = data.matrix
            values = self._counted(matrix.data)
            self.rows = type(matrix)((values, matrix.indices, matrix.indptr), shape=matrix.shape)
            self.squares = self.rows.power(2) @ np.ones(self.n_features)
            self.rows.data = values.astype(self.dtype)
        else:
            counted = storage.mapped(data, self._counted)
            parts = storage.row_chunks(data)
            self.squares = np.concatenate([squared_lengths(counted[rows]) for rows in parts])
            self.rows = values = storage.stored(
                storage.mapped(counted, lambda x: x.astype(self.dtype))
            )
        self.has_negatives = values.min(initial=0) < 0

    @staticmethod
    def can_hold(data: Rows) -> bool:
        """Return whether the values of `data` are of a size that cannot overflow or underflow."""
        sizes = np.abs(data.matrix.data if isinstance(data, SparseRows) else data[:])
        return bool(((sizes == 0) | (sizes > 1 / SAFE_SIZE) & (sizes < SAFE_SIZE)).all())

    def prepare(self, queries: Rows) -> PreparedQueries:
        """Store the queries densely, in the columns that they use. The limit is the radius."""
        columns: np.ndarray | slice = slice(None)
        if self.is_sparse and isinstance(queries, SparseRows):
            columns = np.bincount(queries.matrix.indices).nonzero()[0]
            queries = SparseRows(queries.matrix[:, columns])
        values = self._counted(queries[:])
        n_terms = np.minimum(np.count_nonzero(values, axis=1), self.most_terms)
        error = (n_terms + 4) * float(np.finfo(self.dtype).eps) + self.squares_error
        error *= not self.is_exact
        in_columns = np.ascontiguousarray(values.T, self.dtype)
        table = DotQueries(columns, in_columns, np.vecdot(values, values), error)

        def widen(bounds: np.ndarray) -> np.ndarray:
            # Nearly parallel rows have a bound of 0.
            return np.asarray(np.maximum(bounds * (1 + 30 * error), 2 * NEARLY_PARALLEL))

        return PreparedQueries(table, np.asarray, widen)

    def tile(self, rows: slice, queries: PreparedQueries) -> np.ndarray:
        """Return a lower bound on each distance: (rows, queries)."""
        columns, values, squares, error = queries.table
        products = self._block(rows.start, rows.stop)[:, columns] @ values
        # A larger a.b and smaller lengths can only make the distance smaller.
        aa = self.squares[rows, None] * (1 - self.squares_error)
        bb = squares * (1 - self.squares_error)
        has_negatives = self.has_negatives or values.min(initial=0) < 0
        bounds = np.empty(products.shape)
        for part in chunks(len(bounds), CACHE_CELLS // len(bb)):
            if has_negatives:
                ab = products[part] + np.sqrt(aa[part]) * (3 * error * np.sqrt(bb))
            else:  # so a.b = 0, which is very common, stays exact
                ab = products[part] * (1 + error)
            bounds[part] = self.formula(ab, aa[part], bb, self.n_features)
        return bounds

    def _block(self, start: int, stop: int) -> Any:
        """Return some rows. Sparse ones are kept column by column, so that picking is quick."""
        if not self.is_sparse:
            return self.rows[start:stop]
        if (start, stop) not in self._blocks:
            self._blocks[start, stop] = self.rows[start:stop].tocsc()
        return self._blocks[start, stop]

    def _counted(self, values: np.ndarray) -> np.ndarray:
        """Return float64 `values` as the metric counts them."""
        return (values != 0 if self.yes_or_no else values).astype(np.float64, copy=False)


class NoBound:
    """A bound of zero for every pair, so that every pair is a candidate."""

    tile_shape = 4096, 64

    def prepare(self, queries: Rows) -> PreparedQueries:
        """Keep nothing of the queries but their number."""
        return PreparedQueries(np.empty((len(queries), 0)), np.asarray, lambda zero: zero + np.inf)

    def tile(self, rows: slice, queries: PreparedQueries) -> np.ndarray:
        """Return zeros (rows, queries)."""
        return np.zeros((rows.stop - rows.start, len(queries.table)))
