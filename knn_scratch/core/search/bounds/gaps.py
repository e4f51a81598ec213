"""A lower bound on Manhattan and Chebyshev distance, from values rounded to small numbers.

No matrix product gives these distances, so the gaps are computed one feature at a time.
numpy does that many times faster on 8-bit or 16-bit integers than on float64.
"""

from collections.abc import Iterator
from functools import partial, reduce
from typing import NamedTuple

import numpy as np

from knn_scratch.core import storage
from knn_scratch.core.parallel import CACHE_CELLS, chunks, unbuffered
from knn_scratch.core.search.bounds.base import PreparedQueries
from knn_scratch.core.storage import Rows

BLOCK_BYTES = 32 * CACHE_CELLS
STEPS = 2000  # across the range; 32 such gaps add up within 16 bits


class Grid(NamedTuple):
    """A value is stored as `(value - center) / step` in `dtype`, and no gap is above `most`.

    A grid of floats has no such limit, and its `most` is 0. A grid is `exact` if nothing rounds.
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
            dtype = np.int8 if high - low < 32 else np.int16
            return cls(np.full(n_features, low), 1, dtype, max(1, int(high - low)), exact=True)
        floats = cls.of_floats(data, low, high)
        usual_gaps = np.sort(np.abs(storage.sample(data, 31) - floats.center).mean(axis=1))
        if floats.step < usual_gaps[len(usual_gaps) // 2] / 20:
            return cls(np.full(n_features, low), floats.step, np.int16, STEPS + 1)
        return floats  # a few huge values would make equal steps too coarse for the rest

    @classmethod
    def of_floats(cls, data: Rows, low: float, high: float) -> "Grid":
        """Return a grid of float32, which is slower, but has fine steps near its center."""
        return cls(storage.middle(data), max((high - low) / STEPS, 1e-300), np.float32, 0)

    def place(self, rows: np.ndarray) -> np.ndarray:
        """Return `rows` (n, features) on the grid."""
        with np.errstate(under="ignore"):
            steps: np.ndarray = rows - self.center
            steps /= self.step
            return steps.astype(self.dtype)


class GapBound:
    """Combines the gaps on a `grid` with `combine`, which is `np.add` or `np.maximum`."""

    tile_shape = 2**14, 512

    def __init__(self, data: Rows, combine: np.ufunc, grid: Grid) -> None:
        self.combine, self.grid = combine, grid
        n_features = data.shape[1]
        # Feature by feature, so that one feature of many rows is quick to read.
        self.columns = np.empty(data.shape[::-1], grid.dtype)
        for rows in storage.row_chunks(data):
            self.columns[:, rows] = grid.place(data[rows]).T
        self.n_terms = n_features if combine is np.add else 1
        self.gap_type = self.total_type = np.dtype(grid.dtype)
        self.features_at_once = 64
        if grid.most:
            self.gap_type = np.dtype(f"u{self.gap_type.itemsize}")
            self.total_type = np.min_scalar_type(self.n_terms * grid.most + 1)
            if combine is np.add:  # only so many gaps can be added before the small type overflows
                self.features_at_once = min(64, np.iinfo(self.gap_type).max // grid.most)

    def prepare(self, queries: Rows) -> PreparedQueries:
        """Put the queries on the grid."""
        table = self.grid.place(queries[:])
        if self.grid.dtype is np.float32:
            # A row at distance D from q is at most |q| + D from the center, so its bound is
            # off by at most gamma (2 |q| + D).
            gamma = float(np.expm1((self.n_terms + 4) * 2.0**-24))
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
        n_features = min(self.features_at_once, BLOCK_BYTES // columns[0].nbytes + 1)
        for features in chunks(len(columns), n_features):
            for part, gaps in self._gaps(columns[features], queries.table.T[features]):
                combined = self.combine.reduce(gaps, axis=0, dtype=self.gap_type)
                self.combine(totals[part], combined, out=totals[part])
        return totals.T

    def _gaps(self, columns: np.ndarray, values: np.ndarray) -> Iterator[tuple[slice, np.ndarray]]:
        """From (features, rows) and (features, queries), yield (features, some queries, rows)."""

        def subtract(values: np.ndarray) -> np.ndarray:
            with unbuffered():
                gaps: np.ndarray = np.subtract(columns[:, None], values[:, :, None], order="C")
            return np.asarray(np.abs(gaps, out=gaps).view(self.gap_type))

        parts = chunks(values.shape[1], BLOCK_BYTES // columns.nbytes)
        n_levels = self.grid.most + 1
        if not (self.grid.dtype is np.int8 and values.shape[1] > 4 * n_levels):
            return ((part, subtract(values[:, part])) for part in parts)
        # There are more queries than possible values. Subtract each value once, and look it up.
        by_level = subtract(np.arange(n_levels, dtype=np.int8)[None]).reshape(-1, columns.shape[1])
        places = values + n_levels * np.arange(len(columns))[:, None]
        return ((part, by_level.take(places[:, part], axis=0)) for part in parts)

    def _allow_for_rounding(
        self, factor: float, slack: float | np.ndarray, steps: np.ndarray
    ) -> np.ndarray:
        """Return `steps * factor + slack`, in the type of the bounds."""
        largest = np.iinfo(self.total_type).max if self.grid.most else 1e38
        allowed = np.minimum(steps.astype(np.float64), largest) * factor + slack
        return np.asarray(np.minimum(allowed, largest), self.total_type)


class FewGapsBound(GapBound):
    """For Chebyshev distance between images, where most pairs have a few very large gaps.

    One large gap rules a row out, so each query looks only at its most useful features.
    """

    N_FEATURES = 64
    tile_shape = 2**16, 32

    def __init__(self, data: Rows, combine: np.ufunc, grid: Grid) -> None:
        super().__init__(data, combine, grid)
        self.usual_rows = grid.place(storage.sample(data, 32))

    @classmethod
    def suits(cls, data: Rows, grid: Grid) -> bool:
        """Return whether most pairs of rows have a few gaps across almost all of a fine grid."""
        if data.shape[1] <= 4 * cls.N_FEATURES or grid.dtype is not np.int16:
            return False
        some = grid.place(storage.sample(data, 32))
        return bool(0.01 < (np.abs(some - some[::-1]) >= 0.97 * grid.most).mean() < 0.1)

    def tile(self, rows: slice, queries: PreparedQueries) -> np.ndarray:
        """Return the largest gaps among those features: (rows, queries)."""
        largest = np.empty((len(queries.table), rows.stop - rows.start), self.total_type)
        for query, result in zip(queries.table, largest, strict=True):
            usual_gaps = np.abs(self.usual_rows - query)
            how_often_full = (usual_gaps >= 0.97 * usual_gaps.max()).sum(axis=0)
            useful = how_often_full.argsort()[-self.N_FEATURES :]
            gaps = self.columns[useful, rows]
            gaps -= query[useful, None]
            result[:] = np.abs(gaps, out=gaps).max(axis=0)
        return largest.T


class PointGapBound(GapBound):
    """The same on a grid of floats, with what a tree needs."""

    values_per_pair = 3

    def __init__(self, data: Rows, combine: np.ufunc, low: float, high: float) -> None:
        super().__init__(data, combine, Grid.of_floats(data, low, high))
        self.table: Rows = self.columns.T
        self.padding_row = np.full(data.shape[1], np.inf, np.float32)

    def between(self, queries: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Return the combined gaps, for many groups of queries and rows at once."""
        totals: np.ndarray = np.abs(queries[..., :, None, 0] - rows[..., None, :, 0])
        gaps = np.empty_like(totals)
        for feature in range(1, queries.shape[-1]):
            np.subtract(queries[..., :, None, feature], rows[..., None, :, feature], out=gaps)
            self.combine(totals, np.abs(gaps, out=gaps), out=totals)
        return totals

    def row_points(self, table: np.ndarray) -> np.ndarray:
        """Return the values on the grid."""
        return table

    query_points = row_points

    def of_gaps(self, gaps: np.ndarray) -> np.ndarray:
        """Return the combined gaps."""
        return np.asarray(reduce(self.combine, np.abs(gaps).T))
