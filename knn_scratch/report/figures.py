"""Choose the report's figures, draw those that show images, and turn them all into PNG."""

import io
import warnings
from collections.abc import Iterator

import matplotlib.style
import numpy as np
from matplotlib.figure import Figure
from matplotlib.font_manager import get_font_names

from knn_scratch import plots
from knn_scratch.core.explanation import Explanation
from knn_scratch.datasets import Dataset
from knn_scratch.report import charts
from knn_scratch.study.baseline import Results

# For labels in scripts that matplotlib's own font lacks: from Windows, macOS and Linux.
MORE_FONTS = {"Microsoft YaHei", "Malgun Gothic", "Arial Unicode MS", "Noto Sans CJK JP"}
SAMPLE_CLASSES, SAMPLE_ROWS = 10, 3


def as_png(results: Results, dataset: Dataset) -> dict[str, bytes]:
    """Return each figure by name. They look the same whatever the user's matplotlib settings."""
    fonts = ["DejaVu Sans", *sorted(MORE_FONTS.intersection(get_font_names()))]
    pictures = {}
    with matplotlib.style.context(["default", {"font.family": fonts}]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the tables give the labels too
        for name, figure in _figures(results, dataset):
            figure.savefig(buffer := io.BytesIO(), format="png", dpi=150)
            pictures[name] = buffer.getvalue()
    return pictures


def _figures(results: Results, dataset: Dataset) -> Iterator[tuple[str, Figure]]:
    for name, draw, height in charts.charts_for(results):
        figure = Figure((6.4, height), layout="constrained")
        draw(results, figure.subplots())
        yield name, figure
    if dataset.image_shape and not results["regression"]:
        yield "sample", _sample(dataset)
        cases = {"confused": results["confusions"]["examples"]} | results["certainty"]["examples"]
        for name, examples in cases.items():
            if examples:
                yield name.replace("_", "-"), _beside_neighbors(examples, dataset)


def _sample(dataset: Dataset) -> Figure:
    """Show the first few training images of each class, a class to a column."""
    classes, sizes = np.unique(dataset.train_labels, return_counts=True)
    classes, depth = classes[:SAMPLE_CLASSES], min(SAMPLE_ROWS, sizes[:SAMPLE_CLASSES].min())
    rows = np.ravel([np.flatnonzero(dataset.train_labels == c)[:depth] for c in classes], "F")
    figure = Figure((6.4, 1.4 * depth * min(1, 6.4 / len(classes))), layout="constrained")
    images, labels = dataset.train_data[rows], dataset.train_labels[rows]
    shape = dataset.image_shape
    plots.digits(images, labels, columns=len(classes), shape=shape, ax=figure.subplots())
    return figure


def _beside_neighbors(examples: list[Results], dataset: Dataset) -> Figure:
    figure = Figure((6.4, 1.9 * len(examples)), layout="constrained")
    for example, (ax,) in zip(examples, figure.subplots(len(examples), squeeze=False), strict=True):
        explanation = Explanation(
            example["predicted"],
            rows=np.array(example["neighbors"]),
            distances=np.array(example["distances"]),
            weights=np.ones(len(example["neighbors"])),
            labels=np.array(example["labels"], object),
            tie_rule="smallest" if example["tied"] else None,
        )
        query, truth = dataset.test_data[example["row"]], example["actual"]
        data, shape = dataset.train_data, dataset.image_shape
        plots.neighbors(query, data, explanation, truth=truth, most=5, shape=shape, ax=ax)
    return figure
