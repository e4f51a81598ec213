"""A seeded generator of everyday problems: their size, k, metric, type of number and structure."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

Rng = np.random.Generator
MOST_WORK = {"euclidean": 3e10, "cosine": 3e10, "manhattan": 4e9, "chebyshev": 1e9}


def gaussian(rng: Rng, n: int, width: int) -> np.ndarray:
    """Return points with no structure."""
    return rng.normal(size=(n, width))


def blobs(rng: Rng, n: int, width: int) -> np.ndarray:
    """Return a few classes, each a Gaussian around its own center."""
    centers = rng.normal(0, rng.uniform(1, 5), (rng.integers(3, 30), width))
    return centers[rng.integers(len(centers), size=n)] + gaussian(rng, n, width)


def correlated(rng: Rng, n: int, width: int) -> np.ndarray:
    """Return measurements whose principal axes get shorter and shorter, as in most tables."""
    lengths = np.arange(1, width + 1) ** -rng.uniform(0.5, 1.2)
    return (gaussian(rng, n, width) * lengths) @ np.linalg.qr(gaussian(rng, width, width)).Q


def heavy_tails(rng: Rng, n: int, width: int) -> np.ndarray:
    """Return amounts such as incomes."""
    return rng.lognormal(size=(n, width))


def levels(rng: Rng, n: int, width: int) -> np.ndarray:
    """Return small whole numbers, such as ratings. Many distances tie."""
    spread = correlated(rng, n, width)
    n_levels = rng.choice([5, 16, 256])
    return (n_levels * (0.5 + spread / (6 * spread.std()))).clip(0, n_levels - 1).astype(np.int64)


def one_hot(rng: Rng, n: int, width: int) -> np.ndarray:
    """Return words coded as columns of 0 and 1, four to a word. Very many distances tie."""
    n_words = -(-width // 4)
    words = rng.choice(4, (n, n_words), p=[0.55, 0.25, 0.15, 0.05])
    return np.eye(4)[words].reshape(n, -1)[:, :width]


STRUCTURES: list[Callable[[Rng, int, int], np.ndarray]] = [
    gaussian,
    blobs,
    correlated,
    heavy_tails,
    levels,
    one_hot,
]


class Shape(NamedTuple):
    """One problem. `points()` makes its data."""

    structure: Callable[[Rng, int, int], np.ndarray]
    n_rows: int
    n_queries: int
    n_features: int
    k: int = 5
    metric: str = "euclidean"
    float32: bool = False
    seed: int = 0

    def __str__(self) -> str:
        kind = self.structure.__name__.replace("_", " ") + (" float32" if self.float32 else "")
        metric = "" if self.metric == "euclidean" else f", {self.metric}"
        size = f"{self.n_rows:,} x {self.n_queries:,}"
        return f"{kind} {self.n_features}-D, {size}, k = {self.k}{metric}"

    def points(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the training rows and the queries."""
        rng = np.random.default_rng(self.seed)
        points = self.structure(rng, self.n_rows + self.n_queries, self.n_features)
        points = np.ascontiguousarray(points, np.float32 if self.float32 else None)
        return points[: self.n_rows], points[self.n_rows :]


def everyday(seed: int, count: int = 30) -> list[Shape]:
    """Draw shapes from class-sized to 100,000 rows, each small enough to time in seconds."""
    rng = np.random.default_rng(seed)
    shapes: list[Shape] = []
    while len(shapes) < count:
        structure = STRUCTURES[len(shapes) % len(STRUCTURES)]
        n_rows = int(float(f"{10 ** rng.uniform(2.6, 5):.2g}"))
        shape = Shape(
            structure,
            n_rows,
            n_queries=int(n_rows * rng.choice([0.1, 0.25, 1])),
            n_features=int(rng.choice([2, 3, 4, 6, 8, 12, 16, 30, 64, 128, 384])),
            k=int(rng.choice([1, 3, 5, 5, 10, 25])),
            metric=str(rng.choice(list(MOST_WORK), p=[0.65, 0.15, 0.15, 0.05])),
            float32=bool(rng.random() < 0.25),
            seed=int(rng.integers(2**32)),
        )
        too_narrow = shape.n_features < 8 and (structure is one_hot or shape.metric == "cosine")
        work = shape.n_rows * shape.n_queries * shape.n_features
        if work <= MOST_WORK[shape.metric] and not too_narrow:
            shapes.append(shape)
    return shapes
