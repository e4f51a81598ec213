"""The two forms of a search's result: k neighbors per query, or any number."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np


class Matches(NamedTuple):
    """Any number of rows per query, as pairs: query `query_index[i]` has `rows[i]` at `distances[i]`."""

    query_index: np.ndarray
    rows: np.ndarray
    distances: np.ndarray
    n_queries: int

    @classmethod
    def join(cls, lots: Sequence["Matches"]) -> "Matches":
        """Pool several lots of pairs that are about the same queries."""
        if len(lots) == 1:
            return lots[0]
        query_index, rows, distances, n_queries = zip(*lots, strict=True)
        return cls(
            np.concatenate(query_index),
            np.concatenate(rows),
            np.concatenate(distances),
            n_queries[0],
        )

    def counts(self) -> np.ndarray:
        """Return how many pairs each query has: (queries,)."""
        return np.bincount(self.query_index, minlength=self.n_queries)

    def take(self, pairs: np.ndarray) -> "Matches":
        """Return the pairs at these positions."""
        return Matches(
            self.query_index[pairs], self.rows[pairs], self.distances[pairs], self.n_queries
        )

    def in_order(self, k: int | None = None) -> "Matches":
        """Sort by query, then distance, then row; keep only each query's first `k`, if given."""
        order = self._order()
        if k is not None:
            query_index = self.query_index[order]
            # A pair is surplus if the one k places before it belongs to the same query.
            order = np.concatenate(
                [order[:k], order[k:].compress(query_index[k:] != query_index[:-k])]
            )
        return self.take(order)

    def as_neighbors(self) -> "Neighbors":
        """Reshape pairs that are in order, and equally many for each query."""
        return Neighbors(
            self.distances.reshape(self.n_queries, -1), self.rows.reshape(self.n_queries, -1)
        )

    def split(self, values: np.ndarray) -> list[np.ndarray]:
        """Cut one value per pair, in order, into an array for each query."""
        ends = self.counts().cumsum().tolist()
        return [values[start:end] for start, end in zip([0, *ends], ends, strict=False)]

    def in_blocks(self, size: int) -> Iterator["Matches"]:
        """Cut pairs that are in order into blocks of `size` queries, each numbered from 0."""
        if size >= self.n_queries:
            yield self
            return
        for first in range(0, self.n_queries, size):
            block = slice(*self.query_index.searchsorted([first, first + size]))
            count = min(size, self.n_queries - first)
            yield Matches(
                self.query_index[block] - first, self.rows[block], self.distances[block], count
            )

    def _order(self) -> np.ndarray:
        if len(self.rows) < 500:
            return self._exact_order()
        # Sorting plain integers is ten times faster. So pack each pair into one: its query,
        # the leading bits of its distance (which sort as the distance does), and its position.
        query_bits, position_bits = self.n_queries.bit_length(), len(self.rows).bit_length()
        keys = self.distances.view(np.int64) >> (query_bits + position_bits) << position_bits
        keys |= self.query_index.astype(np.int64, copy=False) << (63 - query_bits)
        keys |= np.arange(len(keys))
        keys.sort()
        order: np.ndarray = keys & (2**position_bits - 1)
        # Where leading bits tie, look closer.
        keys >>= position_bits
        tied = np.zeros(len(keys) + 1, bool)
        tied[1:-1] = keys[1:] == keys[:-1]
        (unsure,) = (tied[1:] | tied[:-1]).nonzero()
        order[unsure] = order[unsure][self.take(order[unsure])._exact_order()]
        return order

    def _exact_order(self) -> np.ndarray:
        return np.asarray(np.lexsort((self.rows, self.distances, self.query_index)))


class Neighbors(NamedTuple):
    """Each query's neighbors, nearest first. Both arrays have shape (queries, k)."""

    distances: np.ndarray
    rows: np.ndarray

    def first(self, k: int) -> "Neighbors":
        """Return the answer for a smaller `k`."""
        return Neighbors(self.distances[:, :k], self.rows[:, :k])

    def as_matches(self) -> Matches:
        """Return the same neighbors as pairs, in order."""
        n_queries, k = self.rows.shape
        return Matches(
            np.arange(n_queries).repeat(k), self.rows.ravel(), self.distances.ravel(), n_queries
        )
