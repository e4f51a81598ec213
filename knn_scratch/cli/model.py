"""The options that choose a model, shared by `knn evaluate` and `knn predict`."""

from dataclasses import dataclass
from typing import Any

import click
from click.core import ParameterSource

from knn_scratch import KNeighborsClassifier, KNeighborsRegressor, choose_k
from knn_scratch.cli import common
from knn_scratch.cli.data import Command
from knn_scratch.core import metrics, voting
from knn_scratch.core.validation import as_neighbor_count
from knn_scratch.datasets import Dataset
from knn_scratch.recipes import RECIPES, RecipeClassifier

FOLDS = 5
# The other metrics need particular data, such as angles or booleans, which scaling would spoil.
METRICS = ("euclidean", "manhattan", "chebyshev", "cosine", "hamming", "minkowski")
METRICS_TRIED = ("euclidean", "manhattan")
NAMES = ("k", "metric", "p", "weights", "recipe", "regression")
# A recipe settles all of these itself, and a mean has no ties.
CONFLICTS = {
    "recipe": ("k", "metric", "p", "weights", "ties", "regression", "scale"),
    "regression": ("ties",),
}


def _count_or_auto(text: str) -> int | str:
    if text != "auto" and not text.removeprefix("-").isdecimal():
        raise click.BadParameter(f"{text!r} is neither an integer nor 'auto'.")
    return text if text == "auto" else int(text)


regression_option = click.option(
    "--regression/--classification", default=None, help="Predict a quantity, or a class."
)
_OPTIONS = [
    click.option(
        "-k",
        "--k",
        type=_count_or_auto,
        default="5",
        metavar="N|auto",
        show_default=True,
        help="How many neighbors vote; auto cross-validates on the training rows. "
        "Except for images, it also chooses the metric and weights that you do not give.",
    ),
    click.option("--metric", type=click.Choice(METRICS), help="[default: euclidean]"),
    click.option("-p", type=float, help="The power of the Minkowski metric."),
    click.option("--weights", type=click.Choice(voting.WEIGHTS), help="[default: uniform]"),
    click.option(
        "--recipe", type=click.Choice(list(RECIPES)), help="A ready-made method for handwriting."
    ),
    regression_option,
]


def options(command: Command) -> Command:
    """Add the options that `Settings` takes."""
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def was_given(option: str) -> bool:
    """Return whether the user typed this option."""
    return click.get_current_context().get_parameter_source(option) is ParameterSource.COMMANDLINE


@dataclass
class Settings:
    """The options as given. `build` settles what "auto" leaves open, and sets `validated`."""

    k: int | str
    metric: str | None
    p: float | None
    weights: str | None
    recipe: str | None
    regression: bool | None
    ties: str = "smallest"
    validated: float | None = None

    def __post_init__(self) -> None:
        for option, others in CONFLICTS.items():
            for other in others if getattr(self, option) else ():
                if was_given(other):
                    dashes = "-" if len(other) == 1 else "--"
                    raise click.UsageError(f"{dashes}{other} does not go with --{option}.")
        if self.p is not None and self.metric not in (None, "minkowski"):
            raise click.UsageError(f"-p applies only to the minkowski metric, not {self.metric}.")

    def build(self, dataset: Dataset, seed: int = 0) -> Any:
        """Return the model for `dataset`, not yet fitted."""
        if self.recipe:
            if dataset.image_shape is None:
                raise click.UsageError(f"Recipes are for images, which {dataset.name} is not.")
            return RecipeClassifier(self.recipe, dataset.image_shape)
        if self.k == "auto":
            self._choose(dataset, seed)
        k = as_neighbor_count(self.k, "k", len(dataset.train_data))
        shared: dict[str, Any] = {"weights": self.weights or "uniform"} | self._distance
        if self.regression:
            return KNeighborsRegressor(k, **shared)
        return KNeighborsClassifier(k, ties=self.ties, **shared)

    def as_json(self) -> dict[str, Any]:
        """Return the settings that apply."""
        if self.recipe:
            recipe = RECIPES[self.recipe]
            return {"recipe": self.recipe, "k": recipe.k, "approximate": recipe.approximate}
        shared = {
            "k": self.k,
            "metric": metrics.resolve(**self._distance).name,
            "weights": self.weights or "uniform",
        }
        vote = {"ties": self.ties, "validation_accuracy": self.validated}
        return shared | {"validation_r2": self.validated} if self.regression else shared | vote

    def lines(self) -> dict[str, str]:
        """Return the same in words, by heading."""
        if self.recipe:
            recipe = RECIPES[self.recipe]
            search = "approximate: only a shortlist is measured" if recipe.approximate else "exact"
            return {"Recipe": f"{self.recipe}: {recipe.summary}", "Search": search}
        verdict = "their mean" if self.regression else f"ties to the {self.ties} label"
        lines = {
            "Model": "k = {k}, {metric}, {weights} weights, ".format(**self.as_json()) + verdict
        }
        if self.validated is not None:
            how = f"by {FOLDS}-fold cross-validation on the training rows"
            score = (
                f"R squared {self.validated:.3f}" if self.regression else f"{self.validated:.2%}"
            )
            lines["Chosen"] = f"{how}: {score}"
        return lines

    def _choose(self, dataset: Dataset, seed: int) -> None:
        """Take the settings that do best on the training rows; among equals, the plainest."""
        # Between images, the Manhattan distance takes many times as long and does no better.
        is_table = dataset.image_shape is None
        metric_is_open = is_table and self.metric is None and self.p is None
        tried = METRICS_TRIED if metric_is_open else (self.metric or "minkowski",)
        weightings = (
            voting.WEIGHTS if is_table and not self.weights else [self.weights or "uniform"]
        )
        with common.progress_bar("Choosing k", len(tried) * len(dataset.train_data)):
            best = {
                metric: choose_k(
                    dataset.train_data,
                    dataset.train_labels,
                    folds=FOLDS,
                    weights=weightings,
                    metric=metric,
                    p=self._distance["p"],
                    ties=self.ties,
                    seed=seed,
                    regression=dataset.regression,
                    groups=dataset.groups,
                ).best
                for metric in tried
            }
        self.metric = max(best, key=lambda metric: best[metric][-1])
        self.k, self.weights, self.validated = best[self.metric]

    @property
    def _distance(self) -> dict[str, Any]:
        return {"metric": self.metric or "minkowski", "p": 2 if self.p is None else self.p}
