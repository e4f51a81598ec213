"""A solution to exercise 5: all distances without a loop."""

import numpy as np


def all_distances(queries, training_data):
    """Return the distances, with shape (queries, training rows)."""
    queries, rows = queries.astype(float), training_data.astype(float)
    squared = (queries**2).sum(axis=1)[:, None] + (rows**2).sum(axis=1) - 2 * queries @ rows.T
    return np.sqrt(np.maximum(squared, 0))  # rounding can leave a sum just below 0
