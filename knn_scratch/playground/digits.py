"""Read a drawn digit with two models, and show each one's vote and nearest images."""

import base64
from collections.abc import Sequence
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from knn_scratch.core.estimators import KNeighborsClassifier
from knn_scratch.errors import InputError
from knn_scratch.images.conventions import Conventions, ink_of
from knn_scratch.recipes import RECIPES, RecipeClassifier

if TYPE_CHECKING:
    from knn_scratch.datasets import Dataset

PLAIN_K = 5
MOST_SHOWN = 15  # neighbors for each model
WARM_UP = 500  # queries; after this many the search has built all that it ever will
PACKED = ("name", "image_shape", "train_data", "train_labels", "test_data", "test_labels")


class DigitReader:
    """Plain k-NN and the recipe "best", fitted to `dataset`, whose test rows serve as examples.

    A `model` that is given takes the place of the one of its own kind.
    """

    def __init__(self, dataset: "Dataset", model: Any = None) -> None:
        self.dataset, self.conventions = dataset, conventions_of(dataset)
        plain = KNeighborsClassifier(min(PLAIN_K, len(dataset.train_data)))
        recipe = RecipeClassifier("best", self.conventions.shape)
        if isinstance(model, RecipeClassifier):
            recipe = model
        elif model is not None:
            plain = model
        self.train_images = _unscaled(dataset, dataset.train_data)
        self.plain = plain.fit(dataset.train_data, dataset.train_labels)
        self.recipe = recipe.fit(self.train_images, dataset.train_labels)

    def warmed_up(self) -> Self:
        """Let the searches prepare now. With many images, that makes each answer much quicker."""
        self.plain.predict(self.dataset.train_data[:WARM_UP])
        self.recipe.predict(self.train_images[:WARM_UP])
        return self

    def describe(self) -> dict[str, Any]:
        """Return what the page needs to know before the first drawing."""
        return {
            "name": self.dataset.name,
            "shape": list(self.conventions.shape),
            "n_train": len(self.dataset.train_data),
            "n_examples": len(self.dataset.test_data),
            "models": [_describe(self.plain), _describe(self.recipe)],
        }

    def read_strokes(self, strokes: Sequence[np.ndarray]) -> dict[str, Any]:
        """Read pen `strokes`, each (points, 2) with y growing downward."""
        return self._read(self.conventions.place(ink_of(strokes)))

    def read_example(self, row: int) -> dict[str, Any]:
        """Read a test image, and tell its true label."""
        image = _unscaled(self.dataset, self.dataset.test_data[row])
        return self._read(image) | {"label": str(self.dataset.test_labels[row])}

    def _read(self, image: np.ndarray) -> dict[str, Any]:
        scaler = self.dataset.scaler
        scaled = scaler.transform(image[None]) if scaler else image
        votes = [self._vote(self.plain, scaled), self._vote(self.recipe, image)]
        return {"seen": self._picture(image), "votes": votes}

    def _vote(self, model: Any, query: np.ndarray) -> dict[str, Any]:
        found = model.explain(query)
        shown = found.rows[:MOST_SHOWN]
        return {
            "prediction": str(found.prediction),
            "tied": found.tie_rule is not None,
            "tally": [[str(label), weight] for label, weight in found.tally.items()],
            "weights": found.weights.tolist(),
            "rows": shown.tolist(),
            "labels": [str(label) for label in found.labels[:MOST_SHOWN]],
            "distances": found.distances[:MOST_SHOWN].tolist(),
            "pictures": [self._picture(self.train_images[row]) for row in shown],
        }

    def _picture(self, row: np.ndarray) -> str:
        """Return a byte for each pixel, from 0 for paper to 255 for ink, in base 64."""
        paper, ink = self.conventions.paper, self.conventions.ink
        levels = np.round(255 * (row.astype(np.float64) - paper) / (ink - paper)).clip(0, 255)
        return base64.b64encode(levels.astype(np.uint8).tobytes()).decode()


def conventions_of(dataset: "Dataset") -> Conventions:
    """Return how `dataset` draws its characters, or refuse it if it holds none."""
    shape = dataset.image_shape
    conventions = shape and Conventions.of(_unscaled(dataset, dataset.train_data), shape)
    if not conventions or conventions.size is None:
        raise InputError(
            f"A drawing can be compared only with handwriting, which {dataset.name} is not; "
            "try mnist."
        )
    return conventions


def pack(dataset: "Dataset") -> dict[str, Any]:
    """Return the parts of `dataset` that a reader needs, to be saved as an .npz file."""
    return {name: getattr(dataset, name) for name in PACKED}


def unpack(path: str) -> Any:
    """Open such a file as a stand-in for the `Dataset`, whose package needs more than numpy."""
    with np.load(path) as file:
        parts = {name: file[name] for name in PACKED}
    plain_values = {
        "name": parts["name"].item(),
        "image_shape": tuple(parts["image_shape"].tolist()),
    }
    return SimpleNamespace(**parts | plain_values, scaler=None)


def _unscaled(dataset: "Dataset", rows: np.ndarray) -> np.ndarray:
    """Return `rows` as pictures again. Only plain k-NN uses pixels that were scaled one by one."""
    return dataset.scaler.restore(rows) if dataset.scaler else rows


def _describe(model: Any) -> dict[str, str]:
    if isinstance(model, RecipeClassifier):
        return {"title": f"Recipe “{model.recipe}”", "summary": RECIPES[str(model.recipe)].summary}
    distance = model.metric.capitalize()
    if model.metric == "minkowski":
        distance = "Euclidean" if model.p == 2 else f"Minkowski (p = {model.p:g})"
    return {
        "title": f"Plain k-NN, k = {model.n_neighbors}",
        "summary": f"{distance} distance between the pixels, with {model.weights} weights.",
    }
