"""`knn()`: the MNIST project's function, on the fast search."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from knn_scratch.core import metrics, search, validation, voting
from knn_scratch.core.matches import Matches


def knn(
    training_data: ArrayLike,
    training_labels: Any,
    x: ArrayLike,
    n: int,
    *,
    metric: metrics.MetricChoice = "minkowski",
    p: float = 2,
    weights: voting.Weights = "uniform",
    ties: str = "smallest",
) -> tuple[Any, list[int]]:
    """Classify `x` by a vote of the `n` nearest rows of `training_data`.

    Shapes: `training_data` (rows, features), `training_labels` (rows,), `x` (features,).
    Returns the label and the neighbors' row numbers, nearest first. Equal distances
    go to the lower row, and a tied vote to the smallest label. The keyword options are those
    of `KNeighborsClassifier`.

    For many points at once, `KNeighborsClassifier` is much faster than a loop.

    >>> knn([[0, 0], [5, 5], [6, 5]], ["red", "blue", "blue"], [4, 4], n=3)
    ('blue', [1, 2, 0])
    """
    distance = metrics.resolve(metric, p)
    data = validation.as_matrix(training_data, "training_data", distance.allows_nan)
    labels = validation.as_labels(training_labels, "training_labels", len(data))
    validation.check_classes(labels, "training_labels")
    validation.check_same_columns(x, validation.column_names(training_data))
    query = validation.as_point(x, "x", data.shape[1], distance.allows_nan)
    k = validation.as_neighbor_count(n, "n", len(data))
    if distance.check:
        distance.check(data)
        distance.check(query)

    (distances,), (rows,) = search.index_for(data, distance).nearest(query, k)
    # Only the neighbors' labels matter, so number the neighbors from 0 and encode just those.
    classes, codes = voting.encode(labels[rows])
    voters = Matches(np.zeros(k, np.intp), np.arange(k), distances, n_queries=1)
    (winner,) = voting.winners(voters, codes, len(classes), weights, ties)
    label = classes.item(winner) if isinstance(training_labels, list | tuple) else classes[winner]
    return label, rows.tolist()
