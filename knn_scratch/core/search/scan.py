"""The simplest strategy: compute a lower bound for every row."""

import numpy as np

from knn_scratch.core.parallel import chunks, stop_if_cancelled
from knn_scratch.core.search.bounds.base import Bound
from knn_scratch.core.search.shortlist import Shortlist
from knn_scratch.core.search.tiles import kth_lowest, lowest_in_groups, within

TILE_BYTES = 2**22  # of bounds that are computed at once


class Scan:
    """Go through the rows a tile at a time, and offer those whose bound is within the limit."""

    def __init__(self, bound: Bound, n_rows: int) -> None:
        self.bound, self.n_rows = bound, n_rows
        self.batch_size = max(bound.tile_shape[1], TILE_BYTES // (4 * n_rows))

    def propose(self, shortlist: Shortlist) -> None:
        """Offer the candidates, and keep lowering the guessed limit as lower bounds turn up."""
        queries = shortlist.start(self.bound)
        k = shortlist.k or 1
        # To guess, deal the rows into bins and keep each bin's lowest bound. That is much faster
        # than finding the k lowest of all, and the k-th lowest of the bins is only a little higher.
        n_bins = max(32, 1 << (3 * k).bit_length())
        first, *later = self._tiles(shortlist, n_bins)
        tile = self.bound.tile(first, queries)
        if shortlist.is_guessing:
            lowest = lowest_in_groups(tile, n_bins)
            shortlist.guess(kth_lowest(lowest.T, k))
            is_long = len(tile) > 16 * n_bins
            if is_long and 2 * np.count_nonzero(lowest <= shortlist.limit) > lowest.size:
                # Many rows tie, and ties go to the lower row number. So measure the first few,
                # and then later rows with the same bound can be skipped.
                _offer(shortlist, tile[: 8 * n_bins], 0)
                shortlist.settle()
                tile = tile[8 * n_bins :]
            by_query = lowest.T.copy()
        _offer(shortlist, tile, first.stop - len(tile))

        for number, rows in enumerate(later, start=2):
            stop_if_cancelled()
            query_index, found, bounds = _offer(
                shortlist, self.bound.tile(rows, queries), rows.start
            )
            if shortlist.is_guessing:
                # Only a candidate can lower the guess, so the rest of the tile does not matter.
                np.minimum.at(
                    by_query.ravel(), query_index * n_bins + (found & (n_bins - 1)), bounds
                )
                # The guess changes less and less, so update it at tiles 2, 4, 8, ... and last.
                if number.bit_count() == 1 or rows.stop == self.n_rows:
                    shortlist.guess(kth_lowest(by_query, k))

    def _tiles(self, shortlist: Shortlist, n_bins: int) -> list[slice]:
        """Cut the rows into equal parts: enough to fill the bins, few enough to stay in cache."""
        size = min(self.bound.tile_shape[0], TILE_BYTES // shortlist.limit.nbytes)
        n_tiles = max(1, self.n_rows // max(size, 2 * n_bins))
        size = -(-self.n_rows // (n_tiles * 16)) * 16
        return list(chunks(self.n_rows, size))


def _offer(shortlist: Shortlist, tile: np.ndarray, first_row: int):
    """Offer the candidates in `tile`, which holds the bounds of the rows from `first_row` on."""
    rows, query_index, bounds = within(tile, shortlist.limit_from(first_row))
    rows += first_row
    shortlist.offer(query_index, rows, bounds)
    return query_index, rows, bounds
