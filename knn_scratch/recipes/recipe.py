"""What a recipe consists of."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from knn_scratch.core import voting


class Published(NamedTuple):
    """The test error, in percent, that others report for a method of the same kind."""

    error_percent: float
    citation: str


def tapered(distances: np.ndarray) -> np.ndarray:
    """Weigh neighbors (queries, k) by the square of how much nearer they are than the last.

    >>> tapered(np.array([[1, 2, 4], [5, 5, 5]])).tolist()
    [[9, 4, 0], [1, 1, 1]]
    """
    lead = distances[:, -1:] - distances
    return np.where(lead.any(axis=1, keepdims=True), lead**2, 1)


@dataclass(frozen=True)
class Recipe:
    """Prepare the images, find a shortlist by Euclidean distance, measure it closely, and vote.

    `prepare` redraws images (n, height, width) whose ink runs from 0 to 1. The other two functions
    get its results as bytes. `sketch` turns them into the bytes that the shortlist goes by.
    `measure` gives the distances (n,) from a query (height, width) to n images; without it,
    the Euclidean distances are final.
    """

    summary: str
    k: int
    weights: voting.Weights = tapered
    prepare: Callable[[np.ndarray], np.ndarray] | None = None
    sketch: Callable[[np.ndarray], np.ndarray] | None = None
    shortlist: int = 0
    measure: Callable[[np.ndarray, np.ndarray], np.ndarray] | None = None
    published: Mapping[str, Published] = field(default_factory=dict)

    @property
    def approximate(self) -> bool:
        """Whether a neighbor can be missed, because only the shortlist is measured."""
        return self.measure is not None
