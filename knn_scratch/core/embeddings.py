"""Changes of coordinates that let the fast Euclidean search serve other metrics.

An embedding maps rows to points. Two rows within `radius` of each other, by the metric, give
points within `reach(radius)` of each other, by Euclidean distance. So a point beyond the reach
cannot belong to a neighbor. docs/exactness.md derives each reach.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from knn_scratch.core import distances, storage
from knn_scratch.core.storage import Rows

ROUNDING = 2.0**-53  # the largest relative error of one float64 operation
# The float32 coordinates of `manhattan` and `hamming`, which are at most 1, are off by less.
COORDINATE_ERROR = 1e-5
STAGES = 2  # more give a tighter bound on Manhattan distance, but wider points


class Embedding(NamedTuple):
    """`points` maps (n, features) to (n, any width), and `reach` maps radii (n,) to radii (n,).

    It is `tight` if the points' distances put the rows in the metric's own order.
    """

    points: Callable[[np.ndarray], np.ndarray]
    reach: Callable[[np.ndarray], np.ndarray]
    tight: bool = True


UNCHANGED = Embedding(np.asarray, np.asarray)


def unchanged(data: Rows) -> Embedding:
    """Embed for Euclidean distance, where each row is its own point."""
    return UNCHANGED


def squared_euclidean(data: Rows) -> Embedding:
    """Embed for squared Euclidean distance. Squares too small for a float count as zero."""
    return Embedding(np.asarray, lambda radius: np.sqrt(radius * (1 + 1e-9) + 1e-300))


def minkowski(data: Rows, p: float, scales: np.ndarray | None = None) -> Embedding:
    """Embed for Minkowski distance, by Hölder's inequality. `scales` is (features,)."""
    stretch = data.shape[1] ** max(0, 1 / 2 - 1 / p) * (1 + 1e-9)
    if scales is None:
        return Embedding(np.asarray, lambda radius: (radius + 5e-324) * stretch, tight=False)
    center = storage.middle(data)
    points = _without_overflow(lambda rows: (rows - center) * scales)
    slack = 8 * ROUNDING * _longest(data, points) + 1e-320
    return Embedding(points, lambda radius: (radius + slack) * stretch, tight=p == 2)


def whitening(inverse_covariance: np.ndarray) -> Callable[[Rows], Embedding] | None:
    """Return how to embed for Mahalanobis distance, or None if rounding would spoil the bound.

    If the matrix is F @ F.T, the distance is the Euclidean one between the rows times F.
    """
    n_features = len(inverse_covariance)
    if inverse_covariance.diagonal().min() <= 0:
        return None
    units = np.sqrt(inverse_covariance.diagonal())
    smallest = np.linalg.eigvalsh(inverse_covariance / units / units[:, None])[0]
    # The most that rounding changes a point or a distance, relative to its length.
    error = 8 * n_features * (n_features + 4) * ROUNDING / max(smallest, ROUNDING)
    if error > 0.01:
        return None
    factor = np.linalg.cholesky(inverse_covariance)

    def embed(data: Rows) -> Embedding:
        center = storage.middle(data)
        points = _without_overflow(lambda rows: (rows - center) @ factor)
        slack = 2 * error * _longest(data, points) + 5e-324
        return Embedding(points, lambda radius: (radius + slack) * (1 + 4 * error))

    return embed


def cosine(data: Rows) -> Embedding:
    """Embed for cosine distance, which is half the squared distance between unit vectors."""
    error = 8 * (data.shape[1] + 4) * ROUNDING
    stretch = 2 * (1 + error / distances.NEARLY_PARALLEL)
    return Embedding(_directions, lambda radius: np.sqrt(radius * stretch) + error)


def correlation(data: Rows) -> Embedding:
    """Embed for correlation distance, which is the cosine distance between centered rows."""
    return Embedding(lambda rows: _directions(distances.centered(rows)), cosine(data).reach)


