"""A strategy for more than a few features: group similar rows into cells, and skip whole cells.

A *visit* is one query at one cell, and all the visits to a cell share one matrix product.
A sorted array holds the visits, each as the number `cell * n_queries + query`.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from knn_scratch.core import storage
from knn_scratch.core.parallel import CACHE_CELLS, stop_if_cancelled
from knn_scratch.core.search import tiles
from knn_scratch.core.search.bounds.base import PreparedQueries
from knn_scratch.core.search.bounds.product import ProductBound
from knn_scratch.core.search.bounds.projected import ProjectedBound
from knn_scratch.core.search.cells import Cells, Located
from knn_scratch.core.search.partition import order_by_group
from knn_scratch.core.search.shortlist import Shortlist
from knn_scratch.core.storage import Rows

TILE_SIZE = 8 * CACHE_CELLS  # bounds that are computed at once
BATCH_SIZE = 64 * CACHE_CELLS  # distances to centers, or bounds, that a batch of queries keeps


class Tile(NamedTuple):
    """The `bounds` (rows of the largest cell, visits) for some `visits`, padded with infinity."""

    visits: slice
    cell: np.ndarray  # (visits,)
    query_index: np.ndarray  # (visits,)
    bounds: np.ndarray


def nearest_cell_count(k: int, n_rows: int, n_cells: int) -> int:
    """Return how many cells around a query are searched to get its first limit."""
    return min(n_cells, 3 + 12 * k * n_cells // n_rows)


class Clustered:
    """The training rows of `bound`, in about `n_cells` cells."""

    def __init__(self, bound: ProductBound | ProjectedBound, n_cells: int) -> None:
        self.bound, self.n_rows = bound, len(bound.table)
        self.table: Rows  # the lifted rows, cell after cell
        if isinstance(bound, ProjectedBound):
            self.cells = Cells(bound.coarse, n_cells)
            self.table = storage.subset(bound.table, self.cells.order)
        else:
            self.cells = Cells(storage.stored(bound.table), n_cells)
            self.table = self.cells.table
        self.batch_size = max(1, BATCH_SIZE // max(n_cells, 4 * self.n_rows // n_cells))

    def propose(self, shortlist: Shortlist) -> None:
        """Get a limit from each query's nearest cells, then visit the other cells within it."""
        queries = shortlist.start_with(self.bound.prepare(shortlist.queries))
        located = self.cells.locate(queries.table if queries.coarse is None else queries.coarse)
        done = np.empty(0, np.intp)
        if shortlist.is_guessing and shortlist.k:
            done = self._search_nearest_cells(shortlist, queries, located, shortlist.k)

        to_visit = self.cells.within_reach(located, np.sqrt(queries.widen(shortlist.limit)))
        to_visit.put(done, False)
        visits = np.flatnonzero(to_visit)
        if queries.coarse is not None:
            visits = self._with_candidates(queries.coarse, visits, shortlist.limit)
        for tile in self._tiles(self.table, queries.table, visits):
            shortlist.offer(*self._within(tile, shortlist.limit))

    def _search_nearest_cells(
        self, shortlist: Shortlist, queries: PreparedQueries, located: Located, k: int
    ) -> np.ndarray:
        """Set the limits from the cells around each query, and return those visits."""
        sizes, n_queries = self.cells.sizes, len(located.home)
        count = nearest_cell_count(k, self.n_rows, len(sizes))
        keys, last_bits = tiles.lowest_keys(located.squares, count)
        nearest = (keys & last_bits).astype(np.intp)  # (queries, count)
        # A limit needs k rows. A query among tiny cells gets the largest cell as its last one.
        too_few_rows = sizes.take(nearest).sum(axis=1) < min(k, sizes[-1])
        nearest[too_few_rows, -1] = len(sizes) - 1
        by_cell = order_by_group(nearest, len(sizes))
        visits: np.ndarray = nearest.take(by_cell) * n_queries + by_cell // count
        found = list(self._tiles(self.table, queries.table, visits))

        # As in a scan, deal the rows into bins, and take the k-th lowest of the bins' minima.
        bins = np.full((len(visits), min(2 * k + 4, sizes[-1] + k)), np.inf, shortlist.limit.dtype)
        for tile in found:
            lowest = tiles.lowest_in_bins(tile.bounds, bins.shape[1])
            bins[by_cell[tile.visits], : len(lowest)] = lowest.T
        kth = tiles.kth_lowest(bins.reshape(n_queries, -1), k)
        if queries.coarse is None:
            shortlist.guess(kth)
            for tile in found:
                shortlist.offer(*self._within(tile, shortlist.limit))
        else:  # a projection's bounds are too far below the distances to guess from
            self._offer_lowest_first(shortlist, found, np.minimum(kth, shortlist.limit))
        return visits

    def _offer_lowest_first(self, shortlist: Shortlist, found: list[Tile], low: np.ndarray) -> None:
        """Measure the rows with bounds up to `low` (queries,) for a radius, then offer the rest."""
        for tile in found:
            shortlist.offer(*self._within(tile, low))
        shortlist.settle()
        for tile in found:
            query_index, rows, bounds = self._within(tile, shortlist.limit)
            is_new = bounds > low.take(query_index)
            shortlist.offer(query_index[is_new], rows[is_new], bounds[is_new])

    def _with_candidates(
        self, coarse_queries: np.ndarray, visits: np.ndarray, limit: np.ndarray
    ) -> np.ndarray:
        """Return the visits in which some row's coarse bound is within the `limit`."""
        passes = np.empty(len(visits), bool)
        for tile in self._tiles(self.cells.table, coarse_queries, visits):
            passes[tile.visits] = tile.bounds.min(axis=0) <= limit.take(tile.query_index)
        return np.compress(passes, visits)

    def _tiles(self, table: Rows, queries: np.ndarray, visits: np.ndarray) -> Iterator[Tile]:
        """Multiply each visited cell's rows of `table` with the lifted `queries` that visit it."""
        sizes, starts, n_queries = self.cells.sizes, self.cells.starts.tolist(), len(queries)
        first_visit = visits.searchsorted(np.arange(len(sizes) + 1) * n_queries).tolist()
        for start, stop in pairwise(_cuts(first_visit, sizes, table.shape[1])):
            stop_if_cancelled()
            cell = visits[start:stop] // n_queries
            query_index = visits[start:stop] - cell * n_queries
            visitors = queries.take(query_index, axis=0).T
            bounds = np.empty((sizes[cell[-1]], len(cell)), queries.dtype)
            bounds[sizes[cell[0]] :] = np.inf
            for one in range(cell[0], cell[-1] + 1):
                if first_visit[one] < first_visit[one + 1]:
                    columns = slice(max(first_visit[one] - start, 0), first_visit[one + 1] - start)
                    rows = table[starts[one] : starts[one + 1]]
                    np.matmul(rows, visitors[:, columns], out=bounds[: len(rows), columns])
            yield Tile(slice(start, stop), cell, query_index, bounds)

    def _within(self, tile: Tile, limit: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return the query, row and bound of each pair in `tile` that is within its `limit`."""
        place, visit, bounds = tiles.within(tile.bounds, limit.take(tile.query_index))
        place += self.cells.starts.take(tile.cell.take(visit))
        return tile.query_index.take(visit), self.cells.order.take(place), bounds


def _cuts(first_visit: list[int], sizes: np.ndarray, width: int) -> list[int]:
    """Return where to cut the visits, so that each tile takes about the same memory.

    Cells that follow each other are alike in size, so a tile has little padding.
    """
    per_visit = np.maximum(sizes, sizes[-1] // 8) + width  # the bounds, and a copy of the query
    before_cell = np.append(0, (np.diff(first_visit) * per_visit).cumsum())
    cuts = np.interp(np.arange(TILE_SIZE, before_cell[-1], TILE_SIZE), before_cell, first_visit)
    return sorted({0, *cuts.astype(int).tolist(), first_visit[-1]})
