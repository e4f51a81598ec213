"""Several predictions in one file: each page with its digits boxed, then the queries' neighbors."""

import math
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from knn_scratch.errors import InputError
from knn_scratch.plots import pictures, plane, style
from knn_scratch.userdata.arrays import Place

FORMATS = (".png", ".pdf", ".svg", ".jpg")
MOST_DRAWN = 12  # queries that are shown with their neighbors
MOST_PAGES = 4
LONGEST_NAME = 50
# Sizes (width, height) in inches.
STRIP = (8, 1.9)  # an image and its neighbors
PLANE = (5.5, 4.5)  # a point among its neighbors
PLANES_IN_A_ROW = 3
TITLE_HEIGHT = 0.5


def save(
    path: Path,
    model: Any,
    queries: np.ndarray,
    names: Sequence[str],
    train_data: np.ndarray,
    train_labels: np.ndarray,
    *,
    image_shape: tuple[int, ...] | None = None,
    axis_names: Sequence[str] | None = None,
    places: Sequence[Place | None] = (),
) -> None:
    """Draw the first of `queries` (queries, features) with their neighbors in the fitted `model`.

    `places` says where each query is in its picture. Pictures that hold several come first.
    """
    if path.suffix.lower() not in FORMATS:
        raise InputError(f"Cannot draw to {path.name}; end its name in {', '.join(FORMATS)}.")
    if not hasattr(model, "classes_") or not (image_shape or queries.shape[1] == 2):
        raise InputError(
            "Only votes among images, or among rows of two features, can be drawn; "
            "`explain` lists the neighbors of any query."
        )
    count = min(len(queries), MOST_DRAWN)
    columns = 1 if image_shape else min(count, PLANES_IN_A_ROW)
    width, height = STRIP if image_shape else PLANE
    pages = _pages(places)
    heights = [_page_height(page, width) for page in pages]
    heights += [height] * math.ceil(count / columns)
    figure = Figure((columns * width, sum(heights)), layout="constrained")
    panels = iter(figure.subfigures(len(heights), columns, False, height_ratios=heights).flat)

    def next_axes(title: object) -> Axes:
        panel = next(panels)
        panel.suptitle(style.as_text(title, LONGEST_NAME), fontweight="bold")
        ax: Axes = panel.subplots()
        return ax

    for page in pages:
        found = list(page.values())
        _draw_page(found, model.predict(queries[list(page)]), next_axes(found[0].path))
    for query, name in zip(queries[:count], names, strict=False):
        ax, explanation = next_axes(name), model.explain(query)
        if image_shape:
            pictures.neighbors(query, train_data, explanation, shape=image_shape, ax=ax)
        else:
            plane.vote(train_data, train_labels, query, explanation, ax=ax)
            across, up = map(style.as_text, axis_names or "xy")
            ax.set(xlabel=across, ylabel=up)
    figure.savefig(path)


def _pages(places: Sequence[Place | None]) -> list[dict[int, Place]]:
    """Return the first pictures that hold several queries, each as {query's number: its place}."""
    by_path: dict[Path, dict[int, Place]] = defaultdict(dict)
    for number, place in enumerate(places):
        if place:
            by_path[place.path][number] = place
    return [page for page in by_path.values() if len(set(page.values())) > 1][:MOST_PAGES]


def _written_area(places: list[Place]) -> tuple[int, int, int, int]:
    """Return (left, top, right, bottom) around all boxes, with a margin of one character."""
    left, top, right, bottom = np.transpose([place.box for place in places])
    margin = int(np.median(bottom - top))
    return left.min() - margin, top.min() - margin, right.max() + margin, bottom.max() + margin


def _page_height(page: dict[int, Place], width: float) -> float:
    left, top, right, bottom = _written_area(list(page.values()))
    return width * min(1, (bottom - top) / (right - left)) + TITLE_HEIGHT


def _draw_page(places: list[Place], answers: np.ndarray, ax: Axes) -> None:
    """Show the written part of a picture, with a box and an answer at each character."""
    from knn_scratch.userdata.photos import open_picture  # imports scipy

    picture, (width, height) = open_picture(places[0].path)
    ax.imshow(picture.convert("RGB"), extent=(0, width, height, 0))
    for place, answer in zip(places, answers, strict=True):
        left, top, right, bottom = place.box
        ax.add_patch(
            Rectangle((left, top), right - left, bottom - top, fill=False, color=style.RED)
        )
        tag = style.CellText(
            (left + right) / 2,
            top,
            style.as_text(answer, pictures.LONGEST_CAPTION),
            largest=(bottom - top) * 0.6,
            va="bottom",
            color="white",
            fontweight="bold",
            bbox={"boxstyle": "square,pad=0.1", "color": style.RED},
        )
        ax.add_artist(tag)
    left, top, right, bottom = _written_area(places)
    ax.set(xlim=(left, right), ylim=(bottom, top))
    ax.set_axis_off()
