"""Exercise 1: a distance.

Return the Euclidean distance between two points, as one number.

    a, b    1-D arrays of the same length

The numbers may be floats or integers, negative, or fractions.
Leave the arguments unchanged.

Example: from [0, 0] to [3, 4] the distance is 5.0.

Check your work with: knn check ex01_distance.py
"""

import numpy as np


def distance_between(a, b):
    """Return the Euclidean distance from `a` to `b`."""
    # BEGIN SOLUTION
    differences = a.astype(float) - b.astype(float)
    return np.sqrt((differences**2).sum())
    # END SOLUTION


# Hints. Read one at a time, when you are stuck.
# 1. This is Pythagoras: the square root of the sum of the squared differences.
# 2. a - b subtracts feature by feature, so you need no loop.
