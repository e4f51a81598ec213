"""Neighbors from distances that the user has already computed."""

from collections.abc import Iterator

import numpy as np

from knn_scratch.core import parallel, storage
from knn_scratch.core.matches import Matches, Neighbors
from knn_scratch.core.search.tiles import kth_lowest, within
from knn_scratch.core.storage import Rows, SparseRows
from knn_scratch.errors import InputError


class PrecomputedIndex:
    """`data` (rows, rows) holds distances, and a query is its distances to all the rows.

    In a sparse matrix, only the stored entries can be neighbors.
    """

    def __init__(self, data: Rows) -> None:
        if data.shape[0] != data.shape[1]:
            raise InputError(
                f"Precomputed distances must be a square matrix, but have shape {data.shape}; "
                "give the distance from each training row to each training row."
            )
        self.data = data

    def nearest(self, queries: Rows, k: int) -> Neighbors:
        """Return the `k` nearest rows to each of `queries` (queries, rows)."""
        if isinstance(queries, SparseRows):
            found = _stored_entries(queries)
            if (fewest := found.counts().min()) < k:
                raise InputError(
                    f"{k} neighbors per samples are required, but some samples have only "
                    f"{fewest}; store more distances in each row, or ask for fewer neighbors."
                )
            return found.in_order(k).as_neighbors()
        tiles = (queries[part] for part in storage.row_chunks(queries))
        parts = [_entries_within(t, kth_lowest(t, k)).in_order(k).as_neighbors() for t in tiles]
        return Neighbors(*map(np.concatenate, zip(*parts, strict=True)))

    def within(self, queries: Rows, radius: float | np.ndarray) -> Iterator[Matches]:
        """Yield the rows within `radius` of each query, for one block of queries after another."""
        radii = np.broadcast_to(radius, len(queries))
        if isinstance(queries, SparseRows):
            found = _stored_entries(queries)
            yield found.where(found.distances <= radii[found.query_index]).in_order()
            return
        for part in storage.row_chunks(queries):
            yield _entries_within(queries[part], radii[part]).in_order()


def _entries_within(distances: np.ndarray, radius: np.ndarray) -> Matches:
    rows, query_index, found = within(np.ascontiguousarray(distances).T, radius)
    parallel.report(len(distances))
    return Matches(query_index, rows, np.abs(found, dtype=np.float64), len(distances))


def _stored_entries(queries: SparseRows) -> Matches:
    matrix = queries.matrix
    query_index = np.arange(len(queries)).repeat(np.diff(matrix.indptr))
    parallel.report(len(queries))
    return Matches(query_index, matrix.indices.astype(np.intp), np.abs(matrix.data), len(queries))
