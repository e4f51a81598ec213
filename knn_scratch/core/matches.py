"""The two forms of a search's result: k neighbors for each query, or any number."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np


class Matches(NamedTuple):
    """Any number of rows for each query, as a list of pairs. The arrays have shape (pairs,).

    Pair i says that query `query_index[i]` is at `distances[i]` from training row `rows[i]`.
    """

    query_index: np.ndarray
    rows: np.ndarray
    distances: np.ndarray
    n_queries: int

    @classmethod
    def join(cls, parts: Sequence["Matches"]) -> "Matches":
        """Pool several lists of pairs that are about the same queries."""
        if len(parts) == 1:
            return parts[0]
        return cls(
            np.concatenate([part.query_index for part in parts]),
            np.concatenate([part.rows for part in parts]),
            np.concatenate([part.distances for part in parts]),
            parts[0].n_queries,
        )

    def counts(self) -> np.ndarray:
        """Return how many pairs each query has: (queries,)."""
        return np.bincount(self.query_index, minlength=self.n_queries)

    def take(self, pairs: np.ndarray) -> "Matches":
        """Return the pairs at these positions."""
        return Matches(
            self.query_index[pairs], self.rows[pairs], self.distances[pairs], self.n_queries
        )

    def where(self, keep: np.ndarray) -> "Matches":
        """Return the pairs that are marked in `keep` (pairs,)."""
        (pairs,) = keep.nonzero()
        return self if len(pairs) == len(keep) else self.take(pairs)

    def in_order(self, k: int | None = None) -> "Matches":
        """Sort by query, then distance, then row; keep only each query's first `k`, if given."""
        return self.take(self.order(k))

    def order(self, k: int | None = None) -> np.ndarray:
        """Return the positions of the pairs that `in_order` gives."""
        if len(self.rows) < 200:
            order: np.ndarray = np.lexsort((self.rows, self.distances, self.query_index))
        else:
            order = self._order_of_many()
        if k is None:
            return order
        # Drop a pair if k earlier pairs have the same query.
        query_index = self.query_index[order]
        keep = np.ones(len(order), bool)
        np.not_equal(query_index[k:], query_index[:-k], out=keep[k:])
        return order[keep]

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
            n_queries = min(size, self.n_queries - first)
            yield Matches(
                self.query_index[block] - first, self.rows[block], self.distances[block], n_queries
            )

    def _order_of_many(self) -> np.ndarray:
        """Give the same order as `np.lexsort`, about ten times faster."""
        # Plain integers sort fastest. So pack each pair into one integer: its query, the leading
        # bits of its distance, and its position. The bits of a float >= 0 sort as the float does.
        query_bits, position_bits = self.n_queries.bit_length(), len(self.rows).bit_length()
        keys = np.abs(self.distances, dtype=np.float64).view(np.int64)  # -0.0 has a sign bit
        keys >>= query_bits + position_bits
        keys <<= position_bits
        keys |= self.query_index.astype(np.int64, copy=False) << (63 - query_bits)
        keys |= np.arange(len(keys))
        keys.sort()
        order: np.ndarray = (keys & (2**position_bits - 1)).astype(np.intp, copy=False)

        # Runs of pairs with the same leading bits are not in order yet.
        keys >>= position_bits
        same_as_previous = np.zeros(len(keys) + 1, bool)
        np.equal(keys[1:], keys[:-1], out=same_as_previous[1:-1])
        (tied,) = (same_as_previous[1:] | same_as_previous[:-1]).nonzero()
        if len(tied):
            run = (~same_as_previous[tied]).cumsum(dtype=np.int64)
            pairs = order[tied]
            # Sort each run by row, again with one integer that holds both numbers.
            pairs = pairs[(run << 36 | self.rows[pairs]).argsort(kind="stable")]
            distances = self.distances[pairs]
            if ((distances[1:] < distances[:-1]) & (run[1:] == run[:-1])).any():
                # Complex numbers sort by their real part, and then by their imaginary part.
                both = run.astype(complex)
                both.imag = distances
                pairs = pairs[both.argsort(kind="stable")]
            order[tied] = pairs
        return order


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
