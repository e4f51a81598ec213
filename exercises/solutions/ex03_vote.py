"""A solution to exercise 3: the vote."""

import numpy as np


def majority_label(labels):
    """Return the most frequent of `labels`."""
    candidates, votes = np.unique(labels, return_counts=True)
    return candidates[votes.argmax()]
