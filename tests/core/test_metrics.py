"""Each entry of the table of metrics against an independent formula, dense and sparse."""

import math
import tracemalloc

import numpy as np
import pytest
from hard_data import KINDS
from scipy import sparse
from scipy.spatial import distance
from strategies import CASES, fitted_to, settings_for

import knn_scratch
from knn_scratch import KNeighborsClassifier, NearestNeighbors, RadiusNeighborsClassifier
from knn_scratch.core import metrics
from knn_scratch.errors import InputError


def great_circle(a, b):
    u, v = (
        np.array([math.cos(lat) * math.cos(lon), math.cos(lat) * math.sin(lon), math.sin(lat)])
        for lat, lon in (a, b)
    )
    return math.atan2(np.linalg.norm(np.cross(u, v)), u @ v)


def over_shared_features(a, b):
    squares = [(x - y) ** 2 for x, y in zip(a, b, strict=True) if not math.isnan(x - y)]
    return math.sqrt(len(a) * sum(squares) / len(squares))


ORACLES = {
    "manhattan": "cityblock",
    "haversine": great_circle,
    "nan_euclidean": over_shared_features,
}


@pytest.mark.parametrize(("name", "number"), CASES)
def test_distances_equal_an_independent_formula(name, number):
    rng = np.random.default_rng(0)
    points = fitted_to(name, rng.normal(size=(520, 20)) * (rng.random((520, 20)) < 0.6))
    params = settings_for(name, points.shape[1])[number]
    model = NearestNeighbors(9, metric=name, p=params.get("p", 2), metric_params=params)
    distances, rows = model.fit(points[20:]).kneighbors(points[:20])
    points = points != 0 if metrics.resolve(name, params=params).yes_or_no else points
    if params.get("p") == 400:  # scipy's powers overflow
        points, distances = points / 4, distances / 4
    expected = distance.cdist(points[:20], points[20:], ORACLES.get(name, name), **params)
    np.testing.assert_allclose(distances, np.sort(expected)[:, :9], rtol=1e-9, atol=1e-14)
    np.testing.assert_allclose(distances, np.take_along_axis(expected, rows, 1), 1e-9, 1e-14)


def test_orthogonal_rows_are_at_exactly_one():
    model = NearestNeighbors(radius=1, metric="cosine").fit([[1, 0], [0, 1], [0, 0]])
    distances, rows = model.radius_neighbors([[1, 0]])
    assert (rows[0].tolist(), distances[0].tolist()) == ([0, 1, 2], [0, 1, 1])


@pytest.mark.parametrize(
    ("data", "query"),
    [
        ([[3, 3], [1, 1], [7, 7]], [1, 1]),
        ([[3, 3], [1, 1], [7, 7]], [1, 0]),
        ([[3, 9], [1, 3], [7, 21]], [1000, 3001]),
        (np.array([[1, 1], [30, 20]]) * 5e-324, [1, 1.1]),
        (1.7e9 + np.array([[0, 1], [0, 2], [0, 3]]), [1.7e9, 1.7e9]),
    ],
)
def test_equal_angles_tie_and_small_ones_differ(data, query):
    model = NearestNeighbors(len(data), metric="cosine").fit(data)
    assert model.kneighbors([query])[1].tolist() == [list(range(len(data)))]
    assert model.fit(data[::-1]).kneighbors([query])[0].tolist() == (
        model.fit(data).kneighbors([query])[0].tolist()
    )


