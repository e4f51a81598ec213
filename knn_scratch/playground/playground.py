"""Points to add and drag, with the regions and the neighbors following."""

from typing import Any

import numpy as np
from matplotlib.backend_bases import MouseButton
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.widgets import RadioButtons, Slider

from knn_scratch import plots
from knn_scratch.core import metrics, voting
from knn_scratch.core.estimators import KNeighborsClassifier
from knn_scratch.plots import style

CLASSES = ("red", "blue", "green")
METRICS = ("euclidean", "manhattan", "chebyshev")
SIDE = 100
REACH = 2.5  # how close to a point a click must be
MOST_K = 25
RESOLUTION = 130
STAR = -1  # in place of a row number


class Playground:
    """`data` (rows, 2) with their `labels` (rows,), and the newcomer `query` (2,)."""

    def __init__(self, figure: Figure, n_points: int = 25, k: int = 3, seed: int = 0) -> None:
        rng = np.random.default_rng(seed)
        self.labels = np.resize(np.array(CLASSES)[:2], n_points)
        centers = np.where(self.labels[:, None] == "red", 0.38, 0.62) * SIDE
        self.data = rng.normal(centers, 0.19 * SIDE, (n_points, 2)).clip(REACH, SIDE - REACH)
        self.query = np.full(2, SIDE / 2)
        self._held: int | None = None

        self.figure = figure
        self._backdrop = Rectangle((0, 0), 0.65, 1, color=figure.get_facecolor(), zorder=-1)
        figure.add_artist(self._backdrop)
        self.plane = figure.add_axes((0.03, 0.04, 0.6, 0.87), xticks=[], yticks=[])
        self.plane.set(xlim=(0, SIDE), ylim=(0, SIDE), autoscale_on=False)
        track = figure.add_axes((0.7, 0.86, 0.23, 0.05))
        self.k = Slider(
            track, "k ", 1, MOST_K, valinit=k, valstep=1, initcolor="none", color="gray"
        )
        for text in (self.k.label, self.k.valtext):
            text.set_fontsize(style.TITLE_SIZE)
        self.metric = self._choice("Metric", METRICS, top=0.78)
        self.weights = self._choice("Weights", voting.WEIGHTS, top=0.57)
        self.new_class = self._choice("A click adds", CLASSES, top=0.41)
        help_text = "Drag the star or any point.\nRight-click a point to remove it."
        figure.text(0.675, 0.08, help_text, fontsize=style.TEXT_SIZE - 1, linespacing=1.5)

        self.k.on_changed(self.refresh)
        self.metric.on_clicked(self.refresh)
        self.weights.on_clicked(self.refresh)
        figure.canvas.mpl_connect("button_press_event", self._press)
        figure.canvas.mpl_connect("motion_notify_event", self._drag)
        figure.canvas.mpl_connect("button_release_event", self._release)
        self.refresh()

    def refresh(self, _change: object = None) -> None:
        """Fit the model to the points and settings as they are now, and draw it."""
        self.model = KNeighborsClassifier(
            min(int(self.k.val), len(self.data)),
            metric=self.metric.value_selected,
            weights=self.weights.value_selected,
        ).fit(self.data, self.labels)
        for image in list(self.plane.images):
            image.remove()
        plots.regions(
            self.model,
            self.data,
            self.labels,
            extent=(0, SIDE, 0, SIDE),
            resolution=RESOLUTION,
            classes=CLASSES,
            show_points=False,
            ax=self.plane,
        )
        self._show_vote()

    def _show_vote(self) -> None:
        for artist in [*self.plane.lines, *self.plane.collections]:
            artist.remove()
        self.vote = self.model.explain(self.query)
        shown = self.data, self.labels, self.query, self.vote
        plots.vote(*shown, classes=CLASSES, legend=False, ax=self.plane)
        # The places as far away as the last neighbor: a circle, a diamond or a square.
        angles = np.linspace(0, 2 * np.pi, 97)
        rays = np.column_stack([np.cos(angles), np.sin(angles)])
        lengths = metrics.resolve(self.model.metric).measure(rays, np.zeros_like(rays))
        rim = self.query + rays * (self.vote.distances[-1] / lengths)[:, None]
        self.plane.plot(*rim.T, color=style.INK, linestyle="--", linewidth=1)
        canvas = self.figure.canvas
        if self._held is not None and canvas.supports_blit:  # the controls take as long to draw
            self.figure.draw_artist(self._backdrop)
            self.figure.draw_artist(self.plane)
            canvas.blit()
        else:
            canvas.draw_idle()

    def _press(self, event: Any) -> None:
        if event.inaxes is not self.plane:
            return
        place = np.array([event.xdata, event.ydata])
        (distance,), (row,) = map(np.ravel, self.model.kneighbors([place], 1))
        if event.button == MouseButton.RIGHT:
            if distance <= REACH and len(self.data) > 1:
                self.data, self.labels = np.delete(self.data, row, 0), np.delete(self.labels, row)
                self._held = None
                self.refresh()
        elif np.linalg.norm(place - self.query) <= REACH:
            self._held = STAR
        elif distance <= REACH:
            self._held = row
        else:
            self._held = len(self.data)
            self.data = np.vstack([self.data, place])
            self.labels = np.append(self.labels, self.new_class.value_selected)
            self.refresh()

    def _drag(self, event: Any) -> None:
        if self._held is None:
            return
        place = self.plane.transData.inverted().transform((event.x, event.y)).clip(0, SIDE)
        if self._held == STAR:
            self.query = place
            self._show_vote()  # the regions do not depend on the newcomer
        else:
            self.data[self._held] = place
            self.refresh()

    def _release(self, _event: Any) -> None:
        self._held = None

    def _choice(self, title: str, choices: tuple[str, ...], top: float) -> RadioButtons:
        height = 0.05 * len(choices)
        ax = self.figure.add_axes((0.675, top - height, 0.2, height), frame_on=False)
        ax.text(0, 1, title, fontsize=style.TEXT_SIZE, weight="bold", transform=ax.transAxes)
        return RadioButtons(
            ax,
            choices,
            label_props={"fontsize": [style.TEXT_SIZE]},
            radio_props={"facecolor": style.INK},
        )
