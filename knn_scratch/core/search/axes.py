"""Find the few directions in which the data vary most, and judge whether they are worth using."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from knn_scratch.core.search import bounds
from knn_scratch.core.search.frame import Frame, sample, typical
from knn_scratch.core.search.storage import Table

SAMPLE_ROWS = 2000
TRIAL_QUERIES = 64
COARSE_WIDTHS = (8, 16, 24, 32, 48, 64)
FINE_WIDTH = 192
MEASURING_COST = 50  # measuring one pair costs about this many times its share of a matrix product


@dataclass(frozen=True)
class Projection:
    """Lifts rows onto the first few of `axes` (features, axes), at several widths at once."""

    frame: Frame
    axes: np.ndarray
    levels: list[tuple[int, float]]  # a number of axes, and the rounding margin that it needs

    @classmethod
    def onto(cls, frame: Frame, axes: np.ndarray, widths: Iterable[int]) -> "Projection":
        """Prepare to lift onto the first `width` axes, for each of `widths`."""
        return cls(
            frame, axes, [(width, bounds.projection_margin(axes[:, :width])) for width in widths]
        )

    def allocate(self, n_rows: int) -> list[np.ndarray]:
        """Return room for `n_rows` lifted rows at each width."""
        return [np.empty((n_rows, width + 3), self.frame.dtype) for width, _ in self.levels]

    def lift(self, rows: np.ndarray) -> list[np.ndarray]:
        """Lift `rows` (n, features) to (n, width + 3) at each width."""
        points = np.empty(rows.shape, self.frame.dtype)
        squares = self.frame.place(rows, out=points)
        projected = points @ self.axes
        lifted = self.allocate(len(rows))
        for out, (width, margin) in zip(lifted, self.levels, strict=True):
            bounds.lift_projected(projected[:, :width], squares, margin, out)
        return lifted


def principal_axes(points: np.ndarray, n_axes: int) -> np.ndarray:
    """Return orthonormal axes (features, n_axes), roughly in order of the points' spread.

    Multiplying by points.T @ points stretches any vector toward the directions of most
    spread. One round is enough, since poor axes can only cost time.
    """
    points = points / np.abs(points).max(initial=2.0**-60)
    basis = np.linalg.qr(points.T @ (points @ points[:n_axes].T)).Q
    inside = points @ basis
    return np.asarray(basis @ np.linalg.eigh(inside.T @ inside).eigenvectors[:, ::-1])


def worthwhile_projection(data: Table, frame: Frame) -> Projection | None:
    """Rehearse on a sample; return a coarse and a fine level, or None if all features cost less."""
    n_features = data.shape[1]
    rows = sample(data, min(SAMPLE_ROWS, len(data) // 10))
    full = bounds.lift(rows, frame)
    points = full[TRIAL_QUERIES:, :-2]  # the trial queries must not shape the axes
    axes = principal_axes(points[typical(points)], min(FINE_WIDTH, n_features // 3))
    fine = axes.shape[1]
    widths = [min(width, fine) for width in (*COARSE_WIDTHS, fine)]
    trial = Projection.onto(frame, axes, widths)

    def trial_bounds(lifted: np.ndarray) -> np.ndarray:
        return np.asarray(bounds.as_probes(lifted[:TRIAL_QUERIES]) @ lifted[TRIAL_QUERIES:].T)

    nearest = trial_bounds(full).min(axis=1, keepdims=True)
    # The share of rows, other than the nearest, that each width fails to rule out.
    passing = np.array([(trial_bounds(lifted) <= nearest).mean() for lifted in trial.lift(rows)])
    passing = (passing - 1 / len(points)).clip(0)
    # Costs are in columns of a matrix product. Passing rows bunch up, and as a rule of thumb
    # the share of leaves that hold one is the square root of their own share.
    costs = widths + fine * np.sqrt(passing)
    coarse = int(costs[:-1].argmin())
    if costs[coarse] + MEASURING_COST * n_features * passing[-1] > 0.8 * n_features:
        return None
    return Projection(frame, axes, [trial.levels[coarse], trial.levels[-1]])
