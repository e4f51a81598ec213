"""Coordinates in which low-precision arithmetic works well: near the origin, of moderate size."""

from dataclasses import dataclass

import numpy as np

from knn_scratch.core.distances import euclidean
from knn_scratch.core.search.storage import Table

# Coordinates are clipped here so that squares cannot overflow. Clipping only ever brings
# two points closer, so a lower bound on their distance remains one.
EDGE = 2.0**40
NO_LIMIT = 2.0**120  # above any squared distance inside the edge


@dataclass(frozen=True)
class Frame:
    """The map `row -> (row - center) * scale`, rounded to `dtype`. It only affects speed."""

    center: np.ndarray | None
    scale: float
    dtype: type[np.floating]

    @classmethod
    def fit(cls, data: Table, always_center: bool = False) -> "Frame":
        """Choose a frame from a small sample of `data` (rows, features)."""
        rows = sample(data, 64).astype(np.float64)
        rows = rows[typical(rows - np.sort(rows, axis=0)[len(rows) // 2])]
        center = rows.mean(axis=0)
        rows -= center
        spread = np.abs(rows).max()
        scale = 1.0 if 2**-10 < spread < 2**20 else 2.0 ** -max(int(np.frexp(spread)[1]), -1000)
        rows *= scale
        squares = np.vecdot(rows, rows)

        # Tight clusters far apart drown in float32's rounding; they get float64.
        gaps = squares[:, None] + squares - 2 * rows @ rows.T
        np.fill_diagonal(gaps, np.inf)
        blur = 200 * rows.shape[1] * np.finfo(np.float32).eps * squares
        dtype = np.float32 if (gaps.min(axis=1) >= blur).mean() >= 0.5 else np.float64

        drift = euclidean(center[None], np.zeros_like(center))[0]
        if scale == 1 and drift <= 2 * squares.mean() ** 0.5 and not always_center:
            return cls(None, scale, dtype)  # near enough the origin: save a subtraction per row
        # Subtracting in float32 is faster, and safe when the values are float32 to begin with.
        narrow = scale == 1 and dtype is np.float32 and np.can_cast(data.dtype, dtype)
        return cls(center.astype(np.float32 if narrow else np.float64), scale, dtype)

    def place(self, rows: np.ndarray, out: np.ndarray) -> np.ndarray:
        """Write `rows` (n, features) into `out` in this frame; return squared lengths (n,)."""
        with np.errstate(over="ignore", under="ignore"):
            if self.center is None:
                out[...] = rows
            elif self.scale == 1:
                np.subtract(rows, self.center, out=out)
            else:
                np.multiply(rows - self.center, self.scale, out=out)
            squares: np.ndarray = np.vecdot(out, out)
            if squares.max() >= EDGE**2 / 2:
                out.clip(-EDGE, EDGE, out=out)
                squares = np.vecdot(out, out)
        return squares

    def limit(self, radius: np.ndarray) -> np.ndarray:
        """Return each radius, squared, in this frame's units."""
        with np.errstate(over="ignore", under="ignore"):
            # A distance too small for a normal float64 may have been rounded down by one step.
            return np.asarray(
                np.square((radius + 5e-324) * self.scale).clip(max=NO_LIMIT), self.dtype
            )


def sample(data: Table, size: int) -> np.ndarray:
    """Return up to `size` different rows, spread over `data` and the same every time."""
    return data[sample_rows(len(data), size)]


def sample_rows(n_rows: int, size: int) -> np.ndarray:
    """Return up to `size` different row numbers in random order, the same every time."""
    return np.random.default_rng(0).choice(n_rows, min(size, n_rows), replace=False)


def typical(points: np.ndarray) -> np.ndarray:
    """Mark the points (n, features) that are not wildly farther from the origin than most."""
    reach = np.abs(points).max(axis=1)
    away = np.sort(reach[reach > 0])
    return np.asarray(reach <= (100 * away[len(away) // 2] if len(away) else 0))
