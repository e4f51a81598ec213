"""Screens know only Euclidean distance. These maps let them serve other metrics too.

Each maps rows to points such that two rows within a radius of each other, by the metric,
give points within `reach(radius)` of each other, by Euclidean distance.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from knn_scratch.core.metrics import HAMMING, MANHATTAN, Metric
from knn_scratch.core.search.frame import sample
from knn_scratch.core.search.storage import Computed, Table

STAGES = 2  # more give a tighter bound on Manhattan distance, but wider points
# float32 leaves the coordinates below, which are at most 1, much nearer their true values.
COORDINATE_ERROR = 1e-5


@dataclass(frozen=True)
class Embedding:
    """`points` maps (n, features) to (n, any width), and `reach` maps radii (n,) to radii."""

    points: Callable[[np.ndarray], np.ndarray] = np.asarray
    reach: Callable[[np.ndarray], np.ndarray] = np.asarray

    def of(self, data: Table) -> Table:
        """Return the points of all rows, computed when they are needed."""
        first = self.points(data[:1])
        return Computed(
            (len(data), first.shape[1]), first.dtype, lambda rows: self.points(data[rows])
        )


def for_metric(metric: Metric, data: Table) -> Embedding:
    """Return the embedding for Hamming distance or one of the Minkowski family."""
    n_features = data.shape[1]
    if metric.p == 2:
        return Embedding()
    if metric == MANHATTAN:
        return _manhattan(data)
    if metric == HAMMING:
        # Within [0, 1], a feature that differs adds at most 1 to the squared distance.
        to_unit, _ = _unit_box(data)
        slack = COORDINATE_ERROR * n_features**0.5
        return Embedding(to_unit, lambda radius: np.sqrt(radius * n_features) + slack)
    # Hölder's inequality: for a given p-norm, equal gaps make the longest vector if p > 2.
    stretch = n_features ** max(0, 1 / 2 - 1 / (metric.p or 2)) * (1 + 1e-9)
    return Embedding(reach=lambda radius: (radius + 5e-324) * stretch)


def _manhattan(data: Table) -> Embedding:
    """Cut each feature's range into stages, and record how much of each stage a value fills.

    The gap between two values is the sum of their differences in all stages. Each difference
    is at most 1, so squaring can only make it smaller: a squared distance is a lower bound.
    """
    to_unit, widths = _unit_box(data)
    unit = max(widths.max(), 1e-300)
    weights = np.sqrt(widths / unit / STAGES).astype(np.float32)
    slack = COORDINATE_ERROR * (STAGES * len(widths)) ** 0.5

    def points(rows: np.ndarray) -> np.ndarray:
        filled = STAGES * to_unit(rows)[:, None] - np.arange(STAGES, dtype=np.float32)[:, None]
        filled.clip(0, 1, out=filled)
        filled *= weights
        return np.asarray(filled.reshape(len(rows), -1))

    return Embedding(points, lambda radius: np.sqrt(radius / unit) + slack)


def _unit_box(data: Table) -> tuple[Callable[[np.ndarray], np.ndarray], np.ndarray]:
    """Return a map of each feature onto float32 [0, 1], and the widths (features,) mapped.

    The ranges come from a sample. Values beyond them are clipped, which only shrinks distances.
    """
    rows = sample(data, 500).astype(np.float64)
    low, widths = rows.min(axis=0), np.ptp(rows, axis=0)
    factors = np.where(widths > 1e-300, 1 / np.maximum(widths, 1e-300), 0)

    def to_unit(rows: np.ndarray) -> np.ndarray:
        with np.errstate(over="ignore", under="ignore"):
            shifted: np.ndarray = rows - low
            shifted *= factors
            return shifted.astype(np.float32).clip(0, 1)

    return to_unit, widths
