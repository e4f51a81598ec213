"""The simplest strategy: compute a lower bound for every row."""

from collections.abc import Iterator

import numpy as np

from knn_scratch.core.parallel import stop_if_cancelled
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
        # To guess, deal the rows into bins and keep each bin's lowest bound. That is much faster
        # than finding the k lowest of all, and the k-th lowest of the bins is only a little higher.
        n_bins = max(32, 4 * k)
        lowest = None
        for number, rows in enumerate(self._tiles(shortlist, n_bins), start=1):
            tile = self.bound.tile(rows, queries)
            if shortlist.is_guessing:
                bins = tiles.lowest_in_bins(tile, n_bins)
                lowest = bins if lowest is None else np.minimum(lowest, bins, out=lowest)
                # The guess changes less and less, so update it at tiles 1, 2, 4, 8, ... and last.
                if number.bit_count() == 1 or rows.stop == self.n_rows:
                    shortlist.guess(tiles.kth_lowest(lowest.T, k))
                is_long = number == 1 and len(tile) > 16 * n_bins
                if is_long and 2 * np.count_nonzero(lowest <= shortlist.limit) > lowest.size:
                    # Many rows tie, and ties go to the lower row number. So measure the first few,
                    # and then later rows with the same bound can be skipped.
                    _offer(shortlist, tile[: 8 * n_bins], 0)
                    shortlist.settle()
                    tile = tile[8 * n_bins :]
            if len(tile):
                _offer(shortlist, tile, rows.stop - len(tile))

    def _tiles(self, shortlist: Shortlist, n_bins: int) -> Iterator[slice]:
        """Cut the rows into equal parts: enough to fill the bins, few enough to stay in cache."""
        size = min(self.bound.tile_shape[0], TILE_BYTES // shortlist.limit.nbytes)
        n_tiles = max(1, self.n_rows // max(size, 2 * n_bins))
        for number in range(n_tiles):
            stop_if_cancelled()
            yield slice(self.n_rows * number // n_tiles, self.n_rows * (number + 1) // n_tiles)


def _offer(shortlist: Shortlist, tile: np.ndarray, first_row: int) -> None:
    """Offer the candidates in `tile`, which holds the bounds of the rows from `first_row` on."""
    place, query_index, bounds = tiles.within(tile, shortlist.limit_from(first_row))
    shortlist.offer(query_index, place + first_row, bounds)
