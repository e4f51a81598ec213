"""A solution to exercise 6: a weighted vote."""

import numpy as np


def weighted_label(labels, distances):
    """Return the label whose neighbors have the most weight."""
    exact = distances == 0
    weights = exact if exact.any() else 1 / distances
    return max(np.unique(labels), key=lambda label: weights[labels == label].sum())
