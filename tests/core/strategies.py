"""Every strategy that a metric's entry allows, forced on problems of any size."""

import numpy as np

from knn_scratch.core import metrics, storage
from knn_scratch.core.search.bounds import axes
from knn_scratch.core.search.bounds.dots import DotBound
from knn_scratch.core.search.bounds.frame import Frame
from knn_scratch.core.search.bounds.gaps import FewGapsBound, GapBound, Grid, PointGapBound
from knn_scratch.core.search.bounds.measured import MeasuredBound
from knn_scratch.core.search.bounds.packed import PackedBound
from knn_scratch.core.search.bounds.product import ProductBound, WholeProductBound
from knn_scratch.core.search.bounds.projected import ProjectedBound
from knn_scratch.core.search.clustered import Clustered
from knn_scratch.core.search.scan import Scan
from knn_scratch.core.search.shortlist import search_batch
from knn_scratch.core.search.tree import Tree


def settings_for(name, n_features):
    """Return the metric_params to try for an entry of the table."""
    rng = np.random.default_rng(0)
    spread = 10.0 ** rng.uniform(-2, 2, n_features)
    mixing = (rng.normal(size=(n_features, n_features)) + 3 * np.eye(n_features)) * spread
    weights = np.where(np.arange(n_features) == 1, 0, spread)
    return {
        "minkowski": [
            *({"p": p} for p in (0.5, 1.5, 3, 400)),
            *({"p": p, "w": weights} for p in (0.5, 1, 2, 3, np.inf)),
        ],
        "seuclidean": [{"V": spread}],
        "mahalanobis": [{"VI": mixing.T @ mixing + np.diag(spread**2)}],
    }.get(name, [{}])


CASES = [
    (name, number)
    for name in metrics.METRICS
    if name != "precomputed"
    for number in range(len(settings_for(name, 2)))
]


def fitted_to(name, points):
    """Return `points` as that metric needs them."""
    if name == "haversine":
        return np.sin(points[:, [0, -1]].astype(float)) * [np.pi / 2, np.pi]
    if name == "nan_euclidean":
        return np.where(np.random.default_rng(0).random(points.shape) < 0.2, np.nan, points)
    return points


def projection_of(points):
    frame = Frame.fit(points)
    placed = np.empty(points.shape, frame.dtype)
    frame.place(points, placed)
    found = axes.principal_axes(placed, max(1, points.shape[1] // 2))
    return axes.Projection(frame, found, [1, found.shape[1]])


def strategies_for(data, metric, queries):
    """Return each valid strategy, by name."""
    both = np.concatenate([data, queries])
    scanned = {"measured": MeasuredBound(data, metric)}
    others, n_cells = {}, min(200, 1 + len(data) // 3)
    if metric.grows_with_gaps:
        others["measured tree"] = Tree(scanned["measured"], 4)
    if metric.embedding:
        embedding = metric.embedding(data)
        points = embedding.points(data)
        scanned["product"] = ProductBound(data, embedding, Frame.fit(points))
        scanned["poor frame"] = ProductBound(data, embedding, Frame(None, 1, np.float32))
        others["product tree"] = Tree(scanned["product"], 4)
        others["poor frame tree"] = Tree(scanned["poor frame"], 4)
        others["cells"] = Clustered(scanned["product"], n_cells)
        others["poor frame cells"] = Clustered(scanned["poor frame"], n_cells)
        projected = ProjectedBound(data, embedding, projection_of(points))
        others["projected"] = Clustered(projected, n_cells)
    if metric.combines_gaps or metric.from_dots:
        largest = storage.largest_whole_number(both)
    if metric is metrics.EUCLIDEAN and WholeProductBound.is_exact(largest, data.shape[1]):
        scanned["whole"] = WholeProductBound(data, embedding, Frame(None, 1, np.float32))
        others["whole tree"] = Tree(scanned["whole"], 4)
        scanned["packed"] = PackedBound(scanned["whole"])
        others["whole cells"] = Clustered(scanned["whole"], n_cells)
    if metric.combines_gaps:
        grid = Grid.fit(data, *storage.value_range(both), largest < 2**50)
        scanned["gaps"] = GapBound(data, metric.combines_gaps, grid)
        if metric is metrics.CHEBYSHEV:
            scanned["few gaps"] = FewGapsBound(data, np.maximum, grid)
            scanned["few gaps"].N_FEATURES = 2
        in_floats = PointGapBound(data, metric.combines_gaps, *storage.value_range(both))
        others["gap tree"] = Tree(in_floats, 4)
    if metric.from_dots and DotBound.can_hold(both.astype(float)):
        scanned["dots"] = DotBound(data, metric, largest)
    return {name: Scan(bound, len(data)) for name, bound in scanned.items()} | others


def forced(strategy, data, queries, k, metric=metrics.EUCLIDEAN, radius=np.inf):
    return search_batch(strategy, data, metric, queries, k, np.full(len(queries), radius))
