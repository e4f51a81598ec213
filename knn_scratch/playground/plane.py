"""What k-NN makes of a scene: the regions or the curve, the vote at the star, and the errors."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from knn_scratch.core import metrics, search, voting
from knn_scratch.core.choosing_k import predictions_by_k
from knn_scratch.core.matches import Matches, Neighbors
from knn_scratch.core.splitting import copy_groups
from knn_scratch.playground.scene import MOST_CLASSES, MOST_K, Scene

# A cell of the regions holds its class, plus TIED if the vote was a tie, or else NO_NEIGHBORS.
TIED = MOST_CLASSES
NO_NEIGHBORS = 2 * MOST_CLASSES

# The regions are first drafted on a coarse grid, which is quick enough to follow a drag.
# A fine grid then comes in bands, each about as quick, so that a new drag need not wait.
PAIRS_PER_REQUEST = 60_000  # of a cell and one of its neighbors
PAIRS_PER_CELL = 10  # the work for a cell with no neighbors at all, in the same unit
DRAFT_SIDES = (20, 66)  # the fewest and the most cells along one side
SHARPENING = 8  # the fine grid has this many times as many cells along one side
BANDS = 48

CURVE_STEPS = 800
RADIUS_STEPS = 40
WIDEST_RADIUS = 0.4  # as a share of the view
BALL_CORNERS = 96  # a multiple of 8, so that the corners of a square and a diamond are among them


class Plane:
    """The answers for a `scene` that has at least one point, in a form that JSON can hold."""

    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self._metric = metrics.resolve(scene.metric)
        self._index = search.index_for(np.ascontiguousarray(scene.X), self._metric)

    def vote(self) -> dict[str, Any]:
        """Explain the prediction at the star. `reach` is the radius of the `ball` around it."""
        scene = self.scene
        found = scene.model().fit(scene.X, scene.y).explain(scene.features(scene.query))
        reach = float(found.distances[-1]) if scene.radius is None else scene.radius
        return {
            "query": scene.query.tolist(),
            "prediction": found.prediction if len(found.rows) else None,
            "tied": found.tie_rule is not None,
            "tally": list((found.tally or {}).items()),
            "rows": found.rows.tolist(),
            "labels": scene.labels[found.rows].tolist(),
            "places": scene.points[found.rows].tolist(),
            "distances": found.distances.tolist(),
            "weights": found.weights.tolist(),
            "reach": reach,
            "ball": self._ball(reach).tolist(),
        }

    def regions(self, band: int | None = None) -> dict[str, Any]:
        """Return the vote at the center of each cell of the draft, or of one `band` of the grid.

        The cells come as text, one letter each ("a" is 0), row after row from the top left.
        """
        side = self._draft_side() * (1 if band is None else SHARPENING)
        (left, bottom), (right, top) = self.scene.corners
        centers = (np.arange(side) + 0.5) / side
        rows = centers if band is None else np.array_split(centers, BANDS)[band]
        x, y = np.meshgrid(left + centers * (right - left), top - rows * (top - bottom))
        cells = []
        for count in self._counts(np.column_stack([x.ravel(), y.ravel()])):
            n_leaders = count.leaders().sum(axis=1)
            cells.append(
                np.where(n_leaders, count.winners() + TIED * (n_leaders > 1), NO_NEIGHBORS)
            )
        letters = (np.concatenate(cells) + ord("a")).astype(np.uint8)
        return {"side": side, "bands": BANDS, "cells": letters.tobytes().decode()}

    def curve(self) -> list[float | None]:
        """Return the regression's prediction at equal steps from the left edge to the right."""
        lower_left, upper_right = self.scene.corners
        blocks = self._matches(np.linspace(lower_left, upper_right, CURVE_STEPS + 1))
        polls = (voting.Poll.of(found, self.scene.weights) for found in blocks)
        means = [poll.average(self.scene.y[:, None])[:, 0] for poll in polls]
        return _with_gaps(np.concatenate(means))

    def errors(self) -> dict[str, Any]:
        """Return the training and leave-one-out errors, for each k or for a range of radii.

        `best` is the position of the first setting with the lowest leave-one-out error.
        """
        scene, n_points = self.scene, len(self.scene.points)
        if scene.radius is None:
            settings = np.arange(1, min(MOST_K, n_points) + 1)
            most = len(settings)
        else:
            settings = np.union1d(radii(scene), scene.radius)
            most = max(found.counts().max() for found in self._index.within(scene.X, settings[-1]))
        training = self._errors(self._index.nearest(scene.X, most), settings)

        # As in `choose_k`, a point is left out together with its copies.
        groups = copy_groups(scene.points, scene.labels)
        n_others = n_points - np.bincount(groups).max()
        left_out = np.full(len(settings), np.nan)
        if n_others > 0:
            others = search.nearest_others(self._index, min(most, n_others), groups)
            left_out = self._errors(others, settings)
        return {
            "settings": settings.tolist(),
            "training": _with_gaps(training),
            "leave_one_out": _with_gaps(left_out),
            "best": None if np.isnan(left_out).all() else int(np.nanargmin(left_out)),
        }

    def _errors(self, found: Neighbors, settings: np.ndarray) -> np.ndarray:
        """Score each setting by the share of wrong labels, or by the root mean squared error.

        `found` holds the points' neighbors. A point with none in the radius counts as wrong,
        and makes a regression's error NaN. The error is also NaN for a k beyond `found`.
        """
        scene = self.scene
        by_k = predictions_by_k(found, scene.y, scene.weights, regression=scene.is_regression)
        if scene.radius is None:
            predicted = by_k
        else:
            # The points within a radius are the k nearest, where each point has its own k.
            ks = np.array([row.searchsorted(settings, "right") for row in found.distances]).T
            predicted = np.where(ks > 0, np.take_along_axis(by_k, ks - 1, axis=0), np.nan)
        if scene.is_regression:
            errors = np.sqrt(np.mean((predicted - scene.y) ** 2, axis=1))
        else:
            errors = np.mean(predicted != scene.y, axis=1)
        return np.append(errors, np.full(len(settings) - len(errors), np.nan))

    def _matches(self, places: np.ndarray) -> Iterator[Matches]:
        queries = np.ascontiguousarray(self.scene.features(places))
        if self.scene.radius is None:
            yield self._index.nearest(queries, self.scene.n_neighbors).as_matches()
        else:
            yield from self._index.within(queries, self.scene.radius)

    def _counts(self, places: np.ndarray) -> Iterator[voting.Count]:
        scene = self.scene
        for found in self._matches(places):
            yield from voting.count(found, scene.labels, scene.labels.max() + 1, scene.weights)

    def _draft_side(self) -> int:
        """Return fewer cells if each has more neighbors, so that a draft takes as long."""
        n_neighbors: float = self.scene.n_neighbors
        if self.scene.radius is not None:
            share = np.minimum(2 * self.scene.radius / _view_size(self.scene), 1).prod()
            n_neighbors = share * len(self.scene.points)
        side = math.sqrt(PAIRS_PER_REQUEST / (PAIRS_PER_CELL + n_neighbors))
        return int(np.clip(side, *DRAFT_SIDES))

    def _ball(self, reach: float) -> np.ndarray:
        """Return the outline (corners, 2) of the places within `reach` of the star."""
        scene = self.scene
        if scene.is_regression:  # the target plays no part in the distance, so this is a band
            x, (bottom, top) = scene.query[0], scene.corners[:, 1]
            left, right = x - reach, x + reach
            return np.array([[left, bottom], [left, top], [right, top], [right, bottom]])
        angles = np.linspace(0, 2 * np.pi, BALL_CORNERS, endpoint=False)
        rays = np.column_stack([np.cos(angles), np.sin(angles)])
        lengths = self._metric.measure(rays, np.zeros_like(rays))
        return np.asarray(scene.query + rays * (reach / lengths)[:, None] / [1, scene.stretch])


def radii(scene: Scene) -> np.ndarray:
    """Return round radii in equal steps, up to one that spans much of the view."""
    step = float(f"{WIDEST_RADIUS * _view_size(scene).max() / RADIUS_STEPS:.1g}")
    return np.array([float(f"{step * n:.3g}") for n in range(1, RADIUS_STEPS + 1)])


def equalizing_stretch(scene: Scene) -> float | None:
    """Return the stretch that gives both features the same standard deviation, if one does."""
    if len(scene.points) == 0 or not np.ptp(scene.points, axis=0).all():
        return None
    across, up = scene.points.std(axis=0).tolist()
    return float(f"{across / up:.3g}") if up else None


def _view_size(scene: Scene) -> np.ndarray:
    return np.asarray(np.ptp(scene.features(scene.corners), axis=0))


def _with_gaps(values: np.ndarray) -> list[float | None]:
    """Replace NaN, which JSON lacks, by None."""
    return [None if math.isnan(value) else value for value in values.tolist()]
