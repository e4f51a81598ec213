"""Exercise 4: k-nearest neighbors.

Classify x, and return the pair (label, neighbors). `neighbors` lists the row numbers of the
n rows nearest to x by Euclidean distance, and `label` is the most frequent of their labels.

    training_data     a 2-D array with one point in each row
    training_labels   a 1-D array with a label for each row: whole numbers from 0, of any size
    x                 a 1-D array: the point to classify, which may equal a row
    n                 how many neighbors vote, from 1 to the number of rows

The numbers may be floats or integers, negative, or fractions.
The neighbors may come in any order. Settle equal distances and tied votes as you like.
Leave the arguments unchanged. Use Python and numpy, and no ready-made k-NN.

Example: for the rows [[9], [1], [4], [5]] with labels [2, 7, 2, 2], x = [0] and n = 3,
the answer is (2, [1, 2, 3]).

Check your work with: knn check ex04_knn.py
"""

import numpy as np

# BEGIN SOLUTION
from ex02_nearest import nearest_rows
from ex03_vote import majority_label

# END SOLUTION


def knn(training_data, training_labels, x, n):
    """Return the label for `x`, and the row numbers of its `n` nearest neighbors."""
    # BEGIN SOLUTION
    neighbors = nearest_rows(training_data, x, n)
    return majority_label(training_labels[neighbors]), neighbors
    # END SOLUTION


# Hints. Read one at a time, when you are stuck.
# 1. You have both halves already. Import them, as in: from ex02_nearest import nearest_rows.
#    Then hand in those files too.
# 2. An array can be indexed by a list of row numbers: training_labels[[1, 2, 3]].
