"""Exercise 14: class probabilities.

Return each class's share of the votes of the n rows nearest to x, by Euclidean distance.
The classes are the different labels in training_labels, in rising order.

    training_data     a 2-D array with one point in each row
    training_labels   a 1-D array with a label for each row: whole numbers or words
    x                 a 1-D array: one more point, which may equal a row
    n                 how many neighbors vote, from 1 to the number of rows

The numbers may be floats or integers, negative, or fractions. Among equally distant rows,
choose any. Leave the arguments unchanged.

Example: for the rows [[9], [1], [4], [5], [6]] with labels [5, 7, 2, 2, 2], x = [0] and n = 4,
the classes are 2, 5 and 7, and the answer is [0.75, 0, 0.25].

Check your work with: knn check ex14_probabilities.py
"""

import numpy as np

# BEGIN SOLUTION
from ex02_nearest import nearest_rows

# END SOLUTION


def class_probabilities(training_data, training_labels, x, n):
    """Return the share of the `n` votes that each class gets."""
    # BEGIN SOLUTION
    votes = training_labels[nearest_rows(training_data, x, n)]
    return [np.mean(votes == label) for label in np.unique(training_labels)]
    # END SOLUTION


# Hints. Read one at a time, when you are stuck.
# 1. The search is the same as in exercise 2.
# 2. np.unique(training_labels) lists the classes in order, also those that get no vote.
# 3. The mean of an array of True and False is the share that is True.
