"""Neighbor search as a class."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from knn_scratch import validation
from knn_scratch.errors import NotFittedError
from knn_scratch.search import Index, Neighbors, snapshot


class NearestNeighbors:
    """Find the `n_neighbors` training rows nearest to each query.

    >>> NearestNeighbors(2).fit([[0], [10], [4]]).kneighbors([[3]])
    (array([[1., 3.]]), array([[2, 0]]))
    """

    def __init__(self, n_neighbors: int = 5) -> None:
        self.n_neighbors = n_neighbors

    def fit(self, X: ArrayLike, y: Any = None) -> Self:
        """Keep a private copy of `X` (rows, features)."""
        self._remember(validation.as_matrix(X, "X"))
        return self

    def kneighbors(
        self,
        X: ArrayLike | None = None,
        n_neighbors: int | None = None,
        return_distance: bool = True,
    ) -> Any:
        """Return distances and row numbers, each (queries, k), for `X` (queries, features)."""
        found = self._search(X, n_neighbors)
        return tuple(found) if return_distance else found.rows

    def _remember(self, data: np.ndarray) -> None:
        self._index = Index(snapshot(data))
        self.n_samples_fit_, self.n_features_in_ = data.shape

    def _search(self, X: ArrayLike | None, n_neighbors: int | None = None) -> Neighbors:
        if not hasattr(self, "_index"):
            raise NotFittedError(
                f"This {type(self).__name__} has no training data yet; call fit first."
            )
        wanted = self.n_neighbors if n_neighbors is None else n_neighbors
        k = validation.as_neighbor_count(wanted, "n_neighbors", self.n_samples_fit_ - (X is None))
        if X is None:
            return self._index.nearest_others(k)
        return self._index.nearest(validation.as_queries(X, "X", self.n_features_in_), k)
