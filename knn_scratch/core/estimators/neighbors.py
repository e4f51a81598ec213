"""The two ways of choosing neighbors, by count or by radius, and the class that only searches."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from knn_scratch.core import search, validation
from knn_scratch.core.estimators.base import Model, public
from knn_scratch.core.matches import Matches, Neighbors
from knn_scratch.core.storage import SparseRows
from knn_scratch.errors import InputError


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

    def kneighbors_graph(
        self, X: ArrayLike | None = None, n_neighbors: int | None = None, mode: str = "connectivity"
    ) -> Any:
        """Return a sparse matrix (queries, rows) with a 1, or the distance, for each neighbor."""
        _check_mode(mode)
        found = self._nearest(X, self.n_neighbors if n_neighbors is None else n_neighbors)
        return _as_graph([found.as_matches()], self.n_samples_fit_, mode)

    def _matches(self, X: ArrayLike | None) -> Iterator[Matches]:
        yield self._nearest(X, self.n_neighbors).as_matches()

    def _nearest(self, X: ArrayLike | None, n_neighbors: int) -> Neighbors:
        queries = self._queries(X)
        n_rows = self.n_samples_fit_ - (X is None)
        k = validation.as_neighbor_count(n_neighbors, "n_neighbors", n_rows)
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
        radius: ArrayLike | None = None,
        return_distance: bool = True,
        sort_results: bool = True,
    ) -> Any:
        """Return distances and row numbers: each (queries,) arrays, always nearest first."""
        distances, rows = [], []
        for found in self._within(X, self.radius if radius is None else radius):
            distances += found.split(found.distances) if return_distance else []
            rows += found.split(found.rows)
        both = tuple(np.fromiter(arrays, object, len(arrays)) for arrays in (distances, rows))
        return both if return_distance else both[1]

    def radius_neighbors_graph(
        self,
        X: ArrayLike | None = None,
        radius: ArrayLike | None = None,
        mode: str = "connectivity",
        sort_results: bool = True,
    ) -> Any:
        """Return a sparse matrix (queries, rows) with a 1, or the distance, for each neighbor."""
        _check_mode(mode)
        blocks = list(self._within(X, self.radius if radius is None else radius))
        return _as_graph(blocks, self.n_samples_fit_, mode)

    def _matches(self, X: ArrayLike | None) -> Iterator[Matches]:
        return self._within(X, self.radius)

    def _within(self, X: ArrayLike | None, radius: ArrayLike) -> Iterator[Matches]:
        queries = self._queries(X)
        if queries is None:
            radii = validation.as_radius(radius, self.n_samples_fit_)
            blocks = search.others_within(self._index, radii)
        else:
            blocks = self._index.within(queries, validation.as_radius(radius, len(queries)))
        while True:  # the thread setting must not stay on while the caller has a block
            with search.using_threads(validation.as_thread_count(self.n_jobs)):
                found = next(blocks, None)
            if found is None:
                return
            yield found


@public
@dataclass(eq=False, repr=False)
class NearestNeighbors(ByRadius, ByCount):
    """Find the training rows nearest to each query, or those within a radius.

    >>> NearestNeighbors(2).fit([[0], [10], [4]]).kneighbors([[3]])
    (array([[1., 3.]]), array([[2, 0]]))
    """

    def fit(self, X: ArrayLike, y: Any = None) -> Self:
        """Keep a private copy of `X` (rows, features)."""
        self._learn(self._checked_training(X))
        return self


def kneighbors_graph(
    X: Any,
    n_neighbors: int,
    *,
    mode: str = "connectivity",
    include_self: bool | str = False,
    **options: Any,
) -> Any:
    """Return a sparse matrix (rows, rows) that links each row of `X` to its nearest rows.

    `options` are those of `NearestNeighbors`, such as `metric`.
    """
    model, queries = _model_and_queries(X, mode, include_self, options)
    return model.kneighbors_graph(queries, n_neighbors, mode)


def radius_neighbors_graph(
    X: Any,
    radius: float,
    *,
    mode: str = "connectivity",
    include_self: bool | str = False,
    **options: Any,
) -> Any:
    """Return a sparse matrix (rows, rows) that links each row of `X` to those within `radius`."""
    model, queries = _model_and_queries(X, mode, include_self, options)
    return model.radius_neighbors_graph(queries, radius, mode)


def _model_and_queries(
    X: Any, mode: str, include_self: bool | str, options: dict[str, Any]
) -> tuple[NearestNeighbors, Any]:
    """Return a model of `X`, which may itself be a model, and the queries for its graph."""
    if isinstance(X, Model):
        fitted_with = {name: getattr(X, name) for name in ("metric", "p", "metric_params")}
        for name in fitted_with.keys() & options.keys():
            if options[name] != fitted_with[name]:
                raise InputError(
                    f"{name} is {options[name]!r}, but the model has {fitted_with[name]!r}; "
                    "leave it out, or pass the rows in place of the model."
                )
        options = fitted_with | options
    model = NearestNeighbors(**options).fit(X)
    if include_self == "auto":
        include_self = mode == "connectivity"
    if not include_self:
        return model, None
    data = model._training["X"]
    return model, data.matrix if isinstance(data, SparseRows) else data[:]


def _check_mode(mode: str) -> None:
    if mode not in ("connectivity", "distance"):
        raise InputError(f"mode is {mode!r}; use 'connectivity' or 'distance'.")


def _as_graph(blocks: list[Matches], n_rows: int, mode: str) -> Any:
    from scipy.sparse import csr_matrix  # only those who ask for a sparse matrix load scipy

    counts = np.concatenate([found.counts() for found in blocks])
    rows = np.concatenate([found.rows for found in blocks])
    distances = np.concatenate([found.distances for found in blocks])
    values = distances if mode == "distance" else np.ones(len(rows))
    return csr_matrix((values, rows, np.append(0, counts.cumsum())), shape=(len(counts), n_rows))
