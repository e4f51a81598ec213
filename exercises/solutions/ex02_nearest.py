"""A solution to exercise 2: the nearest rows."""

import numpy as np


def nearest_rows(training_data, x, n):
    """Return the numbers of the `n` rows nearest to `x`."""
    differences = training_data.astype(float) - x.astype(float)
    squared = (differences**2).sum(axis=1)  # the square root would not change the order
    return np.argsort(squared)[:n].tolist()
