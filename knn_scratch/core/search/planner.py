"""Pick the strategy that should be fastest. The choice affects only the time taken.

Each valid strategy is an `Option` with an estimated cost. Some costs depend on the data's
structure, so they start as guesses, and a small trial corrects them before the choice is final.
All costs are nanoseconds on one core of a laptop. Only their ratios matter.
"""

from collections.abc import Callable, Hashable, Iterator
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from knn_scratch.core import embeddings, storage
from knn_scratch.core.metrics import Metric
from knn_scratch.core.search.bounds import axes
from knn_scratch.core.search.bounds.base import Bound, PointBound
from knn_scratch.core.search.bounds.dots import DotBound, NoBound
from knn_scratch.core.search.bounds.frame import Frame
from knn_scratch.core.search.bounds.gaps import FewGapsBound, GapBound, Grid, PointGapBound
from knn_scratch.core.search.bounds.measured import MeasuredBound
from knn_scratch.core.search.bounds.product import ProductBound, WholeProductBound
from knn_scratch.core.search.projected import Projected
from knn_scratch.core.search.scan import Scan
from knn_scratch.core.search.shortlist import Shortlist, Strategy
from knn_scratch.core.search.tree import Tree
from knn_scratch.core.storage import Rows, SparseRows

MULTIPLY = 0.0152  # one multiply-and-add in a float32 matrix product
GAP = 0.11  # one gap between two small integers
MEASURE = 0.8  # one feature of one pair, by the metric's own formula
COPY = 1.0  # converting one value
CHECK = 0.2  # storing one bound, and comparing it with its limit
VISIT = 100  # one query's way to one leaf of a tree
NUMPY_CALLS = 100_000  # the hundred or so calls to numpy that any batch needs
# The share of the time that we hope principal axes will save. Their trial may take no more.
HOPED_SAVING = 0.35
LEAF_SIZES = 32, 512  # the smallest and the largest, for a tree
SPARSE_SHARE = 0.05  # with more nonzeros than this, sparse rows are searched as dense ones


class Option(NamedTuple):
    """What a strategy costs: to prepare, for each search, and for each query.

    Either the `strategy` is ready, or `prepare` takes the next step and returns a new option.
    """

    to_prepare: float
    per_call: float
    per_query: float
    prepare: Callable[[], "Option"] | None = None
    strategy: Strategy | None = None


class Plan(NamedTuple):
    """The chosen strategy, and the time that it should take."""

    strategy: Strategy
    nanoseconds: float


class Job(NamedTuple):
    """A search for `k` neighbors of each query or, if there are `radii`, those within them."""

    queries: Rows
    k: int
    radii: np.ndarray | None = None


