"""The Manhattan distance.

Return the sum of the absolute differences between `a` and `b`, which are 1-D arrays.

Check your work with: knn check manhattan.py
"""

import numpy as np


def manhattan(a, b):
    """Return the Manhattan distance from `a` to `b`."""
    # BEGIN SOLUTION
    return np.abs(a - b).sum()
    # END SOLUTION
