"""What every lower bound provides.

A bound has its own units, such as squared distance. `limit` converts a radius to those units.
"""

from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

import numpy as np

from knn_scratch.core.storage import Rows


class PreparedQueries(NamedTuple):
    """A batch of queries, in the form that one bound needs."""

    table: Any
    """The queries as the bound computes with them, usually an array (queries, width)."""

    limit: Callable[[np.ndarray], np.ndarray]
    """From a radius for each query, gives the largest bound that a row within it can have.

    If a row's bound equals the limit, the row can at best tie with the k-th best.
    """

    widen: Callable[[np.ndarray], np.ndarray]
    """From a bound for each query, gives a slightly larger one that allows for rounding."""

    refine: Callable[[np.ndarray, np.ndarray], np.ndarray] | None = None
    """From the queries and rows of some pairs, gives tighter bounds, faster than measuring."""

    coarse: np.ndarray | None = None
    """A narrower table, for a looser and quicker bound in the same units."""


class Bound(Protocol):
    """A lower bound on the distance from any query to each of the training rows."""

    tile_shape: tuple[int, int]
    """The most rows in a tile, and the number of queries that suits this bound."""

    def prepare(self, queries: Rows) -> PreparedQueries:
        """Convert a batch of `queries` (queries, features)."""

    def tile(self, rows: slice, queries: PreparedQueries) -> np.ndarray:
        """Return the bounds between some training `rows` and the queries: (rows, queries)."""


class PointBound(Bound, Protocol):
    """A bound that sees each row as a point, so that a tree can put the points into boxes."""

    table: Rows
    """The training rows as the bound computes with them: (rows, width)."""

    padding_row: np.ndarray
    """A row (width,) for the table that is beyond every limit."""

    values_per_pair: int
    """How many numbers `between` holds at once for each bound that it returns."""

    def between(self, queries: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """From tables (..., queries, width) and (..., rows, width), give (..., queries, rows)."""

    def row_points(self, table: np.ndarray) -> np.ndarray:
        """Return the coordinates (rows, axes) in a table of training rows."""

    def query_points(self, table: np.ndarray) -> np.ndarray:
        """Return the coordinates (queries, axes) in a table of queries."""

    def of_gaps(self, gaps: np.ndarray) -> np.ndarray:
        """Return the bound (n,), up to rounding, for points that are `gaps` (n, axes) apart."""
