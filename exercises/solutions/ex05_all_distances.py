"""Exercise 5: all distances without a loop.

Return an array in which entry [i, j] is the Euclidean distance from query i to training row j.
Get it right first, and then get rid of every loop: the checker points out any that is left.

    queries         a 2-D array with one point in each row
    training_data   another, with as many columns; the two may have rows in common

The numbers may be floats or integers, negative, fractions, or uint8 pixels from 0 to 255.
Leave the arguments unchanged.

Example: from the queries [[0], [5]] to the rows [[1], [2], [9]] the distances are
[[1, 2, 9], [4, 3, 4]].

Check your work with: knn check ex05_all_distances.py
"""

import numpy as np


def all_distances(queries, training_data):
    """Return the distances, with shape (queries, training rows)."""
    # BEGIN SOLUTION
    queries, rows = queries.astype(float), training_data.astype(float)
    squared = (queries**2).sum(axis=1)[:, None] + (rows**2).sum(axis=1) - 2 * queries @ rows.T
    return np.sqrt(np.maximum(squared, 0))  # rounding can leave a sum just below 0
    # END SOLUTION


# Hints. Read one at a time, when you are stuck.
# 1. queries[:, None, :] - training_data has every difference. That is right, but how much
#    memory would it take for 10,000 and 60,000 images?
# 2. Multiply the square out: |q - t|^2 = |q|^2 + |t|^2 - 2 q.t. One matrix product gives q.t
#    for every pair.
# 3. For two equal rows, rounding can make that sum -0.000000001. What is its square root?
