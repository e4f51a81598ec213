"""Pick the strategy that should be fastest. The choice affects only the time taken.

Each valid strategy is an `Option` with an estimated cost. Some costs depend on the data's
structure, so they start low, and a small trial corrects them before the choice is final.
All costs are nanoseconds on one core of a laptop. Only their ratios matter.
"""

from collections.abc import Callable, Hashable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from knn_scratch.core import embeddings
from knn_scratch.core.metrics import Metric
from knn_scratch.core.search.bounds import axes
from knn_scratch.core.search.bounds.base import Bound, PointBound
from knn_scratch.core.search.bounds.dots import DotBound, NoBound
from knn_scratch.core.search.bounds.frame import Frame
from knn_scratch.core.search.bounds.gaps import PointGapBound
from knn_scratch.core.search.bounds.measured import MeasuredBound
from knn_scratch.core.search.bounds.projected import ProjectedBound
from knn_scratch.core.search.cells import MOST_AXES
from knn_scratch.core.search.clustered import Clustered, nearest_cell_count
from knn_scratch.core.search.scan import Scan
from knn_scratch.core.search.shortlist import Strategy
from knn_scratch.core.search.survey import Job, Survey
from knn_scratch.core.search.tree import Tree
from knn_scratch.core.storage import Rows, SparseRows

MULTIPLY = 0.0152  # one multiply-and-add in a float32 matrix product
GAP = 0.11  # one gap between two small integers
MEASURE = 0.8  # one feature of one pair, by the metric's own formula
COPY = 1.0  # converting one value
READ = 0.2  # fetching one stored value from memory, which each search does once
CHECK = 0.2  # storing one bound, and comparing it with its limit
VISIT = 100  # one query's way to one leaf of a tree
NUMPY_CALLS = 100_000  # the hundred or so calls to numpy that any batch needs
# The share of the time that we hope principal axes will save. Their trial may take no more.
HOPED_SAVING = 0.25
HOPED_SHARE = 0.1  # of the rows, that we hope a query visits among cells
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


