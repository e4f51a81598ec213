"""A screen that looks along a few principal axes, and skips most leaves of a tree."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from knn_scratch.core.search import bounds
from knn_scratch.core.search.axes import Projection
from knn_scratch.core.search.embedding import Embedding
from knn_scratch.core.search.parallel import chunks, for_each
from knn_scratch.core.search.partition import Partition
from knn_scratch.core.search.screen import TILE_CELLS, Pairs, Screen, hits, lowest_columns
from knn_scratch.core.search.shortlist import Shortlist
from knn_scratch.core.search.storage import Table

SMALLEST_LEAF = 120  # below this, the time goes into calling numpy


class ProjectedScreen(Screen):
    """Rule out whole leaves with a coarse bound, then single rows with a fine one.

    On MNIST the coarse bound uses 32 axes and leaves a query one leaf in seven.
    The fine bound uses 192 axes and leaves it about twenty rows of 60,000.
    """

    def __init__(self, points: Table, projection: Projection, embedding: Embedding) -> None:
        super().__init__(points, projection.frame, embedding)
        self.projection = projection
        n_rows = len(points)
        coarse, self.fine = projection.allocate(n_rows + 1)

        def lift(rows: slice) -> None:
            coarse[rows], self.fine[rows] = projection.lift(points[rows])

        for_each(lift, list(chunks(n_rows, TILE_CELLS // points.shape[1])))
        coarse[-1] = bounds.out_of_reach(coarse)  # these stand in for the partition's twins
        self.fine[-1] = bounds.out_of_reach(self.fine)
        tree = Partition(coarse[:-1, :-3][:, :16], max(SMALLEST_LEAF, int(n_rows**0.5 / 2)))
        self.leaves = tree.leaves.clip(max=n_rows)  # (leaves, leaf size) row numbers
        self.coarse = coarse.take(self.leaves, axis=0)
        self.batch_size = max(1, 3 * TILE_CELLS // len(self.leaves))

    def propose(self, shortlist: Shortlist) -> None:
        """Guess from each query's most promising leaves, then sweep those within the radius."""
        queries = self.embedding.points(shortlist.queries)
        coarse, fine = map(bounds.as_probes, self.projection.lift(queries))
        leaf_bounds = self._leaf_bounds(coarse)
        if shortlist.k:
            self._offer_guesses(shortlist, self._guess(leaf_bounds, fine, shortlist.k))
        found = self._sweep(self._limit(shortlist), leaf_bounds, fine)
        self._settle(shortlist, found, partial(self._recheck, queries))

    def _leaf_bounds(self, probes: np.ndarray) -> np.ndarray:
        """Return the lowest coarse bound in each leaf: (leaves, queries)."""
        n_leaves, leaf_size, width = self.coarse.shape
        lowest = np.empty((n_leaves, len(probes)), probes.dtype)
        columns = np.ascontiguousarray(probes.T)
        for part in chunks(n_leaves, TILE_CELLS // 2 // (leaf_size * len(probes))):
            tile = self.coarse[part].reshape(-1, width) @ columns
            tile.reshape(-1, leaf_size, len(probes)).min(axis=1, out=lowest[part])
        return lowest

    def _guess(self, leaf_bounds: np.ndarray, probes: np.ndarray, k: int) -> np.ndarray:
        """Return the rows with the lowest fine bounds in each query's best leaves: (queries, k)."""
        n_leaves, leaf_size = self.leaves.shape
        count = min(n_leaves, 6 + 8 * k // leaf_size)
        best_leaves = lowest_columns(leaf_bounds.T, count)
        pilot = np.empty((best_leaves.size, leaf_size), probes.dtype)
        for leaf, visits in _grouped(best_leaves.ravel()):
            pilot[visits] = (
                probes.take(visits // count, axis=0) @ self.fine.take(self.leaves[leaf], axis=0).T
            )
        choice, place = np.divmod(lowest_columns(pilot.reshape(len(probes), -1), k), leaf_size)
        return np.asarray(self.leaves[np.take_along_axis(best_leaves, choice, axis=1), place])

    def _sweep(
        self, limit: np.ndarray, leaf_bounds: np.ndarray, probes: np.ndarray
    ) -> Iterator[Pairs]:
        within_reach = leaf_bounds <= limit
        (wanted,) = np.nonzero(within_reach.any(axis=1))
        for part in chunks(len(wanted), 16 // len(probes)):  # for very few queries, several at once
            (askers,) = np.nonzero(within_reach[wanted[part]].any(axis=0))
            rows = self.leaves[wanted[part]].ravel()
            tile = self.fine.take(rows, axis=0) @ probes.take(askers, axis=0).T
            place, which, bound = hits(tile, limit[askers])
            yield Pairs(askers[which], rows[place], bound)

    def _recheck(self, queries: np.ndarray, pairs: Pairs) -> Pairs:
        """Bound the pairs again on all features. They come leaf by leaf, so they share rows."""
        if len(pairs.rows) < 8 * len(queries):  # too few to repay lifting the queries
            return pairs
        if self.embedding.points is not np.asarray:  # mapping a row costs more than measuring it
            return pairs
        probes = bounds.as_probes(bounds.lift(queries, self.frame))
        for part in chunks(len(pairs.rows), TILE_CELLS // probes.shape[1]):
            distinct, which = np.unique(pairs.rows[part], return_inverse=True)
            lifted = bounds.lift(self.points[distinct], self.frame)
            np.vecdot(
                lifted.take(which, axis=0),
                probes.take(pairs.query_index[part], axis=0),
                out=pairs.bound[part],
            )
        return pairs


def _grouped(values: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
    """Yield each distinct value with the positions that hold it."""
    order = values.argsort()
    distinct, starts = np.unique(values[order], return_index=True)
    return zip(distinct.tolist(), np.split(order, starts[1:]), strict=True)
