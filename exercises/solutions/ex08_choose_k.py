"""A solution to exercise 8: choosing k by cross-validation."""

import numpy as np

from ex04_knn import knn


def cross_validate_k(training_data, training_labels, ks, folds):
    """Return the best of `ks`, and a list of the accuracy of each."""

    def is_right(row, k):
        others = folds != folds[row]
        label, _ = knn(training_data[others], training_labels[others], training_data[row], k)
        return label == training_labels[row]

    accuracies = [np.mean([is_right(row, k) for row in range(len(folds))]) for k in ks]
    return ks[np.argmax(accuracies)], accuracies
