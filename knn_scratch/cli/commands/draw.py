"""`knn draw`."""

from typing import Any

import click

from knn_scratch.cli import common, model, serving
from knn_scratch.datasets import Dataset


@click.command(epilog=common.DATA_HELP)
@common.with_dataset
@model.options
@serving.port_option
@serving.no_browser_option
def draw(dataset: Dataset, port: int, no_browser: bool, **choices: Any) -> None:
    """Draw a digit in a browser tab; see its nearest training images.

    Plain k-NN and the recipe "best" answer side by side. --recipe chooses another recipe,
    and the other model options change the plain k-NN.
    """
    from knn_scratch.playground import digits, samples

    settings = model.Settings(**choices)
    if settings.regression:
        raise click.UsageError("knn draw reads classes of handwriting; leave out --regression.")
    digits.conventions_of(dataset)  # refuse other data before any work is done on them
    is_chosen = any(map(model.was_given, model.NAMES))
    reader = digits.DigitReader(dataset, settings.build(dataset) if is_chosen else None).warmed_up()
    page = {"tab": "digits", "scene": samples.make("blobs").as_json()}
    serving.serve(
        page, lambda: reader, port, no_browser, lines=settings.lines() if is_chosen else {}
    )
