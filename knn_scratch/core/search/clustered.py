"""A strategy for more than a few features: group similar rows into cells, and skip whole cells.

A *visit* is one query at one cell. All the visits to a cell share one matrix product. A sorted
array holds them, each as the number `cell * n_queries + query`.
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
from knn_scratch.core.search.shortlist import Shortlist
from knn_scratch.core.storage import Rows

TILE_CELLS = 8 * CACHE_CELLS
BATCH_CELLS = 64 * CACHE_CELLS


class Tile(NamedTuple):
    """The `bounds` (rows of the largest cell, visits) for some `visits`, padded with infinity."""

    visits: slice
    cell: np.ndarray  # (visits,)
    query_index: np.ndarray  # (visits,)
    bounds: np.ndarray


def nearest_cell_count(k: int, n_rows: int, n_cells: int) -> int:
    """Return how many cells around a query are searched for its first limit."""
    return min(n_cells, 3 + 12 * k * n_cells // n_rows)


class Clustered:
    """The training rows of `bound`, in about `n_cells` cells."""

    def __init__(self, bound: ProductBound | ProjectedBound, n_cells: int) -> None:
        self.bound = bound
        self.has_two_widths = isinstance(bound, ProjectedBound)
        fine = storage.stored(bound.table)
        coarse = bound.coarse if isinstance(bound, ProjectedBound) else fine
        self.cells = Cells(coarse, n_cells)
        self.coarse = self.cells.table
        self.fine = storage.subset(fine, self.cells.order) if self.has_two_widths else self.coarse
        self.batch_size = max(1, BATCH_CELLS // max(n_cells, 4 * len(fine) // n_cells))

    def propose(self, shortlist: Shortlist) -> None:
        """Get a limit from each query's nearest cells, then visit the others that are within it."""
        queries = shortlist.start(self.bound)
        visits = self._cells_to_visit(shortlist, queries)
        if queries.coarse is not None:
            passes = np.empty(len(visits), bool)
            for tile in self._tiles(self.coarse, queries.coarse, visits):
                passes[tile.visits] = tile.bounds.min(axis=0) <= shortlist.limit.take(
                    tile.query_index
                )
            visits = visits.compress(passes)
        for tile in self._tiles(self.fine, queries.table, visits):
            shortlist.offer(*self._within(tile, shortlist.limit))

    def _cells_to_visit(self, shortlist: Shortlist, queries: PreparedQueries) -> np.ndarray:
        """Search the nearest cells, and return the visits that remain to be made."""
        coarse = queries.table if queries.coarse is None else queries.coarse
        located = self.cells.locate(coarse)
        done = np.empty(0, np.intp)
        if shortlist.is_guessing and shortlist.k:
            done = self._search_nearest_cells(shortlist, queries, located, shortlist.k)
        marks = self.cells.within_reach(located, np.sqrt(queries.widen(shortlist.limit))).ravel()
        marks[done] = False
        return marks.nonzero()[0]

    def _search_nearest_cells(
        self, shortlist: Shortlist, queries: PreparedQueries, located: Located, k: int
    ) -> np.ndarray:
        """Set the limits from the cells around each query, and return those visits."""
        sizes, n_queries = self.cells.sizes, len(located.home)
        count = nearest_cell_count(k, len(self.coarse), len(sizes))
        nearest = tiles.lowest_columns(located.squares, count)
        too_few_rows = sizes.take(nearest).sum(axis=1) < min(k, sizes[-1])
        nearest[too_few_rows, -1] = len(sizes) - 1  # the largest cell
        order = nearest.astype(np.min_scalar_type(len(sizes))).argsort(axis=None, kind="stable")
        visits = nearest.take(order) * n_queries + order // count

        found = list(self._tiles(self.fine, queries.table, visits))
        n_bins = min(2 * k + 4, sizes[-1] + k)
        lowest = np.full((len(visits), n_bins), np.inf, shortlist.limit.dtype)
        for tile in found:
            bins = tiles.lowest_in_groups(tile.bounds, n_bins)
            lowest[order[tile.visits], : len(bins)] = bins.T
        kth = tiles.kth_lowest(lowest.reshape(n_queries, -1), k)
        if not self.has_two_widths:
            shortlist.guess(kth)
            for tile in found:
                shortlist.offer(*self._within(tile, shortlist.limit))
            return visits

        # These bounds are too far below the distances to guess from. Measure the lowest first.
        kth = np.minimum(kth, shortlist.limit)
        for tile in found:
            shortlist.offer(*self._within(tile, kth))
        shortlist.settle()
        for tile in found:
            query_index, rows, bounds = self._within(tile, shortlist.limit)
            is_new = bounds > kth.take(query_index)
            shortlist.offer(query_index[is_new], rows[is_new], bounds[is_new])
        return visits

    def _tiles(self, table: Rows, queries: np.ndarray, visits: np.ndarray) -> Iterator[Tile]:
        """Multiply each visited cell's rows of `table` with the lifted `queries` that visit it."""
        sizes, starts, n_queries = self.cells.sizes, self.cells.starts.tolist(), len(queries)
        first_visits = visits.searchsorted(np.arange(len(sizes) + 1) * n_queries)
        # Cut the visits into tiles of equal area. Cells that follow each other are alike in size.
        areas = np.append(0, (np.diff(first_visits) * (sizes + table.shape[1])).cumsum())
        cuts = np.interp(np.arange(TILE_CELLS, areas[-1], TILE_CELLS), areas, first_visits)
        first_visit = first_visits.tolist()
        for start, stop in pairwise(sorted({0, *cuts.astype(int).tolist(), len(visits)})):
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
