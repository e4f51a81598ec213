"""`knn()`: the MNIST project's function, on the fast search."""

from typing import Any

from numpy.typing import ArrayLike

from knn_scratch import validation, voting
from knn_scratch.search import Index


def knn(
    training_data: ArrayLike, training_labels: Any, x: ArrayLike, n: int
) -> tuple[Any, list[int]]:
    """Classify `x` by a vote of the `n` nearest rows of `training_data`.

    Shapes: `training_data` (rows, features), `training_labels` (rows,), `x` (features,).
    Returns the label and the neighbors' row numbers, nearest first. Equal distances
    go to the lower row, and a tied vote to the smallest label.

    For many points at once, `KNeighborsClassifier` is much faster than a loop.

    >>> knn([[0, 0], [5, 5], [6, 5]], ["red", "blue", "blue"], [4, 4], n=3)
    ('blue', [1, 2, 0])
    """
    data = validation.as_matrix(training_data, "training_data")
    labels = validation.as_labels(training_labels, "training_labels", len(data))
    query = validation.as_point(x, "x", data.shape[1])
    k = validation.as_neighbor_count(n, "n", len(data))

    neighbors = Index(data).nearest(query, k).rows[0]
    classes, codes = voting.encode(labels[neighbors])
    (winner,) = voting.winners(codes[None], len(classes))
    label = classes.item(winner) if isinstance(training_labels, list | tuple) else classes[winner]
    return label, neighbors.tolist()
