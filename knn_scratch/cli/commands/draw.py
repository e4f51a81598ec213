"""`knn draw`."""

from typing import Any

import click

from knn_scratch.cli import common, model
from knn_scratch.datasets import Dataset
from knn_scratch.errors import InputError

WARM_UP = 500  # queries; after this many the search has built all that it ever will


@click.command(epilog=common.DATA_HELP)
@common.with_dataset
@model.options
def draw(dataset: Dataset, **choices: Any) -> None:
    """Draw a digit in a window; see its nearest training images.

    Unless an option says otherwise, this uses the recipe "best".
    """
    from knn_scratch.images.photo import Conventions
    from knn_scratch.playground import sketchpad, window  # imports matplotlib

    settings, shape = model.Settings(**choices), dataset.image_shape
    conventions = dataset.conventions or (shape and Conventions.of(dataset.train_data, shape))
    if not conventions or conventions.size is None or settings.regression:
        raise InputError(
            f"knn draw needs classes of handwriting, which {dataset.name} is not; try mnist."
        )
    if not any(map(model.was_given, [*model.NAMES, "scale"])):
        settings.recipe = "best"
    instead = "draw in any program, save a picture, and run `knn predict mnist PICTURE.png`"
    figure = window.new_figure("knn draw", (11, 4.5), instead)
    classifier = settings.build(dataset).fit(dataset.train_data, dataset.train_labels)
    classifier.predict(dataset.train_data[:WARM_UP])
    common.print_lines(settings.lines())
    _alive = sketchpad.Sketchpad(figure, classifier, dataset, conventions)  # held only weakly
    window.show()
