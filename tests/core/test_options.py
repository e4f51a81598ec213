"""Metrics, weights, tie rules, regression and radius voting, on inputs to check by hand."""

import math
import pickle

import numpy as np
import pandas as pd
import pytest
from hard_data import KINDS, problems
from hypothesis import given
from hypothesis import strategies as st

from knn_scratch import (
    KNeighborsClassifier,
    KNeighborsRegressor,
    NearestNeighbors,
    RadiusNeighborsClassifier,
    RadiusNeighborsRegressor,
    knn,
)
from knn_scratch.core.search import shortlist
from knn_scratch.errors import InputError


def cosine(a, b):
    if not (any(a) and any(b)):
        return float(any(a) or any(b))
    return 1 - sum(x / math.hypot(*a) * y / math.hypot(*b) for x, y in zip(a, b, strict=True))


def gaps(a, b):
    return [abs(x - y) for x, y in zip(a, b, strict=True)]


FORMULAS = [
    ({"metric": "manhattan"}, lambda a, b: sum(gaps(a, b))),
    ({"p": np.inf}, lambda a, b: max(gaps(a, b))),
    ({"p": 3}, lambda a, b: sum(gap**3 for gap in gaps(a, b)) ** (1 / 3)),
    ({"p": 1.5}, lambda a, b: sum(gap**1.5 for gap in gaps(a, b)) ** (1 / 1.5)),
    ({"metric": "hamming"}, lambda a, b: sum(map(bool, gaps(a, b))) / len(a)),
    ({"metric": "cosine"}, cosine),
]


@pytest.mark.parametrize(("options", "formula"), FORMULAS)
@given(st.sampled_from(["bytes", "gaussian", "heavy ties", "float32"]).flatmap(problems))
def test_metrics_follow_their_formulas(options, formula, problem):
    data, queries, k = problem
    distances, _ = NearestNeighbors(k, **options).fit(data).kneighbors(queries[:1])
    expected = sorted(formula(row, queries[0].tolist()) for row in data.tolist())[:k]
    np.testing.assert_allclose(distances[0], expected, rtol=1e-12, atol=1e-14)


@pytest.mark.parametrize("options", [options for options, _ in FORMULAS], ids=str)
@pytest.mark.parametrize(("kind", "width"), [("bytes", 140), ("low rank", 40), ("heavy ties", 3)])
def test_large_searches_agree_with_small_ones_and_survive_pickling(options, kind, width):
    data = KINDS[kind](np.random.default_rng(0), (4100, width))
    model = NearestNeighbors(3, **options).fit(data)
    distances, rows = model.kneighbors(data[:450])
    assert not distances[:, 0].any()
    everything = pickle.loads(pickle.dumps(model)).kneighbors(data[:4], len(data))
    np.testing.assert_array_equal((distances[:4], rows[:4]), np.array(everything)[..., :3])


@pytest.mark.parametrize("metric", ["manhattan", "chebyshev", "cosine", "minkowski"])
@pytest.mark.parametrize("scale", [2.0**-660, 2.0**660])
@pytest.mark.parametrize("width", [2, 40])
def test_every_metric_copes_with_extreme_magnitudes(metric, scale, width):
    data = np.random.default_rng(1).normal(size=(900, width))
    model = NearestNeighbors(metric=metric, p=3)
    np.testing.assert_array_equal(
        model.fit(data * scale).kneighbors()[1], model.fit(data).kneighbors()[1]
    )


def test_cosine_of_zero_vectors():
    distances, _ = (
        NearestNeighbors(3, metric="cosine")
        .fit([[0, 0], [2, 0], [-1, 0]])
        .kneighbors([[0, 0], [5, 0]])
    )
    assert distances.tolist() == [[0, pytest.approx(1), pytest.approx(1)], [0, pytest.approx(1), 2]]


def test_a_metric_function_gets_floats_that_it_may_change():
    def metric(a, b, scale):
        a -= b
        return scale * abs(a).sum()

    model = NearestNeighbors(2, metric=metric, metric_params={"scale": 2}).fit(
        np.uint8([[16], [3]])
    )
    assert model.kneighbors(np.uint8([[0]]))[0].tolist() == [[6, 32]]


def test_knn_takes_the_options():
    data, labels = [[3, 3], [0, 5], [0, -6]], ["c", "b", "b"]
    assert knn(data, labels, [0, 0], 1, metric="manhattan") == ("b", [1])
    assert knn(data, labels, [0, 0], 1, p=1) == ("b", [1])
    assert knn(data, labels, [0, 0], 2, ties="nearest")[0] == "c"
    assert knn(data, labels, [3, 2], 3, weights="distance")[0] == "c"
    assert knn(data, labels, [3, 2], 3, weights=np.square)[0] == "b"


def test_a_tie_goes_to_the_nearest_of_the_tied_labels_and_is_reported():
    model = KNeighborsClassifier(5, ties="nearest").fit(np.c_[:6], list("xzzyyy"))
    assert model.predict([[0], [5]]).tolist() == ["z", "y"]
    assert model.is_tied([[0], [5]]).tolist() == [True, False]


def test_neighbors_at_distance_zero_share_all_the_weight():
    assert KNeighborsRegressor(2, weights="distance").fit([[0], [1]], [5, 9]).predict([[0]]) == 5
    model = KNeighborsClassifier(3, weights="distance").fit([[0], [0], [1]], [1, 2, 3])
    assert model.predict_proba([[0]]).tolist() == [[0.5, 0.5, 0]]


