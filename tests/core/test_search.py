"""Every strategy gives the reference's rows and distances, bit for bit."""

import pickle
from fractions import Fraction

import numpy as np
import pytest
from hard_data import KINDS, low_rank, problems
from hypothesis import given, settings
from hypothesis import strategies as st
from strategies import CASES, fitted_to, forced, projection_of, settings_for, strategies_for

from knn_scratch import NearestNeighbors, reference
from knn_scratch.core import copies, embeddings, metrics
from knn_scratch.core.search import (
    Index,
    cells,
    clustered,
    planner,
    scan,
    shortlist,
    small,
    snapshot,
    tiles,
    tree,
)
from knn_scratch.core.search.bounds import product
from knn_scratch.core.search.bounds.frame import Frame
from knn_scratch.core.search.bounds.packed import PackedBound
from knn_scratch.core.search.bounds.projected import ProjectedBound
from knn_scratch.core.search.planner import Planner
from knn_scratch.core.search.shortlist import Shortlist
from knn_scratch.core.search.survey import Job


def run_each(data, queries, k, metric=metrics.EUCLIDEAN):
    return {
        name: forced(strategy, data, queries, k, metric).as_neighbors()
        for name, strategy in strategies_for(data, metric, queries).items()
    }


def assert_matches_reference(found, data, queries, k):
    assert found[1].shape == (len(queries), k)
    for distances, rows, query in zip(*found, queries, strict=True):
        _, expected = reference.knn(data, np.zeros(len(data)), query, k)
        assert rows.tolist() == expected
        assert distances.tolist() == reference.distances_to(data[expected], query).tolist()


def assert_matches_a_full_sort(found, data, queries, metric):
    distances = np.array([metric.measure(query, data) for query in queries])
    k = found[1].shape[1]
    np.testing.assert_array_equal(found[1], distances.argsort(kind="stable")[:, :k])
    np.testing.assert_array_equal(found[0], np.sort(distances)[:, :k])


@pytest.fixture
def measured(monkeypatch):
    """The number of pairs in each call that measures candidates."""
    counts, measure = [], Shortlist._measure
    monkeypatch.setattr(
        Shortlist, "_measure", lambda *args: counts.append(len(args[1])) or measure(*args)
    )
    return counts


