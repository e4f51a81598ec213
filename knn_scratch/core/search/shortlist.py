"""The one place where proposed rows are measured and the best are kept."""

from typing import Protocol

import numpy as np

from knn_scratch.core.matches import Matches
from knn_scratch.core.metrics import Metric
from knn_scratch.core.search.parallel import CACHE_CELLS, chunks
from knn_scratch.core.search.storage import Table


class Shortlist:
    """The neighbors found so far for a batch of `queries` (queries, features).

    Nothing farther than `radius` (queries,) can be a neighbor. With `k` set, only each
    query's best `k` are kept, and the radius shrinks as they improve.
    """

    def __init__(
        self,
        data: Table,
        metric: Metric,
        queries: np.ndarray,
        k: int | None,
        radius: float = np.inf,
    ) -> None:
        self.data, self.metric, self.queries, self.k = data, metric, queries, k
        self.radius = np.full(len(queries), radius)
        self._lots: list[Matches] = []

    def offer(self, query_index: np.ndarray, rows: np.ndarray) -> None:
        """Consider some distinct pairs: the row `rows[i]` for the query `query_index[i]`."""
        if self.k and self._lots:  # a guess may come again in the sweep
            (kept,) = self._lots
            listed = np.sort(kept.query_index * len(self.data) + kept.rows)
            keys = query_index * len(self.data) + rows
            (new,) = (listed.take(listed.searchsorted(keys), mode="clip") != keys).nonzero()
            query_index, rows = query_index[new], rows[new]
        distances = self._measure(query_index, rows)
        (near,) = (distances <= self.radius[query_index]).nonzero()
        self._keep(Matches(query_index, rows, distances, len(self.queries)).take(near))

    def offer_blocks(self, query_index: np.ndarray, rows: np.ndarray, points: np.ndarray) -> None:
        """Consider a block of rows, never offered before, for each of `query_index` (blocks,).

        `rows` (blocks, size) numbers them and `points` (blocks, size, features) holds them;
        with 1 for blocks, all askers share one. Numbers past the last row are ignored.
        """
        distances = self.metric.measure(self.queries.take(query_index, axis=0)[:, None], points)
        size = distances.shape[1]
        if self.k and not self._lots and size > self.k:  # most need not even be sorted
            self.narrow(query_index, np.partition(distances, self.k - 1)[:, self.k - 1])
        (cells,) = (distances <= self.radius[query_index, None]).ravel().nonzero()
        block = cells // size
        rows = rows.take(cells if len(rows) > 1 else cells - block * size)
        found = Matches(query_index[block], rows, distances.take(cells), len(self.queries))
        real = rows < len(self.data)
        self._keep(found if real.all() else found.take(real.nonzero()[0]))

    def narrow(self, query_index: np.ndarray, reach: np.ndarray) -> None:
        """Shrink the radius: query `query_index[i]` is known to have `k` rows within `reach[i]`."""
        np.fmin.at(self.radius, query_index, reach)

    def result(self) -> Matches:
        """Return the neighbors, in order."""
        if not self._lots:
            return Matches(
                np.empty(0, np.intp), np.empty(0, np.intp), np.empty(0), len(self.queries)
            )
        return self._lots[0] if self.k else Matches.join(self._lots).in_order()

    def _measure(self, query_index: np.ndarray, rows: np.ndarray) -> np.ndarray:
        distances = np.empty(len(rows))
        pair_bytes = self.queries.shape[1] * (self.queries.itemsize + self.data.dtype.itemsize)
        for part in chunks(len(rows), 24 * CACHE_CELLS // pair_bytes):
            queries = self.queries.take(query_index[part], axis=0)
            distances[part] = self.metric.measure(queries, self.data[rows[part]])
        return distances

    def _keep(self, found: Matches) -> None:
        if len(found.rows) == 0:
            return
        self._lots.append(found)
        if self.k:
            best = Matches.join(self._lots).in_order(self.k)
            self._lots = [best]
            counts = best.counts()
            (full,) = (counts == self.k).nonzero()
            self.radius[full] = np.minimum(
                self.radius[full], best.distances[counts.cumsum()[full] - 1]
            )


def best_of_all(data: Table, metric: Metric, queries: np.ndarray, k: int) -> Matches:
    """Measure every pair and keep each query's best `k`. For so few that a list would be slower."""
    distances = metric.measure(queries[:, None], data[:][None]).ravel()
    query_index, rows = np.divmod(np.arange(len(distances)), len(data))
    return Matches(query_index, rows, distances, len(queries)).in_order(k)


class Strategy(Protocol):
    """A way to avoid measuring rows that cannot be neighbors."""

    batch_size: int
    """The most queries that it should be given at once."""

    def propose(self, shortlist: Shortlist) -> None:
        """Offer every pair unless it is proven to lie beyond the shortlist's radius."""
