"""Choose a strategy for the job at hand, and run it over the queries in batches."""

from functools import cached_property

import numpy as np

from knn_scratch.search import axes
from knn_scratch.search.copies import Copies
from knn_scratch.search.exhaustive import Exhaustive
from knn_scratch.search.frame import Frame
from knn_scratch.search.parallel import CACHE_CELLS, for_each, shares, single_threaded_blas
from knn_scratch.search.projected import ProjectedScreen
from knn_scratch.search.screen import FullScreen
from knn_scratch.search.shortlist import Neighbors, Shortlist, Strategy
from knn_scratch.search.storage import Table, subset

TINY = 2**17  # up to this many subtractions, any preparation costs more than it saves
WORTH_THREADS = 2**26  # from this many multiplications on, a second core pays for itself
# In units of one query on a FullScreen:
CALL_COST = 12  # lifting all the rows, which every call repeats
PROJECTION_COST = 400  # building a ProjectedScreen


class Index:
    """Exact nearest neighbors in `data` (rows, features), which must be valid and must not change.

    Nothing is prepared until a search needs it. Which strategy runs never affects the answer.
    """

    def __init__(self, data: Table) -> None:
        self.data = data
        self._spent = 0

    def __reduce__(self) -> tuple[type["Index"], tuple[Table]]:
        """Pickle the data alone; all else can be prepared again."""
        return Index, (self.data,)

    def nearest(self, queries: Table, k: int) -> Neighbors:
        """Return the `k` nearest rows to each of `queries` (queries, features)."""
        n_rows, n_features = self.data.shape
        if n_rows * len(queries) * (n_features + 8) <= TINY or n_rows < max(64, 4 * k):
            return run(Exhaustive(n_features), self.data, queries, k)
        with single_threaded_blas():
            if self._without_copies:
                copies, originals = self._without_copies
                return copies.expand(originals.nearest(queries, min(k, len(originals.data))), k)
            return run(self._screen_for(len(queries)), self.data, queries, k)

    def nearest_others(self, k: int) -> Neighbors:
        """Return the `k` nearest other rows to each row of the data."""
        distances, rows = self.nearest(self.data, k + 1)
        # A row need not come first in its own result, or at all: earlier copies precede it.
        others = rows != np.arange(len(rows))[:, None]
        others[others.all(axis=1), -1] = False
        return Neighbors(distances[others].reshape(-1, k), rows[others].reshape(-1, k))

    def _screen_for(self, n_queries: int) -> Strategy:
        """Build the faster screen once the work so far would have paid for it."""
        self._spent += CALL_COST + n_queries
        n_rows, n_features = self.data.shape
        worth_a_try = (
            self._spent >= PROJECTION_COST and n_rows >= 2 * axes.SAMPLE_ROWS and n_features >= 32
        )
        return (worth_a_try and self._projected) or FullScreen(self.data, self._frame)

    @cached_property
    def _frame(self) -> Frame:
        return Frame.fit(self.data)

    @cached_property
    def _projected(self) -> ProjectedScreen | None:
        frame = Frame.fit(self.data, always_center=True)  # done once, and tightens the bounds
        projection = axes.worthwhile_projection(self.data, frame)
        return ProjectedScreen(self.data, projection) if projection else None

    @cached_property
    def _without_copies(self) -> tuple[Copies, "Index"] | None:
        copies = Copies.find(self.data)
        return (copies, Index(subset(self.data, copies.originals))) if copies else None


def run(strategy: Strategy, data: Table, queries: Table, k: int) -> Neighbors:
    """Answer `queries` (queries, features) with `strategy`, a batch at a time."""
    found = Neighbors(np.empty((len(queries), k)), np.empty((len(queries), k), np.intp))

    def answer(batch: slice) -> int:
        shortlist = Shortlist(data, queries[batch], k)
        strategy.propose(shortlist)
        found.distances[batch], found.rows[batch] = shortlist.distances, shortlist.rows
        return len(shortlist.rows)

    n_rows, n_features = data.shape
    largest = max(1, min(strategy.batch_size, CACHE_CELLS // k, 48 * CACHE_CELLS // n_features))
    if len(queries) <= largest and len(queries) * n_rows * n_features < WORTH_THREADS:
        for_each(answer, [slice(None)])
    else:
        for_each(answer, shares(len(queries), largest))
    return found
