"""What all five classes share: the training data, and the two ways of searching it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from knn_scratch.core import metrics, search, validation
from knn_scratch.core.estimators.conventions import Estimator
from knn_scratch.core.matches import Matches, Neighbors
from knn_scratch.errors import InputError

ALGORITHMS = ("auto", "brute", "kd_tree", "ball_tree")


@dataclass(kw_only=True, eq=False, repr=False)
class Model(Estimator):
    """A private copy of the training rows, ready to be searched."""

    metric: metrics.MetricChoice = "minkowski"
    p: float = 2
    metric_params: Mapping[str, Any] | None = None
    n_jobs: int | None = None
    # Accepted for scikit-learn's sake. The search chooses its own, and the answer is the same.
    algorithm: str = "auto"
    leaf_size: int = 30

    def _remember(self, X: ArrayLike, data: np.ndarray) -> None:
        """Keep `data`, the validated form of `X`."""
        metric = metrics.resolve(self.metric, self.p, self.metric_params)
        if self.algorithm not in ALGORITHMS:
            raise InputError(
                f"algorithm is {self.algorithm!r}; use one of {', '.join(ALGORITHMS)}."
            )
        with search.using_threads(validation.as_thread_count(self.n_jobs)):
            self._index = search.index_for(search.snapshot(data), metric)
        self.n_samples_fit_, self.n_features_in_ = data.shape
        self._columns = validation.column_names(X)

    @property
    def feature_names_in_(self) -> np.ndarray:
        """The column names of the data frame given to `fit`."""
        if not self._columns or not all(isinstance(name, str) for name in self._columns):
            raise AttributeError("The training data had no column names.")
        return np.array(self._columns, object)

    def _queries(self, X: ArrayLike | None) -> np.ndarray | None:
        """Validate `X`. None stands for the training rows, each left out of its own result."""
        if not hasattr(self, "_index"):
            raise self._not_fitted()
        if X is None:
            return None
        validation.check_same_columns(X, self._columns)
        return validation.as_queries(X, "X", self.n_features_in_, type(self).__name__)

    def _one_query(self, x: ArrayLike) -> np.ndarray:
        """Validate one sample (features,), and return it as (1, features)."""
        self._queries(None)
        validation.check_same_columns(x, self._columns)
        return validation.as_point(x, "x", self.n_features_in_)

    def _matches(self, X: ArrayLike | None) -> Iterator[Matches]:
        """Yield the neighbors behind a prediction, for one block of queries after another."""
        raise NotImplementedError


@dataclass(eq=False, repr=False)
class ByCount(Model):
    """Takes the `n_neighbors` nearest rows."""

    n_neighbors: int = 5

    def kneighbors(
        self,
        X: ArrayLike | None = None,
        n_neighbors: int | None = None,
        return_distance: bool = True,
    ) -> Any:
        """Return distances and row numbers, each (queries, k), for `X` (queries, features)."""
        found = self._nearest(X, self.n_neighbors if n_neighbors is None else n_neighbors)
        return tuple(found) if return_distance else found.rows

    def _matches(self, X: ArrayLike | None) -> Iterator[Matches]:
        yield self._nearest(X, self.n_neighbors).as_matches()

    def _nearest(self, X: ArrayLike | None, n_neighbors: int) -> Neighbors:
        queries = self._queries(X)
        k = validation.as_neighbor_count(
            n_neighbors, "n_neighbors", self.n_samples_fit_ - (X is None)
        )
        with search.using_threads(validation.as_thread_count(self.n_jobs)):
            if queries is None:
                return search.nearest_others(self._index, k)
            return self._index.nearest(queries, k)


@dataclass(eq=False, repr=False)
class ByRadius(Model):
    """Takes every row at a distance of at most `radius`."""

    radius: float = 1.0

    def radius_neighbors(
        self,
        X: ArrayLike | None = None,
        radius: float | None = None,
        return_distance: bool = True,
        sort_results: bool = True,
    ) -> Any:
        """Return distances and row numbers: each (queries,) arrays, always nearest first."""
        distances, rows = [], []
        for found in self._within(X, self.radius if radius is None else radius):
            distances += found.split(found.distances)
            rows += found.split(found.rows)
        both = tuple(np.fromiter(arrays, object, len(arrays)) for arrays in (distances, rows))
        return both if return_distance else both[1]

    def _matches(self, X: ArrayLike | None) -> Iterator[Matches]:
        return self._within(X, self.radius)

    def _within(self, X: ArrayLike | None, radius: float) -> Iterator[Matches]:
        queries, radius = self._queries(X), validation.as_radius(radius)
        blocks = (
            search.others_within(self._index, radius)
            if queries is None
            else self._index.within(queries, radius)
        )
        while True:
            with search.using_threads(validation.as_thread_count(self.n_jobs)):
                found = next(blocks, None)
            if found is None:
                return
            yield found
