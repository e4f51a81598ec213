"""Check a recipe's settings by leave-one-out on the training images. No test image is scored.

    python comparisons/tune_recipes.py best
    python comparisons/tune_recipes.py tangent k shortlist --data usps

One setting changes at a time. To save time only the hard rows are scored: those with another
label among their nearest few. A change is worth making if it mends clearly more than it breaks.
results/tune_recipes.txt holds the output for every recipe, on mnist and on usps.
"""

from dataclasses import replace
from functools import partial

import click
import numpy as np

from knn_scratch import datasets
from knn_scratch.cli import common
from knn_scratch.core import voting
from knn_scratch.core.matches import Neighbors
from knn_scratch.images.tangent import tangent_distances
from knn_scratch.recipes import RECIPES, Recipe, RecipeClassifier
from knn_scratch.recipes.catalog import upright

NEAREST_FEW = 5
VOTE = {"k": [1, 3, 5, 10, 15, 25], "weights": ["uniform", "distance"]}
BLUR = {"prepare.sigma": [0.3, 0.9]}
SIZE = {"prepare.spread": [5.4, 7.0], "prepare.widening": [0, 1]}
# The values to try for each recipe.
# "measure.reach" is the argument `reach` of the recipe's function `measure`.
CHOICES = {
    "plain": {"k": [1, 5, 10]},
    "deskew": VOTE | BLUR,
    "shifts": VOTE | BLUR | {"shortlist": [16, 64], "measure.reach": [2]},
    "tangent": {
        **VOTE,
        "prepare": [upright],
        "measure": [tangent_distances],
        "shortlist": [32, 128],
        "measure.smoothing": [0.5, 1.5],
        "measure.stiffness": [0.01, 0.2],
    },
    "distortion": {
        **VOTE,
        "prepare": [upright],
        "sketch": [None],
        "shortlist": [32, 128],
        "measure.reach": [2, 4],
        "measure.step": [3],
        "measure.context": [0.4, 0.8],
    },
    "best": {
        **VOTE,
        **SIZE,
        "sketch.sigma": [1.4, 2.3],
        "shortlist": [64, 256],
        "measure.reach": [2, 4],
        "measure.step": [2, 4],
        "measure.context": [0.5, 1.2],
    },
}


def changed(recipe: Recipe, setting: str, value: object) -> Recipe:
    """Return `recipe` with one setting changed."""
    field, _, argument = setting.partition(".")
    if argument:
        value = partial(getattr(recipe, field), **{argument: value})
    return replace(recipe, **{field: value})


def fitted(recipe: Recipe, dataset: datasets.Dataset) -> RecipeClassifier:
    """Return a classifier that knows all the training images."""
    model = RecipeClassifier(recipe, dataset.image_shape)
    return model.fit(dataset.train_data, dataset.train_labels)


def hard_rows(recipe: Recipe, dataset: datasets.Dataset) -> np.ndarray:
    """Return the training rows that have another label near the top of their shortlist."""
    _, nearest = fitted(replace(recipe, measure=None), dataset).kneighbors(None, NEAREST_FEW)
    labels = dataset.train_labels
    return np.flatnonzero((labels[nearest] != labels[:, None]).any(axis=1))


def others(recipe: Recipe, dataset: datasets.Dataset, rows: np.ndarray) -> Neighbors:
    """Return the neighbors of these training rows, with each row itself moved to the end."""
    found = fitted(recipe, dataset).kneighbors(dataset.train_data[rows], max(VOTE["k"]) + 1)
    order = (found[1] == rows[:, None]).argsort(axis=1, stable=True)
    return Neighbors(*(np.take_along_axis(table, order, axis=1) for table in found))


@click.command(help=__doc__.replace("    python", "\b\n    python", 1))
@click.argument("name", type=click.Choice(list(CHOICES)))
@click.argument("settings", nargs=-1)
@click.option("--data", default="mnist", show_default=True)
@common.train_rows_option
def main(name: str, settings: tuple[str, ...], data: str, train_rows: int | None) -> None:
    """Print the errors that each change of a setting leads to."""
    recipe, choices = RECIPES[name], CHOICES[name]
    if not set(settings) <= set(choices):
        raise click.UsageError(f"The settings of {name} are {', '.join(choices)}.")
    dataset = datasets.load(data).sample(train_rows)
    classes, codes = voting.encode(dataset.train_labels)
    rows = hard_rows(recipe, dataset)

    def mistakes(recipe: Recipe, found: Neighbors) -> np.ndarray:
        voters = found.first(recipe.k).as_matches()
        return voting.winners(voters, codes, len(classes), recipe.weights) != codes[rows]

    found = others(recipe, dataset, rows)
    before = mistakes(recipe, found)
    table = []
    changes = [(setting, value) for setting in settings or choices for value in choices[setting]]
    for setting, value in common.each_with_progress("Trying", changes):
        variant = changed(recipe, setting, value)
        after = mistakes(variant, found if setting in VOTE else others(variant, dataset, rows))
        mended, broken = (before > after).sum(), (before < after).sum()
        table.append([setting, getattr(value, "__name__", str(value)), after.sum(), mended, broken])
    click.echo(f"{name} on {dataset.name}: {before.sum()} errors in {len(rows):,} hard rows\n")
    headers = ["setting", "value", "errors", "mended", "broken"]
    common.print_table(headers, table, ["left"] + ["right"] * 4)


if __name__ == "__main__":
    main()
