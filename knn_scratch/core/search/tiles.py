"""Quick ways to find the low values in a tile of bounds."""

import numpy as np

from knn_scratch.core.parallel import unbuffered


def within(tile: np.ndarray, limit: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the row, column and value of each cell of `tile` within its column's `limit`."""
    n_rows, n_columns = tile.shape
    if tile.flags.c_contiguous:
        cells = cells_within(tile, limit)
        rows = cells // n_columns
        return rows, cells - rows * n_columns, tile.take(cells)
    cells = cells_within(tile.T, limit[:, None])  # the tile is stored column by column
    columns = cells // n_rows
    return cells - columns * n_rows, columns, tile.T.take(cells)


def cells_within(values: np.ndarray, limit: np.ndarray) -> np.ndarray:
    """Return `np.flatnonzero(values <= limit)`, faster when few values pass."""
    if values.size < 2**17 or values.shape[-1] < 16:
        return (values <= limit).ravel().nonzero()[0]
    passes = np.empty(values.size + -values.size % 8, bool)
    passes[values.size :] = False
    with unbuffered():
        np.less_equal(values, limit, out=passes[: values.size].reshape(values.shape))
    # Read eight answers at once, as one integer. Nearly all of those integers are zero.
    eights = passes.view(np.uint64)
    (some_pass,) = (eights != 0).nonzero()
    (places,) = eights.take(some_pass).view(bool).nonzero()
    return np.asarray(8 * some_pass.take(places >> 3) + (places & 7))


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


def lowest_in_bins(tile: np.ndarray, n_bins: int) -> np.ndarray:
    """Deal the rows of `tile` into bins, like cards; return each bin's minimum: (bins, columns)."""
    if not tile.flags.c_contiguous and len(tile) >= 32 * n_bins:
        # In this layout numpy is fast only with many bins, so take two steps.
        tile = _dealt(tile, len(tile) // (8 * n_bins) * n_bins)
        tile = np.ascontiguousarray(tile)
    return _dealt(tile, min(n_bins, len(tile)))


def _dealt(tile: np.ndarray, n_bins: int) -> np.ndarray:
    n_left = len(tile) % n_bins
    lowest = tile[: len(tile) - n_left].reshape(-1, n_bins, tile.shape[1]).min(axis=0)
    if n_left:
        np.minimum(lowest[:n_left], tile[-n_left:], out=lowest[:n_left])
    return np.asarray(lowest)
