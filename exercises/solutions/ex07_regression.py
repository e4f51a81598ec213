"""A solution to exercise 7: regression."""

from ex02_nearest import nearest_rows


def knn_regression(training_data, targets, x, n):
    """Return the mean target of the `n` rows nearest to `x`."""
    return targets[nearest_rows(training_data, x, n)].mean()
