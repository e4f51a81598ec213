"""Find the rows that are exact copies of an earlier row."""

import math
from functools import lru_cache

import numpy as np

from knn_scratch.core import storage
from knn_scratch.core.parallel import CACHE_CELLS, chunks
from knn_scratch.core.storage import Rows, SparseRows


def first_copy(data: Rows) -> np.ndarray:
    """Return, for each row of `data` (rows, features), the first row that equals it: (rows,).

    >>> first_copy(np.array([[5, 1], [2, 2], [5, 1]])).tolist()
    [0, 1, 0]
    """
    hashes = hash_rows(data)
    first = np.arange(len(data))
    unsettled = np.arange(len(data))
    # Different rows can share a bucket. Those rows go around again, among themselves.
    while len(unsettled):
        proposed = unsettled[_first_in_bucket(hashes[unsettled])]
        repeated = proposed != unsettled
        unsettled, proposed = unsettled[repeated], proposed[repeated]
        equal = _are_equal(data, unsettled, proposed)
        first[unsettled[equal]] = proposed[equal]
        unsettled = unsettled[~equal]
    return first


def hash_rows(data: Rows) -> np.ndarray:
    """Return a number (rows,) for each row, such that equal rows get equal numbers."""
    if isinstance(data, SparseRows):
        sums = data.matrix @ (_random_weights(data.shape[1]) / 2.0**64)
        return np.asarray((sums + 0).view(np.uint64) * (_random_weights(1) | 1))
    hashes = np.empty(len(data), np.uint64)
    for part in storage.row_chunks(data):
        rows = np.add(data[part], data.dtype.type(0), order="C")  # this turns -0.0 into 0.0
        bits = rows.view(f"u{math.gcd(rows[0].nbytes, 8)}")
        if bits.itemsize == 8:  # round floats differ only in their high bits, which a product loses
            bits ^= bits >> 32
        hashes[part] = np.einsum("ij,j->i", bits, _random_weights(bits.shape[1]))
    return hashes


@lru_cache(maxsize=4)
def _random_weights(count: int) -> np.ndarray:
    return np.random.default_rng(0).integers(2**64, size=count, dtype=np.uint64)


def _are_equal(data: Rows, rows: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Mark (n,) where row `rows[i]` equals row `others[i]`. Here NaN equals NaN."""
    if isinstance(data, SparseRows):
        return np.asarray(np.diff((data.matrix[rows] != data.matrix[others]).indptr) == 0)
    equal = np.ones(len(rows), bool)
    for part in chunks(len(rows), 2 * CACHE_CELLS // data.shape[1]):
        a, b = storage.take(data, rows[part]), storage.take(data, others[part])
        (cells,) = ((a != b) & ((a == a) | (b == b))).ravel().nonzero()
        equal[part.start + cells // data.shape[1]] = False
    return equal


def _first_in_bucket(hashes: np.ndarray) -> np.ndarray:
    """Put `hashes` into buckets by their leading bits; return the first position in each one's."""
    n_bits = len(hashes).bit_length()
    bucket = (hashes >> (64 - n_bits)).astype(np.intp)
    first = np.full(2**n_bits, len(hashes))
    np.minimum.at(first, bucket, np.arange(len(hashes)))
    return np.asarray(first.take(bucket))