class Planner:
    """Prepares what searches of `data` need, once the queries so far would have paid for it."""

    def __init__(self, data: Rows, metric: Metric, algorithm: str = "auto") -> None:
        self.data, self.metric, self.algorithm = data, metric, algorithm
        self.n_rows: int = len(data)
        self.n_features: int = data.shape[1]
        self.is_sparse = isinstance(data, SparseRows) and (
            metric.function is not None or data.matrix.nnz < SPARSE_SHARE * np.prod(data.shape)
        )
        self._n_calls = self._n_queries = 0
        self._prepared: dict[Hashable, Option] = {}

    def plan(self, job: Job) -> Plan:
        """Return the cheapest strategy, after preparing it."""
        self._n_calls += 1
        self._n_queries += len(job.queries)
        options = {name: self._prepared.get(name, new) for name, new in self.options(job).items()}
        while True:
            name = min(options, key=lambda name: self.total(options[name]))
            best = options[name]
            if best.strategy:
                per_query = best.per_query + job.k * self._measuring_cost
                return Plan(best.strategy, best.per_call + len(job.queries) * per_query)
            assert best.prepare is not None
            options[name] = self._prepared[name] = best.prepare()

    def options(self, job: Job) -> dict[Hashable, Option]:
        """Return the strategies that are valid for `job`, by name."""
        if self.is_sparse:
            return dict([self._sparse_scan(job)])
        scans = dict(self._scans(job))
        if self.algorithm == "brute" or (self.algorithm == "auto" and self._is_small(job)):
            return scans
        trees = dict(self._trees(job))
        if self.algorithm != "auto":
            return trees or scans
        scan_cost = min(option.per_query for option in scans.values())
        return scans | trees | dict(self._projections(job, scan_cost))

    def total(self, option: Option) -> float:
        """Return what `option` would cost for all the searches so far."""
        return (
            option.to_prepare + self._n_calls * option.per_call + self._n_queries * option.per_query
        )

    # Scanning all the rows, with each bound that the metric allows

    def _scans(self, job: Job) -> Iterator[tuple[Hashable, Option]]:
        metric, n_rows, size = self.metric, self.n_rows, self.n_rows * self.n_features
        cost = n_rows * (1 + MEASURE * self.n_features)
        yield "measured", self._scan(partial(MeasuredBound, self.data, metric), 0, 0, cost)

        if metric.yes_or_no or self._is_mostly_orthogonal(job):
            largest = self._largest_whole(job)
            make = partial(DotBound, self.data, metric, largest)
            cost = 8 * n_rows + MULTIPLY * size
            yield ("dots", largest), self._scan(make, 2 * COPY * size, 0, cost)
        elif metric.combines_gaps:
            extent = self._extent(job)
            low, high, whole = extent
            cost = 2 * CHECK * n_rows + GAP * size * (0.4 if whole and high - low < 32 else 1)
            make_gaps = partial(self._gap_bound, metric.combines_gaps, *extent)
            setup = 3 * COPY * size + NUMPY_CALLS
            yield ("gaps", extent), self._scan(make_gaps, setup, 2000 * self.n_features, cost)
        elif metric.embedding:
            kind = self._product_kind(job)
            cost = n_rows * CHECK + MULTIPLY * (size + 2 * n_rows)
            if not self._embedding.tight:  # the guess fails, and many more rows are measured
                cost = 2 * cost + 0.02 * n_rows * self._measuring_cost
            # Lifting the rows tile by tile saves memory, but is repeated for each batch.
            make_product = partial(self._product_bound, kind)
            setup, lifting = NUMPY_CALLS / 2, COPY * size / 2
            yield ("lifting", kind), self._scan(make_product, setup, lifting, cost + lifting / 256)
            make_stored = partial(self._product_bound, kind, stored=True)
            yield ("product", kind), self._scan(make_stored, setup + 2.5 * lifting, size / 5, cost)

    def _sparse_scan(self, job: Job) -> tuple[Hashable, Option]:
        metric = self.metric
        if not (metric.from_dots and self._dots_can_hold and DotBound.can_hold(job.queries)):
            return "all pairs", self._scan(NoBound, 0, 0, 1000 * self.n_rows)
        largest = self._largest_whole(job)
        make = partial(DotBound, self.data, metric, largest)
        return ("dots", largest), self._scan(make, 0, 0, 20 * self.n_rows)

    def _scan(
        self, make: Callable[[], Bound], to_prepare: float, per_call: float, per_query: float
    ) -> Option:
        def prepare() -> Option:
            scan = Scan(make(), self.n_rows)
            return Option(0, NUMPY_CALLS + per_call, per_query, strategy=scan)

        return Option(to_prepare, NUMPY_CALLS + per_call, per_query, prepare)

    # Trees

    def _trees(self, job: Job) -> Iterator[tuple[Hashable, Option]]:
        n_features, metric = self.n_features, self.metric
        if n_features > 32 and self.algorithm == "auto":
            return
        make: Callable[[], PointBound]
        if metric.combines_gaps:
            low, high, _ = self._extent(job)
            make = partial(PointGapBound, self.data, metric.combines_gaps, low, high)
            yield ("gap tree", low, high), self._tree(job, make, CHECK + 2 * GAP * n_features)
        elif metric.embedding and self._embedding.tight:
            kind = self._product_kind(job)
            make = partial(self._product_bound, kind)
            yield ("product tree", kind), self._tree(job, make, CHECK + MULTIPLY * n_features)
        elif metric.grows_with_gaps:
            make = partial(MeasuredBound, self.data, metric)
            yield "measured tree", self._tree(job, make, 5 * MEASURE * n_features)

    def _tree(self, job: Job, make: Callable[[], PointBound], per_row: float) -> Option:
        # The more a visit costs compared with one row's bound, the larger the leaves should be.
        n_features = self.n_features
        leaf_size = int(np.clip(4 * n_features**2 / per_row, *LEAF_SIZES))
        depth = max(1, (self.n_rows // leaf_size).bit_length())
        per_call = NUMPY_CALLS * (1.5 + depth / 4)

        def per_query(n_leaves: float) -> float:
            per_leaf = VISIT + 8 * n_features + self.n_rows / 2**depth * per_row
            return float(8 * depth + 40 * job.k + n_leaves * per_leaf)

        # If the rows fill `n_axes` dimensions evenly, a ball of k rows touches this many leaves.
        n_axes = n_features if n_features <= 4 else min(self._effective_axes, 50)
        expected = min((1 + 0.65 * (job.k / leaf_size) ** (1 / n_axes)) ** n_axes, 2**depth)

        def prepare() -> Option:
            tree = Tree(make(), leaf_size)
            n_leaves = expected if n_features <= 4 else tree.leaves_visited(self._trial(job))
            return Option(0, per_call, per_query(n_leaves), strategy=tree)

        to_prepare = NUMPY_CALLS * (1 + depth / 3) + self.n_rows * (6 * depth + 4 * n_features)
        if n_features > 4:  # the trial may show that all this was for nothing
            to_prepare = 2 * to_prepare + per_call
        return Option(to_prepare, per_call, per_query(expected), prepare)

    def _trial(self, job: Job) -> Shortlist:
        """Return a shortlist for a few of the job's queries."""
        chosen = storage.sample_rows(len(job.queries), 32)
        queries = job.queries[chosen]
        if job.radii is not None:
            return Shortlist(self.data, self.metric, queries, None, job.radii[chosen])
        no_radius = np.full(len(chosen), np.inf)
        return Shortlist(self.data, self.metric, queries, job.k, no_radius, is_guessing=True)

    # Principal axes

    def _projections(self, job: Job, scan_cost: float) -> Iterator[tuple[Hashable, Option]]:
        if not self.metric.embedding or self.n_features < 24 or self.n_rows < max(2000, 20 * job.k):
            return
        if self._effective_axes > self.n_features / 3:
            return
        kind = "far" if self._product_kind(job) == "far" else "ordinary"
        per_call = 5 * NUMPY_CALLS + 20 * self.n_rows

        def run_trial() -> Option:
            points = storage.mapped(self.data, self._embedding.points)
            frame = Frame.fit(points, always_center=True)  # centering tightens the bounds
            frame = frame._replace(dtype=np.float64) if kind == "far" else frame
            estimate = axes.try_axes(points, frame)
            lifting = points.shape[1] * (COPY + MULTIPLY * estimate.fine)
            coarse = 0.1 + MULTIPLY * (estimate.coarse + 3)
            fine = 2 * CHECK + 1.3 * MULTIPLY * (estimate.fine + 3)
            measuring = job.k * (1 + estimate.candidates) * self._measuring_cost
            per_query = lifting + 3000 + 1000 * fine + measuring
            per_query += self.n_rows * (coarse + estimate.leaf_share * (job.k / 5) ** 0.3 * fine)

            def prepare() -> Option:
                projection = axes.Projection(frame, estimate.axes, [estimate.coarse, estimate.fine])
                # With small leaves, the time goes into calling numpy.
                leaf_size = max(120, int(0.7 * self.n_rows**0.5))
                strategy = Projected(self.data, self._embedding, projection, leaf_size)
                return Option(0, per_call, per_query, strategy=strategy)

            return Option(self.n_rows * (lifting + 100), per_call, per_query, prepare)

        cost = axes.trial_cost(self.n_rows, self.n_features)
        hoped = (1 - HOPED_SAVING) * scan_cost
        yield ("projected", kind), Option(cost, per_call, hoped, run_trial)

    # What the bounds need to know about the rows and the queries

    def _is_small(self, job: Job) -> bool:
        """Return whether all searches so far take less time than a closer look at the data."""
        return (self._n_queries + 60 * self._n_calls) * self.n_rows * (self.n_features + 15) < 5e6

    def _product_kind(self, job: Job) -> str:
        """Return which arithmetic suits the job: "small", "whole", "far" or "ordinary"."""
        is_exact = partial(WholeProductBound.is_exact, n_features=self.n_features)
        # One row is enough to rule out most data, without a pass over all of it.
        may_be_whole = self._embedding is embeddings.UNCHANGED and is_exact(self._largest_in_first)
        if may_be_whole and is_exact(self._largest_whole(job)):
            return "whole"
        if self._is_small(job):
            return "small"
        some = self._embedding.points(storage.sample(job.queries, 16))
        return "far" if self._frame.is_far_from(some) else "ordinary"

    def _product_bound(self, kind: str, stored: bool = False) -> ProductBound:
        if kind == "whole":
            return WholeProductBound(self.data, self._embedding, Frame(None, 1, np.float32), stored)
        if kind == "small":  # float64 needs no frame, and choosing one would take too long
            return ProductBound(self.data, self._embedding, Frame(None, 1, np.float64), stored)
        frame = self._frame._replace(dtype=np.float64) if kind == "far" else self._frame
        return ProductBound(self.data, self._embedding, frame, stored)

    def _gap_bound(self, combine: np.ufunc, low: float, high: float, whole: bool) -> GapBound:
        grid = Grid.fit(self.data, low, high, whole)
        if combine is np.maximum and FewGapsBound.suits(self.data, grid):
            return FewGapsBound(self.data, combine, grid)
        return GapBound(self.data, combine, grid)

    def _extent(self, job: Job) -> tuple[float, float, bool]:
        """Return a range that holds all rows and queries, and whether all are whole numbers."""
        low, high = self._range
        query_low, query_high = storage.value_range(job.queries)
        if (beyond := max(low - query_low, query_high - high)) > 0:
            # Add a power of two, so that the next queries are likely to get the same range.
            extra = 2.0 ** int(np.frexp(max(beyond, (high - low) / 16))[1])
            low, high = low - extra, high + extra
        return low, high, self._largest_whole(job) < 2**50 and low == round(low)

    def _largest_whole(self, job: Job) -> float:
        """Return 2^n - 1 at or above all absolute values, or infinity if any has a fraction."""
        if self._largest_whole_in_data == np.inf:
            return np.inf
        largest = max(self._largest_whole_in_data, storage.largest_whole_number(job.queries))
        return 2.0 ** int(largest).bit_length() - 1 if largest < 2**53 else np.inf

    def _is_mostly_orthogonal(self, job: Job) -> bool:
        """Return whether most cosine distances tie at 1, which only an exact bound can settle."""
        if self.metric.embedding is not embeddings.cosine or self._largest_whole(job) > 255:
            return False
        nonzero = storage.sample(self.data, 64) != 0
        shares = nonzero.mean(axis=0)
        return bool(shares @ shares - shares.sum() / len(nonzero) < 0.3)  # features in common

    @cached_property
    def _measuring_cost(self) -> float:
        """The cost of measuring one candidate, and of sorting it among the others."""
        return 50 + self.n_features * MEASURE * (0.4 if self.data.dtype == np.uint8 else 1.5)

    @cached_property
    def _effective_axes(self) -> float:
        is_tight = self.metric.embedding and not self.metric.combines_gaps and self._embedding.tight
        return axes.effective_axes(
            storage.mapped(self.data, self._embedding.points) if is_tight else self.data
        )

    @cached_property
    def _embedding(self) -> embeddings.Embedding:
        assert self.metric.embedding is not None
        return self.metric.embedding(self.data)

    @cached_property
    def _frame(self) -> Frame:
        return Frame.fit(storage.mapped(self.data, self._embedding.points))

    @cached_property
    def _range(self) -> tuple[float, float]:
        return storage.value_range(self.data)

    @cached_property
    def _largest_whole_in_data(self) -> float:
        return storage.largest_whole_number(self.data)

    @cached_property
    def _largest_in_first(self) -> float:
        return storage.largest_whole_number(self.data[:1])

    @cached_property
    def _dots_can_hold(self) -> bool:
        return DotBound.can_hold(self.data)