def haversine(data: Rows) -> Embedding:
    """Embed places as points on a sphere. An angle then gives the length of a chord."""

    def points(rows: np.ndarray) -> np.ndarray:
        latitude, longitude = rows.T.astype(np.float64)
        across = np.cos(latitude)
        return np.stack(
            [across * np.cos(longitude), across * np.sin(longitude), np.sin(latitude)], axis=1
        )

    return Embedding(points, lambda angle: 2 * np.sin(np.minimum(angle, np.pi) / 2) + 1e-13)


def hamming(data: Rows) -> Embedding:
    """Embed each feature in [0, 1], so that one that differs adds at most 1 to the square."""
    n_features = data.shape[1]
    to_unit_range, _ = _unit_range(data)
    slack = COORDINATE_ERROR * n_features**0.5
    return Embedding(to_unit_range, lambda share: np.sqrt(share * n_features) + slack, tight=False)


def manhattan(data: Rows) -> Embedding:
    """Cut each feature's range into stages, and record how much of each stage a value fills.

    The gap between two values is the sum of their differences in all stages. Each difference
    is at most 1, so squaring can only make it smaller: a squared distance is a lower bound.
    """
    to_unit_range, widths = _unit_range(data)
    unit = max(widths.max(), 1e-300)
    weights = np.sqrt(widths / unit / STAGES).astype(np.float32)
    slack = COORDINATE_ERROR * (STAGES * len(widths)) ** 0.5

    def points(rows: np.ndarray) -> np.ndarray:
        stage_starts = np.arange(STAGES, dtype=np.float32)[:, None]
        filled = STAGES * to_unit_range(rows)[:, None] - stage_starts
        filled.clip(0, 1, out=filled)
        filled *= weights
        return np.asarray(filled.reshape(len(rows), -1))

    return Embedding(points, lambda radius: np.sqrt(radius / unit) + slack, tight=False)


def _directions(rows: np.ndarray) -> np.ndarray:
    """Scale `rows` (n, features) to length 1, giving (n, features + 1).

    A row of zeros points along the extra axis, at a right angle to every other row.
    """
    points = np.zeros((len(rows), rows.shape[1] + 1))
    units = points[:, :-1]
    units[...] = rows
    with np.errstate(all="ignore"):
        squares = np.vecdot(units, units)
        units *= 1 / np.sqrt(squares)[:, None]
    (extreme,) = ((squares < 1e-200) | (squares > 1e200)).nonzero()
    if len(extreme):
        units[extreme] = distances.unit_vectors(rows[extreme])
        points[extreme, -1] = ~rows[extreme].any(axis=1)
    return points


def _unit_range(data: Rows) -> tuple[Callable[[np.ndarray], np.ndarray], np.ndarray]:
    """Return a map of each feature onto float32 [0, 1], and the widths (features,) mapped.

    The ranges come from a sample. Values beyond them are clipped, which only shrinks distances.
    """
    rows = storage.sample(data, 500).astype(np.float64)
    low, widths = rows.min(axis=0), np.ptp(rows, axis=0)
    factors = np.where(widths > 1e-300, 1 / np.maximum(widths, 1e-300), 0)

    def to_unit_range(rows: np.ndarray) -> np.ndarray:
        with np.errstate(over="ignore", under="ignore"):
            shifted: np.ndarray = rows - low
            shifted *= factors
            return shifted.astype(np.float32).clip(0, 1)

    return to_unit_range, widths


def _longest(data: Rows, points: Callable[[np.ndarray], np.ndarray]) -> float:
    """Return an upper limit on the length of the points of `data`."""
    largest = max(np.abs(points(data[rows])).max() for rows in storage.row_chunks(data))
    return float(largest * data.shape[1] ** 0.5) if largest < 1e290 else np.inf


def _without_overflow(
    points: Callable[[np.ndarray], np.ndarray],
) -> Callable[[np.ndarray], np.ndarray]:
    """Clip the results of `points`, which can only bring two of them closer."""

    def clipped(rows: np.ndarray) -> np.ndarray:
        with np.errstate(over="ignore", under="ignore"):
            return points(rows).clip(-1e290, 1e290)

    return clipped
