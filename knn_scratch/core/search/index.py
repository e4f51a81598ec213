"""Search a table: cut the queries into batches, and give each to a strategy."""

from collections.abc import Callable, Iterator
from contextlib import nullcontext
from functools import cached_property

import numpy as np

from knn_scratch.core.matches import Matches, Neighbors
from knn_scratch.core.metrics import EUCLIDEAN, Metric
from knn_scratch.core.search import parallel
from knn_scratch.core.search.copies import Copies
from knn_scratch.core.search.frame import sample
from knn_scratch.core.search.parallel import CACHE_CELLS
from knn_scratch.core.search.planner import Planner
from knn_scratch.core.search.shortlist import Shortlist, best_of_all
from knn_scratch.core.search.storage import Table, subset

FEW_PAIRS = 256
WORTH_THREADS = 2**26  # from this many multiplications on, a second core pays for itself
MOST_MATCHES = 2**21  # that a radius search aims to hold at once


class Index:
    """Exact neighbors in `data` (rows, features), which must be valid and must not change."""

    def __init__(self, data: Table, metric: Metric = EUCLIDEAN) -> None:
        self.data, self.metric = data, metric
        self.planner = Planner(data, metric)

    def __reduce__(self) -> tuple[type["Index"], tuple[Table, Metric]]:
        """Pickle the data alone; all else can be prepared again."""
        return Index, (self.data, self.metric)

    def nearest(self, queries: Table, k: int) -> Neighbors:
        """Return the `k` nearest rows to each of `queries` (queries, features)."""
        if len(queries) * len(self.data) <= FEW_PAIRS:
            parallel.report(len(queries))
            return best_of_all(self.data, self.metric, queries[:], k).as_neighbors()
        if not self.planner.is_tiny(len(queries), k) and self._without_copies:
            copies, originals = self._without_copies
            return copies.expand(originals.nearest(queries, min(k, len(originals.data))), k)
        found = Neighbors(np.empty((len(queries), k)), np.empty((len(queries), k), np.intp))

        def keep(batch: slice, matches: Matches) -> None:
            found.distances[batch], found.rows[batch] = matches.as_neighbors()

        self._search(queries, k, np.inf, keep)
        return found

    def within(self, queries: Table, radius: float) -> Iterator[Matches]:
        """Yield the rows within `radius` of each query, for one block of queries after another.

        A wide radius can take in more pairs than memory holds, so a sample sets the block size.
        """
        size = len(queries)
        if size > 32 and size * len(self.data) > MOST_MATCHES:
            with parallel.reporting_progress(lambda _: None):
                found = sum(len(each.rows) for each in self.within(sample(queries, 32), radius))
            size = 32 * MOST_MATCHES // (found + 1)
        for block in parallel.chunks(len(queries), size):
            yield from self._all_within(subset(queries, np.arange(block.start, block.stop)), radius)

    def _all_within(self, queries: Table, radius: float) -> list[Matches]:
        by_start: dict[int, Matches] = {}
        self._search(
            queries, None, radius, lambda batch, found: by_start.update({batch.start: found})
        )
        return [by_start[start] for start in sorted(by_start)]

    def _search(
        self, queries: Table, k: int | None, radius: float, keep: Callable[[slice, Matches], None]
    ) -> None:
        def answer(batch: slice) -> int:
            shortlist = Shortlist(
                self.data, self.metric, np.ascontiguousarray(queries[batch]), k, radius
            )
            strategy.propose(shortlist)
            keep(batch, shortlist.result())
            return len(shortlist.queries)

        (n_rows, n_features), n_queries = self.data.shape, len(queries)
        tiny = self.planner.is_tiny(n_queries, k or 1)
        with nullcontext() if tiny else parallel.single_threaded_blas():
            strategy = self.planner.strategy(n_queries, k or 1)
            # Whatever the strategy, a batch's queries and its neighbors must stay small.
            largest = min(
                strategy.batch_size, 2 * CACHE_CELLS // (k or 1), 48 * CACHE_CELLS // n_features
            )
            light = n_queries <= largest and n_queries * n_rows * n_features < WORTH_THREADS
            if light or self.metric.name == "function":  # a user's code may not be thread-safe
                parallel.for_each(answer, list(parallel.chunks(n_queries, largest)), threads=False)
            else:
                parallel.for_each(answer, parallel.shares(n_queries, max(1, largest)))

    @cached_property
    def _without_copies(self) -> tuple[Copies, "Index"] | None:
        copies = Copies.find(self.data)
        return (copies, Index(subset(self.data, copies.originals), self.metric)) if copies else None
