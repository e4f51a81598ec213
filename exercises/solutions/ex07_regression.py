"""Exercise 7: regression.

Predict a number for x: the mean of the targets of the n nearest rows, by Euclidean distance.

    training_data   a 2-D array with one point in each row
    targets         a 1-D array with a float for each row
    x               a 1-D array: one more point, which may equal a row
    n               from 1 to the number of rows

The numbers may be floats or integers, negative, or fractions.
Among equally distant rows, choose any. Leave the arguments unchanged.

Example: for the rows [[9], [1], [4]] with targets [50, 10, 15], x = [0] and n = 2,
the answer is 12.5.

Check your work with: knn check ex07_regression.py
"""

import numpy as np

# BEGIN SOLUTION
from ex02_nearest import nearest_rows

# END SOLUTION


def knn_regression(training_data, targets, x, n):
    """Return the mean target of the `n` rows nearest to `x`."""
    # BEGIN SOLUTION
    return targets[nearest_rows(training_data, x, n)].mean()
    # END SOLUTION


# Hints. Read one at a time, when you are stuck.
# 1. The search is the same as in exercise 2. Only the last step differs.
# 2. Unlike labels, targets are amounts, so averaging them makes sense.