@pytest.mark.parametrize(
    ("options", "data", "cause"),
    [
        ({"metric": "mahalanobis"}, np.eye(2), "needs one of V and VI"),
        ({"metric": "seuclidean"}, np.eye(2), "needs V"),
        ({"metric": "mahalanobis", "metric_params": {"V": np.ones((2, 2))}}, np.eye(2), "singular"),
        ({"metric": "mahalanobis", "metric_params": {"VI": np.ones((2, 3))}}, np.eye(2), "shape"),
        ({"metric": "mahalanobis", "metric_params": {"VI": np.eye(3)}}, np.eye(2), "for 3 feat"),
        ({"metric": "mahalanobis", "metric_params": {"VI": -np.eye(2)}}, np.eye(2), "negative"),
        ({"metric": "seuclidean", "metric_params": {"V": [1, 0]}}, np.eye(2), "0 for feature 1"),
        ({"metric": "seuclidean", "metric_params": {"V": np.eye(2)}}, np.eye(2), "one number for"),
        ({"metric_params": {"w": [1, -1]}}, np.eye(2), "at least 0"),
        ({"metric_params": {"w": [1]}}, np.eye(2), "for 1 features"),
        ({"metric": "haversine"}, np.eye(3), "needs 2 features"),
        ({"metric": "haversine"}, [[48.9, 2.4], [51.5, -0.1]], "np.radians"),
        ({"metric": "precomputed"}, np.ones((2, 3)), "square"),
        ({"metric": "precomputed"}, [[0, -1], [-1, 0]], "Negative"),
        ({"metric": "precomputed"}, sparse.eye(2, format="csr"), "have only 1"),
        ({"metric": "cosine", "algorithm": "kd_tree"}, np.eye(2), "tree cannot search by cosine"),
        ({}, sparse.csr_array([[np.nan, 0], [0, 1]]), "NaN"),
    ],
)
def test_bad_parameters_and_shapes_name_the_cause(options, data, cause):
    with pytest.raises(InputError, match=cause):
        NearestNeighbors(2, **options).fit(data).kneighbors(data)


def assert_sparse_equals_dense(points, **options):
    data, queries = points[20:], points[:30]
    dense = NearestNeighbors(4, **options).fit(data)
    model = NearestNeighbors(4, **options).fit(sparse.coo_array(data))
    expected = dense.kneighbors(queries)
    for fitted, asked in [(model, sparse.csc_matrix), (model, np.array), (dense, sparse.csr_array)]:
        np.testing.assert_array_equal(fitted.kneighbors(asked(queries)), expected)
    radius = np.median(expected[0])
    graphs = (each.radius_neighbors_graph(queries, radius, "distance") for each in (model, dense))
    np.testing.assert_array_equal(*([graph.indices, graph.data] for graph in graphs))


@pytest.mark.parametrize(("name", "number"), CASES)
def test_sparse_rows_give_the_dense_answer_in_every_metric(name, number):
    points = fitted_to(name, KINDS["mostly zeros"](np.random.default_rng(1), (150, 30)))
    params = settings_for(name, points.shape[1])[number]
    assert_sparse_equals_dense(points, metric=name, p=params.get("p", 2), metric_params=params)


@pytest.mark.parametrize("name", ["euclidean", "cosine", "manhattan", "canberra", "russellrao"])
@pytest.mark.parametrize("values", ["counts", "positive", "signed", "huge"])
def test_wide_sparse_rows_give_the_dense_answer(name, values):
    rng = np.random.default_rng(2)
    points = rng.normal(size=(50, 4200)) * (rng.random((50, 4200)) < 3 / np.arange(3, 4203))
    points[::9] = 0
    convert = {"counts": np.ceil, "positive": np.abs, "huge": lambda v: v * 1e200}
    assert_sparse_equals_dense(convert.get(values, np.array)(points), metric=name)


@pytest.mark.parametrize("name", ["euclidean", "cosine"])
def test_memory_follows_the_nonzeros(name):
    rng = np.random.default_rng(3)
    cells = np.arange(1000).repeat(20), (rng.random(20_000) ** 9 * 200_000).astype(int)
    matrix = sparse.csr_array((rng.random(20_000), cells), shape=(1000, 200_000))  # 1.6 GB if dense
    tracemalloc.start()
    rows = NearestNeighbors(metric=name, n_jobs=1).fit(matrix).kneighbors(matrix)[1]
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert rows[:, 0].tolist() == list(range(1000))
    assert peak < 60e6


