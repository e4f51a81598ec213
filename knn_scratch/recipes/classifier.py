"""The classifier that follows a recipe."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from knn_scratch import search, validation, voting
from knn_scratch.errors import InputError
from knn_scratch.estimators.conventions import Estimator
from knn_scratch.images import pixels
from knn_scratch.matches import Neighbors
from knn_scratch.recipes.catalog import RECIPES
from knn_scratch.search.parallel import chunks, for_each


@dataclass(eq=False, repr=False)
class RecipeClassifier(Estimator):
    """Label images, one per row, by one of the `RECIPES`. With no `image_shape` they are square."""

    _kind = "classifier"
    recipe: str = "best"
    image_shape: tuple[int, ...] | None = None

    def fit(self, X: ArrayLike, y: Any) -> Self:
        """Prepare and keep the images `X` (rows, pixels) and their labels `y` (rows,)."""
        if self.recipe not in RECIPES:
            raise InputError(f"recipe is {self.recipe!r}; use one of {', '.join(RECIPES)}.")
        data = validation.as_matrix(X, "X")
        self._shape = pixels.as_image_shape(self.image_shape, data.shape[1])
        self.classes_, self._codes = voting.encode(validation.as_labels(y, "y", len(data)))
        self._recipe = RECIPES[self.recipe]
        self._dark_ink = pixels.has_dark_ink(data.reshape(-1, *self._shape))
        self._images = self._prepared(data)
        self._index = search.Index(search.snapshot(self._images.reshape(len(data), -1)))
        self.n_samples_fit_, self.n_features_in_ = data.shape
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Return a label (queries,) for each image in `X` (queries, pixels)."""
        found = self._nearest(X, None, True).as_matches()
        weights = self._recipe.weights
        return np.asarray(
            self.classes_[voting.winners(found, self._codes, len(self.classes_), weights)]
        )

    def score(self, X: ArrayLike, y: Any) -> float:
        """Return the share of images in `X` that get their label in `y`."""
        predicted = self.predict(X)
        return float(np.mean(predicted == validation.as_labels(y, "y", len(predicted))))

    def kneighbors(
        self, X: ArrayLike, n_neighbors: int | None = None, return_distance: bool = True
    ) -> Any:
        """Return the recipe's distances and row numbers, each (queries, k)."""
        found = self._nearest(X, n_neighbors, False)
        return tuple(found) if return_distance else found.rows

    def _prepared(self, data: np.ndarray) -> np.ndarray:
        images, prepare = data.reshape(-1, *self._shape), self._recipe.prepare
        if prepare is None:
            return images
        parts = chunks(len(images), 128)
        return np.concatenate([prepare(pixels.as_ink(images[p], self._dark_ink)) for p in parts])

    def _nearest(self, X: ArrayLike, k: int | None, only_vote: bool) -> Neighbors:
        if not hasattr(self, "_index"):
            raise self._not_fitted()
        recipe, n_rows = self._recipe, self.n_samples_fit_
        k = validation.as_neighbor_count(
            min(recipe.k, n_rows) if k is None else k, "n_neighbors", n_rows
        )
        queries = self._prepared(validation.as_queries(X, "X", self.n_features_in_, "the recipe"))
        flat, measure = queries.reshape(len(queries), -1), recipe.measure
        if measure is None:
            return self._index.nearest(flat, k)
        with search.reporting_progress(lambda _: None):
            found = self._index.nearest(flat, min(max(k, recipe.shortlist), n_rows))

        def rerank(part: slice) -> int:
            for query, distances, rows in zip(
                queries[part], found.distances[part], found.rows[part], strict=True
            ):
                if not only_vote or np.ptp(self._codes[rows]):
                    distances[:] = measure(query, self._images[rows])
            return part.stop - part.start

        for_each(rerank, list(chunks(len(queries), 64)))
        return found.as_matches().in_order(k).as_neighbors()
