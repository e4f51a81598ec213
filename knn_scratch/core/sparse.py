"""Measure sparse rows without filling in their zeros."""

from collections.abc import Iterator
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
        each = zip(query_index, rows, strict=True)
        return np.array([distances.checked(metric.function(a[[i]], b[[j]])) for i, j in each])
    n_features = data.shape[1]
    result = np.empty(len(rows))
    if not (metric.yes_or_no or (metric.skips_zeros and n_features > distances.MANY_FEATURES)):
        for part in chunks(len(rows), 2 * CACHE_CELLS // n_features):
            result[part] = metric.measure(queries[query_index[part]], data[rows[part]])
        return result

    n_nonzeros = int(np.diff(a.indptr)[query_index].sum() + np.diff(b.indptr)[rows].sum())
    for part in chunks(len(rows), CACHE_CELLS * len(rows) // max(1, n_nonzeros)):
        for pairs, left, right in _without_shared_zeros(a[query_index[part]], b[rows[part]]):
            if metric.yes_or_no and metric.from_dots:
                measured = distances.between_sets(metric.from_dots, left, right, n_features)
            else:
                measured = metric.measure(left, right, distances.add_left_to_right)
            result[part][pairs] = measured
    return result


def _without_shared_zeros(a: Any, b: Any) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """Yield some pairs of rows of `a` and `b`, without the features that are zero in both.

    Each time, give their positions (n,), and their values in `a` and in `b`, each (n, width).
    """
    both = a + 1j * b  # scipy merges the two rows' columns, and the values stay apart
    both.sort_indices()
    values, sizes = np.append(both.data, 0), np.diff(both.indptr)
    # Pairs of about the same size go together, since the longest sets the width.
    size_class = np.frexp(sizes)[1]
    for each in set(size_class.tolist()):
        (pairs,) = (size_class == each).nonzero()
        place = np.arange(max(1, sizes[pairs].max()))
        cells = np.where(place < sizes[pairs, None], both.indptr[pairs, None] + place, -1)
        packed = values.take(cells)
        yield pairs, packed.real, packed.imag
