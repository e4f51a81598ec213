"""A lower bound on Manhattan and Chebyshev distance, from values rounded to small numbers.

No matrix product gives these distances, so the gaps are computed one feature at a time.
numpy does that many times faster on 8-bit or 16-bit integers than on float64.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from knn_scratch.core import storage
from knn_scratch.core.parallel import CACHE_CELLS, chunks, unbuffered
from knn_scratch.core.search.bounds.base import PreparedQueries
from knn_scratch.core.search.bounds.frame import relative_error
from knn_scratch.core.storage import Rows

STEPS = 2000  # across the range; 32 such gaps add up within 16 bits


class Grid(NamedTuple):
    """A value is stored as `(value - center) / step` in `dtype`, and no gap is above `most`.

    It is `exact` if that rounds nothing.
    """

    center: np.ndarray
    step: float
    dtype: type[np.number]
    most: int
    exact: bool = False

    @classmethod
    def fit(cls, data: Rows, low: float, high: float, whole: bool) -> "Grid":
        """Choose a grid for rows and queries whose values lie from `low` to `high`."""
        n_features = data.shape[1]
        if whole and high - low <= STEPS:
            dtype = np.int8 if high - low < 64 else np.int16
            return cls(np.full(n_features, low), 1, dtype, max(1, int(high - low)), exact=True)
        some = storage.sample(data, 31).astype(np.float64)
        median = np.median(some, axis=0)
        usual_gap = np.median(np.abs(some - median).mean(axis=1))
        step = max((high - low) / STEPS, 1e-300)
        if step < usual_gap / 30:
            return cls(np.full(n_features, low), step, np.int16, STEPS + 1)
        # A few huge values make the steps too coarse for the rest. Floats have steps of all sizes.
        return cls(median, step, np.float32, 0)

    def place(self, rows: np.ndarray) -> np.ndarray:
        """Return `rows` (n, features) on the grid."""
        with np.errstate(under="ignore"):
            steps: np.ndarray = rows - self.center
            steps /= self.step
            return steps.astype(self.dtype)


class GapBound:
    """Combines the gaps on a `grid` with `combine`, which is `np.add` or `np.maximum`."""

    def __init__(self, data: Rows, combine: np.ufunc, grid: Grid) -> None:
        self.combine, self.grid = combine, grid
        n_features = data.shape[1]
        # Feature by feature, so that one feature of many rows is quick to read.
        self.columns = np.empty(data.shape[::-1], grid.dtype)
        for rows in storage.row_chunks(data):
            self.columns[:, rows] = grid.place(data[rows]).T
        self.n_terms = n_features if combine is np.add else 1
        self.gap_type = self.total_type = np.dtype(grid.dtype)
        self.features_at_once = n_features
        if grid.most:
            self.gap_type = np.dtype(f"u{self.gap_type.itemsize}")
            self.total_type = np.min_scalar_type(self.n_terms * grid.most + 1)
            if combine is np.add:  # only so many gaps can be added before the small type overflows
                self.features_at_once = np.iinfo(self.gap_type).max // grid.most

    def prepare(self, queries: Rows) -> PreparedQueries:
        """Put the queries on the grid."""
        table = self.grid.place(queries[:])
        if self.grid.dtype is np.float32:
            # A row at distance D from q is at most |q| + D from the center, so its bound is
            # off by at most gamma (2 |q| + D).
            gamma = relative_error(self.n_terms, np.float32)
            sizes = self.combine.reduce(np.abs(table), axis=1, dtype=np.float64)
            allow = partial(self._allow_for_rounding, 1 + 4 * gamma, 2.0**-21 * sizes + 1e-30)
        elif self.grid.exact:
            allow = partial(self._allow_for_rounding, 1, 0)
        else:  # rounding changes each gap by at most one step
            allow = partial(self._allow_for_rounding, 1 + 1e-9, self.n_terms + 1)

        def limit(radius: np.ndarray) -> np.ndarray:
            with np.errstate(over="ignore", under="ignore"):
                return allow(radius / self.grid.step)

        return PreparedQueries(table, limit, lambda bounds: allow(allow(bounds)))

    def tile(self, rows: slice, queries: PreparedQueries) -> np.ndarray:
        """Return the combined gaps, in steps: (rows, queries)."""
        columns = self.columns[:, rows]
        totals = np.zeros((len(queries.table), columns.shape[1]), self.total_type)
        with unbuffered():
            for part in chunks(len(totals), 5 * CACHE_CELLS // columns[0].nbytes):
                values = queries.table[part].T[:, :, None]
                for features in chunks(len(columns), self.features_at_once):
                    totals[part] += self._combined(columns[features], values[features])
        return totals.T

    def _combined(self, columns: np.ndarray, values: np.ndarray) -> np.ndarray:
        """From `columns` (features, rows) and `values` (features, queries, 1): (queries, rows)."""
        gaps = np.empty((values.shape[1], columns.shape[1]), columns.dtype)
        unsigned = gaps.view(self.gap_type)
        combined = np.zeros_like(unsigned)
        for column, value in zip(columns, values, strict=True):
            np.subtract(column, value, out=gaps)
            np.abs(gaps, out=gaps)
            self.combine(combined, unsigned, out=combined)
        return combined

    def _allow_for_rounding(
        self, factor: float, slack: float | np.ndarray, steps: np.ndarray
    ) -> np.ndarray:
        """Return `steps * factor + slack`, in the type of the bounds."""
        largest = np.iinfo(self.total_type).max if self.grid.most else 1e38
        allowed = np.minimum(steps.astype(np.float64), largest) * factor + slack
        return np.asarray(np.minimum(allowed, largest), self.total_type)
