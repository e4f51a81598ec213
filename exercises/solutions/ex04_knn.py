"""A solution to exercise 4: k-nearest neighbors."""

from ex02_nearest import nearest_rows
from ex03_vote import majority_label


def knn(training_data, training_labels, x, n):
    """Return the label for `x`, and the row numbers of its `n` nearest neighbors."""
    neighbors = nearest_rows(training_data, x, n)
    return majority_label(training_labels[neighbors]), neighbors
