"""The whole k-nearest-neighbors algorithm. Start reading here.

The rest of the package gives these same answers, faster. This file shares no
code with it, so that the tests can use one to check the other.
"""

from collections import Counter
from typing import Any

import numpy as np
from numpy.typing import ArrayLike


def knn(
    training_data: ArrayLike, training_labels: Any, x: ArrayLike, n: int
) -> tuple[Any, list[int]]:
    """Return the majority label of the `n` rows nearest to `x`, and their row numbers.

    Shapes: `training_data` (rows, features), `training_labels` (rows,), `x` (features,).

    >>> knn([[0, 0], [5, 5], [6, 5]], ["red", "blue", "blue"], [4, 4], n=3)
    ('blue', [1, 2, 0])
    """
    labels = list(training_labels)
    if not 1 <= n <= len(labels):
        raise ValueError(f"n is {n}; choose from 1 to the number of rows, {len(labels)}.")

    # 1. Measure the distance from x to every row.
    distances = distances_to(training_data, x)

    # 2. Keep the n nearest. A stable sort leaves equal distances in row order.
    neighbors = np.argsort(distances, kind="stable")[:n].tolist()

    # 3. Let them vote. max() keeps the first of equals: the smallest label.
    votes = Counter(labels[row] for row in neighbors)
    return max(sorted(votes), key=lambda label: votes[label]), neighbors


def distances_to(training_data: ArrayLike, x: ArrayLike) -> np.ndarray:
    """Return the Euclidean distance from each row to `x`, with shape (rows,)."""
    # Pixels are uint8, in which 3 - 16 is 243: convert before subtracting.
    rows = np.asarray_chkfinite(training_data, dtype=np.float64, order="C")
    point = np.asarray_chkfinite(x, dtype=np.float64)
    with np.errstate(over="raise", under="raise"):  # 1e200 squared does not fit in a float
        return np.asarray(np.sqrt(((rows - point.reshape(rows.shape[1])) ** 2).sum(axis=1)))
