"""A solution to exercise 1: a distance."""

import numpy as np


def distance_between(a, b):
    """Return the Euclidean distance from `a` to `b`."""
    # In uint8, 3 - 16 is 243: convert before subtracting.
    differences = a.astype(float) - b.astype(float)
    return np.sqrt((differences**2).sum())
