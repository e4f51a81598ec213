"""The distance itself is the tightest lower bound, and it is valid for every metric."""

import numpy as np

from knn_scratch.core.metrics import Metric
from knn_scratch.core.parallel import CACHE_CELLS, chunks
from knn_scratch.core.search.bounds.base import PreparedQueries
from knn_scratch.core.storage import Rows


class MeasuredBound:
    """Measures every pair that it is asked about. The shortlist need not measure them again."""

    def __init__(self, data: Rows, metric: Metric) -> None:
        self.table, self.metric = data, metric
        self.tile_shape = 32 * CACHE_CELLS // data.shape[1], 256
        self.values_per_pair = 2 * data.shape[1]
        self.padding_row = np.full(data.shape[1], np.inf)

    def prepare(self, queries: Rows) -> PreparedQueries:
        """Leave the queries as they are. The limit is the radius."""
        return PreparedQueries(queries[:], np.asarray, _widen)

    def tile(self, rows: slice, queries: PreparedQueries) -> np.ndarray:
        """Return the distances (rows, queries), computed in pieces that fit in the cache."""
        table = self.table[rows]
        distances = np.empty((len(queries.table), len(table)))
        for some_rows in chunks(len(table), 2 * CACHE_CELLS // table.shape[1]):
            for part in chunks(len(distances), 2 * CACHE_CELLS // table[some_rows].size):
                distances[part, some_rows] = self.between(queries.table[part], table[some_rows])
        return distances.T

    def between(self, queries: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Return the distance from each query to each row."""
        return self.metric.measure(queries[..., :, None, :], rows[..., None, :, :])

    def row_points(self, table: np.ndarray) -> np.ndarray:
        """Return the features themselves."""
        return table.astype(np.float64, copy=False)

    query_points = row_points

    def of_gaps(self, gaps: np.ndarray) -> np.ndarray:
        """Return the distance from the origin to `gaps`."""
        return np.asarray(self.metric.measure(gaps, np.zeros(gaps.shape[1])))


def _widen(distances: np.ndarray) -> np.ndarray:
    """Allow for the last digits of a power or a root."""
    return np.asarray(distances * (1 + 1e-12))
