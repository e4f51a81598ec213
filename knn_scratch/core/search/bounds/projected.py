"""Two bounds for data with many features that lie close to a few principal axes, as images do.

A *coarse* bound, on very few axes, rules out most of the cells that a query visits. A *fine*
bound, on more axes, then rules out nearly all the rows of the other cells.
"""

from functools import partial

import numpy as np

from knn_scratch.core.embeddings import Embedding
from knn_scratch.core.parallel import CACHE_CELLS, chunks, for_each
from knn_scratch.core.search.bounds import product
from knn_scratch.core.search.bounds.axes import Projection
from knn_scratch.core.search.bounds.base import PreparedQueries
from knn_scratch.core.storage import Rows

BLOCK = 4 * CACHE_CELLS  # values that are lifted at once


class ProjectedBound:
    """The rows of `data`, as points of `embedding`, at the two widths of `projection`."""

    def __init__(self, data: Rows, embedding: Embedding, projection: Projection) -> None:
        self.embedding, self.projection = embedding, projection
        self.full = product.ProductBound(data, embedding, projection.frame)
        # Bytes are measured as fast as they are multiplied, and other points are slow to convert.
        self.is_worth_refining = data.dtype != np.uint8 and embedding.points is np.asarray
        self.coarse, self.table = self._lift(data)

    def prepare(self, queries: Rows) -> PreparedQueries:
        """Lift the queries at both widths."""
        coarse, fine = map(product.as_queries, self._lift(queries))
        # A coarse point is longer than its row by one margin, and its lifted length shorter by one.
        widen = partial(product.widen, coarse[:, -1].copy(), 3 * self.projection.margins[0])
        refine = partial(self._refine, queries) if self.is_worth_refining else None
        return PreparedQueries(fine, self.full.limit, widen, refine, coarse)

    def _lift(self, data: Rows) -> list[np.ndarray]:
        tables = self.projection.allocate(len(data))

        def lift(rows: slice) -> None:
            points = self.embedding.points(data[rows])
            self.projection.lift(points, [table[rows] for table in tables])

        for_each(lift, list(chunks(len(data), BLOCK // len(self.projection.axes))))
        return tables

    def _refine(self, queries: Rows, query_index: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Return the pairs' bounds on all features, lifting a row once for many of its pairs."""
        lifted_queries = self.full.prepare(queries).table
        bounds, by_row = np.empty(len(rows), lifted_queries.dtype), rows.argsort()
        for part in chunks(len(rows), BLOCK // lifted_queries.shape[1]):
            pairs = by_row[part]
            distinct, which = np.unique(rows[pairs], return_inverse=True)
            lifted_rows = self.full.table[distinct].take(which, axis=0)
            bounds[pairs] = np.vecdot(lifted_rows, lifted_queries.take(query_index[pairs], axis=0))
        return bounds
