"""Quick ways to find the low values in a tile of bounds."""

import math

import numpy as np

LARGE = 2**16  # in a tile with fewer values, the plainest code is the fastest
ROWS_AT_ONCE = 16  # numpy compares long runs of values fastest, so rows are joined end to end


def within(tile: np.ndarray, limit: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the row, column and value of each entry of `tile` within its column's `limit`."""
    n_rows, n_columns = tile.shape
    if tile.flags.c_contiguous:
        at_once = math.gcd(n_rows, ROWS_AT_ONCE) if tile.size >= LARGE else 1
        limits = limit if at_once == 1 else np.concatenate([limit] * at_once)
        places = places_within(tile.reshape(-1, len(limits)), limits)
        rows = places // n_columns
        return rows, places - rows * n_columns, tile.take(places)
    places = places_within(tile.T, limit[:, None])  # the tile is stored column by column
    columns = places // n_rows
    return places - columns * n_rows, columns, tile.T.take(places)


def places_within(values: np.ndarray, limit: np.ndarray) -> np.ndarray:
    """Return `np.flatnonzero(values <= limit)`, faster when few values pass."""
    if values.size < LARGE:
        return (values <= limit).ravel().nonzero()[0]
    passes = np.empty(values.size + -values.size % 8, bool)
    passes[values.size :] = False
    np.less_equal(values, limit, out=passes[: values.size].reshape(values.shape))
    # Read eight answers at once, as one integer. Nearly all of those integers are zero.
    eights = passes.view(np.uint64)
    (some_pass,) = (eights != 0).nonzero()
    if 4 * len(some_pass) > len(eights):
        return passes.nonzero()[0]
    (among_eight,) = eights.take(some_pass).view(bool).nonzero()
    return np.asarray(8 * some_pass.take(among_eight >> 3) + (among_eight & 7))


def kth_lowest(values: np.ndarray, k: int) -> np.ndarray:
    """Return the k-th lowest of `values` (..., n) along the last axis, or 0 if that is negative."""
    # numpy is fastest with integers of 32 bits. The bits of a float >= 0 sort as the float does.
    copy = np.array(values, np.int32 if values.itemsize < 4 else values.dtype.type, order="C")
    (copy.view(f"i{copy.itemsize}") if copy.dtype.kind == "f" else copy).partition(k - 1)
    return np.maximum(copy[..., k - 1], 0).astype(values.dtype, copy=False)


def lowest_keys(values: np.ndarray, count: int) -> tuple[np.ndarray, int]:
    """Return keys for the `count` lowest floats in each row of `values`, in any order.

    A key is a float's bits, as an integer, with the last bits replaced by the float's column.
    So `keys & last_bits` is nearly `argpartition`, but five times faster. Returns both.
    """
    last_bits = (1 << values.shape[1].bit_length()) - 1
    keys = values.view(f"i{values.itemsize}") & ~last_bits
    keys |= np.arange(values.shape[1], dtype=keys.dtype)
    keys.partition(count - 1)
    return keys[:, :count], last_bits


def lowest_in_bins(tile: np.ndarray, n_bins: int) -> np.ndarray:
    """Deal the rows of `tile` into bins, like cards; return each bin's minimum: (bins, columns)."""
    if n_bins >= len(tile):
        return tile
    if not tile.flags.c_contiguous and len(tile) >= 32 * n_bins:
        # In this layout numpy is fast only with many bins, so take two steps.
        tile = np.ascontiguousarray(_dealt(tile, len(tile) // (8 * n_bins) * n_bins))
    return _dealt(tile, n_bins)


def _dealt(tile: np.ndarray, n_bins: int) -> np.ndarray:
    n_left = len(tile) % n_bins
    lowest = np.minimum.reduce(tile[: len(tile) - n_left].reshape(-1, n_bins, tile.shape[1]))
    if n_left:
        np.minimum(lowest[:n_left], tile[-n_left:], out=lowest[:n_left])
    return np.asarray(lowest)
