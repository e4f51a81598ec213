"""A screen for Chebyshev distance, which no matrix product approximates."""

import numpy as np

from knn_scratch.distances import chebyshev
from knn_scratch.search.frame import sample
from knn_scratch.search.parallel import CACHE_CELLS, chunks
from knn_scratch.search.screen import lowest_columns
from knn_scratch.search.shortlist import Shortlist
from knn_scratch.search.storage import Table

FEATURES_CHECKED = 64


class ColumnScreen:
    """One large gap rules a row out, so look first where the query is most unusual."""

    def __init__(self, data: Table) -> None:
        self.columns = np.empty(
            data.shape[::-1], data.dtype
        )  # so that one feature is quick to read
        for rows in chunks(len(data), CACHE_CELLS // data.shape[1]):
            self.columns[:, rows] = data[rows].T
        self.usual = sample(data, 256).astype(np.float64)
        self.batch_size = max(1, 16 * CACHE_CELLS // len(data))

    def propose(self, shortlist: Shortlist) -> None:
        """Bound each distance by the largest gap among a few features."""
        bounds = np.array([self._bounds(query) for query in shortlist.queries])
        if shortlist.k:
            guesses = lowest_columns(bounds, min(len(shortlist.data), 100 + shortlist.k))
            shortlist.offer(np.arange(len(guesses)).repeat(guesses.shape[1]), guesses.ravel())
        (cells,) = (bounds <= shortlist.radius[:, None]).ravel().nonzero()
        shortlist.offer(*np.divmod(cells, bounds.shape[1]))

    def _bounds(self, query: np.ndarray) -> np.ndarray:
        gaps = np.abs(self.usual[:32] - query)
        features = np.argsort(-(gaps >= 0.97 * gaps.max()).sum(axis=0), kind="stable")[
            :FEATURES_CHECKED
        ]
        return chebyshev(self.columns[features].T, query[features])
