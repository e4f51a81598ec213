"""From neighbors' labels to a verdict: the one tally behind every vote."""

import numpy as np

from knn_scratch.errors import InputError


def encode(labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the sorted distinct labels (classes,) and each label's position among them (rows,)."""
    try:
        return np.unique(labels, return_inverse=True)
    except TypeError as error:
        raise InputError(
            f"The labels cannot be sorted ({error}); give every row a label of the same type."
        ) from error


def tally(codes: np.ndarray, n_classes: int) -> np.ndarray:
    """Count the votes in `codes` (queries, k), giving (queries, classes).

    >>> tally(np.array([[2, 0, 2], [1, 1, 1]]), n_classes=3)
    array([[1, 0, 2],
           [0, 3, 0]])
    """
    cells = codes + n_classes * np.arange(len(codes))[:, None]
    return np.bincount(cells.ravel(), minlength=len(codes) * n_classes).reshape(-1, n_classes)


def winners(codes: np.ndarray, n_classes: int) -> np.ndarray:
    """Return the winning class of each query (queries,); a tie goes to the smallest."""
    step = max(1, 2**20 // n_classes)  # with thousands of classes, a whole tally would be huge
    blocks = (codes[start : start + step] for start in range(0, len(codes), step))
    return np.concatenate([tally(block, n_classes).argmax(axis=1) for block in blocks])
