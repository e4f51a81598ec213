"""Put features on one scale. A distance adds them up, so the largest numbers decide alone."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from knn_scratch.core import validation
from knn_scratch.errors import InputError

METHODS = ("standard", "minmax")


class Scaler(NamedTuple):
    """Subtracts `offset` (features,) and divides by `unit` (features,).

    >>> Scaler.fit([[1, 100], [3, 300]], "minmax").transform([[2, 400]])
    array([[0.5, 1.5]])
    """

    offset: np.ndarray
    unit: np.ndarray

    @classmethod
    def fit(cls, X: ArrayLike, method: str = "standard") -> "Scaler":
        """Learn from training rows: "standard" gives mean 0 and deviation 1, "minmax" 0 to 1."""
        if method not in METHODS:
            raise InputError(f"Cannot scale by {method!r}; use 'standard' or 'minmax'.")
        data = validation.as_matrix(X, "X").astype(np.float64, copy=False)
        lowest, span = data.min(axis=0), np.ptp(data, axis=0)
        offset, unit = (lowest, span) if method == "minmax" else (data.mean(0), _deviations(data))
        return cls(offset, np.where(span > 0, unit, 1))

    def transform(self, X: ArrayLike) -> np.ndarray:
        """Return `X` (rows, features) on the scale that was learned."""
        rows = validation.as_queries(X, "X", len(self.unit), "the scaler")
        return np.asarray((rows - self.offset) / self.unit)

    def restore(self, scaled: np.ndarray) -> np.ndarray:
        """Undo `transform`. A zero comes back as zero, in spite of rounding."""
        rows = scaled * self.unit + self.offset
        return np.where(np.abs(rows) < 1e-12 * np.abs(self.offset), 0, rows)


def spread_ratio(data: np.ndarray) -> tuple[int, int, float] | None:
    """Return the feature of `data` that varies most, one that varies little, and their ratio.

    The ratio is that of their standard deviations. It takes two features that vary at all.
    """
    spreads = _deviations(data)
    wide = int(spreads.argmax())
    widest = spreads[wide]
    if data.shape[1] > 50:
        # A pixel near the edge is nearly always blank, but its range shows the common unit.
        spreads = np.maximum(spreads, data.max(axis=0) / 3 - data.min(axis=0) / 3)
    order = spreads.argsort(kind="stable")[np.count_nonzero(spreads == 0) :]
    if len(order) < 2:
        return None
    narrow = int(order[(len(order) - 1) // 4])
    return wide, narrow, float(widest / spreads[narrow])


def _deviations(data: np.ndarray) -> np.ndarray:
    """Return standard deviations (features,) that cannot overflow, and are 0 for a constant."""
    shifted = np.subtract(data, data.min(axis=0), dtype=np.float64)
    span = shifted.max(axis=0)
    shifted /= np.where(span > 0, span, 1)
    return np.asarray(shifted.std(axis=0) * span)
