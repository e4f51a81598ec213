"""A pad to draw a digit on, beside the training images that are nearest to it."""

from typing import Any

import numpy as np
from matplotlib.backend_bases import MouseButton
from matplotlib.figure import Figure
from matplotlib.widgets import Button
from PIL import Image, ImageDraw

from knn_scratch import plots
from knn_scratch.core.explanation import Explanation
from knn_scratch.datasets import Dataset
from knn_scratch.images.photo import Conventions
from knn_scratch.plots import style

SIDE = 280
PEN_POINTS = 14
INVITATION = "Draw one digit on the left."


class Sketchpad:
    """Shows the `vote` of a fitted `model` of `dataset` whenever the pen is lifted."""

    def __init__(
        self, figure: Figure, model: Any, dataset: Dataset, conventions: Conventions
    ) -> None:
        self.figure, self.model, self.dataset, self.conventions = (
            figure,
            model,
            dataset,
            conventions,
        )
        self.strokes: list[list[tuple[float, float]]] = []
        self.vote: Explanation | None = None
        self._pen_is_down = False

        self.pad = figure.add_axes((0.02, 0.17, 0.32, 0.78), xticks=[], yticks=[], aspect="equal")
        self.pad.set(xlim=(0, SIDE), ylim=(SIDE, 0), autoscale_on=False)
        self.strip = figure.add_axes((0.37, 0.12, 0.61, 0.45), frame_on=False, xticks=[], yticks=[])
        self.answer = figure.text(0.675, 0.8, INVITATION, fontsize=30, ha="center", va="center")
        self.button = Button(figure.add_axes((0.08, 0.04, 0.2, 0.09)), "Clear (right-click)")
        self.button.label.set_fontsize(style.TEXT_SIZE)

        self.button.on_clicked(self.clear)
        figure.canvas.mpl_connect("button_press_event", self._press)
        figure.canvas.mpl_connect("motion_notify_event", self._drag)
        figure.canvas.mpl_connect("button_release_event", self._release)

    def clear(self, _event: object = None) -> None:
        """Wipe the pad."""
        self.strokes, self._pen_is_down = [], False
        for line in list(self.pad.lines):
            line.remove()
        self._show_vote()

    def _press(self, event: Any) -> None:
        if event.button == MouseButton.RIGHT:
            self.clear()
        elif event.inaxes is self.pad:
            self._pen_is_down = True
            self.strokes.append([])
            (line,) = self.pad.plot([], color=style.INK, linewidth=PEN_POINTS)
            line.set(solid_capstyle="round", marker="o", markersize=PEN_POINTS - 1, markevery=[0])
            self._drag(event)

    def _drag(self, event: Any) -> None:
        if self._pen_is_down:
            x, y = self.pad.transData.inverted().transform((event.x, event.y)).clip(0, SIDE)
            self.strokes[-1].append((x, y))
            self.pad.lines[-1].set_data(*np.transpose(self.strokes[-1]))
            self.figure.canvas.draw_idle()

    def _release(self, _event: Any) -> None:
        if self._pen_is_down:
            self._pen_is_down = False
            self._show_vote()

    def _show_vote(self) -> None:
        for artist in [*self.strip.images, *self.strip.texts]:
            artist.remove()
        self.strip.set_title("", loc="left")
        ink, self.vote = ink_of(self.strokes), None
        if ink is None:
            self.answer.set_text(INVITATION)
        else:
            query = self.conventions.place(ink)
            self.vote = self.model.explain(query)
            shape = self.dataset.image_shape
            plots.neighbors(query, self.dataset.train_data, self.vote, shape=shape, ax=self.strip)
            self.answer.set_text(f"It looks like {plots.as_text(self.vote.prediction, 14)}.")
        self.figure.canvas.draw_idle()


def ink_of(strokes: list[list[tuple[float, float]]], size: int = 100) -> np.ndarray | None:
    """Redraw the strokes `size` pixels large, from 0 to 1. A mere dot gives None."""
    points = np.concatenate(strokes or [[(0, 0)]])
    corner, extent = points.min(axis=0), np.ptp(points, axis=0).max()
    if extent < SIDE / 20:
        return None
    radius = size // 20
    page = Image.new("F", (size + 4 * radius,) * 2)
    pen = ImageDraw.Draw(page)
    for stroke in strokes:
        path = (np.array(stroke) - corner) * (size / extent) + 2 * radius
        pen.line(path.ravel().tolist(), 1, 2 * radius + 1)
        for x, y in path.tolist():
            pen.ellipse((x - radius, y - radius, x + radius, y + radius), 1)
    return np.asarray(page)
