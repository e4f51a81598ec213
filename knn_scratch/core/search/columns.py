"""A screen for Manhattan and Chebyshev distance where no matrix product bounds them well.

It rounds every value down to one of 256 steps. numpy compares bytes many at a time,
and rounding changes each gap by less than one step.
"""

import numpy as np

from knn_scratch.core.distances import byte_gaps
from knn_scratch.core.metrics import CHEBYSHEV
from knn_scratch.core.search.frame import sample
from knn_scratch.core.search.parallel import CACHE_CELLS, chunks
from knn_scratch.core.search.shortlist import Shortlist
from knn_scratch.core.search.storage import Table

TILE_BYTES = 8 * CACHE_CELLS
FEATURES_CHECKED = 64  # for Chebyshev distance, where one large gap rules a row out


class ColumnScreen:
    """Keeps the rows as bytes, feature by feature, so that one feature is quick to read."""

    def __init__(self, data: Table) -> None:
        some = sample(data, 500).astype(np.float64)
        self.are_bytes = data.dtype == np.uint8
        self.low = 0 if self.are_bytes else some.min(axis=0)
        self.step = 1 if self.are_bytes else max(np.ptp(some, axis=0).max(), 1e-300) / 255
        self.usual = self._as_bytes(some[:32])
        self.columns = np.empty(data.shape[::-1], np.uint8)
        for rows in chunks(len(data), CACHE_CELLS // data.shape[1]):
            self.columns[:, rows] = self._as_bytes(data[rows]).T
        self.batch_size = max(1, 16 * CACHE_CELLS // len(data))

    def propose(self, shortlist: Shortlist) -> None:
        """Measure the rows with the lowest bounds, then whatever the radius still admits."""
        largest_gap = shortlist.metric == CHEBYSHEV
        bound = self._largest_gaps if largest_gap else self._total_gaps
        queries = self._as_bytes(shortlist.queries)
        parts = chunks(len(queries), TILE_BYTES // self.columns.size)
        bounds = np.concatenate([bound(queries[part].T) for part in parts])
        if shortlist.k:
            _offer(shortlist, bounds <= _low_enough(bounds, shortlist.k + 10))
        rounded = not (self.are_bytes and shortlist.queries.dtype == np.uint8)
        slack = rounded * (1 if largest_gap else len(self.columns))
        with np.errstate(over="ignore", under="ignore"):
            limit = (shortlist.radius / self.step + slack) * (1 + 1e-9)  # the division rounds too
        limit = limit.clip(max=np.iinfo(bounds.dtype).max).astype(bounds.dtype)
        _offer(shortlist, bounds <= limit[:, None])

    def _as_bytes(self, rows: np.ndarray) -> np.ndarray:
        """Count steps. Values out of range are clipped, which only makes gaps smaller."""
        if self.are_bytes and rows.dtype == np.uint8:
            return rows
        with np.errstate(over="ignore", under="ignore"):
            steps: np.ndarray = np.subtract(rows, self.low, dtype=np.float64) / self.step
        return steps.clip(0, 255).astype(np.uint8)

    def _total_gaps(self, queries: np.ndarray) -> np.ndarray:
        """From `queries` (features, queries), return distances in steps: (queries, rows)."""
        shape = queries.shape[1], self.columns.shape[1]
        totals = np.zeros(shape, np.min_scalar_type(256 * len(queries)))
        for features in chunks(len(queries), min(256, TILE_BYTES // totals.size)):
            totals += _gaps(self.columns[features], queries[features]).sum(axis=0, dtype=np.uint16)
        return totals

    def _largest_gaps(self, queries: np.ndarray) -> np.ndarray:
        """Likewise return the largest gaps, among the most telling features."""
        telling = np.arange(len(queries))
        if len(queries) > 2 * FEATURES_CHECKED:
            # Those in which usual rows most often have close to the largest gap.
            gaps = _gaps(self.usual.T, queries)
            telling = np.argsort(-(gaps >= 0.97 * gaps.max()).sum(axis=(1, 2)))[:FEATURES_CHECKED]
        largest = np.zeros((queries.shape[1], self.columns.shape[1]), np.uint8)
        for part in chunks(len(telling), TILE_BYTES // largest.size):
            gaps = _gaps(self.columns[telling[part]], queries[telling[part]])
            np.maximum(largest, gaps.max(axis=0), out=largest)
        return largest


def _gaps(columns: np.ndarray, queries: np.ndarray) -> np.ndarray:
    """From (features, rows) and (features, queries), return (features, queries, rows)."""
    # numpy compares two whole arrays eight times faster than an array and a single value.
    return byte_gaps(columns[:, None], queries[:, :, None].repeat(columns.shape[1], axis=2))


def _low_enough(bounds: np.ndarray, count: int) -> np.ndarray:
    """Return a low value (queries, 1) that `count` of each query's `bounds` reach, or else all."""
    # Selecting among the minima of groups is nearly as good, and much faster.
    size = max(1, bounds.shape[1] // (8 * count))
    minima = bounds[:, bounds.shape[1] % size :].reshape(len(bounds), size, -1).min(axis=1)
    return np.sort(minima, kind="stable")[:, :count][:, -1:]


def _offer(shortlist: Shortlist, wanted: np.ndarray) -> None:
    shortlist.offer(*np.divmod(np.flatnonzero(wanted), wanted.shape[1]))
