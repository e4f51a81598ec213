"""Ready-made sets of points. Each lies in a square from 0 to 100."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from knn_scratch.playground import fields
from knn_scratch.playground.scene import MOST_POINTS, MOST_SEED, Scene

N_POINTS = 60
SIDE = 100
CENTER = SIDE / 2
MARGIN = 3  # keeps whole markers in view
FIRST_QUERY = (42.0, 42.0)
CLASSES = ("A", "B", "C", "D", "E")
WRONG_LABELS = 0.15  # the share of them in the noisy set
TARGET_NOISE = 6


def blobs(labels: np.ndarray, n_classes: int, rng: Generator) -> np.ndarray:
    """Scatter each class around a center of its own, with some overlap."""
    centers = _on_circle(22, 2 * np.pi * labels / n_classes + 2.6)
    return np.asarray(rng.normal(CENTER + centers, 12))


def moons(labels: np.ndarray, n_classes: int, rng: Generator) -> np.ndarray:
    """Put the classes on half circles that hook into each other."""
    radius = 84 / (n_classes + 1)
    arcs = _on_circle(radius, rng.uniform(0, np.pi, len(labels)))
    x = 8 + radius * (labels + 1) + arcs[:, 0]
    y = CENTER + (-1) ** labels * (arcs[:, 1] / radius - 0.25) * 38
    return rng.normal(np.column_stack([x, y]), radius / 8)


def rings(labels: np.ndarray, n_classes: int, rng: Generator) -> np.ndarray:
    """Put the classes on circles around one center. No straight line separates them."""
    gap = 40 / (n_classes - 0.4)
    radii = rng.normal(gap * (labels + 0.6), gap / 6)
    return np.asarray(CENTER + _on_circle(radii, rng.uniform(0, 2 * np.pi, len(labels))))


def noisy(labels: np.ndarray, n_classes: int, rng: Generator) -> np.ndarray:
    """Give each class a stripe, and put some of its points in the stripes of other classes."""
    misplaced = rng.permutation(len(labels)) < round(WRONG_LABELS * len(labels))
    stripes = (labels + misplaced * rng.integers(1, n_classes, len(labels))) % n_classes
    shares = [(stripes + rng.random(len(labels))) / n_classes, rng.random(len(labels))]
    return np.asarray(MARGIN + np.column_stack(shares) * (SIDE - 2 * MARGIN))


# Each gives the places (points, 2) for the labels (points,), and has a usual number of classes.
SHAPES = {"blobs": (blobs, 3), "moons": (moons, 2), "rings": (rings, 2), "noisy": (noisy, 2)}
# Each gives the targets (points,), before noise is added, for the feature (points,).
CURVES: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "wave": lambda x: CENTER + 30 * np.sin(x / 11),
    "step": lambda x: np.where(x < CENTER, 28, 72),
    "line": lambda x: 15 + 0.7 * x,
}


def make(name: str, n_points: int = N_POINTS, n_classes: int | None = None, seed: int = 0) -> Scene:
    """Return the set called `name`. The same arguments always give the same points.

    >>> make("moons", 5).labels.tolist()
    [0, 1, 0, 1, 0]
    """
    name = fields.choice(name, "The set's name", [*SHAPES, *CURVES])
    n_points = fields.integer(n_points, "n_points", 1, MOST_POINTS)
    seed = fields.integer(seed, "seed", 0, MOST_SEED)
    rng = np.random.default_rng(seed)
    if name in SHAPES:
        shape, usual = SHAPES[name]
        n_classes = fields.integer(n_classes or usual, "n_classes", 2, len(CLASSES))
        labels = np.arange(n_points) % n_classes
        points = shape(labels, n_classes, rng)
    else:
        labels = np.zeros(n_points, int)
        x = rng.uniform(MARGIN, SIDE - MARGIN, n_points)
        points = np.column_stack([x, rng.normal(CURVES[name](x), TARGET_NOISE)])
    return Scene(
        points.clip(MARGIN, SIDE - MARGIN).round(1),  # short numbers make short links
        labels,
        classes=CLASSES if name in SHAPES else (),
        corners=np.array([[0.0, 0.0], [SIDE, SIDE]]),
        query=np.array(FIRST_QUERY),
        name=name,
        seed=seed,
    )


def _on_circle(radius: np.ndarray | float, angles: np.ndarray) -> np.ndarray:
    return np.column_stack([radius * np.cos(angles), radius * np.sin(angles)])
