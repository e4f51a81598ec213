"""The one place where candidates are measured and the best are kept.

A strategy offers every row whose bound is within the limit.

At first there is no radius, so a strategy may *guess* a limit. A guess can be too low. The
shortlist notices that, and `search_batch` repeats those queries without guessing.
"""

from typing import Protocol

import numpy as np

from knn_scratch.core import sparse, storage
from knn_scratch.core.matches import Matches, Neighbors
from knn_scratch.core.metrics import Metric
from knn_scratch.core.parallel import CACHE_CELLS, chunks
from knn_scratch.core.search.bounds.base import Bound, PreparedQueries
from knn_scratch.core.search.bounds.measured import MeasuredBound
from knn_scratch.core.storage import Rows, SparseRows

MOST_CANDIDATES = 2**18  # that wait to be measured
MOST_MATCHES = 2**20  # that a radius search holds for one batch of several queries


class Strategy(Protocol):
    """A way to find candidates."""

    batch_size: int
    """The number of queries that it should be given at once."""

    def propose(self, shortlist: "Shortlist") -> None:
        """Call `shortlist.start`, then offer once each pair whose bound is within the limit."""


class TooManyMatchesError(Exception):
    """A radius search needs a smaller batch of queries."""


def search_batch(
    strategy: Strategy, data: Rows, metric: Metric, queries: Rows, k: int | None, radius: np.ndarray
) -> Matches:
    """Return, in order, each query's `k` nearest rows, or else those within `radius` (queries,)."""
    shortlist = Shortlist(data, metric, queries, k, radius, is_guessing=k is not None)
    strategy.propose(shortlist)
    found = shortlist.result()
    guessed_too_low = shortlist.guessed_too_low()
    if not guessed_too_low.any():
        return found
    (again,) = guessed_too_low.nonzero()
    retry = Shortlist(data, metric, storage.subset(queries, again), k, shortlist.radius[again])
    strategy.propose(retry)
    redone = retry.result()
    redone = Matches(again[redone.query_index], redone.rows, redone.distances, len(queries))
    return Matches.join([found.where(~guessed_too_low[found.query_index]), redone]).in_order()


def best_of(
    data: np.ndarray, metric: Metric, queries: np.ndarray, k: int, rows: np.ndarray | None = None
) -> Neighbors:
    """Measure each query's candidate `rows` (queries, n), or else all, and keep its best `k`.

    For very few pairs, this is faster than a `Shortlist`.
    """
    rows = None if rows is None else np.sort(rows)  # so that a stable sort settles the ties
    distances = metric.measure(queries[:, None], data[None] if rows is None else data.take(rows, 0))
    best = np.arange(len(queries))[:, None], distances.argsort(kind="stable")[:, :k]
    return Neighbors(distances[best], (best[1] if rows is None else rows[best]).astype(np.intp))