@pytest.mark.parametrize("kind", KINDS)
@settings(max_examples=settings().max_examples // 3)
@given(st.data())
def test_each_strategy_matches_the_reference(kind, source):
    data, queries, k = source.draw(problems(kind))
    chosen = Index(data).nearest(queries, k)
    assert_matches_reference(chosen, data, queries, k)
    for name, found in run_each(data, queries, k).items():
        np.testing.assert_array_equal(found, chosen, name)


@pytest.mark.parametrize(("name", "number"), CASES)
@settings(max_examples=settings().max_examples // 2)
@given(st.sampled_from(list(KINDS)).flatmap(problems))
def test_each_strategy_matches_a_full_sort_in_every_metric(name, number, problem):
    data, queries = (fitted_to(name, points[:, :40]) for points in problem[:2])
    k = problem[2]
    metric = metrics.resolve(name, params=settings_for(name, data.shape[1])[number])
    distances = np.array([metric.measure(query, data) for query in queries])
    order = distances.argsort(kind="stable")
    radius = distances[-1, order[-1, k - 1]]  # a row lies exactly on it
    inside = [
        rows[row[rows] <= radius].tolist() for row, rows in zip(distances, order, strict=True)
    ]
    for label, strategy in strategies_for(data, metric, queries).items():
        found = forced(strategy, data, queries, k, metric).as_neighbors()
        np.testing.assert_array_equal(found.rows, order[:, :k], label)
        np.testing.assert_array_equal(found.distances, np.sort(distances)[:, :k], label)
        within = forced(strategy, data, queries, None, metric, radius)
        assert [rows.tolist() for rows in within.split(within.rows)] == inside, label


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("name", ["euclidean", "cosine", "correlation", "sqeuclidean"])
def test_a_small_job_matches_a_full_sort_unless_it_gives_up(kind, name):
    metric, n_answered = metrics.resolve(name), 0
    for n_rows, width, k in [(30, 3, 30), (36, 1, 1), (300, 2, 1), (300, 9, 6), (256, 40, 25)]:
        points = KINDS[kind](np.random.default_rng(1), (n_rows + 10, width))
        data, queries = points[:n_rows], points[-15:]
        if found := small.nearest(data, metric, metric.embedding(data), queries, k):
            assert_matches_a_full_sort(found, data, queries, metric)
            n_answered += 1
    assert n_answered >= (5 if (kind, name) == ("gaussian", "euclidean") else 2)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("width", [2, 40])
@pytest.mark.parametrize("name", ["euclidean", "manhattan", "cosine"])
def test_large_problems_match_a_full_sort(kind, width, name):
    points = KINDS[kind](np.random.default_rng(1), (4700, width))
    data, queries = points[:4200], points[4100:]
    distances, rows = NearestNeighbors(4, metric=name).fit(data).kneighbors(queries)
    found = distances[::40], rows[::40]
    assert_matches_a_full_sort(found, data, queries[::40], metrics.resolve(name))


def test_a_metric_that_declares_no_shortcut_is_still_right(monkeypatch):
    def last_feature(a, b):  # any Euclidean screen would rule out its true neighbors
        return np.abs(a[..., -1] - b[..., -1])

    metric = metrics.Metric("last feature", last_feature)
    monkeypatch.setitem(metrics.METRICS, "last feature", metric)
    data = np.random.default_rng(0).normal(size=(5000, 3)) * [100, 100, 1]
    distances, rows = NearestNeighbors(3, metric="last feature").fit(data).kneighbors(data[:600])
    assert_matches_a_full_sort((distances, rows), data, data[:600], metric)


@pytest.mark.parametrize("kind", ["heavy ties", "gaussian", "yes or no"])
@pytest.mark.parametrize("name", ["euclidean", "chebyshev", "cosine", "jaccard"])
def test_small_tiles_and_many_rounds_change_nothing(kind, name, monkeypatch):
    monkeypatch.setattr(shortlist, "MOST_CANDIDATES", 10)
    monkeypatch.setattr(tree, "MOST_VISITS", 10)
    monkeypatch.setattr(tree, "TILE_CELLS", 500)
    monkeypatch.setattr(clustered, "TILE_SIZE", 100)
    monkeypatch.setattr(scan, "TILE_BYTES", 4000)
    data, metric = KINDS[kind](np.random.default_rng(2), (2100, 4)), metrics.resolve(name)
    for found in run_each(data, data[-12:], 7, metric).values():
        assert_matches_a_full_sort(found, data, data[-12:], metric)


def test_a_guess_that_is_too_low_is_noticed(monkeypatch):
    guess = Shortlist.guess
    monkeypatch.setattr(Shortlist, "guess", lambda self, bounds: guess(self, bounds // 2))
    data = np.random.default_rng(2).integers(30, size=(900, 5))
    for found in run_each(data, data[:30] + 1, 7).values():
        assert_matches_reference(found, data, data[:30] + 1, 7)


@pytest.mark.parametrize("kind", KINDS)
def test_bounds_never_exceed_the_exact_squared_distance(kind):
    data = KINDS[kind](np.random.default_rng(3), (10, 24))
    projection = projection_of(data)
    exact = np.array([[Fraction(value) for value in row] for row in data.tolist()])
    squared = ((exact[:, None] - exact) ** 2).sum(axis=2) * Fraction(projection.frame.scale) ** 2
    full = product.ProductBound(data, embeddings.UNCHANGED, projection.frame).lift(data)
    for lifted in [full, *projection.lift(data)]:
        assert ((lifted @ product.as_queries(lifted).T).astype(object) <= squared).all()


def test_the_margin_is_what_keeps_the_screen_exact(monkeypatch):
    data = KINDS["almost tied"](np.random.default_rng(4), (400, 9))
    right = Index(data).nearest(data, 5).as_matches()
    monkeypatch.setattr(product, "relative_error", lambda *_: 0.0)
    found = forced(strategies_for(data, metrics.EUCLIDEAN, data)["product"], data, data, 5)
    assert found.rows.tolist() != right.rows.tolist()


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("width", [1, 3, 24])
def test_no_cell_is_skipped_that_has_a_point_just_within_reach(kind, width):
    data = KINDS[kind](np.random.default_rng(3), (300, width))
    assert skipped_by_mistake(data) == 0


def test_the_allowance_is_what_keeps_the_cells_exact(monkeypatch):
    data = 100 + np.random.default_rng(3).random((300, 1))
    assert skipped_by_mistake(data) == 0
    monkeypatch.setattr(cells.Cells, "_allowance", lambda self, a, b: 0 * (a + b))
    monkeypatch.setattr(cells, "relative_error", lambda *_: 0.0)
    with np.errstate(invalid="ignore"):
        assert skipped_by_mistake(data) > 0


def skipped_by_mistake(data):
    """Count the cells that are skipped when the reach is just that of their nearest point."""
    lifted = product.ProductBound(data, embeddings.UNCHANGED, Frame(None, 1, np.float32)).lift(data)
    groups = cells.Cells(lifted, 20)
    located = groups.locate(product.as_queries(lifted))
    points = lifted[:, :-2].astype(float)
    n_skipped = 0
    for cell, members in enumerate(np.split(groups.order, groups.starts[1:-1])):
        reach = np.linalg.norm(points[:, None] - points[members], axis=2).min(axis=1)
        n_skipped += np.sum(~groups.within_reach(located, reach.astype(np.float32))[cell])
    return n_skipped


@pytest.mark.parametrize("kind", ["gaussian", "duplicates", "all equal", "one huge outlier"])
def test_cells_hold_each_point_once_and_none_is_empty_or_huge(kind):
    data = KINDS[kind](np.random.default_rng(3), (1000, 5))
    lifted = product.ProductBound(data, embeddings.UNCHANGED, Frame.fit(data)).lift(data)
    groups = cells.Cells(lifted, 25)
    assert sorted(groups.order) == list(range(1000))
    assert groups.sizes.tolist() == sorted(groups.sizes)
    assert 1 <= groups.sizes[0] <= groups.sizes[-1] <= cells.OVERSIZE * 1000 / 25


def test_few_rows_get_a_bound_when_the_data_have_clusters(monkeypatch):
    rng = np.random.default_rng(0)
    points = 5 * rng.normal(size=(30, 20))[rng.integers(30, size=24_000)]
    points += rng.normal(size=points.shape)
    data, queries = points[:20_000], points[20_000:]
    sizes, within = [], tiles.within
    monkeypatch.setattr(tiles, "within", lambda *args: sizes.append(args[0].size) or within(*args))
    found = np.array(Index(data).nearest(queries, 5))
    assert_matches_reference(found[:, ::200], data, queries[::200], 5)
    assert 0 < sum(sizes) < 0.2 * len(data) * len(queries)


@pytest.mark.parametrize("n_queries", [1, 2, 7, 9])
@pytest.mark.parametrize(
    ("low", "n_features", "bits"),
    [(0, 127, 8), (0, 128, 12), (-1, 63, 8), (-1, 64, 12), (-1, 1023, 12), (-1, 1024, 24)],
)
def test_packed_queries_come_apart_up_to_the_largest_distance(low, n_features, bits, n_queries):
    data = np.random.default_rng(0).choice([low, 1], (20, n_features))
    data[0], data[1] = 1, low
    whole = product.WholeProductBound(data, embeddings.UNCHANGED, Frame(None, 1, np.float32))
    bound = PackedBound(whole)
    queries = bound.prepare(data[:n_queries])
    assert queries.table.bits == bits
    expected = ((data[:, None] - data[:n_queries]) ** 2).sum(axis=2)
    np.testing.assert_array_equal(bound.tile(slice(0, 20), queries), expected)


@pytest.mark.parametrize("exponent", [-1070, -700, -520, 520, 700, 950])
def test_extreme_magnitudes_give_the_right_neighbors(exponent):
    whole = np.random.default_rng(5).integers(-9, 9, size=(200, 1 if exponent < -1000 else 6))
    data = np.ldexp(whole, exponent)
    expected = run_each(whole, whole[:9], 5)["measured"]
    for name, found in run_each(data, data[:9], 5).items():
        np.testing.assert_array_equal(found.rows, expected.rows, name)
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


@pytest.mark.parametrize("value", [0.5, 1])
def test_rows_too_wide_for_float32(value):
    data = np.full((100, 170_000), value, np.float32)
    (rows,) = NearestNeighbors(radius=1).fit(data).radius_neighbors(data[:1])[1]
    assert rows.tolist() == list(range(100))


@pytest.mark.parametrize("name", ["euclidean", "manhattan"])
def test_the_answer_does_not_depend_on_the_batch(name):
    data, metric = low_rank(np.random.default_rng(7), (5000, 48)), metrics.resolve(name)
    queries = data[:600] * np.linspace(1, 60, 600)[:, None]  # the later ones lie far outside
    together = Index(data, metric).nearest(queries, 3)
    one_by_one = Index(data, metric)  # changes strategy part of the way through
    for row in range(0, 600, 10):
        alone = one_by_one.nearest(queries[row : row + 1], 3)
        np.testing.assert_array_equal(np.array(alone)[:, 0], np.array(together)[:, row])


def test_projection_is_used_only_where_it_helps(load):
    noise = np.random.default_rng(8).normal(size=(5000, 128))
    for data, helps in [(load("mnist").train_data, True), (noise, False)]:
        plan = Planner(data, metrics.EUCLIDEAN).plan(Job(data[:5000], 5))
        assert isinstance(plan.strategy.bound, ProjectedBound) == helps


@pytest.mark.parametrize(
    ("algorithm", "width", "expected"), [("brute", 2, scan.Scan), ("kd_tree", 60, tree.Tree)]
)
@pytest.mark.parametrize("name", ["euclidean", "manhattan"])
def test_the_algorithm_that_is_asked_for_is_used(algorithm, width, expected, name, monkeypatch):
    data = np.random.default_rng(0).normal(size=(3000, width))
    calls, propose = [], expected.propose
    monkeypatch.setattr(expected, "propose", lambda *args: calls.append(1) or propose(*args))
    found = NearestNeighbors(3, algorithm=algorithm, metric=name).fit(data).kneighbors(data[:40])
    assert calls
    assert_matches_a_full_sort(found, data, data[:40], metrics.resolve(name))


@pytest.mark.parametrize("kind", KINDS)
def test_few_pairs_are_measured(kind, measured):
    data = KINDS[kind](np.random.default_rng(9), (5000, 40))
    Index(data).nearest(data[:500], 5)
    most = {"far clusters": 0.6, "mostly zeros": 0.1}.get(kind, 0.05)
    assert sum(measured) <= most * 500 * 5000


@pytest.mark.parametrize("name", ["euclidean", "chebyshev", "cosine"])
def test_ties_between_whole_numbers_are_not_measured(name, measured):
    data = (np.random.default_rng(0).random((4000, 300)) < 0.01).astype(float)
    found = NearestNeighbors(metric=name).fit(data).kneighbors(data[:200])
    assert_matches_a_full_sort(np.array(found)[:, :9], data, data[:9], metrics.resolve(name))
    assert 0 < sum(measured) <= 30 * 200


def test_rows_with_equal_hashes_are_still_told_apart(monkeypatch):
    monkeypatch.setattr(copies, "hash_rows", lambda rows: np.zeros(len(rows), np.uint64))
    data = np.random.default_rng(10).integers(3, size=(3000, 2))
    found = np.array(Index(data).nearest(data[:900], 6))[:, :9]
    assert_matches_reference(found, data, data[:9], 6)


@pytest.mark.parametrize("k", [1, 7, 100, 1500])
def test_repeated_rows_and_queries_come_back_in_row_order(k):
    data = np.random.default_rng(10).integers(6, size=(3000, 3))
    found = np.array(Index(data).nearest(data[:900], k))[:, ::45]
    assert_matches_reference(found, data, data[:900:45], k)


@pytest.mark.parametrize("shape", [(3, 2), (1, 600_000), (300_001, 2)])
def test_a_snapshot_shares_no_memory(shape):
    data = np.random.default_rng(0).normal(size=shape)
    copy = snapshot(data)
    assert np.array_equal(copy, data)
    assert not np.shares_memory(copy, data)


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


@pytest.mark.parametrize("metric", [metrics.MANHATTAN, metrics.CHEBYSHEV], ids=lambda m: m.name)
@pytest.mark.parametrize("n_features", [20, 300])
@pytest.mark.parametrize("types", [("u1", "u1"), ("u1", "f8"), ("f4", "u1")])
@pytest.mark.parametrize("top", [16, 255])
def test_bytes_and_floats_mix_in_the_gap_bound(metric, n_features, types, top):
    rng = np.random.default_rng(13)
    data = (top * rng.random((701, n_features))).astype(types[0])
    queries = (top * rng.random((20, n_features))).astype(types[1])
    found = NearestNeighbors(3, metric=metric.name).fit(data).kneighbors(queries)
    assert_matches_a_full_sort(found, data, queries, metric)


@pytest.mark.parametrize("shape", ["line", "clusters", "duplicates"])
def test_the_tree_visits_few_rows_even_for_distant_queries(shape, monkeypatch):
    rng = np.random.default_rng(12)
    data = {
        "line": rng.random((40_000, 1)) * [1, 1],
        "clusters": rng.random((8, 2))[rng.integers(8, size=40_000)]
        + rng.normal(0, 1e-3, (40_000, 2)),
        "duplicates": rng.integers(9, size=(40_000, 2)) / 9,
    }[shape]
    monkeypatch.setattr(planner, "LEAF_SIZES", (4, 4))
    visited, offer = [], tree._Walk.offer

    def counting(walk, query_index, node, level, **options):
        visited.append(len(node) * walk.tree.n_rows >> level)
        offer(walk, query_index, node, level, **options)

    monkeypatch.setattr(tree._Walk, "offer", counting)
    queries = rng.random((4000, 2))
    distances, rows = Index(data).nearest(queries, 3)
    assert_matches_reference((distances[:20], rows[:20]), data, queries[:20], 3)
    assert sum(visited) < 0.02 * len(data) * len(queries)
    assert visited or shape == "duplicates"  # 81 distinct rows need no tree


def test_a_radius_search_holds_few_matches_when_some_queries_have_many(monkeypatch):
    monkeypatch.setattr(shortlist, "MOST_MATCHES", 5000)
    rng = np.random.default_rng(0)
    data = np.concatenate([rng.random((2000, 2)), rng.normal(5, 1e-3, (1000, 2))])
    queries = np.concatenate([rng.random((3000, 2)), np.full((60, 2), 5)])
    blocks = list(Index(data).within(queries, 0.01))
    assert max(len(found.rows) for found in blocks) <= 5000
    counts = np.concatenate([found.counts() for found in blocks])
    assert counts[-60:].tolist() == [1000] * 60
    assert len(counts) == len(queries)
