"""k-nearest neighbors.

Return the pair (label, neighbors). `neighbors` lists the row numbers of the k rows of `data` that
are nearest to `x`, by Euclidean distance, and `label` is the most frequent of their labels.

The numbers may be floats, integers or uint8 pixels, and the labels are whole numbers from 0.
k is from 1 to the number of rows. Settle ties as you like, and leave the arguments unchanged.

Check your work with: knn check classifier.py
"""

import numpy as np


def knn(data, labels, x, k):
    """Return the label for `x`, and the row numbers of its `k` nearest neighbors."""
    # BEGIN SOLUTION
    distances = np.linalg.norm(data.astype(float) - x, axis=1)
    neighbors = distances.argsort()[:k]
    return np.bincount(labels[neighbors]).argmax(), neighbors
    # END SOLUTION
