"""The classifier that follows a recipe."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from knn_scratch.core import search, validation, voting
from knn_scratch.core.estimators import KNeighborsClassifier
from knn_scratch.core.matches import Neighbors
from knn_scratch.core.storage import Rows
from knn_scratch.errors import InputError
from knn_scratch.images import pixels
from knn_scratch.recipes import stages
from knn_scratch.recipes.catalog import RECIPES
from knn_scratch.recipes.recipe import Recipe

EUCLIDEAN_SEARCH = {"metric": "euclidean", "p": 2, "metric_params": None, "algorithm": "auto"}


class RecipeClassifier(KNeighborsClassifier):
    """Label images, one per row, by a `Recipe` or by the name of one of the `RECIPES`.

    With no `image_shape`, the images are square. The methods are those of `KNeighborsClassifier`.

    >>> import numpy as np
    >>> bar, slash = np.zeros((8, 8)), np.eye(8)[::-1]
    >>> bar[4] = 1
    >>> model = RecipeClassifier("best").fit([bar.ravel(), slash.ravel()], ["-", "/"])
    >>> model.predict([np.roll(bar, -2, axis=0).ravel()]).tolist()
    ['-']
    """

    __module__ = "knn_scratch.recipes"  # the public name, for pickles
    _DERIVED = (
        *KNeighborsClassifier._DERIVED,
        *("_recipe", "_shape", "_dark_ink", "_images", "weights", "n_neighbors"),
    )

    def __init__(
        self, recipe: str | Recipe = "best", image_shape: tuple[int, ...] | None = None
    ) -> None:
        self.recipe, self.image_shape = recipe, image_shape

    def predict(self, X: ArrayLike | None) -> np.ndarray:
        """Return a label (queries,) for each image in `X` (queries, pixels)."""
        found = self._nearest(X, self.n_neighbors, only_disputed=True).as_matches()
        classes, codes = self._outputs[0]
        return np.asarray(classes[voting.winners(found, codes, len(classes), self.weights)])

    def _checked_training(self, X: ArrayLike) -> dict[str, Any]:
        if not isinstance(self.recipe, Recipe) and self.recipe not in list(RECIPES):
            raise InputError(f"recipe is {self.recipe!r}; use one of {', '.join(RECIPES)}.")
        data = validation.as_matrix(X, "X")
        shape = pixels.as_image_shape(self.image_shape, data.shape[1])
        return {
            "X": search.snapshot(data),
            "columns": validation.column_names(X),
            "recipe": self.recipe,
            "image_shape": shape,
            "dark_ink": bool(pixels.has_dark_ink(data.reshape(-1, *shape))),
            "prepared_shape": None,  # set by `load_model`, if the recipe has already redrawn X
        }

    def _learn(self, training: dict[str, Any]) -> None:
        if len(training["classes_and_codes"]) > 1:
            raise InputError("y has several columns; give each image one label.")
        super()._learn(EUCLIDEAN_SEARCH | training)
        recipe = training["recipe"]
        self._recipe: Recipe = RECIPES[recipe] if isinstance(recipe, str) else recipe
        self._shape, self._dark_ink = training["image_shape"], training["dark_ink"]
        self.weights = self._recipe.weights
        self.n_neighbors = min(self._recipe.k, self.n_samples_fit_)
        self.n_features_in_ = int(np.prod(self._shape))
        self._images, sketches = self._prepared(training["X"], training["prepared_shape"])
        self._index = search.Index(sketches)

    def _prepared(
        self, data: Rows, prepared_shape: tuple[int, ...] | None = None
    ) -> tuple[np.ndarray, Rows]:
        """Return the images (n, height, width) to measure, and the rows (n, features) to search."""
        prepare, sketch = self._recipe.prepare, self._recipe.sketch
        if not (prepare or sketch or self._recipe.measure):
            return np.empty(0), data
        images = data[:].reshape(-1, *(prepared_shape or self._shape))
        images = images if prepared_shape else stages.redrawn(prepare, images, self._dark_ink)
        return images, stages.sketched(sketch, images)

    def _nearest(
        self, X: ArrayLike | None, n_neighbors: int, only_disputed: bool = False
    ) -> Neighbors:
        queries = self._queries(X)
        n_rows = self.n_samples_fit_ - (X is None)
        k = validation.as_neighbor_count(n_neighbors, "n_neighbors", n_rows)
        images, sketches = (self._images, None) if queries is None else self._prepared(queries)

        def shortlist(length: int) -> Neighbors:
            if sketches is None:
                return search.nearest_others(self._index, length)
            return self._index.nearest(sketches, length)

        measure = self._recipe.measure
        if measure is None:
            return shortlist(k)
        with search.reporting_progress(lambda _: None):  # a query counts once it is measured
            found = shortlist(min(max(k, self._recipe.shortlist), n_rows))
        codes = self._outputs[0].codes if only_disputed else None
        return stages.measured(measure, found, images, self._images, k, codes)
