"""Score one recipe after another on the same images, from the simplest to the best."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from knn_scratch.core import validation, voting
from knn_scratch.datasets import Dataset
from knn_scratch.errors import InputError
from knn_scratch.recipes import RECIPES, Published
from knn_scratch.recipes.together import Timed, predict_with_each
from knn_scratch.study.evaluation import Evaluation


@dataclass(frozen=True)
class Rung:
    """One recipe's result. `published` is for the whole data set of that name, if known."""

    name: str
    errors: int
    total: int
    seconds: float
    approximate: bool
    published: Published | None


def climb(
    dataset: Dataset, names: Iterable[str] = tuple(RECIPES), searched: Timed | None = None
) -> Iterator[Rung]:
    """Score each named recipe; each reports progress once per test image.

    `searched` may hold the test images' Euclidean neighbors, if those are already known.
    """
    names = list(names)
    if unknown := set(names) - set(RECIPES):
        raise InputError(f"recipe is {min(unknown)!r}; use one of {', '.join(RECIPES)}.")
    train = validation.as_matrix(dataset.train_data, "train_data")
    test = validation.as_queries(dataset.test_data, "test_data", train.shape[1])
    classes, codes = voting.encode(validation.as_labels(dataset.train_labels, "labels", len(train)))
    recipes = [RECIPES[name] for name in names]
    results = predict_with_each(recipes, train, codes, test, dataset.image_shape, searched)
    for name, recipe, (winners, seconds) in zip(names, recipes, results, strict=True):
        result = Evaluation(dataset.test_labels, classes[winners], seconds)
        published = recipe.published.get(dataset.name)
        yield Rung(name, result.errors, result.total, seconds, recipe.approximate, published)
