"""A k-d tree: put near rows into boxes, and skip each box that lies wholly beyond the limit.

All the queries of a batch walk down the tree together, one level at a time. A *visit* is one
query at one node, so two arrays, `query_index` and `node`, hold all the visits of a level.
"""

from collections.abc import Iterator

import numpy as np

from knn_scratch.core import storage
from knn_scratch.core.parallel import CACHE_CELLS, chunks
from knn_scratch.core.search.bounds.base import PointBound, PreparedQueries
from knn_scratch.core.search.partition import Partition, order_by_group
from knn_scratch.core.search.shortlist import Shortlist
from knn_scratch.core.search.tiles import kth_lowest, places_within

MOST_VISITS = 2**17  # that are held at once
TILE_CELLS = 16 * CACHE_CELLS


class Tree:
    """The training rows of `bound`, in leaves of at most `leaf_size`."""

    def __init__(self, bound: PointBound, leaf_size: int) -> None:
        self.bound = bound
        table = np.ascontiguousarray(storage.stored(bound.table), bound.padding_row.dtype)
        self.n_rows = len(table)
        self.partition = Partition(bound.row_points(table), leaf_size)
        self.depth, leaves = self.partition.depth, self.partition.leaves
        self.tile_cells = TILE_CELLS // bound.values_per_pair
        self.leaf_size = leaves.shape[1]
        self.batch_size = 2**14 if table.shape[1] < 7 else 2**13

        in_leaf_order = table.take(self.partition.original[leaves.ravel()], axis=0)
        # (leaves, width, leaf size): one coordinate of a leaf's rows lies together in memory.
        self.columns = in_leaf_order.reshape(*leaves.shape, -1).mT.copy()
        points = self.columns[:, : bound.row_points(table).shape[1]]
        self.boxes = _boxes(points)
        self.columns.mT[leaves >= self.n_rows] = bound.padding_row

    def propose(self, shortlist: Shortlist) -> None:
        """Get a first limit from the node that holds each query, then visit the other branches."""
        walk = _Walk(self, shortlist, shortlist.start(self.bound))
        for query_index, node in walk.leaves_within_limit():
            guess = walk.has_poor_limits(node) and walk.home_level == self.depth
            walk.offer(query_index, node, self.depth, guess=guess)

    def leaves_visited(self, shortlist: Shortlist) -> float:
        """Return how many leaves a query visits, on average."""
        walk = _Walk(self, shortlist, shortlist.start(self.bound))
        n_visits: int = sum(len(node) for _, node in walk.leaves_within_limit())
        return (1 << (self.depth - walk.home_level)) + n_visits / len(shortlist.queries)

    def deepest_level_with(self, n_rows: int) -> int:
        """Return the last level whose nodes hold `n_rows`, or else the root's, which is 0."""
        return min(self.depth, max(0, (self.n_rows // n_rows).bit_length() - 1))


class _Walk:
    """One batch of queries on its way through the tree."""

    def __init__(self, tree: Tree, shortlist: Shortlist, queries: PreparedQueries) -> None:
        self.tree, self.shortlist, self.queries = tree, shortlist, queries
        points = tree.bound.query_points(queries.table)
        self.points = np.concatenate([points, -points], axis=1)  # to match the boxes
        # A query's *home* is the deepest node around it that has at least 4k rows.
        self.home_level = tree.deepest_level_with(4 * (shortlist.k or 1))

    def leaves_within_limit(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Search the homes, then yield visits to all the other leaves within the limit."""
        home, gaps = self._descend()
        self.offer(np.arange(len(home)), home, self.home_level, guess=self.shortlist.is_guessing)

        # At each level above its home, a query took one child and skipped the other. The
        # skipped child is at least as far as the split that the query passed.
        split_bounds = self.tree.bound.of_gaps(gaps.reshape(-1, 1)).reshape(gaps.shape)
        limit = self._box_limit()
        query_index = node = np.empty(0, np.intp)
        for level in range(1, self.home_level + 1):
            query_index, node = _children(query_index, node)
            (near_split,) = (split_bounds[level - 1] <= limit).nonzero()
            skipped = (home[near_split] >> (self.home_level - level)) ^ 1  # ^ 1: the sibling
            query_index = np.concatenate([query_index, near_split])
            node = np.concatenate([node, skipped])
            if (self.home_level - level) % 2 == 0:  # checking every level costs more than it saves
                query_index, node, limit = self._within_limit(query_index, node, limit)
            if len(node) > MOST_VISITS:
                yield from self._leaves_below(query_index, node, level)
                query_index, node = query_index[:0], node[:0]
        yield from self._leaves_below(query_index, node, self.home_level)

    def offer(
        self, query_index: np.ndarray, node: np.ndarray, level: int, guess: bool = False
    ) -> None:
        """Compute the bounds of all the rows in the visited nodes, and offer the candidates."""
        if len(node) == 0:
            return
        shortlist, tree = self.shortlist, self.tree
        rows = tree.partition.leaves.reshape(2**level, -1)
        leaves = tree.columns.reshape(2**level, -1, *tree.columns.shape[1:])  # of each node
        packs, pack_node = _packs(query_index, node - 2**level, 2**level)
        kth = np.full(len(self.points) + 1, np.inf, shortlist.limit.dtype)
        limit = np.append(shortlist.limit, shortlist.limit.dtype.type(-np.inf))  # -1: empty place

        for part in chunks(len(packs), tree.tile_cells // (packs.shape[1] * rows.shape[1])):
            pack, nodes = packs[part], pack_node[part]
            queries = self.queries.table.take(pack, axis=0)
            tile = tree.bound.between(queries[:, None], leaves.take(nodes, axis=0).mT)
            tile = tile.swapaxes(1, 2).reshape(*pack.shape, -1)  # (packs, queries, node's rows)
            if guess and shortlist.k:
                np.minimum.at(kth, pack.ravel(), kth_lowest(tile, shortlist.k).ravel())
                shortlist.guess(kth[:-1])
                limit[:-1] = shortlist.limit
            passing = places_within(tile, limit.take(pack)[:, :, None])
            # Turn each passing position in the tile into its place in the packs, and its row.
            place = passing // rows.shape[1]
            column = passing - place * rows.shape[1]
            first_of_node = (nodes * rows.shape[1]).repeat(pack.shape[1])
            found = rows.take(first_of_node.take(place) + column)
            if found.max(initial=0) >= tree.n_rows:  # padding passes only if there is no limit yet
                real = found < tree.n_rows
                passing, place, found = passing[real], place[real], found[real]
            shortlist.offer(pack.take(place), found, tile.take(passing))

    def has_poor_limits(self, node: np.ndarray) -> bool:
        """Return whether there are far more visits than good guesses would leave.

        That happens when queries lie far from the rows in their homes.
        """
        has_few_axes = self.points.shape[1] <= 2 * 3
        return self.shortlist.is_guessing and has_few_axes and len(node) > 4 * len(self.points)

    def _descend(self) -> tuple[np.ndarray, np.ndarray]:
        """Return each query's home (queries,), and its gap to each split: (levels, queries)."""
        partition, points = self.tree.partition, self.points
        node = np.ones(len(points), np.intp)
        row_starts = np.arange(0, points.size, points.shape[1])
        gaps = np.empty((self.home_level, len(points)), points.dtype)
        for gap in gaps:
            coordinate = points.take(row_starts + partition.axis.take(node))
            np.subtract(coordinate, partition.threshold.take(node), out=gap)
            node += node
            node += gap >= 0
        return node, gaps

    def _leaves_below(
        self, query_index: np.ndarray, node: np.ndarray, level: int
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Go on from these visits down to the leaves, a limited number of visits at a time."""
        if level == self.tree.depth:
            yield query_index, node
            return
        for part in chunks(len(node), MOST_VISITS):
            children = _children(query_index[part], node[part])
            *visits, _ = self._within_limit(*children, self._box_limit(), may_guess=False)
            yield from self._leaves_below(visits[0], visits[1], level + 1)

    def _within_limit(
        self, query_index: np.ndarray, node: np.ndarray, limit: np.ndarray, may_guess: bool = True
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Keep the visits whose box comes within `limit`; return them, and the limit."""
        of_gaps, n_axes = self.tree.bound.of_gaps, self.points.shape[1] // 2
        # How far the query is below the box on each axis, and how far above it.
        gaps = self.tree.boxes.take(node, axis=0)
        gaps -= self.points.take(query_index, axis=0)
        if may_guess and self.has_poor_limits(node):
            # k rows lie no farther than any box's far corner.
            far_corners = np.full(len(limit), np.inf, limit.dtype)
            to_far_side = np.minimum(gaps[:, :n_axes], gaps[:, n_axes:])
            np.minimum.at(far_corners, query_index, of_gaps(to_far_side))
            self.shortlist.guess(far_corners)
            limit = self._box_limit()
        (near,) = (of_gaps(np.maximum(gaps, 0, out=gaps)) <= limit.take(query_index)).nonzero()
        return query_index.take(near), node.take(near), limit

    def _box_limit(self) -> np.ndarray:
        """Return the limits for boxes, whose bounds have no margin for rounding."""
        return self.queries.widen(self.shortlist.limit)


def _children(query_index: np.ndarray, node: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Replace each visit by visits to both children of its node."""
    return np.concatenate([query_index, query_index]), np.concatenate([2 * node, 2 * node + 1])


def _packs(
    query_index: np.ndarray, node: np.ndarray, n_nodes: int
) -> tuple[np.ndarray, np.ndarray]:
    """Group the visits into *packs* of queries at the same node, so that they share its rows.

    Returns the queries (packs, pack size), with -1 in empty places, and the nodes (packs,).
    """
    counts = np.bincount(node, minlength=n_nodes)
    size = min(32, len(node) // (2 * int(np.count_nonzero(counts))))
    if size < 2:
        return query_index[:, None], node
    n_packs = -(-counts // size)
    empty_places = n_packs * size - counts
    order = order_by_group(node, n_nodes)
    packs = np.full(n_packs.sum() * size, -1)
    empty_before = (empty_places.cumsum() - empty_places).repeat(counts)
    packs[np.arange(len(node)) + empty_before] = query_index.take(order)
    return packs.reshape(-1, size), np.arange(n_nodes).repeat(n_packs)


def _boxes(points: np.ndarray) -> np.ndarray:
    """From `points` (leaves, axes, leaf size), give each node's box: (nodes, 2 * axes).

    A box is the lowest value on each axis, followed by minus the highest.
    """
    by_place = points.transpose(2, 0, 1).copy()
    levels = [np.concatenate([by_place.min(axis=0), -by_place.max(axis=0)], axis=1)]
    while len(levels[0]) > 1:
        levels.insert(0, np.minimum(levels[0][::2], levels[0][1::2]))
    return np.concatenate([levels[0], *levels])  # there is no node 0
