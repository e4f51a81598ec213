"""A strategy for data with many features that lie close to a few principal axes, as images do.

Similar rows are grouped into leaves. A *coarse* bound, on very few axes, rules out most leaves.
A *fine* bound, on more axes, then rules out nearly all the rows of the other leaves.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np

from knn_scratch.core.embeddings import Embedding
from knn_scratch.core.parallel import CACHE_CELLS, chunks, for_each
from knn_scratch.core.search.bounds import product
from knn_scratch.core.search.bounds.axes import Projection
from knn_scratch.core.search.bounds.base import PreparedQueries
from knn_scratch.core.search.partition import Partition
from knn_scratch.core.search.shortlist import Shortlist
from knn_scratch.core.search.tiles import within
from knn_scratch.core.storage import Rows

TILE_CELLS = 8 * CACHE_CELLS
SPLITTING_AXES = 16
GUESS_LEAVES = 5


class Projected:
    """The rows of `data`, as points of `embedding`, at the two widths of `projection`."""

    def __init__(
        self, data: Rows, embedding: Embedding, projection: Projection, leaf_size: int
    ) -> None:
        self.embedding, self.projection = embedding, projection
        self.full = product.ProductBound(data, embedding, projection.frame)
        n_rows = len(data)
        coarse, self.fine = projection.allocate(n_rows + 1)

        def lift(rows: slice) -> None:
            projection.lift(embedding.points(data[rows]), [coarse[rows], self.fine[rows]])

        for_each(lift, list(chunks(n_rows, TILE_CELLS // len(projection.axes))))
        for table in (coarse, self.fine):
            table[n_rows] = product.padding_row(table.shape[1], projection.frame.dtype)
        partition = Partition(coarse[:n_rows, :-3][:, :SPLITTING_AXES], leaf_size)
        self.leaves = partition.leaves.clip(max=n_rows)  # (leaves, leaf size) row numbers
        self.coarse = coarse.take(self.leaves, axis=0)
        self.batch_size = max(1, 3 * TILE_CELLS // len(self.leaves))

    def propose(self, shortlist: Shortlist) -> None:
        """Get a radius from each query's most promising leaves, then search those within it."""
        points = self.embedding.points(shortlist.queries[:])
        coarse, fine = map(product.as_queries, self.projection.lift(points))
        # Converting a row to its point usually costs more than measuring it.
        refine = partial(self._refine, points) if self.embedding.points is np.asarray else None
        shortlist.start_with(PreparedQueries(fine, self.full.limit, np.asarray, refine))
        leaf_bounds = self._lowest_in_each_leaf(coarse)
        if shortlist.is_guessing and shortlist.k:
            shortlist.try_rows(self._promising_rows(leaf_bounds, fine, shortlist.k))

        to_visit = leaf_bounds <= shortlist.limit
        (leaves,) = np.nonzero(to_visit.any(axis=1))
        for part in chunks(len(leaves), 16 // len(fine)):  # for very few queries, several at once
            (visitors,) = np.nonzero(to_visit[leaves[part]].any(axis=0))
            rows = self.leaves[leaves[part]].ravel()
            tile = self.fine.take(rows, axis=0) @ fine.take(visitors, axis=0).T
            place, visitor, bounds = within(tile, shortlist.limit[visitors])
            shortlist.offer(visitors[visitor], rows[place], bounds)

    def _refine(self, queries: np.ndarray, query_index: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Return the pairs' bounds on all features. They come leaf by leaf, so they share rows."""
        lifted_queries = self.full.prepare(queries).table
        bounds = np.empty(len(rows), lifted_queries.dtype)
        for part in chunks(len(rows), TILE_CELLS // lifted_queries.shape[1]):
            distinct, which = np.unique(rows[part], return_inverse=True)
            lifted_rows = self.full.table[distinct].take(which, axis=0)
            bounds[part] = np.vecdot(lifted_rows, lifted_queries.take(query_index[part], axis=0))
        return bounds

    def _lowest_in_each_leaf(self, queries: np.ndarray) -> np.ndarray:
        """Return the lowest coarse bound of each leaf's rows: (leaves, queries)."""
        n_leaves, leaf_size, width = self.coarse.shape
        lowest = np.empty((n_leaves, len(queries)), queries.dtype)
        for some in chunks(len(queries), 512):
            columns = np.ascontiguousarray(queries[some].T)
            for part in chunks(n_leaves, TILE_CELLS // 2 // (leaf_size * columns.shape[1])):
                tile = self.coarse[part].reshape(-1, width) @ columns
                tile.reshape(-1, leaf_size, columns.shape[1]).min(axis=1, out=lowest[part, some])
        return lowest

    def _promising_rows(self, leaf_bounds: np.ndarray, queries: np.ndarray, k: int) -> np.ndarray:
        """Return the rows with the lowest fine bounds in each query's best leaves: (queries, k)."""
        n_leaves, leaf_size = self.leaves.shape
        count = min(n_leaves, GUESS_LEAVES + 40 * k // leaf_size)
        best_leaves = _lowest_columns(leaf_bounds.T, count)
        bounds = np.empty((best_leaves.size, leaf_size), queries.dtype)
        for leaf, visits in _positions_of_each(best_leaves.ravel()):
            rows = self.fine.take(self.leaves[leaf], axis=0)
            bounds[visits] = queries.take(visits // count, axis=0) @ rows.T
        choice, place = np.divmod(_lowest_columns(bounds.reshape(len(queries), -1), k), leaf_size)
        return np.asarray(self.leaves[np.take_along_axis(best_leaves, choice, axis=1), place])


def _lowest_columns(values: np.ndarray, count: int) -> np.ndarray:
    """Return where each row of `values` has its `count` lowest, in any order: (rows, count)."""
    columns = np.empty((len(values), count), np.intp)
    for part in chunks(len(values), CACHE_CELLS // values.shape[1]):
        columns[part] = np.ascontiguousarray(values[part]).argpartition(count - 1)[:, :count]
    return columns


def _positions_of_each(values: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
    """Yield each distinct value with the positions that hold it."""
    order = values.argsort()
    distinct, starts = np.unique(values[order], return_index=True)
    return zip(distinct.tolist(), np.split(order, starts[1:]), strict=True)