class Planner:
    """Prepares what searches of `data` need, once the queries so far would have paid for it."""

    def __init__(self, data: Rows, metric: Metric, algorithm: str = "auto") -> None:
        self.data, self.metric, self.algorithm = data, metric, algorithm
        self.survey = Survey(data, metric)
        self.n_rows: int = len(data)
        self.n_features: int = data.shape[1]
        self.is_sparse = isinstance(data, SparseRows) and (
            metric.function is not None or data.matrix.nnz < SPARSE_SHARE * np.prod(data.shape)
        )
        self.measuring = _per_candidate(data, metric)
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
                per_query = best.per_query + job.k * self.measuring
                return Plan(best.strategy, best.per_call + len(job.queries) * per_query)
            assert best.prepare is not None
            options[name] = self._prepared[name] = best.prepare()

    def options(self, job: Job) -> dict[Hashable, Option]:
        """Return the strategies that are valid for `job`, by name."""
        if self.is_sparse:
            return dict([self._sparse_scan(job)])
        metric, survey = self.metric, self.survey
        # While all the searches so far are small, a closer look at the data would not pay.
        work = (self._n_queries + 60 * self._n_calls) * self.n_rows * (self.n_features + 15)
        is_small = work < 5e6
        uses_points = metric.embedding and not metric.combines_gaps
        kind = survey.product_kind(job, is_small) if uses_points else ""
        extent = survey.extent(job) if metric.combines_gaps else (0, 0, False)
        scans = dict(self._scans(job, kind, extent))
        if self.algorithm == "brute" or (self.algorithm == "auto" and is_small):
            return scans
        trees = dict(self._trees(job, kind, extent))
        if self.algorithm != "auto":
            return trees or scans
        cells = dict(self._cells(job, kind)) if ("product", kind) in scans else {}
        scan_cost = min(option.per_query for option in scans.values())
        return scans | trees | cells | dict(self._projections(job, kind, scan_cost))

    def total(self, option: Option) -> float:
        """Return what `option` would cost for all the searches so far."""
        return (
            option.to_prepare + self._n_calls * option.per_call + self._n_queries * option.per_query
        )

    # Scanning all the rows, with each bound that the metric allows

    def _scans(
        self, job: Job, kind: str, extent: tuple[float, float, bool]
    ) -> Iterator[tuple[Hashable, Option]]:
        metric, survey = self.metric, self.survey
        n_rows, size = self.n_rows, self.n_rows * self.n_features
        cost = n_rows * (1 + MEASURE * self.n_features)
        yield "measured", self._scan(partial(MeasuredBound, self.data, metric), 0, 0, cost)

        if metric.yes_or_no or survey.is_mostly_orthogonal(job):
            largest = survey.largest_whole(job)
            make = partial(DotBound, self.data, metric, largest)
            cost = 8 * n_rows + MULTIPLY * size
            yield ("dots", largest), self._scan(make, 2 * COPY * size, 0, cost)
        elif metric.combines_gaps:
            low, high, whole = extent
            cost = 2 * CHECK * n_rows + GAP * size * (0.4 if whole and high - low < 32 else 1)
            make_gaps = partial(survey.gap_bound, metric.combines_gaps, *extent)
            setup = 3 * COPY * size + NUMPY_CALLS
            yield ("gaps", extent), self._scan(make_gaps, setup, 2000 * self.n_features, cost)
        elif metric.embedding:
            sorting = 250 + 50 * job.k  # the candidates that a guess lets through
            cost = n_rows * _per_pair(self.n_features) + min(sorting, n_rows)
            if not survey.embedding.tight:  # the guess fails, and many more rows are measured
                cost = 2 * cost + 0.02 * n_rows * self.measuring
            # Lifting the rows tile by tile saves memory, but is repeated for each batch.
            make_product = partial(survey.product_bound, kind)
            setup, lifting = NUMPY_CALLS / 2, COPY * size / 2
            yield ("lifting", kind), self._scan(make_product, setup, lifting, cost + lifting / 256)
            make_stored = partial(survey.product_bound, kind, stored=True)
            setup += 2.5 * lifting
            yield ("product", kind), self._scan(make_stored, setup, READ * size, cost)
            if kind == "whole" and self.n_features >= 24 and (count := survey.packed_count) > 1:
                cost += n_rows * (CHECK / 2 - MULTIPLY * self.n_features * (1 - 1 / count))
                yield "packed", self._scan(survey.packed_bound, setup, READ * size, cost)

    def _sparse_scan(self, job: Job) -> tuple[Hashable, Option]:
        metric = self.metric
        if not (metric.from_dots and self.survey.dots_can_hold and DotBound.can_hold(job.queries)):
            return "all pairs", self._scan(NoBound, 0, 0, 1000 * self.n_rows)
        largest = self.survey.largest_whole(job)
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

    def _trees(
        self, job: Job, kind: str, extent: tuple[float, float, bool]
    ) -> Iterator[tuple[Hashable, Option]]:
        n_features, metric = self.n_features, self.metric
        if n_features > 32 and self.algorithm == "auto":
            return
        make: Callable[[], PointBound]
        if metric.combines_gaps:
            low, high, _ = extent
            make = partial(PointGapBound, self.data, metric.combines_gaps, low, high)
            yield ("gap tree", low, high), self._tree(job, make, CHECK + 2 * GAP * n_features)
        elif self.survey.has_tight_points:
            if n_features <= 6 or self.algorithm != "auto":  # with more, cells are faster
                make = partial(self.survey.product_bound, kind)
                yield ("product tree", kind), self._tree(job, make, _per_pair(n_features))
        elif metric.grows_with_gaps:
            make = partial(MeasuredBound, self.data, metric)
            yield "measured tree", self._tree(job, make, 5 * MEASURE * n_features)

    def _tree(self, job: Job, make: Callable[[], PointBound], per_row: float) -> Option:
        # The more a visit costs compared with one row's bound, the larger the leaves should be.
        n_features = self.n_features
        leaf_size = min(max(int(4 * n_features**2 / per_row), LEAF_SIZES[0]), LEAF_SIZES[1])
        depth = max(1, (self.n_rows // leaf_size).bit_length())
        per_call = NUMPY_CALLS * (1.5 + depth / 4)

        def per_query(n_leaves: float) -> float:
            per_leaf = VISIT + 8 * n_features + self.n_rows / 2**depth * per_row
            return float(8 * depth + 20 * job.k * min(n_features, 6) + n_leaves * per_leaf)

        # If the rows fill `n_axes` dimensions evenly, a ball of k rows touches this many leaves.
        n_axes = n_features if n_features <= 4 else min(self.survey.effective_axes, 50)
        expected = min((1 + 0.65 * (job.k / leaf_size) ** (1 / n_axes)) ** n_axes, 2**depth)

        def prepare() -> Option:
            tree = Tree(make(), leaf_size)
            n_leaves = expected if n_features <= 4 else tree.leaves_visited(self.survey.trial(job))
            return Option(0, per_call, per_query(n_leaves), strategy=tree)

        to_prepare = NUMPY_CALLS * (1 + depth / 3) + self.n_rows * (6 * depth + 4 * n_features)
        if n_features > 4:  # the trial may show that all this was for nothing
            to_prepare = 2 * to_prepare + per_call
        return Option(to_prepare, per_call, per_query(expected), prepare)

    # Cells, on all the features or on principal axes

    def _cells(self, job: Job, kind: str) -> Iterator[tuple[Hashable, Option]]:
        suits_cells = 3 <= self.n_features <= MOST_AXES and self.n_rows >= 40 * job.k
        if not (suits_cells and self.survey.has_tight_points):
            return
        n_cells = self._cell_count(1)
        to_prepare, per_call, locating = self._cell_costs(n_cells, self.n_features)
        to_prepare += COPY * self.n_rows * self.n_features
        nearest_share = nearest_cell_count(job.k, self.n_rows, n_cells) / n_cells

        def per_query(share: float) -> float:
            n_pairs = max(share, 1.5 * nearest_share) * self.n_rows
            return float(locating + n_pairs * 1.2 * _per_pair(self.n_features))

        def estimate() -> Option:
            share = self.survey.share_of_cells(job, kind)
            cost, reading = per_query(share), READ * share * self.n_rows * self.n_features

            def prepare() -> Option:
                strategy = Clustered(self.survey.product_bound(kind), n_cells)
                return Option(0, per_call + reading, cost, strategy=strategy)

            return Option(to_prepare, per_call + reading, cost, prepare)

        yield ("cells", kind), Option(to_prepare, per_call, per_query(HOPED_SHARE), estimate)

    def _projections(
        self, job: Job, kind: str, scan_cost: float
    ) -> Iterator[tuple[Hashable, Option]]:
        """Yield an option with three steps: a quick look, a trial of the axes, and the building."""
        survey, n_rows = self.survey, self.n_rows
        if not self.metric.embedding or self.n_features < 24 or n_rows < max(2000, 20 * job.k):
            return
        is_far = (kind or survey.product_kind(job, is_small=False)) == "far"
        kind = "far" if is_far else "ordinary"  # projected points are never whole numbers
        n_cells = self._cell_count(1.8)
        building, per_call, locating = self._cell_costs(n_cells, 32)

        def look() -> Option:
            if survey.effective_axes > self.n_features / 3:
                return Option(np.inf, 0, 0, run_trial)
            hoped = (1 - HOPED_SAVING) * visited_share() * scan_cost
            return Option(trial + building, 2 * per_call, hoped, run_trial)

        def visited_share() -> float:
            return survey.share_of_cells(job, kind) if survey.has_tight_points else 1

        def run_trial() -> Option:
            frame = Frame.fit(survey.points, always_center=True)  # centering tightens the bounds
            frame = frame._replace(dtype=np.float64) if is_far else frame
            found = axes.try_axes(survey.points, frame)
            widths, lifting, cost = self._best_widths(found, job.k, visited_share())
            cost += 2 * locating

            def prepare() -> Option:
                projection = axes.Projection(frame, found.axes, widths)
                bound = ProjectedBound(self.data, survey.embedding, projection)
                return Option(0, 2 * per_call, cost, strategy=Clustered(bound, n_cells))

            return Option(building + n_rows * lifting, 2 * per_call, cost, prepare)

        trial = 2 * axes.trial_cost(n_rows, self.n_features)  # much of it runs on one core
        hoped = HOPED_SHARE * scan_cost
        yield ("projected", kind), Option(trial + building, 2 * per_call, hoped, look)

    def _best_widths(
        self, found: axes.Estimate, k: int, visited_share: float
    ) -> tuple[list[int], float, float]:
        """Return a coarse and a fine width, the cost of lifting one row, and that of one query."""
        # Work out the costs for each coarse width (down) and each fine width (across).
        lifting = len(found.axes) * (COPY / 2 + MULTIPLY * found.widths)
        fine_share = np.minimum(1, found.cell_share[:, None] * (k / 5) ** 0.3)
        per_row = visited_share * _per_pair(found.widths[:, None])
        per_row = per_row + fine_share * 1.3 * _per_pair(found.widths)
        per_query = lifting + 1.1 * self.n_rows * per_row + k * found.candidates * self.measuring
        # The widths are kept for later searches, so do not choose them for very few queries.
        totals = self.n_rows * lifting + max(self._n_queries, self.n_rows // 10) * per_query
        totals[np.tril_indices(len(totals), -1)] = np.inf  # coarse must not be wider than fine
        coarse, fine = np.unravel_index(totals.argmin(), totals.shape)
        return found.widths[[coarse, fine]].tolist(), lifting[fine], per_query[coarse, fine]

    def _cell_count(self, factor: float) -> int:
        """Return how many cells to make. More skip more rows, but pay only with many queries."""
        by_queries = min(max(self._n_queries**0.5 / 110, 0.3), 1.2)
        return max(1, int(factor * by_queries * self.n_rows**0.5))

    def _cell_costs(self, n_cells: int, n_axes: int) -> tuple[float, float, float]:
        """Return the cost of building the cells, of one search, and of locating one query."""
        per_row = 60 + 2 * n_axes + n_cells * _per_pair(n_axes)
        building = 10 * NUMPY_CALLS + 20_000 * n_cells + self.n_rows * per_row
        return building, 3 * NUMPY_CALLS + 10_000 * n_cells, 5 * n_cells + 10 * n_axes


def _per_candidate(data: Rows, metric: Metric) -> float:
    """Return the cost of measuring one candidate, and of sorting it among the others."""
    per_feature = MEASURE * (0.35 if data.dtype == np.uint8 else 1.5)
    if metric.embedding in (embeddings.cosine, embeddings.correlation):
        per_feature *= 2  # an angle needs three sums
    return float(50 + data.shape[1] * per_feature)


def _per_pair(n_axes: Any) -> Any:
    """Return the cost of one bound from a matrix product, and of checking it."""
    return CHECK + MULTIPLY * (n_axes + 2)
