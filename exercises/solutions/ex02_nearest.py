"""Exercise 2: the nearest rows.

Return a list of the row numbers of the n rows nearest to x, by Euclidean distance.

    training_data   a 2-D array with one point in each row
    x               a 1-D array: one more point, which may equal a row
    n               from 1 to the number of rows

The numbers may be floats or integers, negative, or fractions.
Rows count from 0, and you may list them in any order. Among equally distant rows, choose
any, but list none twice. Leave the arguments unchanged.

Example: for the rows [[9], [1], [4]], x = [0] and n = 2, the answer is [1, 2].

Check your work with: knn check ex02_nearest.py
"""

import numpy as np


def nearest_rows(training_data, x, n):
    """Return the numbers of the `n` rows nearest to `x`."""
    # BEGIN SOLUTION
    differences = training_data.astype(float) - x.astype(float)
    squared = (differences**2).sum(axis=1)  # the square root would not change the order
    return np.argsort(squared)[:n].tolist()
    # END SOLUTION


# Hints. Read one at a time, when you are stuck.
# 1. First find the distance from x to every row.
# 2. training_data - x subtracts x from each row, and .sum(axis=1) adds along each row.
# 3. np.sort gives the sorted values. np.argsort gives the positions that they came from.
