"""Search the training rows with themselves, leaving each row out of its own neighbors.

With `groups` (rows,), which numbers groups from 0, a row's whole group is left out with it.
"""

from collections.abc import Iterator

import numpy as np

from knn_scratch.core import storage
from knn_scratch.core.matches import Matches, Neighbors
from knn_scratch.core.search.index import AnyIndex


def nearest_others(index: AnyIndex, k: int, groups: np.ndarray | None = None) -> Neighbors:
    """Return the `k` nearest other rows to each row."""
    n_rows = len(index.data)
    groups = np.arange(n_rows) if groups is None else groups
    sizes = np.bincount(groups)[groups]
    found = Neighbors(np.empty((n_rows, k)), np.empty((n_rows, k), np.intp))
    for size in np.unique(sizes).tolist():
        # Ask for as many more neighbors as the group has rows; then k others are among them.
        (asked,) = (sizes == size).nonzero()
        queries = index.data if len(asked) == n_rows else storage.subset(index.data, asked)
        distances, rows = index.nearest(queries, k + size)
        keep = groups[rows] != groups[asked, None]
        keep &= keep.cumsum(axis=1) <= k
        found.distances[asked] = distances[keep].reshape(-1, k)
        found.rows[asked] = rows[keep].reshape(-1, k)
    return found


def others_within(
    index: AnyIndex,
    radius: float | np.ndarray,
    rows: np.ndarray | None = None,
    groups: np.ndarray | None = None,
) -> Iterator[Matches]:
    """Yield the other rows within `radius` of each row, or of some `rows`, a block at a time."""
    groups = np.arange(len(index.data)) if groups is None else groups
    queries = index.data if rows is None else storage.subset(index.data, rows)
    query_groups = groups if rows is None else groups[rows]
    first = 0
    for found in index.within(queries, radius):
        yield found.where(groups[found.rows] != query_groups[first + found.query_index])
        first += found.n_queries
