"""The simplest strategy: compute a lower bound for every row."""

import numpy as np

from knn_scratch.core.parallel import CACHE_CELLS, chunks
from knn_scratch.core.search.bounds.base import Bound
from knn_scratch.core.search.shortlist import Shortlist

TILE_CELLS = 8 * CACHE_CELLS  # the number of bounds that are computed at once
GROUP_SIZE = 16  # bounds are checked in groups: if the lowest is beyond the limit, all are


class Scan:
    """Go through the rows a tile at a time, and offer those whose bound is within the limit."""

    def __init__(self, bound: Bound, n_rows: int, n_features: int) -> None:
        self.bound, self.n_rows, self.n_features = bound, n_rows, n_features
        # A tile of wide rows needs more queries, to repay reading those rows.
        self.batch_size = max(512 if n_features > 64 else 256, TILE_CELLS // n_rows)

    def propose(self, shortlist: Shortlist) -> None:
        """Offer the candidates, and keep lowering the guessed limit as lower bounds turn up."""
        queries = shortlist.start(self.bound)
        n_queries, k = len(shortlist.queries), shortlist.k or 1
        # To guess, deal the rows into bins and keep each bin's lowest bound. That is much faster
        # than finding the k lowest of all, and the k-th lowest of the bins is only a little higher.
        n_bins = max(32, 4 * k)
        unit = n_bins * GROUP_SIZE
        tile_rows = min(TILE_CELLS // n_queries, 4 * TILE_CELLS // self.n_features)
        tile_rows = unit * -(-tile_rows // unit)
        lowest = None

        for number, rows in enumerate(chunks(self.n_rows, tile_rows), start=1):
            tile = self.bound.tile(rows, queries)
            groups = _minima(tile, tile_rows // GROUP_SIZE) if len(tile) == tile_rows else None
            if shortlist.is_guessing and (lowest is None or len(tile) >= n_bins):
                bins = _minima(tile if groups is None else groups, min(n_bins, len(tile)))
                lowest = bins if lowest is None else np.minimum(lowest, bins)
                # The guess changes less and less, so update it at tiles 1, 2, 4, 8, ... and last.
                if number.bit_count() == 1 or rows.stop + n_bins > self.n_rows:
                    shortlist.guess(kth_lowest(lowest.T, k))
            place, query_index, bounds = within(tile, shortlist.limit_from(rows.start), groups)
            shortlist.offer(query_index, place + rows.start, bounds)


def kth_lowest(values: np.ndarray, k: int) -> np.ndarray:
    """Return the k-th lowest of `values` (..., n) along the last axis."""
    if k == 1:
        return np.asarray(values.min(axis=-1))
    # numpy has a very fast sort for short rows, but not for 8-bit or 16-bit numbers.
    copy = np.array(values, np.int32 if values.itemsize < 4 else values.dtype, order="C")
    if copy.shape[-1] <= 512:
        copy.sort()
    else:
        copy.partition(k - 1)
    return copy[..., k - 1].astype(values.dtype)


def within(
    tile: np.ndarray, limit: np.ndarray, groups: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the row, column and value of each cell of `tile` within its column's `limit`.

    `groups` are the tile's `_minima`, if they are known.
    """
    n_rows, n_columns = tile.shape
    if not tile.flags.c_contiguous:  # the tile is stored column by column
        (cells,) = (limit[:, None] >= tile.T).ravel().nonzero()
        columns = cells // n_rows
        return cells - columns * n_rows, columns, tile.T.take(cells)
    (passing,) = ((tile if groups is None else groups) <= limit).ravel().nonzero()
    if groups is None:
        cells = passing
    elif len(passing) > groups.size // 16:
        return within(tile, limit)
    else:
        members = passing + np.arange(0, tile.size, groups.size)[:, None]
        cells = members[tile.take(members) <= limit[passing % n_columns]]
    rows = cells // n_columns
    return rows, cells - rows * n_columns, tile.take(cells)


def _minima(tile: np.ndarray, n_groups: int) -> np.ndarray:
    """Deal the rows of `tile` into groups, like cards; return their minima (groups, columns)."""
    n_dealt = len(tile) - len(tile) % n_groups
    return np.asarray(tile[:n_dealt].reshape(-1, n_groups, tile.shape[1]).min(axis=0))
