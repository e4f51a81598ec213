"""Measure sparse rows without filling in their zeros."""

from typing import Any

import numpy as np

from knn_scratch.core import distances
from knn_scratch.core.metrics import Metric
from knn_scratch.core.parallel import CACHE_CELLS, chunks
from knn_scratch.core.storage import SparseRows


def measure(
    metric: Metric, queries: SparseRows, query_index: np.ndarray, data: SparseRows, rows: np.ndarray
) -> np.ndarray:
    """Return the distance (pairs,) from query `query_index[i]` to row `rows[i]` of `data`.

    The result is, bit for bit, that of the same rows stored densely.
    """
    a, b = queries.matrix, data.matrix
    if metric.function:  # as in scikit-learn, a user's function gets sparse rows
        pairs = zip(query_index, rows, strict=True)
        return np.array([distances.checked(metric.function(a[[i]], b[[j]])) for i, j in pairs])
    n_features = data.shape[1]
    result = np.empty(len(rows))
    if not (metric.yes_or_no or (metric.skips_zeros and n_features > distances.MANY_FEATURES)):
        for part in chunks(len(rows), 2 * CACHE_CELLS // n_features):
            result[part] = metric.measure(queries[query_index[part]], data[rows[part]])
        return result

    # Pairs with about equally many nonzeros go together, since the longest sets the width.
    sizes = np.diff(a.indptr)[query_index] + np.diff(b.indptr)[rows]
    size_class = np.frexp(sizes)[1]
    for bits in np.unique(size_class).tolist():
        (pairs_of_size,) = (size_class == bits).nonzero()
        for part in chunks(len(pairs_of_size), 4 * CACHE_CELLS >> bits):
            chosen = pairs_of_size[part]
            left, right = _without_shared_zeros(a[query_index[chosen]], b[rows[chosen]])
            if metric.yes_or_no and metric.from_dots:
                result[chosen] = distances.between_sets(metric.from_dots, left, right, n_features)
            else:
                result[chosen] = metric.measure(left, right, distances.add_left_to_right)
    return result


def _without_shared_zeros(a: Any, b: Any) -> tuple[np.ndarray, np.ndarray]:
    """Return two CSR matrices as arrays (pairs, width), without the features that a pair lacks."""
    both = a + 1j * b  # scipy merges the two rows' columns; the values stay apart
    both.sort_indices()
    sizes = np.diff(both.indptr)
    packed = np.zeros((len(sizes), max(1, sizes.max())), complex)
    packed[np.arange(packed.shape[1]) < sizes[:, None]] = both.data
    return packed.real, packed.imag
