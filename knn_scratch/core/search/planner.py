"""Choose a strategy for the job at hand. The choice affects only the time taken."""

from functools import cached_property

from knn_scratch.core.metrics import CHEBYSHEV, MANHATTAN, Metric
from knn_scratch.core.search import axes, embedding
from knn_scratch.core.search.columns import ColumnScreen
from knn_scratch.core.search.exhaustive import Exhaustive
from knn_scratch.core.search.frame import Frame
from knn_scratch.core.search.projected import ProjectedScreen
from knn_scratch.core.search.screen import FullScreen
from knn_scratch.core.search.shortlist import Strategy
from knn_scratch.core.search.storage import Table
from knn_scratch.core.search.tree import Tree

TINY = 2**19  # up to this many subtractions, any preparation costs more than it saves
# In units of one query on a FullScreen:
CALL_COST = 12  # lifting all the rows, which every call repeats
COLUMNS_COST = 24  # building a ColumnScreen
BUILD_COST = 400  # building a Tree or a ProjectedScreen


class Planner:
    """Builds what a search of `data` needs, once the work so far would have paid for it."""

    def __init__(self, data: Table, metric: Metric) -> None:
        self.data, self.metric = data, metric
        self._spent = 0

    def is_tiny(self, n_queries: int, k: int) -> bool:
        """Return whether measuring everything is the best, or the only, way."""
        n_rows, n_features = self.data.shape
        little_work = n_rows * n_queries * (n_features + 4) <= TINY
        return little_work or n_rows < max(48, 4 * k) or self.metric.name == "function"

    def strategy(self, n_queries: int, k: int) -> Strategy:
        """Return the strategy for `n_queries` more queries."""
        n_rows, n_features = self.data.shape
        if self.is_tiny(n_queries, k):
            return Exhaustive(n_rows, n_features)
        self._spent += CALL_COST + n_queries
        worth_building = self._spent >= BUILD_COST
        # A tree prunes well only if it is deep enough to split every feature a few times.
        deep_enough = n_features <= 3 or n_rows >= 8 * 4**n_features
        if worth_building and self.metric.p and deep_enough:
            return self._tree
        large = n_rows >= 4000 and n_features >= 32
        if worth_building and large and self.metric != CHEBYSHEV and self._projected:
            return self._projected
        if self.metric not in (MANHATTAN, CHEBYSHEV):
            return self._full_screen
        return self._columns if self._spent >= COLUMNS_COST else Exhaustive(n_rows, n_features)

    @cached_property
    def _embedding(self) -> embedding.Embedding:
        return embedding.for_metric(self.metric, self.data)

    @cached_property
    def _full_screen(self) -> FullScreen:
        points = self._embedding.of(self.data)
        return FullScreen(points, Frame.fit(points), self._embedding)

    @cached_property
    def _projected(self) -> ProjectedScreen | None:
        points = self._embedding.of(self.data)
        frame = Frame.fit(points, always_center=True)  # done once, and tightens the bounds
        projection = axes.worthwhile_projection(points, frame)
        return ProjectedScreen(points, projection, self._embedding) if projection else None

    @cached_property
    def _tree(self) -> Tree:
        return Tree(self.data)

    @cached_property
    def _columns(self) -> ColumnScreen:
        return ColumnScreen(self.data)