class Shortlist:
    """The neighbors found so far for a batch of `queries` (queries, features).

    With `k` set, only each query's best `k` are kept, and `radius` (queries,) shrinks.
    """

    def __init__(
        self,
        data: Rows,
        metric: Metric,
        queries: Rows,
        k: int | None,
        radius: np.ndarray,
        is_guessing: bool = False,
    ) -> None:
        self.data, self.metric, self.queries, self.k = data, metric, queries, k
        self.radius, self.is_guessing = radius.copy(), is_guessing
        self._last_row = np.full(len(queries), len(data))  # of each query's k-th best
        self._waiting: list[Matches] = []  # candidates, with bounds in place of distances
        self._n_waiting = self._n_kept = 0
        self._kept: list[Matches] = []

    def start(self, bound: Bound) -> PreparedQueries:
        """Prepare the queries for `bound`, and set the first limits."""
        return self.start_with(bound.prepare(self.queries), isinstance(bound, MeasuredBound))

    def start_with(self, prepared: PreparedQueries, is_measured: bool = False) -> PreparedQueries:
        """Set the first limits, for queries that are already prepared."""
        self._prepared, self._bounds_are_distances = prepared, is_measured
        self._proven = prepared.limit(self.radius)  # the limit that the radius gives
        self._guessed = self._proven.copy()
        self._has_measured = False
        self.limit = self._proven.copy()
        return prepared

    def guess(self, bounds: np.ndarray) -> None:
        """Lower the limits, because each query has `k` rows whose bounds are <= `bounds`."""
        np.fmin(self._guessed, self._prepared.widen(bounds), out=self._guessed)
        np.minimum(self.limit, self._guessed, out=self.limit)

    def limit_from(self, first_row: int) -> np.ndarray:
        """Return the limits for rows from `first_row` on, which lose a tie to any earlier row."""
        if not self._has_measured:
            return self.limit
        loses_ties = (self._last_row < first_row) & (self.limit == self._proven) & (self.limit > 0)
        lower = np.nextafter(self.limit, 0) if self.limit.dtype.kind == "f" else self.limit - 1
        return np.where(loses_ties, lower, self.limit)

    def offer(self, query_index: np.ndarray, rows: np.ndarray, bounds: np.ndarray) -> None:
        """Take candidates (pairs,): `rows[i]` has `bounds[i]` for the query `query_index[i]`."""
        if len(rows):
            self._waiting.append(Matches(query_index, rows, bounds, len(self.queries)))
            self._n_waiting += len(rows)
        if not self.k and len(self.queries) > 1 and self._n_kept + self._n_waiting > MOST_MATCHES:
            raise TooManyMatchesError
        if self._n_waiting > MOST_CANDIDATES:
            self.settle()

    def result(self) -> Matches:
        """Return the neighbors, in order."""
        self.settle()
        if not self._kept:
            nothing = np.empty(0, np.intp)
            return Matches(nothing, nothing, np.empty(0), len(self.queries))
        return self._kept[0] if self.k else Matches.join(self._kept).in_order()

    def guessed_too_low(self) -> np.ndarray:
        """Mark the queries (queries,) for which a row within the radius may have been skipped."""
        return np.asarray(self._proven > self._guessed)

    def settle(self) -> None:
        """Measure the waiting candidates that can still be neighbors."""
        if not self._waiting:
            return
        candidates = Matches.join(self._waiting)
        self._waiting, self._n_waiting = [], 0
        bounds = candidates.distances  # until a candidate is measured, this field holds its bound
        candidates = candidates.where(bounds <= self.limit[candidates.query_index])
        if self.k and not self._bounds_are_distances:
            candidates = self._after_the_most_promising(candidates, self.k)
        self._keep(candidates)

    def _after_the_most_promising(self, candidates: Matches, k: int) -> Matches:
        """Measure the lowest bounds first, so that the radius shrinks; return what is left."""
        n_queries = len(self.queries)
        count, enough_for_a_round = k, 2 * k
        while len(candidates.rows) > enough_for_a_round * n_queries:
            first = candidates._replace(distances=np.maximum(candidates.distances, 0)).order(count)
            self._keep(candidates.take(first))
            others = self._can_win(candidates)
            others[first] = False
            candidates = candidates.where(others)
            count *= 6
            enough_for_a_round = 8 * count
        if self._prepared.refine and len(candidates.rows) > 3 * n_queries:
            tighter = self._prepared.refine(candidates.query_index, candidates.rows)
            return candidates.where(tighter <= self.limit[candidates.query_index])
        return candidates

    def _can_win(self, candidates: Matches) -> np.ndarray:
        """Mark the candidates (pairs,) that may come before their query's k-th best row."""
        query_index, rows, bounds, _ = candidates
        limit = self._proven[query_index]
        return np.asarray(
            (bounds < limit) | (bounds == limit) & (rows < self._last_row[query_index])
        )

    def _keep(self, candidates: Matches) -> None:
        """Measure `candidates`, and merge them with the neighbors so far."""
        if len(candidates.rows) == 0:
            return
        found = candidates
        if not self._bounds_are_distances:
            found = candidates._replace(distances=self._measure(*candidates[:2]))
        if self._has_measured or not self.k:
            found = found.where(found.distances <= self.radius[found.query_index])
        self._kept.append(found)
        if not self.k:
            self._n_kept += len(found.rows)
            return
        best = Matches.join(self._kept).in_order(self.k)
        self._kept = [best]
        counts = best.counts()
        (full,) = (counts == self.k).nonzero()
        kth = counts.cumsum()[full] - 1
        better = best.distances[kth] <= self.radius[full]
        full, kth = full[better], kth[better]
        self.radius[full], self._last_row[full] = best.distances[kth], best.rows[kth]
        self._shrink(self.radius)

    def _shrink(self, radius: np.ndarray) -> None:
        self.radius, self._has_measured = radius, True
        self._proven = self._prepared.limit(radius).copy()
        np.minimum(self.limit, self._proven, out=self.limit)

    def _measure(self, query_index: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Return the distance of each pair: (pairs,)."""
        if isinstance(self.data, SparseRows) and isinstance(self.queries, SparseRows):
            return sparse.measure(self.metric, self.queries, query_index, self.data, rows)
        distances = np.empty(len(rows))
        pair_bytes = self.data.shape[1] * (self.queries.dtype.itemsize + self.data.dtype.itemsize)
        for part in chunks(len(rows), min(20 * CACHE_CELLS // pair_bytes, CACHE_CELLS // 4)):
            distances[part] = self.metric.measure(
                storage.take(self.queries, query_index[part]), storage.take(self.data, rows[part])
            )
        return distances
