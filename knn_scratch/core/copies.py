"""Find the rows that are exact copies of an earlier row."""

import numpy as np

from knn_scratch.core.search.parallel import CACHE_CELLS, chunks
from knn_scratch.core.search.storage import Table


def first_copy(data: Table) -> np.ndarray:
    """Return, for each row of `data` (rows, features), the first row that equals it: (rows,).

    >>> first_copy(np.array([[5, 1], [2, 2], [5, 1]])).tolist()
    [0, 1, 0]
    """
    step = 4 * CACHE_CELLS // data.shape[1]
    hashes = np.concatenate([hash_rows(data[part]) for part in chunks(len(data), step)])
    first = np.arange(len(data))
    unsettled = np.arange(len(data))
    # Different rows can share a hash. Those rows go around again, among themselves.
    while len(unsettled):
        proposed = unsettled[_first_equal(hashes[unsettled])]
        repeated = proposed != unsettled
        unsettled, proposed = unsettled[repeated], proposed[repeated]
        equal = np.empty(len(unsettled), bool)
        for part in chunks(len(unsettled), step):
            equal[part] = (data[unsettled[part]] == data[proposed[part]]).all(axis=1)
        first[unsettled[equal]] = proposed[equal]
        unsettled = unsettled[~equal]
    return first


def hash_rows(rows: np.ndarray) -> np.ndarray:
    """Return a 64-bit hash (rows,) of each row. Equal rows have equal hashes."""
    rows = np.add(rows, rows.dtype.type(0), order="C")  # this turns -0.0 into 0.0
    # A round float64 differs only in its high bits, which a 64-bit product would lose.
    bits = rows.view(f"u{min(rows.itemsize, 4)}")
    weights = np.random.default_rng(0).integers(2**64, size=bits.shape[1], dtype=np.uint64)
    return np.asarray(np.einsum("ij,j->i", bits, weights))


def _first_equal(values: np.ndarray) -> np.ndarray:
    """Return, for each value, the first position that holds it."""
    order = values.argsort()
    in_order = values[order]
    (starts,) = np.concatenate([[True], in_order[1:] != in_order[:-1]]).nonzero()
    first = np.empty(len(values), np.intp)
    first[order] = np.minimum.reduceat(order, starts).repeat(np.diff(starts, append=len(values)))
    return first