def test_regression_with_several_outputs_and_extreme_weights():
    model = KNeighborsRegressor(2, weights="distance").fit([[0], [4e-200]], [[0, 4e200], [8, 0]])
    np.testing.assert_allclose(model.predict([[1e-200]]), [[2, 3e200]])


def test_the_radius_is_inclusive():
    distances, rows = NearestNeighbors(radius=3**0.5).fit([[1, 1, 1]]).radius_neighbors([[0, 0, 0]])
    assert (distances[0].tolist(), rows[0].tolist()) == ([3**0.5], [0])


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
def test_radius_search_in_many_blocks_leaves_each_row_out(metric, monkeypatch):
    monkeypatch.setattr(shortlist, "MOST_MATCHES", 3000)
    model = NearestNeighbors(299, metric=metric).fit(
        np.random.default_rng(2).integers(6, size=(300, 2))
    )
    distances, rows = model.kneighbors()
    radius = distances[0, 50]
    found = model.radius_neighbors(radius=radius, return_distance=False)
    assert [r.tolist() for r in found] == [
        r[d <= radius].tolist() for d, r in zip(distances, rows, strict=True)
    ]


def test_nothing_in_the_radius_is_never_given_an_invented_answer():
    data, labels, queries = [[0], [1], [2]], [5, 9, 9], [[-1], [9]]
    with pytest.warns(UserWarning, match="no neighbors"):
        means = RadiusNeighborsRegressor(1).fit(data, labels).predict(queries)
    np.testing.assert_array_equal(means, [5, np.nan])
    model = RadiusNeighborsClassifier(1).fit(data, labels)
    for method in (model.predict, model.predict_proba):
        with pytest.raises(InputError, match="first query 1"):
            method(queries)
    for model.outlier_label, label, shares in [
        ("none", "none", [0, 0]),
        (-1, -1, [0, 0]),
        ("most_frequent", 9, [0, 1]),
    ]:
        assert model.predict(queries).tolist() == [5, label]
        assert model.predict(queries[1:]).tolist() == [label]
        assert model.predict_proba(queries).tolist() == [[1, 0], shares]


def test_a_weight_function_with_a_radius():
    model = RadiusNeighborsRegressor(3, weights=lambda d: 4 - d).fit([[0], [2], [9]], [0, 6, 1])
    assert model.predict([[0], [8]]).tolist() == [2, 1]


def test_as_many_classes_as_rows():
    labels = np.arange(3000)
    assert (
        KNeighborsClassifier(2, ties="nearest")
        .fit(labels[:, None], labels)
        .score(labels[:, None], labels)
        == 1
    )


def test_an_explanation_shows_neighbors_and_tally_and_keeps_labels_text():
    model = KNeighborsClassifier(3, weights="distance").fit([[1], [2], [-2]], ["<b>", "007", "007"])
    explanation = model.explain([0])
    assert (explanation.prediction, explanation.tally) == ("007", {"007": 1, "<b>": 1})
    assert "a tie, given to the smallest" in str(explanation)
    assert ["1", "2", "007", "0.5"] in [line.split() for line in str(explanation).splitlines()]
    assert "&lt;b&gt;" in explanation._repr_html_()
    assert "<b>" not in explanation._repr_html_()


def test_explanations_of_regression_and_of_an_empty_radius():
    model = RadiusNeighborsRegressor(40).fit(np.c_[:30], np.arange(30))
    assert "Prediction: 14.5 " in str(model.explain([0]))
    assert "nearest 25 of 30" in str(model.explain([0]))
    assert "no training row" in str(model.explain([99]))


def test_reordered_columns_are_refused():
    table = pd.DataFrame({"height": [0, 9], "weight": [9, 0]})
    model = KNeighborsClassifier(1).fit(table, pd.Series(["a", "b"], index=[7, 3]))
    assert model.predict(table).tolist() == ["a", "b"]
    assert model.feature_names_in_.tolist() == ["height", "weight"]
    swapped = table[["weight", "height"]]
    for call in (
        lambda: model.predict(swapped),
        lambda: model.explain(swapped.iloc[0]),
        lambda: knn(table, [0, 1], swapped.iloc[0], 1),
    ):
        with pytest.raises(InputError, match="same order"):
            call()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"metric": "euclid"}, "one of euclidean"),
        ({"p": 0}, "above 0"),
        ({"p": np.nan}, "above 0"),
        ({"metric_params": {"V": [1]}}, "do not apply"),
        ({"metric": lambda a, b: -1}, "returned -1"),
        ({"metric": lambda a, b: a - b}, "one finite number"),
        ({"weights": "inverse"}, "'uniform', 'distance'"),
        ({"weights": lambda d: 1}, "one per distance"),
        ({"weights": lambda d: d + np.nan}, "weight is nan"),
        ({"weights": lambda d: 0 * d}, "weight 0"),
        ({"ties": "random"}, "'smallest' or 'nearest'"),
        ({"algorithm": "fast"}, "one of auto"),
        ({"n_jobs": 0}, "number of threads"),
        ({"radius": -1}, "at least 0"),
    ],
)
def test_bad_options(options, cause):
    with pytest.raises(InputError, match=cause):
        RadiusNeighborsClassifier(**options).fit([[0], [1]], [0, 1]).predict([[0]])
