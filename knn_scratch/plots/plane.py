"""Data with two features, drawn to scale if possible, so that what looks nearest is nearest."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba_array
from matplotlib.patches import Circle
from numpy.typing import ArrayLike

from knn_scratch.core import validation, voting
from knn_scratch.core.explanation import Explanation
from knn_scratch.errors import InputError
from knn_scratch.plots import style

MOST_IN_LEGEND = 12
MOST_OBLONG = 6  # to scale, anything longer than this many times its width is a mere strip
NOT_TO_SCALE = "(not to scale: the wider range decides what is near)"


def points(
    data: ArrayLike,
    labels: Any,
    *,
    classes: Sequence[Any] | None = None,
    legend: bool = True,
    ax: Axes | None = None,
) -> Axes:
    """Scatter `data` (rows, 2), each class in a shape and color of its own.

    `classes` fixes their order, so that each keeps its look while others come and go.
    """
    names, data = validation.column_names(data), _as_plane(data)
    labels = validation.as_labels(labels, "labels", len(data))
    looks, ax = _looks(labels, classes), style.axes(ax)
    if names:
        ax.set(xlabel=style.as_text(names[0]), ylabel=style.as_text(names[1]))
    size = np.clip(120 / len(data) ** 0.5, 3, 10)
    handles = []
    for label, look in looks.items():
        (handle,) = ax.plot(*data[labels == label].T, ls="", marker=look.marker, color=look.color)
        handle.set(markersize=size, markeredgecolor="white", markeredgewidth=size / 15)
        handle.set(label=style.as_text(label, 20), zorder=3)
        handles.append(handle)
    if legend and len(handles) <= MOST_IN_LEGEND:
        beside: dict[str, Any] = {"loc": "upper left", "bbox_to_anchor": (1, 1), "frameon": False}
        spacing: dict[str, Any] = {"handletextpad": 0, "borderpad": 0, "markerscale": 10 / size}
        ax.legend(handles=handles, fontsize=style.TEXT_SIZE, **beside, **spacing)
    _set_scale(ax)
    return ax


def vote(
    data: ArrayLike,
    labels: Any,
    query: ArrayLike,
    explanation: Explanation,
    *,
    classes: Sequence[Any] | None = None,
    legend: bool = True,
    ax: Axes | None = None,
) -> Axes:
    """Draw the points, the newcomer `query` (2,), lines to its neighbors and the verdict.

    `explanation` is what a classifier's `explain(query)` returned.
    """
    newcomer = validation.as_point(query, "query", 2)[0]
    ax = points(data, labels, classes=classes, legend=legend, ax=ax)
    lines = [(newcomer, neighbor) for neighbor in _as_plane(data)[explanation.rows]]
    ax.add_collection(LineCollection(lines, colors=style.INK, linewidths=1.5, zorder=2))
    winner = _looks(labels, classes).get(explanation.prediction, style.Look("white", ""))
    ax.plot(*newcomer, "*", markersize=22, color=winner.color, markeredgecolor=style.INK, zorder=4)
    ax.set_title(f"★ is {style.verdict(explanation)}", fontsize=style.TITLE_SIZE)
    return ax


def circle(center: ArrayLike, radius: float, *, ax: Axes | None = None) -> Axes:
    """Draw the dashed circle around `center` (2,) within which neighbors may vote."""
    (x, y), ax = validation.as_point(center, "center", 2)[0], style.axes(ax)
    ax.add_patch(Circle((x, y), radius, fill=False, color=style.RED, linestyle="--", linewidth=2))
    ax.set_aspect("equal")
    ax.autoscale_view()
    return ax


def regions(
    model: Any,
    data: ArrayLike,
    labels: Any,
    *,
    extent: tuple[float, float, float, float] | None = None,
    resolution: int = 300,
    classes: Sequence[Any] | None = None,
    legend: bool = True,
    show_points: bool = True,
    ax: Axes | None = None,
) -> Axes:
    """Tint each spot by the label that the fitted `model` gives it, under `data` (rows, 2).

    `extent` is (left, right, bottom, top), cut into `resolution` cells each way.
    """
    table = _as_plane(data)
    labels = validation.as_labels(labels, "labels", len(table))
    spans = np.ptp(table, axis=0)
    margin = 0.08 * np.where((spans > 0) & _is_oblong(spans), spans, spans.max() or 1)
    low, high = table.min(axis=0) - margin, table.max(axis=0) + margin
    left, right, bottom, top = extent or (low[0], high[0], low[1], high[1])
    centers = (np.arange(resolution) + 0.5) / resolution
    grid = np.meshgrid(left + centers * (right - left), bottom + centers * (top - bottom))
    predicted = model.predict(np.stack(grid, axis=-1).reshape(-1, 2)).reshape(resolution, -1)

    looks = _looks(labels, classes)
    cells = np.full(predicted.shape, -1)  # -1, drawn white, is a radius model's "no neighbors"
    for number, label in enumerate(looks):
        cells[predicted == label] = number
    colors = to_rgba_array([*(look.color for look in looks.values()), "white"])[:, :3]
    picture = (0.75 + 0.25 * colors)[cells]
    # Outline the regions, so that they can be told apart without their colors.
    picture[1:][cells[1:] != cells[:-1]] = picture[:, 1:][cells[:, 1:] != cells[:, :-1]] = 0.45

    ax = style.axes(ax)
    ax.imshow(picture, origin="lower", extent=(left, right, bottom, top))
    _set_scale(ax)
    return points(data, labels, classes=classes, legend=legend, ax=ax) if show_points else ax


def _set_scale(ax: Axes) -> None:
    """Give both axes the same unit, or else say that they differ."""
    oblong = _is_oblong(np.ptp([ax.get_xlim(), ax.get_ylim()], axis=1))
    ax.set_aspect("auto" if oblong else "equal")
    if oblong and NOT_TO_SCALE not in ax.get_xlabel():
        ax.set_xlabel(f"{ax.get_xlabel()}\n{NOT_TO_SCALE}".strip())


def _is_oblong(spans: np.ndarray) -> bool:
    return bool(spans.max() > MOST_OBLONG * spans.min())


def _as_plane(data: ArrayLike) -> np.ndarray:
    table = validation.as_matrix(data, "data")
    if table.shape[1] != 2:
        raise InputError(f"data has {table.shape[1]} features; choose 2 of them to draw.")
    return table.astype(np.float64)


def _looks(labels: Any, classes: Sequence[Any] | None) -> dict[Any, style.Look]:
    """Return a look for `classes`, and then for any other label that occurs."""
    present, _ = voting.encode(validation.as_labels(labels, "labels", len(labels)))
    return style.looks(dict.fromkeys([*(() if classes is None else classes), *present.tolist()]))
