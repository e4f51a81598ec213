"""A k-d tree, for few features. All queries walk it together, a level at a time."""

import numpy as np

from knn_scratch.core.search.parallel import CACHE_CELLS, chunks
from knn_scratch.core.search.partition import Partition
from knn_scratch.core.search.shortlist import Shortlist
from knn_scratch.core.search.storage import Table

LEAF_SIZE = 20
MOST_VISITS = 2**16  # (query, node) pairs held at once
# A box is measured by the same formula as the points in it, so rounding can hardly reverse
# their order; this covers the last digits of a power or a root.
SLACK = 1 + 1e-12


class Tree:
    """Skip every box of points that lies wholly beyond the radius. For any Minkowski metric."""

    batch_size = 8192

    def __init__(self, data: Table) -> None:
        points = data[:].astype(np.float64, copy=False)
        self.partition = tree = Partition(points, LEAF_SIZE)
        self.columns = points.T.take(tree.original[tree.leaves], axis=1)  # (features, leaves, size)
        self.low, self.high = (self._corners(extreme) for extreme in (np.minimum, np.maximum))
        self.columns[:, tree.leaves >= len(data)] = np.inf  # a twin is nobody's neighbor

    def propose(self, shortlist: Shortlist) -> None:
        """Search each query's home node for a radius, then the turns that it passed on the way."""
        tree, everyone = self.partition, np.arange(len(shortlist.queries))
        home_level = self._deepest_level_with(2 * (shortlist.k or 1))
        home, gaps = self._descend(shortlist.queries, home_level)
        self._offer(shortlist, everyone, home, home_level)

        query_index = node = np.empty(0, np.intp)
        for level in range(1, tree.depth + 1):
            query_index, node = _children(query_index, node)
            if level <= home_level:
                (turning,) = (gaps[level - 1] <= shortlist.radius * SLACK).nonzero()
                sibling = (home[turning] >> (home_level - level)) ^ 1
                query_index, node = (
                    np.concatenate([query_index, turning]),
                    np.concatenate([node, sibling]),
                )
            query_index, node = self._within_reach(shortlist, query_index, node, level)
            if len(node) > MOST_VISITS:
                self._explore(shortlist, query_index, node, level)
                query_index, node = query_index[:0], node[:0]
        self._offer(shortlist, query_index, node, tree.depth)

    def _explore(
        self, shortlist: Shortlist, query_index: np.ndarray, node: np.ndarray, level: int
    ) -> None:
        """Search below these nodes, a few at a time, to keep memory bounded."""
        if level == self.partition.depth:
            self._offer(shortlist, query_index, node, level)
            return
        for part in chunks(len(node), MOST_VISITS // 2):
            below = self._within_reach(
                shortlist, *_children(query_index[part], node[part]), level + 1
            )
            self._explore(shortlist, *below, level + 1)

    def _descend(self, queries: np.ndarray, levels: int) -> tuple[np.ndarray, np.ndarray]:
        """Return each query's node (queries,), and its gap to each split: (levels, queries)."""
        node, starts = np.ones(len(queries), np.intp), np.arange(0, queries.size, queries.shape[1])
        gaps = np.empty((levels, len(queries)))
        for gap in gaps:
            coordinate = queries.take(starts + self.partition.axis[node])
            np.subtract(coordinate, self.partition.threshold[node], out=gap)
            node += node + (gap >= 0)
        return node, np.abs(gaps, out=gaps)

    def _within_reach(
        self, shortlist: Shortlist, query_index: np.ndarray, node: np.ndarray, level: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """Keep the visits in which the node's box comes within the query's radius."""
        queries = shortlist.queries.take(query_index, axis=0)
        low, high = self.low.take(node, axis=0), self.high.take(node, axis=0)
        crowded = len(node) > 4 * len(shortlist.queries)
        if shortlist.k and crowded and level <= self._deepest_level_with(2 * shortlist.k):
            # The homes were poor guesses. But k rows lie no farther than any box's far corner.
            far_corner = np.where(queries - low > high - queries, low, high)
            shortlist.narrow(query_index, shortlist.metric.measure(queries, far_corner) * SLACK)
        nearest_point = np.minimum(np.maximum(queries, low, out=low), high, out=low)
        distances = shortlist.metric.measure(queries, nearest_point)
        (near,) = (distances <= shortlist.radius[query_index] * SLACK).nonzero()
        return query_index[near], node[near]

    def _offer(
        self, shortlist: Shortlist, query_index: np.ndarray, node: np.ndarray, level: int
    ) -> None:
        rows = self.partition.leaves.reshape(2**level, -1)
        columns = self.columns.reshape(-1, *rows.shape)
        for part in chunks(len(node), 16 * CACHE_CELLS // (rows.shape[1] * len(columns))):
            blocks = node[part] - 2**level
            points = columns.take(blocks, axis=1).transpose(1, 2, 0)
            shortlist.offer_blocks(query_index[part], rows.take(blocks, axis=0), points)

    def _deepest_level_with(self, n_points: int) -> int:
        """Return the last level whose nodes hold `n_points`, or else the root's."""
        return min(
            self.partition.depth, max(0, (self.columns[0].size // n_points).bit_length() - 1)
        )

    def _corners(self, extreme: np.ufunc) -> np.ndarray:
        """Return one corner of each node's bounding box: (nodes, features)."""
        levels = [extreme.reduce(self.columns.transpose(2, 1, 0).copy())]
        while len(levels[0]) > 1:
            levels.insert(0, extreme(levels[0][::2], levels[0][1::2]))
        return np.concatenate([levels[0], *levels])  # there is no node 0


def _children(query_index: np.ndarray, node: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return np.concatenate([query_index, query_index]), np.concatenate([2 * node, 2 * node + 1])
