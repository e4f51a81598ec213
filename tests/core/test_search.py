"""Every strategy gives the reference's rows and distances, bit for bit."""

import pickle
from fractions import Fraction

import numpy as np
import pytest
from hard_data import KINDS, low_rank, problems
from hypothesis import given, settings
from hypothesis import strategies as st

from knn_scratch import NearestNeighbors, reference
from knn_scratch.core import metrics
from knn_scratch.core.search import Index, axes, bounds, copies, projected, screen, snapshot, tree
from knn_scratch.core.search.columns import ColumnScreen
from knn_scratch.core.search.embedding import for_metric
from knn_scratch.core.search.exhaustive import Exhaustive
from knn_scratch.core.search.frame import Frame
from knn_scratch.core.search.projected import ProjectedScreen
from knn_scratch.core.search.screen import FullScreen
from knn_scratch.core.search.shortlist import Shortlist


@pytest.fixture(autouse=True, scope="module")
def small_leaves():
    """Give even small problems a tree of many leaves."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(projected, "SMALLEST_LEAF", 2)
        patch.setattr(tree, "LEAF_SIZE", 4)
        yield


def projection_of(data):
    frame = Frame.fit(data)
    found = axes.principal_axes(bounds.lift(data, frame)[:, :-2], max(1, data.shape[1] // 2))
    return axes.Projection.onto(frame, found, [1, found.shape[1]])


def screened(make):
    def strategy(data, metric):
        embedding = for_metric(metric, data)
        return make(embedding.of(data), embedding)

    return strategy


STRATEGIES = {
    "exhaustive": lambda data, _: Exhaustive(*data.shape),
    "full screen": screened(lambda points, how: FullScreen(points, Frame.fit(points), how)),
    "poor frame": screened(lambda points, how: FullScreen(points, Frame(None, 1, np.float32), how)),
    "projected": screened(
        lambda points, how: ProjectedScreen(points, projection_of(points[:]), how)
    ),
    "tree": lambda data, _: tree.Tree(data),
}
WITH_COLUMNS = STRATEGIES | {"columns": lambda data, _: ColumnScreen(data)}
OTHER_METRICS = {
    "manhattan": (metrics.MANHATTAN, WITH_COLUMNS),
    "chebyshev": (metrics.CHEBYSHEV, WITH_COLUMNS),
    "p=1.5": (metrics.resolve("minkowski", 1.5), STRATEGIES),
    "p=3": (metrics.resolve("minkowski", 3), STRATEGIES),
    "p=400": (metrics.resolve("minkowski", 400), STRATEGIES),
    "hamming": (metrics.HAMMING, {name: s for name, s in STRATEGIES.items() if name != "tree"}),
}


def forced(strategy, data, queries, k, metric=metrics.EUCLIDEAN, radius=np.inf):
    shortlist = Shortlist(data, metric, queries, k, radius)
    strategy(data, metric).propose(shortlist)
    return shortlist.result()


def run(name, data, queries, k):
    return forced(STRATEGIES[name], data, queries, k).as_neighbors()


def assert_matches_reference(found, data, queries, k):
    assert found[1].shape == (len(queries), k)
    for distances, rows, query in zip(*found, queries, strict=True):
        _, expected = reference.knn(data, np.zeros(len(data)), query, k)
        assert rows.tolist() == expected
        assert distances.tolist() == reference.distances_to(data[expected], query).tolist()


@pytest.mark.parametrize("kind", KINDS)
@given(st.data())
def test_each_strategy_matches_the_reference(kind, source):
    data, queries, k = source.draw(problems(kind))
    chosen = Index(data).nearest(queries, k)
    assert_matches_reference(chosen, data, queries, k)
    for name in STRATEGIES:
        np.testing.assert_array_equal(run(name, data, queries, k), chosen, name)


@pytest.mark.parametrize("kind", KINDS)
def test_large_problems_match_the_reference(kind):
    points = KINDS[kind](np.random.default_rng(1), (4700, 40))
    data, queries = points[:4200], points[4100:]
    distances, rows = NearestNeighbors(4).fit(data).kneighbors(queries)
    assert_matches_reference((distances[::20], rows[::20]), data, queries[::20], 4)


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_settling_in_many_rounds_changes_nothing(strategy, monkeypatch):
    monkeypatch.setattr(screen, "MOST_PAIRS", 10)
    monkeypatch.setattr(tree, "MOST_VISITS", 10)
    monkeypatch.setattr(screen, "TILE_CELLS", 500)
    data = KINDS["heavy ties"](np.random.default_rng(2), (900, 6))
    assert_matches_reference(run(strategy, data, data[:30], 7), data, data[:30], 7)


@pytest.mark.parametrize("kind", KINDS)
def test_bounds_never_exceed_the_exact_squared_distance(kind):
    data = KINDS[kind](np.random.default_rng(3), (10, 24))
    projection = projection_of(data)
    exact = np.array([[Fraction(value) for value in row] for row in data.tolist()])
    squared = ((exact[:, None] - exact) ** 2).sum(axis=2) * Fraction(projection.frame.scale) ** 2
    for lifted in [bounds.lift(data, projection.frame), *projection.lift(data)]:
        assert ((lifted @ bounds.as_probes(lifted).T).astype(object) <= squared).all()


def test_the_margin_is_what_keeps_the_screen_exact(monkeypatch):
    data = KINDS["almost tied"](np.random.default_rng(4), (400, 9))
    right = run("exhaustive", data, data, 5)
    monkeypatch.setattr(bounds, "relative_error", lambda *_: 0.0)
    assert (run("full screen", data, data, 5).rows != right.rows).any()


@pytest.mark.parametrize("strategy", STRATEGIES)
@pytest.mark.parametrize("exponent", [-1070, -700, -520, 520, 700, 950])
def test_extreme_magnitudes_give_the_right_neighbors(strategy, exponent):
    small = np.random.default_rng(5).integers(-9, 9, size=(200, 1 if exponent < -1000 else 6))
    data = np.ldexp(small, exponent)
    expected = run("exhaustive", small, small[:9], 5)
    found = run(strategy, data, data[:9], 5)
    np.testing.assert_array_equal(found.rows, expected.rows)
    np.testing.assert_array_equal(found.distances, np.ldexp(expected.distances, exponent))


def test_tiny_and_huge_values_together():
    model = NearestNeighbors(4).fit([[1e200], [3e-200], [-2e200], [1e-200]])
    distances, rows = model.kneighbors([[0]])
    assert rows.tolist() == [[3, 1, 0, 2]]
    assert distances.tolist() == [[1e-200, 3e-200, 1e200, 2e200]]


def test_byte_distances_are_exact_beyond_float32():
    data = np.random.default_rng(6).integers(200, 256, size=(9, 3000), dtype=np.uint8)
    query = np.zeros((1, 3000), np.uint8)
    assert_matches_reference(Index(data).nearest(query, 9), data, query, 9)


def test_the_answer_does_not_depend_on_the_batch():
    data = low_rank(np.random.default_rng(7), (5000, 48))
    together = Index(data).nearest(data[:600], 3)
    one_by_one = Index(data)  # changes strategy part of the way through
    for row in range(60):
        alone = one_by_one.nearest(data[row : row + 1], 3)
        np.testing.assert_array_equal(np.array(alone)[:, 0], np.array(together)[:, row])


def test_projection_is_used_only_where_it_helps(load):
    rng = np.random.default_rng(8)
    noise = rng.normal(size=(5000, 128))
    blobs = noise + 20 * rng.normal(size=(10, 128))[rng.integers(10, size=5000)]
    for data, helps in [(load("mnist").train_data, True), (noise, False), (blobs, False)]:
        assert (axes.worthwhile_projection(data, Frame.fit(data)) is not None) == helps


@pytest.mark.parametrize("kind", KINDS)
def test_few_pairs_are_measured(kind, monkeypatch):
    measured, measure = [], Shortlist._measure
    monkeypatch.setattr(
        Shortlist, "_measure", lambda *args: measured.append(len(args[1])) or measure(*args)
    )
    data = KINDS[kind](np.random.default_rng(9), (5000, 40))
    Index(data).nearest(data[:50], 5)
    assert sum(measured) <= (0.6 if kind == "far clusters" else 0.05) * 50 * 5000


def test_rows_with_equal_fingerprints_are_still_told_apart(monkeypatch):
    monkeypatch.setattr(copies, "_fingerprints", lambda rows: np.zeros(len(rows), np.uint64))
    data = np.random.default_rng(10).integers(3, size=(3000, 2))
    assert_matches_reference(Index(data).nearest(data[:9], 6), data, data[:9], 6)


@pytest.mark.parametrize("dtype", ["f4", "f8", ">f8"])
@pytest.mark.parametrize("divisor", [1, 255])
def test_compact_storage_loses_nothing(dtype, divisor):
    pixels = np.random.default_rng(11).integers(256, size=(900, 90))
    data = (pixels.astype(dtype) / divisor).astype(dtype)
    stored = snapshot(data)
    assert len(pickle.dumps(stored)) < 1.1 * pixels.size
    np.testing.assert_array_equal(stored[:], data)
    for odd_one_out in (np.nextafter(data[-1, -1], 999), 256, -1):
        data[-1, -1] = odd_one_out
        np.testing.assert_array_equal(snapshot(data)[:], data)


@pytest.mark.parametrize("name", ["euclidean", *OTHER_METRICS])
@settings(max_examples=2 * settings().max_examples)
@given(st.sampled_from(list(KINDS)).flatmap(problems))
def test_each_strategy_matches_a_full_sort_in_every_metric(name, problem):
    data, queries, k = problem
    metric, strategies = OTHER_METRICS.get(name, (metrics.EUCLIDEAN, STRATEGIES))
    distances = np.array([metric.measure(data, query) for query in queries])
    order = distances.argsort(kind="stable")
    radius = distances[-1, order[-1, k - 1]]  # a row lies exactly on it
    inside = [
        rows[row[rows] <= radius].tolist() for row, rows in zip(distances, order, strict=True)
    ]
    for label, strategy in strategies.items():
        found = forced(strategy, data, queries, k, metric).as_neighbors()
        np.testing.assert_array_equal(found.rows, order[:, :k], label)
        np.testing.assert_array_equal(found.distances, np.sort(distances)[:, :k], label)
        within = forced(strategy, data, queries, None, metric, radius)
        assert [rows.tolist() for rows in within.split(within.rows)] == inside, label


@pytest.mark.parametrize("metric", [metrics.MANHATTAN, metrics.CHEBYSHEV], ids=lambda m: m.name)
@pytest.mark.parametrize("n_features", [20, 300])
@pytest.mark.parametrize("types", [("u1", "u1"), ("u1", "f8"), ("f4", "u1")])
def test_bytes_and_floats_mix_in_the_column_screen(metric, n_features, types):
    rng = np.random.default_rng(13)
    data = (255 * rng.random((2001, n_features))).astype(types[0])
    queries = (255 * rng.random((20, n_features))).astype(types[1])
    found = forced(WITH_COLUMNS["columns"], data, queries, 3, metric).as_neighbors()
    distances = metric.measure(data, queries[:, None])
    np.testing.assert_array_equal(found.rows, distances.argsort(kind="stable")[:, :3])


@pytest.mark.parametrize("shape", ["line", "clusters", "duplicates"])
def test_the_tree_measures_few_rows_even_for_distant_queries(shape, monkeypatch):
    rng = np.random.default_rng(12)
    data = {
        "line": rng.random((40_000, 1)) * [1, 1],
        "clusters": rng.random((8, 2))[rng.integers(8, size=40_000)]
        + rng.normal(0, 1e-3, (40_000, 2)),
        "duplicates": rng.integers(9, size=(40_000, 2)) / 9,
    }[shape]
    offered, offer = [], Shortlist.offer_blocks
    monkeypatch.setattr(
        Shortlist, "offer_blocks", lambda *args: offered.append(args[2].size) or offer(*args)
    )
    queries = rng.random((4000, 2))
    distances, rows = Index(data).nearest(queries, 3)
    assert_matches_reference((distances[:20], rows[:20]), data, queries[:20], 3)
    assert 0 < sum(offered) < 0.02 * len(data) * len(queries)
