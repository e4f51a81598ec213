"""The classifier that follows a recipe."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from knn_scratch.core import search, validation, voting
from knn_scratch.core.estimators import KNeighborsClassifier
from knn_scratch.core.matches import Neighbors
from knn_scratch.core.search.parallel import CACHE_CELLS, chunks, for_each, single_threaded_blas
from knn_scratch.errors import InputError
from knn_scratch.images import pixels
from knn_scratch.recipes.catalog import RECIPES
from knn_scratch.recipes.recipe import Recipe


class RecipeClassifier(KNeighborsClassifier):
    """Label images, one per row, by a `Recipe` or by the name of one of the `RECIPES`.

    With no `image_shape`, the images are square. The methods are those of `KNeighborsClassifier`.

    >>> bar, slash = np.zeros((8, 8)), np.eye(8)[::-1]
    >>> bar[4] = 1
    >>> model = RecipeClassifier("best").fit([bar.ravel(), slash.ravel()], ["-", "/"])
    >>> model.predict([np.roll(bar, -2, axis=0).ravel()]).tolist()
    ['-']
    """

    def __init__(
        self, recipe: str | Recipe = "best", image_shape: tuple[int, ...] | None = None
    ) -> None:
        self.recipe, self.image_shape = recipe, image_shape

    def predict(self, X: ArrayLike | None) -> np.ndarray:
        """Return a label (queries,) for each image in `X` (queries, pixels)."""
        found = self._nearest(X, self.n_neighbors, only_disputed=True).as_matches()
        return self._labels(voting.winners(found, self._codes, len(self.classes_), self.weights))

    def _remember(self, X: ArrayLike, data: np.ndarray) -> None:
        recipe = RECIPES.get(self.recipe) if isinstance(self.recipe, str) else self.recipe
        if not isinstance(recipe, Recipe):
            raise InputError(f"recipe is {self.recipe!r}; use one of {', '.join(RECIPES)}.")
        self._shape = pixels.as_image_shape(self.image_shape, data.shape[1])
        self._dark_ink = pixels.has_dark_ink(data.reshape(-1, *self._shape))
        self._recipe, self.weights = recipe, recipe.weights
        self.n_neighbors = min(recipe.k, len(data))
        self._images, sketches = self._prepared(data)
        self._index = search.Index(search.snapshot(data) if sketches is data else sketches)
        self.n_samples_fit_, self.n_features_in_ = data.shape
        self._columns = validation.column_names(X)

    def _prepared(self, data: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the images (n, height, width) to measure, and the rows (n, features) to search."""
        prepare, sketch = self._recipe.prepare, self._recipe.sketch
        if not (prepare or sketch or self._recipe.measure):
            return np.empty(0), data

        def redraw(images: np.ndarray) -> np.ndarray:
            ink = pixels.as_ink(images, self._dark_ink)
            return pixels.as_bytes(prepare(ink) if prepare else ink)

        images = _as_bytes_in_parts(redraw, data.reshape(-1, *self._shape))
        sketches = _as_bytes_in_parts(sketch, images) if sketch else images
        return images, sketches.reshape(len(data), -1)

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
            distances, rows = shortlist(min(max(k, self._recipe.shortlist), n_rows))

        def remeasure(part: slice) -> int:
            for query in range(part.start, part.stop):
                # A shortlist of one class gives the same verdict in any order.
                if not only_disputed or np.ptp(self._codes[rows[query]]):
                    distances[query] = measure(images[query], self._images[rows[query]])
            return len(rows[part])

        _in_parts(remeasure, len(rows), 16)
        return Neighbors(distances, rows).as_matches().in_order(k).as_neighbors()


def _as_bytes_in_parts(step: Callable[[np.ndarray], np.ndarray], images: np.ndarray) -> np.ndarray:
    """Apply `step` to a few images at a time, on all cores."""
    results = np.empty((len(images), *step(images[:1]).shape[1:]), np.uint8)

    def apply(part: slice) -> None:
        results[part] = step(images[part])

    _in_parts(apply, len(images), 2 * CACHE_CELLS // images[0].size)
    return results


def _in_parts(work: Callable[[slice], int | None], total: int, size: int) -> None:
    with single_threaded_blas():  # even for one part: BLAS rounds differently on several threads
        for_each(work, list(chunks(total, size)))
