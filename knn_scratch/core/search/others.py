"""Search a table with its own rows, leaving each row out of its own result."""

from collections.abc import Iterator

import numpy as np

from knn_scratch.core.matches import Matches, Neighbors
from knn_scratch.core.search.cosine import CosineIndex
from knn_scratch.core.search.index import Index


def nearest_others(index: Index | CosineIndex, k: int) -> Neighbors:
    """Return the `k` nearest other rows to each row."""
    distances, rows = index.nearest(index.data, k + 1)
    # A row need not come first in its own result, or at all: earlier copies precede it.
    others = rows != np.arange(len(rows))[:, None]
    others[others.all(axis=1), -1] = False
    return Neighbors(distances[others].reshape(-1, k), rows[others].reshape(-1, k))


def others_within(index: Index | CosineIndex, radius: float) -> Iterator[Matches]:
    """Yield the other rows within `radius` of each row, for one block of rows after another."""
    first = 0
    for found in index.within(index.data, radius):
        yield found.take(np.flatnonzero(found.rows != found.query_index + first))
        first += found.n_queries
