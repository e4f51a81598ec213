"""Score one recipe after another on the same images, from the simplest to the best."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from knn_scratch.datasets import Dataset
from knn_scratch.recipes import RECIPES, Published, RecipeClassifier
from knn_scratch.study.evaluation import evaluate


@dataclass(frozen=True)
class Rung:
    """One recipe's result. `published` is for the whole data set of that name, if known."""

    name: str
    errors: int
    total: int
    seconds: float
    approximate: bool
    published: Published | None


def climb(dataset: Dataset, names: Iterable[str] = tuple(RECIPES)) -> Iterator[Rung]:
    """Fit and score each named recipe; each reports progress once per test image."""
    for name in names:
        result = evaluate(RecipeClassifier(name, dataset.image_shape), dataset)
        recipe = RECIPES[name]
        published = recipe.published.get(dataset.name)
        yield Rung(name, result.errors, result.total, result.seconds, recipe.approximate, published)