@pytest.mark.parametrize("form", ["dense", "graph"])
def test_precomputed_distances_give_the_same_predictions(form):
    rng = np.random.default_rng(4)
    data, queries, labels = (
        rng.integers(9, size=(60, 2)),
        rng.integers(9, size=(9, 2)),
        rng.integers(3, size=60),
    )
    direct = KNeighborsClassifier(4, weights="distance").fit(data, labels)
    train, test = (
        distance.cdist(rows, data)
        if form == "dense"
        else direct.kneighbors_graph(rows, 9, "distance")
        for rows in (data, queries)
    )
    model = KNeighborsClassifier(4, weights="distance", metric="precomputed").fit(train, labels)
    np.testing.assert_array_equal(model.predict_proba(test), direct.predict_proba(queries))
    np.testing.assert_array_equal(model.kneighbors(), direct.kneighbors())


def test_graphs():
    points = [[0], [1], [3]]
    graph = knn_scratch.kneighbors_graph(points, 1, mode="distance")
    assert graph.toarray().tolist() == [[0, 1, 0], [1, 0, 0], [0, 2, 0]]
    graph = knn_scratch.radius_neighbors_graph(points, 1, include_self=True)
    assert graph.toarray().tolist() == [[1, 1, 0], [1, 1, 0], [0, 0, 1]]


def test_several_labels_for_each_row():
    labels = [[0, 5], [0, 6], [1, 6]]
    model = RadiusNeighborsClassifier(1, outlier_label=[7, 5]).fit([[0], [1], [2]], labels)
    assert model.predict([[1], [9]]).tolist() == [[0, 6], [7, 5]]
    assert [shares[1].tolist() for shares in model.predict_proba([[1], [9]])] == [[0, 0], [1, 0]]
    assert model.score([[1], [1]], [[0, 6], [0, 5]]) == 0.5


def test_one_outlier_label_in_a_list():
    model = RadiusNeighborsClassifier(1, outlier_label=[1]).fit([[0], [1]], [0, 1])
    assert model.predict([[9]]).tolist() == [1]


def test_a_weight_function_that_divides_by_zero_lets_the_matching_row_decide():
    model = KNeighborsClassifier(3, weights=lambda d: 1 / d**2).fit([[0], [1], [1]], list("abb"))
    assert model.predict_proba([[0]]).tolist() == [[1, 0]]


@pytest.mark.parametrize(
    ("options", "metric", "params"),
    [
        ({}, "euclidean", {}),
        ({"p": 1}, "manhattan", {}),
        ({"p": 3}, "minkowski", {"p": 3, "w": None}),
        ({"metric": "l1"}, "l1", {}),
    ],
)
def test_the_effective_metric(options, metric, params):
    model = NearestNeighbors(**options).fit([[0]])
    assert (model.effective_metric_, model.effective_metric_params_) == (metric, params)


@pytest.mark.parametrize(("name", "number"), CASES)
def test_negative_zeros_change_nothing(name, number):
    points = fitted_to(name, np.random.default_rng(5).normal(size=(300, 2)).round())
    params = settings_for(name, 2)[number]
    model = NearestNeighbors(metric=name, p=params.get("p", 2), metric_params=params)
    distances, rows = model.fit(points).kneighbors(points)
    assert not np.signbit(distances).any()
    np.testing.assert_array_equal(rows, model.fit(points + 0.0).kneighbors(points + 0.0)[1])


def test_a_very_wide_row_finds_itself_by_manhattan_distance():
    data = np.random.default_rng(0).random((3, 170_000))
    model = NearestNeighbors(metric="manhattan", algorithm="kd_tree").fit(data)
    assert model.radius_neighbors(data[:1], 0)[1][0].tolist() == [0]
