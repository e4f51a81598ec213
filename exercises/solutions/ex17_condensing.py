"""Exercise 17: condensing the training set.

Most training rows lie deep inside their class, and 1-NN does not need them. Return the numbers of
the rows that Hart's rule keeps, in any order:

    1. Keep row 0.
    2. Go through the other rows in order. If the nearest kept row has another label than this
       row, keep this row too, at once.
    3. Repeat step 2 until a whole pass keeps no new row.

    training_data     a 2-D array with one point in each row
    training_labels   a 1-D array with a whole number for each row

Use the Euclidean distance. No distances tie. Leave the arguments unchanged.

Example: for the rows [[0], [1], [7], [9]] with labels [5, 5, 8, 8], the answer is [0, 2].

Check your work with: knn check ex17_condensing.py
"""

import numpy as np


def condense(training_data, training_labels):
    """Return the numbers of the rows that Hart's rule keeps."""
    # BEGIN SOLUTION
    kept = [0]
    while True:
        count_before = len(kept)
        for row, point in enumerate(training_data):
            nearest = kept[np.linalg.norm(training_data[kept] - point, axis=1).argmin()]
            if training_labels[nearest] != training_labels[row]:
                kept.append(row)
        if len(kept) == count_before:
            return kept
    # END SOLUTION


# Hints. Read one at a time, when you are stuck.
# 1. Keep a list of row numbers. training_data[kept] is then the table to search.
# 2. argmin gives a position in that smaller table. Which row of the whole table is it?
# 3. Compare the length of your list before and after a pass.
