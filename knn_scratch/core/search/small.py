"""Small jobs, in which planning, guessing and keeping lists would take most of the time.

All the bounds fit in one table, so simply sort each query's bounds.
"""

import numpy as np

from knn_scratch.core.embeddings import Embedding
from knn_scratch.core.matches import Neighbors
from knn_scratch.core.metrics import Metric
from knn_scratch.core.search import tiles
from knn_scratch.core.search.bounds import product
from knn_scratch.core.search.bounds.frame import Frame
from knn_scratch.core.search.shortlist import best_of


def suits(n_rows: int, n_queries: int, n_features: int) -> bool:
    """Return whether `nearest` is likely to be faster than a planned search."""
    has_few_pairs = n_rows * n_queries <= 2**17 and n_queries <= 1000
    return has_few_pairs and (n_rows + n_queries) * n_features <= 2**15


def nearest(
    data: np.ndarray, metric: Metric, embedding: Embedding, queries: np.ndarray, k: int
) -> Neighbors | None:
    """Return the `k` nearest rows, or None if too many rows nearly tie with the k-th."""
    bound = product.ProductBound(data, embedding, Frame(None, 1, np.float32))
    lifted = bound.lift(np.concatenate([data, queries]))
    bounds = bound.between(product.as_queries(lifted[len(data) :]), lifted[: len(data)])
    keys, last_bits = tiles.lowest_keys(bounds, min(len(data), 4 * k + 32))
    keys.sort()

    # The k lowest bounds give a radius, and the radius says which other rows need a look.
    found = best_of(data, metric, queries, k, rows=keys[:, :k] & last_bits)
    limit = bound.limit(found.distances[:, -1:]).view(keys.dtype) | last_bits
    n_candidates = np.count_nonzero((keys <= limit).any(axis=0))
    if n_candidates <= k:
        return found
    if n_candidates == keys.shape[1] < len(data):
        return None
    return best_of(data, metric, queries, k, rows=keys[:, :n_candidates] & last_bits)
