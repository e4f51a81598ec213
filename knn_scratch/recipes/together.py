"""Run several recipes on the same images, and do the work that they share only once."""

import time
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np

from knn_scratch.core import parallel, search, voting
from knn_scratch.core.matches import Neighbors
from knn_scratch.images import pixels
from knn_scratch.recipes import stages
from knn_scratch.recipes.recipe import Recipe


class Timed(NamedTuple):
    """A stage's result, and the seconds that it and the stages before it took."""

    result: Any
    seconds: float

    def then(self, stage: Callable[[Any], Any]) -> "Timed":
        """Pass the result on to the next `stage`."""
        start = time.perf_counter()
        return Timed(stage(self.result), self.seconds + time.perf_counter() - start)


def predict_with_each(
    recipes: Sequence[Recipe],
    train: np.ndarray,
    codes: np.ndarray,
    test: np.ndarray,
    image_shape: tuple[int, ...] | None,
    searched: Timed | None = None,
) -> Iterator[Timed]:
    """Yield the classes (test rows,) that a `RecipeClassifier` with each recipe would predict.

    `codes` (rows,) numbers the classes of `train` (rows, pixels). Each recipe's seconds include
    the stages that it shares. `searched` may hold the `Neighbors` of the pixels as they are.
    """
    shape = pixels.as_image_shape(image_shape, train.shape[1])
    raw = Timed([part.reshape(-1, *shape) for part in (train, test)], 0)
    dark_ink = pixels.has_dark_ink(raw.result[0])

    @cache
    def images(prepare: stages.Step | None) -> Timed:
        return raw.then(lambda parts: [stages.redrawn(prepare, part, dark_ink) for part in parts])

    @cache
    def shortlists(prepare: stages.Step | None, sketch: stages.Step | None) -> Timed:
        # Each shorter shortlist is the start of the longest.
        sharing = [each for each in recipes if (each.prepare, each.sketch) == (prepare, sketch)]
        longest = max(map(shortlist_length, sharing))

        def find(parts: list[np.ndarray]) -> Neighbors:
            rows, queries = (stages.sketched(sketch, part) for part in parts)
            return _search(rows, queries, longest)

        return images(prepare).then(find)

    def shortlist_length(recipe: Recipe) -> int:
        return min(len(train), max(recipe.k, recipe.shortlist))

    def found_for(recipe: Recipe) -> Timed:
        if recipe.prepare or recipe.sketch or recipe.measure:
            return shortlists(recipe.prepare, recipe.sketch)
        length = shortlist_length(recipe)
        if searched and searched.result.rows.shape[1] >= length:
            return searched
        return raw.then(lambda _: _search(train, test, length))

    def predict(recipe: Recipe, found: Neighbors) -> np.ndarray:
        k = min(recipe.k, len(train))
        if recipe.measure:
            known, queries = images(recipe.prepare).result
            found = found.first(shortlist_length(recipe))
            found = stages.measured(recipe.measure, found, queries, known, k, codes)
        else:
            parallel.report(len(test))
        matches = found.first(k).as_matches()
        return voting.winners(matches, codes, int(codes.max()) + 1, recipe.weights)

    for recipe in recipes:
        yield found_for(recipe).then(partial(predict, recipe))


def _search(rows: np.ndarray, queries: np.ndarray, k: int) -> Neighbors:
    with search.reporting_progress(lambda _: None):  # a query counts once for each recipe
        return search.Index(rows).nearest(queries, k)
