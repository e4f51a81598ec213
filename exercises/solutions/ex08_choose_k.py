"""Exercise 8: choosing k by cross-validation.

Hold out each fold in turn, and classify its rows by k-NN on the rows of the other folds.
The accuracy of a k is the share of all rows that get their own label, from 0 to 1.
Return the pair (best_k, accuracies), with one accuracy for each k, in the order of `ks`.

    training_data     a 2-D array with one point in each row
    training_labels   a 1-D array with a whole number for each row
    ks                a list of the values of k to try, in any order
    folds             a 1-D array that gives each row's fold: 0, 1, 2 and so on

The folds are equally large, and their rows are mixed. No distances or votes tie.
If several values of k are best, return any one of them. Leave the arguments unchanged.

Example: for the rows [[0], [1], [3], [9]] with labels [5, 5, 8, 8], ks = [1] and
folds = [0, 1, 0, 1], row 2 alone gets a wrong label, so the answer is (1, [0.75]).

Check your work with: knn check ex08_choose_k.py
"""

import numpy as np

# BEGIN SOLUTION
from ex04_knn import knn

# END SOLUTION


def cross_validate_k(training_data, training_labels, ks, folds):
    """Return the best of `ks`, and a list of the accuracy of each."""

    # BEGIN SOLUTION
    def is_right(row, k):
        others = folds != folds[row]
        label, _ = knn(training_data[others], training_labels[others], training_data[row], k)
        return label == training_labels[row]

    accuracies = [np.mean([is_right(row, k) for row in range(len(folds))]) for k in ks]
    return ks[np.argmax(accuracies)], accuracies
    # END SOLUTION


# Hints. Read one at a time, when you are stuck.
# 1. Use your knn from exercise 4, once it passes its own checks.
# 2. folds != f is True for the rows outside fold f. Index both the data and the labels with it.
# 3. If k = 1 scores 100% on every input, each row is finding itself.
