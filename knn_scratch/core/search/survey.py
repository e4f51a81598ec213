"""What the planner needs to know about the rows and the queries, and the bounds that suit them.

Each fact is worked out when it is first needed, from a small sample if that will do.
"""

from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from knn_scratch.core import embeddings, storage
from knn_scratch.core.metrics import Metric
from knn_scratch.core.search import cells
from knn_scratch.core.search.bounds import axes
from knn_scratch.core.search.bounds.dots import DotBound
from knn_scratch.core.search.bounds.frame import Frame
from knn_scratch.core.search.bounds.gaps import FewGapsBound, GapBound, Grid
from knn_scratch.core.search.bounds.packed import EXACT_BITS, PackedBound, bits_for
from knn_scratch.core.search.bounds.product import ProductBound, WholeProductBound
from knn_scratch.core.search.shortlist import Shortlist
from knn_scratch.core.storage import Rows


class Job(NamedTuple):
    """A search for `k` neighbors of each query or, if there are `radii`, those within them."""

    queries: Rows
    k: int
    radii: np.ndarray | None = None


class Survey:
    """Facts about `data` (rows, features) under `metric`."""

    def __init__(self, data: Rows, metric: Metric) -> None:
        self.data, self.metric = data, metric
        self._stored: dict[str, ProductBound] = {}
        self._shares: dict[str, float] = {}

    def product_kind(self, job: Job, is_small: bool) -> str:
        """Return which arithmetic suits the job: "small", "whole", "far" or "ordinary"."""
        is_exact = partial(WholeProductBound.is_exact, n_features=self.data.shape[1])
        # One row is enough to rule out most data, without a pass over all of it.
        may_be_whole = self.embedding is embeddings.UNCHANGED and is_exact(self._largest_in_first)
        if may_be_whole and is_exact(self.largest_whole(job)):
            return "whole"
        if is_small:
            return "small"
        some = self.embedding.points(storage.sample(job.queries, 16))
        return "far" if self.frame.is_far_from(some) else "ordinary"

    def product_bound(self, kind: str, stored: bool = False) -> ProductBound:
        """Return a bound of that `kind`. Once one has `stored` its lifted rows, it is shared."""
        if kind in self._stored:
            return self._stored[kind]
        bound: ProductBound
        if kind == "whole":
            bound = WholeProductBound(self.data, self.embedding, Frame(None, 1, np.float32), stored)
        elif kind == "small":  # float64 needs no frame, and choosing one would take too long
            bound = ProductBound(self.data, self.embedding, Frame(None, 1, np.float64), stored)
        else:
            frame = self.frame._replace(dtype=np.float64) if kind == "far" else self.frame
            bound = ProductBound(self.data, self.embedding, frame, stored)
        if stored:
            self._stored[kind] = bound
        return bound

    def packed_bound(self) -> PackedBound:
        """Return a bound for very small whole numbers."""
        return PackedBound(self.product_bound("whole", stored=True))

    def gap_bound(self, combine: np.ufunc, low: float, high: float, whole: bool) -> GapBound:
        """Return a bound for rows and queries that have this `extent`."""
        grid = Grid.fit(self.data, low, high, whole)
        if combine is np.maximum and FewGapsBound.suits(self.data, grid):
            return FewGapsBound(self.data, combine, grid)
        return GapBound(self.data, combine, grid)

    def extent(self, job: Job) -> tuple[float, float, bool]:
        """Return a range that holds all rows and queries, and whether all are whole numbers."""
        low, high = self._range
        query_low, query_high = storage.value_range(job.queries)
        if (beyond := max(low - query_low, query_high - high)) > 0:
            # Add a power of two, so that the next queries are likely to get the same range.
            extra = 2.0 ** int(np.frexp(max(beyond, (high - low) / 16))[1])
            low, high = low - extra, high + extra
        return low, high, self.largest_whole(job) < 2**50 and low == round(low)

    def largest_whole(self, job: Job) -> float:
        """Return 2^n - 1 at or above all absolute values, or infinity if any has a fraction."""
        if self._largest_whole_in_data == np.inf:
            return np.inf
        largest = max(self._largest_whole_in_data, storage.largest_whole_number(job.queries))
        return 2.0 ** int(largest).bit_length() - 1 if largest < 2**53 else np.inf

    def is_mostly_orthogonal(self, job: Job) -> bool:
        """Return whether most cosine distances tie at 1, which only an exact bound can settle."""
        if self.metric.embedding is not embeddings.cosine or self.largest_whole(job) > 255:
            return False
        nonzero = storage.sample(self.data, 64) != 0
        shares = nonzero.mean(axis=0)
        return bool(shares @ shares - shares.sum() / len(nonzero) < 0.3)  # features in common

    def share_of_cells(self, job: Job, kind: str) -> float:
        """Estimate the share of the rows that a query would visit, if they were put into cells."""
        if kind not in self._shares:
            self._shares[kind] = self._share_of_cells(job, self.product_bound(kind))
        return self._shares[kind]

    def _share_of_cells(self, job: Job, bound: ProductBound) -> float:
        # The nearest of every k-th row is about as far as the k-th nearest of all.
        some = storage.sample_rows(len(self.data), 16 + max(64, min(len(self.data) // job.k, 2000)))
        rows = bound.table[some[16:]]
        if len(job.queries) >= 16:
            queries = bound.prepare(storage.sample(job.queries, 16))
        else:  # training rows stand in for the queries that may follow
            queries = bound.prepare(self.data[some[:16]])
        if job.radii is None:
            squares = (queries.table @ rows.T).min(axis=1)
            # A sample of fewer rows than that gives too large a distance, so shrink it.
            squares *= min(1, len(rows) * job.k / len(self.data)) ** (1 / 6)
        else:
            squares = queries.limit(np.median(job.radii, keepdims=True))
        return cells.expected_share(queries.table, rows[:64], squares)

    def trial(self, job: Job) -> Shortlist:
        """Return a shortlist for a few of the job's queries."""
        chosen = storage.sample_rows(len(job.queries), 32)
        queries = job.queries[chosen]
        if job.radii is not None:
            return Shortlist(self.data, self.metric, queries, None, job.radii[chosen])
        no_radius = np.full(len(chosen), np.inf)
        return Shortlist(self.data, self.metric, queries, job.k, no_radius, is_guessing=True)

    @cached_property
    def has_tight_points(self) -> bool:
        """Whether the embedding's points put the rows in the metric's own order."""
        metric = self.metric
        return bool(metric.embedding and not metric.combines_gaps and self.embedding.tight)

    @cached_property
    def effective_axes(self) -> float:
        """How many principal axes carry the rows' spread."""
        return axes.effective_axes(self.points if self.has_tight_points else self.data)

    @cached_property
    def packed_count(self) -> int:
        """How many queries a `PackedBound` would pack together, if they are like the rows."""
        some = storage.sample(self.data, 32).astype(np.float64)
        largest = np.vecdot(some, some).max() * (4 if some.min() < 0 else 2)
        return EXACT_BITS // bits_for(1.2 * largest)  # other rows may be a little longer

    @cached_property
    def embedding(self) -> embeddings.Embedding:
        """The metric's embedding, fitted to the rows."""
        assert self.metric.embedding is not None
        return self.metric.embedding(self.data)

    @cached_property
    def points(self) -> Rows:
        """The rows as points of the embedding."""
        return storage.mapped(self.data, self.embedding.points)

    @cached_property
    def frame(self) -> Frame:
        """Coordinates that suit the points."""
        return Frame.fit(self.points)

    @cached_property
    def dots_can_hold(self) -> bool:
        """Whether the rows' dot products can neither overflow nor underflow."""
        return DotBound.can_hold(self.data)

    @cached_property
    def _range(self) -> tuple[float, float]:
        return storage.value_range(self.data)

    @cached_property
    def _largest_whole_in_data(self) -> float:
        return storage.largest_whole_number(self.data)

    @cached_property
    def _largest_in_first(self) -> float:
        return storage.largest_whole_number(self.data[:1])
