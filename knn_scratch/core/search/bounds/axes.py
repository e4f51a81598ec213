"""Lower bounds from a few *principal axes*: the directions in which the data vary most.

Keep a point's coordinates along those axes, and replace all its other coordinates by one number,
their length. That can only bring two points closer, and it makes the matrix product much smaller.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from knn_scratch.core import storage
from knn_scratch.core.parallel import for_each, shares
from knn_scratch.core.search.bounds import product
from knn_scratch.core.search.bounds.frame import Frame, relative_error, squared_lengths, typical
from knn_scratch.core.storage import Rows

WIDTHS = (8, 16, 24, 32, 48, 64, 96, 128, 160, 192)  # the numbers of axes to choose from
TRIAL_QUERIES = 48


class Projection:
    """Lifts points onto the first few of `axes` (features, axes), for each of several `widths`."""

    def __init__(self, frame: Frame, axes: np.ndarray, widths: Iterable[int]) -> None:
        self.frame, self.widths = frame, list(widths)
        self.axes = np.ascontiguousarray(axes[:, : max(self.widths)])
        precise = self.axes.astype(np.float64)
        not_orthonormal = precise.T @ precise - np.eye(precise.shape[1])
        self.margins = [self._margin(not_orthonormal[:width, :width]) for width in self.widths]

    def allocate(self, n_points: int) -> list[np.ndarray]:
        """Return room for `n_points` lifted points at each width."""
        return [np.empty((n_points, width + 3), self.frame.dtype) for width in self.widths]

    def lift(self, points: np.ndarray, out: list[np.ndarray] | None = None) -> list[np.ndarray]:
        """Lift `points` (n, features) to (n, width + 3) at each width."""
        placed = np.empty(points.shape, self.frame.dtype)
        squares = self.frame.place(points, out=placed)
        projected = placed @ self.axes
        tables = out or self.allocate(len(points))
        for table, width, margin in zip(tables, self.widths, self.margins, strict=True):
            table[:, :width] = projected[:, :width]
            # The length of the other coordinates. It may be too long, as its product is subtracted.
            whole = squares * (1 + margin) + product.UNDERFLOW_ALLOWANCE
            table[:, width] = np.sqrt(whole - squared_lengths(projected[:, :width]))
            product.append_lengths(table, squares, margin)
        return tables

    def _margin(self, not_orthonormal: np.ndarray) -> float:
        """Return the margin that docs/exactness.md derives, given A.T @ A - I for the axes A."""
        n_features, n_axes = len(self.axes), len(not_orthonormal)
        gamma = relative_error(n_features, self.frame.dtype)
        skew = float(np.linalg.norm(not_orthonormal))
        skew += 2 * n_axes * relative_error(n_features, np.float64)  # computing it rounds too
        eta = skew + n_axes**0.5 * gamma * (1 + skew)
        return float((2 * eta + eta**2 + 8 * gamma) * (1 + eta) ** 2)


def principal_axes(points: np.ndarray, n_axes: int) -> np.ndarray:
    """Return orthonormal axes (features, n_axes), roughly in order of the points' spread.

    Multiplying by points.T @ points stretches any vector toward the directions of most
    spread. One round is enough, since poor axes can only cost time.
    """
    stretched = _times(points.T, _rescaled(_times(points, points[:n_axes].T)))
    basis = np.linalg.qr(stretched).Q
    inside = _rescaled(_times(points, basis))
    return np.asarray(basis @ np.linalg.eigh(inside.T @ inside).eigenvectors[:, ::-1])


class Estimate(NamedTuple):
    """How well the bound should do with each of several numbers of the `axes`."""

    axes: np.ndarray
    widths: np.ndarray
    cell_share: np.ndarray  # (widths,): of the cells, that hold a row which is not ruled out
    candidates: np.ndarray  # (widths,): rows that are not ruled out, for each neighbor


def try_axes(points: Rows, frame: Frame) -> Estimate:
    """Find principal axes from a sample of `points`, and try them on a few other points."""
    n_sampled, n_axes = _trial_size(*points.shape)
    placed = np.empty((n_sampled, points.shape[1]), frame.dtype)
    squares = frame.place(storage.sample(points, n_sampled), out=placed)
    queries, rows = slice(TRIAL_QUERIES), slice(TRIAL_QUERIES, None)
    axes = principal_axes(placed[rows][typical(np.sqrt(squares[rows, None]))], n_axes)
    both_squares = squares[queries, None] + squares[rows]
    nearest = (both_squares - 2 * placed[queries] @ placed[rows].T).min(axis=1, keepdims=True)

    # For each width, count the rows that its bound fails to put beyond the nearest row.
    projected = _times(placed, axes)
    widths = np.array([width for width in WIDTHS if width < axes.shape[1]] + [axes.shape[1]])
    passing = np.empty(len(widths))
    for number, width in enumerate(widths):
        rest = np.sqrt(np.maximum(squares - squared_lengths(projected[:, :width]), 0))
        short = np.column_stack([projected[:, :width], rest])
        bounds = both_squares * (1 - 8 * relative_error(len(axes), frame.dtype))
        bounds -= 2 * short[queries] @ short[rows].T
        passing[number] = max(1, np.count_nonzero(bounds <= nearest) / TRIAL_QUERIES)

    # Rules of thumb, fitted to images and generated tables: among all the points, more pass than
    # in the sample, but those lie in fewer cells.
    growth = len(points) / n_sampled
    candidates = np.minimum(passing ** (1.15 + 0.2 * np.log(growth)), passing * growth)
    cell_share = np.minimum(1, np.sqrt(passing / n_sampled) * (15 / growth) ** 0.4)
    return Estimate(axes, widths, cell_share, candidates)


def effective_axes(points: Rows) -> float:
    """Estimate from a few points how many principal axes carry their spread.

    Points with no structure give the number of features, and points along a line give 1.
    """
    some = storage.sample(points, 48).astype(np.float64)
    some -= np.sort(some, axis=0)[len(some) // 2]
    some = some[typical(some)]
    some -= some.mean(axis=0)
    some /= np.abs(some).max(initial=1e-300)
    # The fewer the axes, the more nearly parallel two points are, and the larger their product.
    products = some @ some.T
    n_points, own = len(some), products.diagonal()
    across = (np.vdot(products, products) - own @ own) / max(1, n_points * (n_points - 1))
    across -= (own.mean() / n_points) ** 2  # centering alone causes this much
    return float(np.clip(own.mean() ** 2 / max(across, 1e-300), 1, points.shape[1]))


def trial_cost(n_points: int, n_features: int) -> float:
    """Return the nanoseconds that `try_axes` takes."""
    n_sampled, n_axes = _trial_size(n_points, n_features)
    return 1e6 + n_features * (n_sampled * (4 + 0.08 * n_axes) + 0.4 * n_axes**2)


def _times(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Return `left @ right`, on all cores."""
    result = np.empty((len(left), right.shape[1]), left.dtype)

    def multiply(rows: slice) -> None:
        np.matmul(left[rows], right, out=result[rows])

    for_each(multiply, shares(len(left), len(left)), threads=left.size * right.shape[1] > 2**24)
    return result


def _rescaled(values: np.ndarray) -> np.ndarray:
    """Scale `values`, so that multiplying them again cannot overflow."""
    return np.asarray(values / np.abs(values).max(initial=2.0**-60))


def _trial_size(n_points: int, n_features: int) -> tuple[int, int]:
    """Return how many points to sample, and how many axes to find."""
    n_sampled = min(2000, n_points // 6, 20 * n_features)
    return n_sampled, min(max(WIDTHS), n_features, n_sampled // 8)
