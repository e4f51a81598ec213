"""Neighbor search alone, with no labels."""

from dataclasses import dataclass
from typing import Any, Self

from numpy.typing import ArrayLike

from knn_scratch.core import validation
from knn_scratch.core.estimators.base import ByCount, ByRadius


@dataclass(eq=False, repr=False)
class NearestNeighbors(ByRadius, ByCount):
    """Find the training rows nearest to each query, or those within a radius.

    >>> NearestNeighbors(2).fit([[0], [10], [4]]).kneighbors([[3]])
    (array([[1., 3.]]), array([[2, 0]]))
    """

    def fit(self, X: ArrayLike, y: Any = None) -> Self:
        """Keep a private copy of `X` (rows, features)."""
        self._remember(X, validation.as_matrix(X, "X"))
        return self
