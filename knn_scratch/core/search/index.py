"""The entry point of the search: cut the queries into batches, and run them on all cores."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property

import numpy as np

from knn_scratch.core import metrics, parallel, storage
from knn_scratch.core.matches import Matches, Neighbors
from knn_scratch.core.metrics import Metric
from knn_scratch.core.parallel import CACHE_CELLS
from knn_scratch.core.search import shortlist, small
from knn_scratch.core.search.planner import Plan, Planner
from knn_scratch.core.search.precomputed import PrecomputedIndex
from knn_scratch.core.search.repeats import RepeatedRows, Repeats
from knn_scratch.core.search.shortlist import TooManyMatchesError, best_of, search_batch
from knn_scratch.core.search.survey import Job
from knn_scratch.core.storage import Rows, SparseRows

TINY = 2**17  # up to this many subtractions, any preparation costs more than it saves
SPARSE_BATCH = 128
WORTH_GROUPING = 2**19  # from this many pairs on, it pays to look for repeated rows
WORTH_THREADS = 1.2e6  # nanoseconds; in a shorter job, threads mostly wait for each other


class Index:
    """Exact neighbors in `data` (rows, features), which must be valid and must not change.

    `algorithm` is "auto", "brute" to scan all the rows, or "kd_tree" or "ball_tree" for a tree.
    """

    def __init__(
        self, data: Rows, metric: Metric = metrics.EUCLIDEAN, algorithm: str = "auto"
    ) -> None:
        self.data, self.metric, self.algorithm = data, metric, algorithm

    def nearest(self, queries: Rows, k: int) -> Neighbors:
        """Return the `k` nearest rows to each of `queries` (queries, features)."""
        if found := self._nearest_in_small_job(queries, k):
            parallel.report(len(queries))
            return found
        n_pairs = len(queries) * len(self.data)
        if n_pairs < WORTH_GROUPING or self.algorithm != "auto" or self.metric.function:
            return self._search(queries, k)

        if repeats := Repeats.find(queries):
            found = self._nearest_distinct(storage.subset(queries, repeats.first_rows), k)
            parallel.report(len(queries) - len(repeats.first_rows))
            return Neighbors(*(table.take(repeats.group, axis=0) for table in found))
        return self._nearest_distinct(queries, k)

    def within(self, queries: Rows, radius: float | np.ndarray) -> Iterator[Matches]:
        """Yield the rows within `radius` of each query, for one block of queries after another.

        A wide radius can take in more pairs than memory holds. So the batches shrink
        whenever one has too many matches, and grow again when they have few.
        """
        queries, radii = self._stored_alike(queries), np.broadcast_to(radius, len(queries))
        with _search_settings():
            plan = self._planner.plan(Job(queries, 1, radii))
        size = full_size = self._batches(plan, queries, 1)[0].stop
        results: dict[int, Matches] = {}

        def answer(batch: slice) -> None:
            with suppress(TooManyMatchesError):
                results[batch.start] = self._answer(plan, queries, batch, None, radii[batch])

        done = 0
        while done < len(queries):
            starts = range(done, len(queries), size)[: 4 * parallel.core_count()]
            batches = [slice(start, min(start + size, len(queries))) for start in starts]
            results.clear()
            with _search_settings():
                parallel.for_each(answer, batches, threads=self._uses_threads(plan))
            for batch in batches:
                if batch.start not in results:
                    size = max(1, size // 8)
                    break
                parallel.report(batch.stop - done)
                done = batch.stop
                yield results[batch.start]
            else:
                most = max(len(found.rows) for found in results.values())
                size = min(2 * size, full_size) if most < shortlist.MOST_MATCHES // 4 else size

    def _nearest_in_small_job(self, queries: Rows, k: int) -> Neighbors | None:
        """Search without a plan, or return None if the job needs one."""
        if isinstance(self.data, SparseRows):
            return None
        n_rows, n_features = self.data.shape
        if n_rows * len(queries) * (n_features + 16) <= TINY:
            return best_of(self.data[:], self.metric, queries[:], k)
        survey = self._planner.survey
        suits = self.algorithm == "auto" and small.suits(n_rows, len(queries), n_features)
        if not (suits and survey.has_tight_points):
            return None
        with _search_settings():
            return small.nearest(self.data[:], self.metric, survey.embedding, queries[:], k)

    def _nearest_distinct(self, queries: Rows, k: int) -> Neighbors:
        """Search one of each group of repeated training rows, then bring back the others."""
        if self._distinct is None:
            return self._search(queries, k)
        index, repeated = self._distinct
        return repeated.expand(index._search(queries, min(k, len(index.data))), k)

    def _search(self, queries: Rows, k: int) -> Neighbors:
        queries = self._stored_alike(queries)
        found = Neighbors(np.empty((len(queries), k)), np.empty((len(queries), k), np.intp))

        def answer(batch: slice) -> int:
            no_radius = np.full(batch.stop - batch.start, np.inf)
            matches = self._answer(plan, queries, batch, k, no_radius)
            found.distances[batch], found.rows[batch] = matches.as_neighbors()
            return matches.n_queries

        with _search_settings():
            plan = self._planner.plan(Job(queries, k))
            parallel.for_each(answer, self._batches(plan, queries, k), self._uses_threads(plan))
        return found

    def _answer(
        self, plan: Plan, queries: Rows, batch: slice, k: int | None, radius: np.ndarray
    ) -> Matches:
        some: Rows
        if isinstance(queries, SparseRows) and self._planner.is_sparse:
            some = SparseRows(queries.matrix[batch])
        else:
            some = np.ascontiguousarray(queries[batch])
            if self.data.dtype == np.uint8:  # two rows of bytes are measured faster
                some = storage.as_bytes_if_possible(some)
        return search_batch(plan.strategy, self.data, self.metric, some, k, radius)

    def _batches(self, plan: Plan, queries: Rows, k: int) -> list[slice]:
        """Cut the queries as the strategy likes, unless a batch would take too much memory."""
        size = min(plan.strategy.batch_size, 2 * CACHE_CELLS // k)
        if self._planner.is_sparse:  # a batch is stored densely, in the columns that it uses
            size = min(size, SPARSE_BATCH)
        else:
            size = min(size, 48 * CACHE_CELLS // queries.shape[1])
        if self._uses_threads(plan):
            return parallel.shares(len(queries), max(1, size))
        return list(parallel.chunks(len(queries), size))

    def _uses_threads(self, plan: Plan) -> bool:
        # A user's own function may not be safe to call from several threads.
        return plan.nanoseconds >= WORTH_THREADS and not self.metric.function

    def _stored_alike(self, queries: Rows) -> Rows:
        """Return the queries as sparse rows, if the training rows are."""
        if (
            isinstance(self.data, SparseRows)
            and self._planner.is_sparse
            and not isinstance(queries, SparseRows)
        ):
            return SparseRows(type(self.data.matrix)(queries[:].astype(np.float64, copy=False)))
        return queries

    @cached_property
    def _planner(self) -> Planner:
        return Planner(self.data, self.metric, self.algorithm)

    @cached_property
    def _distinct(self) -> tuple["Index", RepeatedRows] | None:
        repeats = Repeats.find(self.data)
        if repeats is None:
            return None
        distinct = storage.subset(self.data, repeats.first_rows)
        return Index(distinct, self.metric), RepeatedRows(repeats)


@contextmanager
def _search_settings() -> Iterator[None]:
    """Hold BLAS to one thread, and ignore underflow, which the bounds allow for."""
    with parallel.single_threaded_blas(), np.errstate(under="ignore"):
        yield


AnyIndex = Index | PrecomputedIndex


def index_for(data: Rows, metric: Metric, algorithm: str = "auto") -> AnyIndex:
    """Return an `Index` of `data`, or its stand-in if the data already are distances."""
    if metric is metrics.PRECOMPUTED:
        return PrecomputedIndex(data)
    return Index(data, metric, algorithm)
