"""Several queries and their neighbors on one page."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from knn_scratch import plots
from knn_scratch.datasets import Dataset
from knn_scratch.errors import InputError

FORMATS = (".png", ".pdf", ".svg", ".jpg")


def save(
    model: Any, dataset: Dataset, queries: np.ndarray, names: Sequence[str], path: Path
) -> None:
    """Draw each of `queries` (queries, features) with its neighbors in the fitted `model`."""
    if path.suffix.lower() not in FORMATS:
        raise InputError(f"Cannot draw to {path.name}; end its name in {', '.join(FORMATS)}.")
    if not hasattr(model, "classes_") or not (dataset.image_shape or queries.shape[1] == 2):
        raise InputError(
            "Only votes among images, or among rows of two features, can be drawn; "
            "--explain lists the neighbors of any query."
        )
    explanations = [model.explain(query) for query in queries]
    if dataset.image_shape:
        columns, width, height = 1, max(6, min(len(explanations[0].rows), 9) + 1.5), 2.1
    else:
        columns, width, height = min(len(queries), 3), 5.5, 4.5
    rows = math.ceil(len(queries) / columns)
    figure = Figure((columns * width, rows * height), layout="constrained")
    panels = figure.subfigures(rows, columns, squeeze=False).flat
    for panel, query, name, explanation in zip(panels, queries, names, explanations, strict=False):
        panel.suptitle(plots.as_text(name, 50), fontweight="bold")
        ax = panel.subplots()
        if dataset.image_shape:
            plots.neighbors(
                query, dataset.train_data, explanation, shape=dataset.image_shape, ax=ax
            )
        else:
            plots.vote(dataset.train_data, dataset.train_labels, query, explanation, ax=ax)
            unit = " (scaled)" if dataset.scaler else ""
            across, up = (plots.as_text(each) + unit for each in dataset.feature_names or "xy")
            ax.set(xlabel=across, ylabel=up)
    figure.savefig(path)
