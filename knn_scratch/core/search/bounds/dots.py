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
from knn_scratch.core.search.bounds.frame import relative_error
from knn_scratch.core.storage import Rows, SparseRows

SAFE_SIZE = 1e60  # the fourth power of a value from 1 / SAFE_SIZE to SAFE_SIZE fits in a float
COMMON = 0.04  # a column that is nonzero in this share of the rows is faster as a dense column


class SplitRows(NamedTuple):
    """Rows, with their common columns stored densely and the others as a sparse matrix."""

    dense: np.ndarray
    sparse: Any
    squares: np.ndarray  # (rows,): each row's dot product with itself
    has_negatives: bool


class DotBound:
    """Applies the metric's `from_dots` formula.

    `largest_whole` limits the values of rows and queries; it is infinity if any has a fraction.
    """

    def __init__(self, data: Rows, metric: Metric, largest_whole: float) -> None:
        assert metric.from_dots is not None
        self.formula, self.yes_or_no = metric.from_dots, metric.yes_or_no
        self.n_features = n_features = data.shape[1]
        largest_sum = n_features * (1 if metric.yes_or_no else 2 * largest_whole) ** 2
        self.error = 0 if largest_sum < 2**53 else 8 * relative_error(n_features, np.float64)
        self.dense_type = np.float32 if largest_sum < 2**24 else np.float64
        self.is_common = None
        if isinstance(data, SparseRows):
            uses = np.bincount(data.matrix.indices, minlength=n_features)
            self.is_common = uses > COMMON * len(data)
        self.rows = self._split(data)

    @staticmethod
    def can_hold(data: Rows) -> bool:
        """Return whether the values of `data` are of a size that cannot overflow or underflow."""
        sizes = np.abs(data.matrix.data if isinstance(data, SparseRows) else data[:])
        return bool(((sizes == 0) | (sizes > 1 / SAFE_SIZE) & (sizes < SAFE_SIZE)).all())

    def prepare(self, queries: Rows) -> PreparedQueries:
        """Split the queries as the rows were. The limit is the radius."""
        split = self._split(queries)
        if split.sparse is not None:
            split = split._replace(sparse=split.sparse.T.tocsr())
        return PreparedQueries(split, np.asarray, self._widen)

    def tile(self, rows: slice, queries: PreparedQueries) -> np.ndarray:
        """Return a lower bound on each distance: (rows, queries)."""
        a, b = self.rows, queries.table
        ab = np.asarray(a.dense[rows] @ b.dense.T, np.float64)
        if b.sparse is not None:
            ab += (a.sparse[rows] @ b.sparse).toarray()
        aa, bb = a.squares[rows, None], b.squares
        if self.error:
            # A larger a.b and smaller lengths can only make the distance smaller.
            if a.has_negatives or b.has_negatives:
                ab += 3 * self.error * np.sqrt(aa) * np.sqrt(bb)
            else:  # so a.b = 0, which is very common, stays exact
                ab *= 1 + self.error
            aa, bb = aa * (1 - self.error), bb * (1 - self.error)
        for part in chunks(len(ab), CACHE_CELLS // 4 // len(bb)):
            ab[part] = self.formula(ab[part], aa[part], bb, self.n_features)
        return ab

    def _split(self, rows: Rows) -> SplitRows:
        if self.is_common is None:
            dense = storage.stored(storage.mapped(rows, self._as_counted))
            squares = np.vecdot(dense, dense).astype(np.float64)
            return SplitRows(dense, None, squares, dense.min() < 0)
        sparse = rows.matrix.copy() if isinstance(rows, SparseRows) else self._like_rows(rows)
        sparse.data = self._as_counted(sparse.data)
        squares = sparse.power(2) @ np.ones(self.n_features)
        has_negatives = sparse.data.min(initial=0) < 0
        dense = sparse[:, self.is_common].toarray()
        sparse.data[self.is_common[sparse.indices]] = 0
        sparse.eliminate_zeros()
        return SplitRows(dense, sparse, squares, has_negatives)

    def _like_rows(self, queries: Rows) -> Any:
        """Return dense `queries` as the same kind of sparse matrix as the training rows."""
        return type(self.rows.sparse)(queries[:].astype(np.float64))

    def _as_counted(self, values: np.ndarray) -> np.ndarray:
        return (values != 0 if self.yes_or_no else values).astype(self.dense_type)

    def _widen(self, bounds: np.ndarray) -> np.ndarray:
        # The bound of nearly parallel rows is 0.
        return np.asarray(np.maximum(bounds * (1 + 1e-4 * bool(self.error)), 2 * NEARLY_PARALLEL))


class NoBound:
    """A bound of zero for every pair, so that every pair is a candidate."""

    def prepare(self, queries: Rows) -> PreparedQueries:
        """Keep nothing of the queries but their number."""
        return PreparedQueries(np.empty((len(queries), 0)), np.asarray, lambda zero: zero + np.inf)

    def tile(self, rows: slice, queries: PreparedQueries) -> np.ndarray:
        """Return zeros (rows, queries)."""
        return np.zeros((rows.stop - rows.start, len(queries.table)))
