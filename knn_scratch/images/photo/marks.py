"""Connected patches of ink, and their measurements."""

from typing import NamedTuple

import contourpy
import numpy as np

STROKE_LEVEL = 0.45  # of the strongest ink


class Mark(NamedTuple):
    """A patch of ink. `low` and `high` are its corners (x, y); a pixel is 1 wide."""

    low: np.ndarray
    high: np.ndarray
    area: float
    outline: float

    @property
    def extent(self) -> np.ndarray:
        """The width and the height."""
        return np.asarray(self.high - self.low)

    @property
    def is_blob(self) -> bool:
        """Whether this is as compact as a disk (3.1), a square (4) or a phone (4.5)."""
        return self.area < 4.6 * self.stroke**2

    @property
    def is_sheet(self) -> bool:
        """Whether this is a large, broad and nearly solid rectangle."""
        is_broad = self.extent.min() > max(50, self.size / 2)
        return bool(is_broad and self.area > 0.78 * self.extent.prod())

    @property
    def size(self) -> float:
        """The longer side."""
        return float(self.extent.max())

    @property
    def stroke(self) -> float:
        """The pen's width: a long ribbon's area is its width times half its outline."""
        return 2 * self.area / self.outline

    def joined(self, other: "Mark") -> "Mark":
        """Return both as one."""
        low, high = np.minimum(self.low, other.low), np.maximum(self.high, other.high)
        return Mark(low, high, self.area + other.area, self.outline + other.outline)

    def gap(self, other: "Mark") -> np.ndarray:
        """Return the space between the two, across and down; negative where they overlap."""
        return np.asarray(np.maximum(self.low - other.high, other.low - self.high))


def marks(ink: np.ndarray, level: float = STROKE_LEVEL) -> list[Mark]:
    """Return the connected patches of `ink` (height, width) above `level`, largest first."""
    shapes = contourpy.contour_generator(z=np.pad(ink, 1), fill_type="OuterOffset")
    found = []
    for points, starts in zip(*shapes.filled(level, np.inf), strict=True):
        (x, y), (dx, dy) = points[:-1].T, np.diff(points, axis=0).T
        dx[starts[1:-1] - 1] = dy[starts[1:-1] - 1] = 0  # the jumps from an outline to its holes
        area, outline = abs(x @ dy - y @ dx) / 2, np.hypot(dx, dy).sum()
        found.append(Mark(points.min(axis=0) - 0.5, points.max(axis=0) - 0.5, area, outline))
    return sorted((mark for mark in found if mark.area > 0), key=lambda mark: -mark.area)
