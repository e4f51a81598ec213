"""For very small whole numbers, such as 0 and 1, one product can serve two or three queries.

float32 holds whole numbers of 24 bits exactly. If every squared distance fits in 8 bits, then

    row . (first + 256 second + 256^2 third)

has the squared distances to three lifted queries side by side in its bits.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from knn_scratch.core.search.bounds.base import PreparedQueries
from knn_scratch.core.search.bounds.product import ProductBound
from knn_scratch.core.storage import Rows

EXACT_BITS = 24


def bits_for(largest: float) -> int:
    """Return the bits that each query gets, if no squared distance is above `largest`."""
    return 8 if largest < 2**8 else 12 if largest < 2**12 else EXACT_BITS


class PackedQueries(NamedTuple):
    """`n_queries` lifted queries, added up in a `table` with `bits` for each of them."""

    table: np.ndarray
    bits: int
    n_queries: int


class PackedBound:
    """Gives the same bounds as `whole`, a `WholeProductBound`, but as small integers."""

    tile_shape = 4096, 1536

    def __init__(self, whole: ProductBound) -> None:
        self.whole, self.table = whole, whole.table[:]
        self.longest_square = self.table[:, -2].max()
        self.has_negatives = self.table.min() < 0

    def prepare(self, queries: Rows) -> PreparedQueries:
        """Lift the queries, and pack as many together as their distances allow."""
        lifted = self.whole.prepare(queries).table
        # With no negative values, no partial sum of |x|^2 + |q|^2 - 2 x.q exceeds |x|^2 + |q|^2.
        largest = self.longest_square + lifted[:, -1].max()
        if self.has_negatives or lifted[:, :-2].max() > 0:  # then -2 x.q can add as much again
            largest *= 2
        bits = bits_for(largest)
        size = -(-len(lifted) // (EXACT_BITS // bits))
        table = lifted[:size].copy()
        for place, first in enumerate(range(size, len(lifted), size), start=1):
            table[: len(lifted) - first] += lifted[first : first + size] * 2 ** (bits * place)
        packed = PackedQueries(table, bits, len(lifted))
        return PreparedQueries(packed, partial(self._limit, 2**bits - 1), np.asarray)

    def tile(self, rows: slice, queries: PreparedQueries) -> np.ndarray:
        """Multiply, and take the results apart: (rows, queries)."""
        table, bits, n_queries = queries.table
        products = (self.table[rows] @ table.T).astype(np.int32)
        bounds = np.empty((len(products), n_queries), np.min_scalar_type(2**bits - 1))
        for first in range(0, n_queries, len(table)):
            if first:
                products >>= bits
            bounds[:, first : first + len(table)] = products[:, : n_queries - first]
        if bits == 12:  # uint16 also kept the lowest four bits of the next query's distance
            bounds &= 2**bits - 1
        return bounds

    def _limit(self, largest: int, radius: np.ndarray) -> np.ndarray:
        return np.asarray(self.whole.limit(radius).clip(max=largest), np.min_scalar_type(largest))
