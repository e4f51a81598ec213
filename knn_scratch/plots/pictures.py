"""Rows that are images. A grid is one picture on one axes, which keeps it quick to redraw."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from knn_scratch.core.explanation import Explanation
from knn_scratch.errors import InputError
from knn_scratch.plots import style

Shape = tuple[int, ...] | None
LONGEST_CAPTION = 12
PAPER = 0.93  # a little darker than the page, so that each image's edge shows


def digit(
    image: ArrayLike, title: Any = None, *, shape: Shape = None, ax: Axes | None = None
) -> Axes:
    """Draw one image: (height, width), or a row (pixels,) that is square or has this `shape`."""
    ax = digits([image], shape=shape, ax=style.axes(ax, (3, 3)))
    if title is not None:
        ax.set_title(style.as_text(title), fontsize=style.TITLE_SIZE)
    return ax


def digits(
    images: Any,
    captions: Sequence[Any] | np.ndarray | None = None,
    *,
    columns: int = 10,
    shape: Shape = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw `images` (n, pixels) or (n, height, width) in a grid, each above its caption."""
    texts = (
        []
        if captions is None
        else [style.as_text(caption, LONGEST_CAPTION) for caption in captions]
    )
    if captions is not None and len(texts) != len(images):
        raise InputError(
            f"There are {len(texts)} captions for {len(images)} images; give one each."
        )
    return _grid(_as_tiles(images, shape), texts, columns, ax)


def neighbors(
    query: ArrayLike,
    data: ArrayLike,
    explanation: Explanation,
    *,
    truth: Any = None,
    most: int = 9,
    shape: Shape = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw `query` beside at `most` so many nearest rows of `data`, with labels and distances.

    `explanation` is what a classifier's `explain(query)` returned; `truth` is the right label.
    """
    rows = explanation.rows[:most]
    captions = ["query" if truth is None else f"query\n{style.as_text(truth, LONGEST_CAPTION)}"]
    for label, distance in zip(
        explanation.labels[: len(rows)], explanation.distances, strict=False
    ):
        rounded = f"{distance:.0f}" if 100 <= distance < 1e6 else f"{distance:.3g}"
        captions.append(f"{style.as_text(label, LONGEST_CAPTION)}\nat {rounded}")
    found = np.asarray(data)[rows]
    if np.size(query) != math.prod(found.shape[1:]):
        raise InputError(f"query has {np.size(query)} pixels; give it as many as a row of data.")
    tiles = _as_tiles([np.reshape(query, found.shape[1:]), *found], shape)
    tiles[0, [0, -1]] = tiles[0, :, [0, -1]] = 0.5  # a frame sets the query apart
    ax = _grid(tiles, captions, len(tiles), ax)
    shown = f"; the nearest {len(rows)} neighbors" if len(rows) < len(explanation.rows) else ""
    title = f"Verdict: {style.verdict(explanation)}{shown}"
    ax.set_title(title, fontsize=style.TITLE_SIZE, loc="left")
    return ax


def _as_tiles(images: Any, shape: Shape) -> np.ndarray:
    """Return colors from 0 to 1, (n, height, width, 3). Gray images become dark ink on paper."""
    pixels = np.array(images, np.float64)
    if pixels.ndim < 2 or pixels.size == 0:
        raise InputError(f"images has shape {pixels.shape}; give one or more images, one per row.")
    size = pixels[0].size
    shape = shape or (pixels.shape[1:] if pixels.ndim > 2 else (math.isqrt(size),) * 2)
    if math.prod(shape) != size or len(shape) < 2 or shape[2:] not in [(), (1,), (3,)]:
        raise InputError(f"{size} values make no image of {shape}; give shape=(height, width).")
    pixels = (pixels - pixels.min()) / (np.ptp(pixels) or 1)
    tiles = pixels.reshape(len(pixels), *shape[:2], -1)
    return np.asarray(tiles if shape[2:] == (3,) else (PAPER * (1 - tiles)).repeat(3, axis=3))


def _grid(tiles: np.ndarray, captions: list[str], columns: int, ax: Axes | None) -> Axes:
    count, height, width, _ = tiles.shape
    if columns < 1:
        raise InputError(f"columns is {columns}; give at least 1.")
    columns, rows = min(columns, count), math.ceil(count / columns)
    lines = max((caption.count("\n") + 1 for caption in captions), default=0)
    gap = math.ceil(width / 10)
    cell_width, cell_height = width + gap, height + gap + math.ceil(0.34 * width * lines)
    sheet = np.ones((rows * cell_height - gap, columns * cell_width - gap, 3))
    inches = min(0.95 if captions else 0.6, 12 / columns) / cell_width  # per pixel
    ax = style.axes(ax, (max(4.5, inches * sheet.shape[1]), inches * len(sheet) + 0.5))
    letters = max((len(line) for caption in captions for line in caption.split("\n")), default=0)
    type_size = min(0.28 * width, cell_width / style.LETTER_WIDTH / max(1, letters))
    for number, tile in enumerate(tiles):
        top, left = number // columns * cell_height, number % columns * cell_width
        sheet[top : top + height, left : left + width] = tile
        if captions:
            below = left + (width - 1) / 2, top + height + gap / 4
            ax.add_artist(style.CellText(*below, captions[number], type_size, va="top"))
    ax.imshow(sheet, interpolation="nearest")
    ax.set_axis_off()
    return ax
