"""The one place where proposed rows are measured and put in order."""

from typing import NamedTuple, Protocol

import numpy as np

from knn_scratch.distances import euclidean
from knn_scratch.search.parallel import CACHE_CELLS, chunks
from knn_scratch.search.storage import Table


class Neighbors(NamedTuple):
    """Each query's neighbors, nearest first. Both arrays have shape (queries, k)."""

    distances: np.ndarray
    rows: np.ndarray


class Shortlist:
    """The best `k` rows found so far for each of a batch of queries.

    `rows` and `distances` have shape (queries, k). `radius` (queries,) is a distance
    within which `k` rows are known to lie, so nothing farther can be a neighbor.

    Candidates travel as *pairs*: `asker[i]` numbers a query, and `rows[i]` a row for it.
    """

    def __init__(self, data: Table, queries: np.ndarray, k: int) -> None:
        self.data, self.queries, self.k = data, queries, k
        self.rows = np.full((len(queries), k), len(data))  # no such row: the places start empty
        self.distances = np.full((len(queries), k), np.inf)
        self.radius = np.full(len(queries), np.inf)

    def offer(self, asker: np.ndarray, rows: np.ndarray) -> None:
        """Consider some distinct pairs."""
        # A guess may come again in the sweep; number the pairs to find those already listed.
        n_rows = len(self.data)
        listed = np.sort(self.rows) + (n_rows + 1) * np.arange(len(self.queries))[:, None]
        keys = rows + (n_rows + 1) * asker
        new = listed.take(listed.ravel().searchsorted(keys), mode="clip") != keys
        asker, rows = asker[new], rows[new]
        distances = self._measure(asker, rows)
        near = distances <= self.radius[asker]
        self._keep_best(asker[near], rows[near], distances[near])

    def offer_each(self, rows: np.ndarray) -> None:
        """Consider some distinct rows for each query: (queries, any number)."""
        self.offer(np.arange(len(rows)).repeat(rows.shape[1]), rows.ravel())

    def offer_to_all(self, rows: slice) -> None:
        """Consider a run of rows, none of them offered before, for every query."""
        distances = euclidean(self.queries[:, None], self.data[rows])
        if distances.shape[1] > self.k:
            self.radius = np.minimum(
                self.radius, np.partition(distances, self.k - 1)[:, self.k - 1]
            )
        near = distances <= self.radius[:, None]
        asker, offsets = near.nonzero()
        self._keep_best(asker, offsets + rows.start, distances[near])

    def _measure(self, asker: np.ndarray, rows: np.ndarray) -> np.ndarray:
        distances = np.empty(len(rows))
        pair_bytes = self.queries.shape[1] * (self.queries.itemsize + self.data.dtype.itemsize)
        for part in chunks(len(rows), 24 * CACHE_CELLS // pair_bytes):
            distances[part] = euclidean(self.queries[asker[part]], self.data[rows[part]])
        return distances

    def _keep_best(self, asker: np.ndarray, rows: np.ndarray, distances: np.ndarray) -> None:
        self.distances, self.rows = best_of(
            np.concatenate([np.arange(len(self.queries)).repeat(self.k), asker]),
            np.concatenate([self.rows.ravel(), rows]),
            np.concatenate([self.distances.ravel(), distances]),
            len(self.queries),
            self.k,
        )
        self.radius = np.minimum(self.radius, self.distances[:, -1])


def best_of(
    asker: np.ndarray, rows: np.ndarray, distances: np.ndarray, n_queries: int, k: int
) -> Neighbors:
    """Return each query's first `k` pairs, by distance and then by row. Each has at least `k`."""
    order = np.lexsort((rows, distances, asker))
    best = order[asker[order].searchsorted(np.arange(n_queries))[:, None] + np.arange(k)]
    return Neighbors(distances[best], rows[best])


class Strategy(Protocol):
    """A way to avoid measuring rows that cannot be neighbors."""

    batch_size: int
    """The most queries that it should be given at once."""

    def propose(self, shortlist: Shortlist) -> None:
        """Offer every pair unless it is proven to lie beyond the shortlist's radius."""
