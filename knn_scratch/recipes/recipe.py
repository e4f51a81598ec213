"""What a recipe consists of."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from knn_scratch import voting

Step = Callable[[np.ndarray], np.ndarray]


class Published(NamedTuple):
    """The test error, in percent, that others report for a method of the same kind."""

    error_percent: float
    citation: str


@dataclass(frozen=True)
class Recipe:
    """Prepare the images, shortlist by Euclidean distance, measure the shortlist, and vote."""

    summary: str
    k: int
    weights: voting.Weights = "distance"
    prepare: Step | None = None
    sketch: Step = np.asarray
    shortlist: int = 0
    measure: Callable[[np.ndarray, np.ndarray], np.ndarray] | None = None
    published: Mapping[str, Published] = field(default_factory=dict)

    @property
    def approximate(self) -> bool:
        """Whether a neighbor can be missed, because only a shortlist is measured."""
        return self.measure is not None
