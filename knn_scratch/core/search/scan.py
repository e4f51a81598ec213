"""The simplest strategy: compute a lower bound for every row.

To guess a limit, deal the rows into bins and keep each bin's lowest bound. That is much faster
than finding the k lowest of all, and the k-th lowest of the bins is only a little higher.
"""

import numpy as np

from knn_scratch.core.parallel import chunks, stop_if_cancelled
from knn_scratch.core.search import tiles
from knn_scratch.core.search.bounds.base import Bound
from knn_scratch.core.search.shortlist import Shortlist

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
        n_bins = max(32, 1 << (3 * k).bit_length())
        first, *later = self._tiles(shortlist, n_bins)
        bins = _search_first_tile(shortlist, self.bound.tile(first, queries), k, n_bins)
        for number, part in enumerate(later, start=2):
            stop_if_cancelled()
            found = _offer(shortlist, self.bound.tile(part, queries), part.start)
            if bins is not None:
                # Only a candidate can lower the guess, so the rest of the tile does not matter.
                query_index, rows, bounds = found
                np.minimum.at(bins.ravel(), query_index * n_bins + (rows & (n_bins - 1)), bounds)
                # The guess changes less and less, so update it at tiles 2, 4, 8, ... and last.
                if number.bit_count() == 1 or part.stop == self.n_rows:
                    shortlist.guess(tiles.kth_lowest(bins, k))

    def _tiles(self, shortlist: Shortlist, n_bins: int) -> list[slice]:
        """Cut the rows into equal parts: enough to fill the bins, few enough to stay in cache."""
        size = min(self.bound.tile_shape[0], TILE_BYTES // shortlist.limit.nbytes)
        n_tiles = max(1, self.n_rows // max(size, 2 * n_bins))
        size = -(-self.n_rows // n_tiles)
        return list(chunks(self.n_rows, size + -size % tiles.ROWS_AT_ONCE))


def _search_first_tile(
    shortlist: Shortlist, tile: np.ndarray, k: int, n_bins: int
) -> np.ndarray | None:
    """Make the first guess and offer the candidates. Return the bins (queries, bins), if used."""
    if not shortlist.is_guessing:
        _offer(shortlist, tile, 0)
        return None
    bins = tiles.lowest_in_bins(tile, n_bins).T.copy()
    shortlist.guess(tiles.kth_lowest(bins, k))
    n_done = 0
    if len(tile) > 16 * n_bins and 2 * np.count_nonzero(shortlist.limit >= bins.T) > bins.size:
        # Many rows tie, and ties go to the lower row number. So measure the first few,
        # and then later rows with the same bound can be skipped.
        n_done = 8 * n_bins
        _offer(shortlist, tile[:n_done], 0)
        shortlist.settle()
    _offer(shortlist, tile[n_done:], n_done)
    return bins


def _offer(
    shortlist: Shortlist, tile: np.ndarray, first_row: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Offer and return the candidates in `tile`, which has the rows from `first_row` on."""
    rows, query_index, bounds = tiles.within(tile, shortlist.limit_from(first_row))
    rows += first_row
    shortlist.offer(query_index, rows, bounds)
    return query_index, rows, bounds
