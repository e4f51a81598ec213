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
        # Stored feature by feature, so that one feature of all rows is quick to read.
        self.columns = np.empty(data.shape[::-1], data.dtype)
        for rows in chunks(len(data), CACHE_CELLS // data.shape[1]):
            self.columns[:, rows] = data[rows].T
        self.usual = sample(data, 32).astype(np.float64)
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
        """Return a lower bound on the distance to every row: (rows,)."""
        gaps = np.abs(self.usual - query)
        # The telling features are those in which usual rows most often have a near-maximal gap.
        telling = (gaps >= 0.97 * gaps.max()).sum(axis=0)
        features = np.argsort(-telling, kind="stable")[:FEATURES_CHECKED]
        return chebyshev(self.columns[features].T, query[features])
