"""The replies of `protocol.answer`, held against the public classes."""

import base64
import json
import warnings
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from knn_scratch import (
    KNeighborsClassifier,
    KNeighborsRegressor,
    RadiusNeighborsClassifier,
    RadiusNeighborsRegressor,
    choose_k,
    playground,
)
from knn_scratch.core.scaling import Scaler
from knn_scratch.datasets import Dataset
from knn_scratch.errors import InputError
from knn_scratch.images.conventions import MNIST, ink_of
from knn_scratch.playground import plane, protocol, samples
from knn_scratch.playground.digits import DigitReader
from knn_scratch.playground.scene import METRICS, Scene
from knn_scratch.recipes import RecipeClassifier

BLOBS = samples.make("blobs").as_json()
BAR, DASH = [[(0, 0), (0, 9)]], [[(0, 0), (9, 0)]]


def ask(what, reader=None, **fields):
    return json.loads(protocol.answer(json.dumps({"ask": what, **fields}), reader))


def scenes(names):
    def make(name, n_points, seed, **settings):
        return samples.make(name, n_points, seed=seed).changed(**settings)

    return st.builds(
        make,
        st.sampled_from(names),
        st.integers(3, 40),
        st.integers(0, 99),
        k=st.integers(1, 50),
        radius=st.none() | st.floats(0, 60),
        metric=st.sampled_from(METRICS),
        weights=st.sampled_from(["uniform", "distance"]),
        stretch=st.sampled_from([1, 0.05, 7]),
        query=st.lists(st.floats(0, 100), min_size=2, max_size=2),
    )


def classifier(scene, setting=None):
    options = {"metric": scene.metric, "weights": scene.weights}
    if scene.radius is None:
        model = KNeighborsClassifier(setting or min(scene.k, len(scene.points)), **options)
    else:
        model = RadiusNeighborsClassifier(setting or scene.radius, outlier_label=-1, **options)
    return model.fit(scene.points * [1, scene.stretch], scene.labels)


@settings(max_examples=20)
@given(scenes(list(samples.SHAPES)), st.integers(0, plane.BANDS - 1))
def test_every_cell_of_the_regions_is_the_classifiers_answer(scene, band):
    model = classifier(scene)
    draft = ask("scene", scene=scene.as_json())["regions"]
    fine = ask("band", scene=scene.as_json(), band=band)["regions"]
    rows_of_band = np.array_split(np.arange(fine["side"]), fine["bands"])[band]
    for regions, rows in [(draft, np.arange(draft["side"])), (fine, rows_of_band)]:
        side = regions["side"]
        x, y = np.meshgrid((np.arange(side) + 0.5) / side * 100, 100 - (rows + 0.5) / side * 100)
        queries = np.column_stack([x.ravel(), y.ravel() * scene.stretch])
        labels = model.predict(queries)
        expected = np.where(labels < 0, 18, labels + 9 * model.is_tied(queries))
        assert np.array_equal(np.frombuffer(regions["cells"].encode(), np.uint8) - 97, expected)


@settings(max_examples=40)
@given(scenes(list(samples.SHAPES)))
def test_the_vote_and_its_ball(scene):
    vote = ask("vote", scene=scene.as_json())["vote"]
    expected = classifier(scene).explain(scene.query * [1, scene.stretch])
    assert vote["prediction"] == (None if expected.prediction == -1 else expected.prediction)
    assert (vote["rows"], dict(vote["tally"])) == (expected.rows.tolist(), expected.tally)
    assert vote["reach"] == (expected.distances[-1] if scene.radius is None else scene.radius)
    order = {"euclidean": 2, "manhattan": 1, "chebyshev": np.inf}[scene.metric]
    spokes = (np.array(vote["ball"]) - scene.query) * [1, scene.stretch]
    assert np.linalg.norm(spokes, order, axis=1) == pytest.approx(vote["reach"], abs=1e-9)


@settings(max_examples=15)
@given(scenes(list(samples.SHAPES)))
def test_the_errors_are_those_of_a_model_for_each_setting(scene):
    errors = ask("errors", scene=scene.as_json())["errors"]
    X, y = scene.points * [1, scene.stretch], scene.labels
    assert scene.radius is None or scene.radius in errors["settings"]
    for n in range(0, len(errors["settings"]) - 1, 3):
        model = classifier(scene, errors["settings"][n])
        assert errors["training"][n] == pytest.approx(1 - model.score(X, y))
        assert errors["leave_one_out"][n] == pytest.approx(1 - model.score(None, y))


def test_leaving_one_out_agrees_with_choose_k_when_points_are_repeated():
    X = np.random.default_rng(0).normal(size=(30, 2))[[*range(30), *range(10)]]
    y = (X[:, 0] * 1000).astype(int) % 2
    errors = ask("scene", scene=Scene.of(X, y).as_json())["errors"]
    scores = choose_k(X, y, 50, folds="loo", weights=["uniform"])
    accuracy = scores.accuracy["uniform"]
    assert errors["leave_one_out"][: len(accuracy)] == pytest.approx(1 - accuracy)
    assert errors["settings"][errors["best"]] == scores.best.k


@settings(max_examples=25)
@given(scenes(list(samples.CURVES)))
def test_regression(scene):
    reply = ask("scene", scene=scene.as_json())
    X, y = scene.points[:, :1], scene.points[:, 1]
    setting = min(scene.k, len(X)) if scene.radius is None else scene.radius
    kind = KNeighborsRegressor if scene.radius is None else RadiusNeighborsRegressor
    model = kind(setting, weights=scene.weights, metric=scene.metric).fit(X, y)
    with warnings.catch_warnings(action="ignore"):  # about queries with no neighbors
        expected = model.predict(np.append(np.linspace(0, 100, 801), scene.query[0])[:, None])
    shown = np.array([*reply["curve"], reply["vote"]["prediction"]], float)
    assert shown == pytest.approx(expected, nan_ok=True)
    training = reply["errors"]["training"][reply["errors"]["settings"].index(setting)]
    assert training == pytest.approx(np.sqrt(np.mean((model.predict(X) - y) ** 2)), abs=1e-9)


@pytest.mark.parametrize("radius", [None, 0, 1e30])
@pytest.mark.parametrize(
    ("X", "y"),
    [
        ([[1, 2]], ["only"]),
        ([[5, 5]] * 4, [0, 1, 0, 1]),
        ([[0, 1], [0, 2], [0, 3]], [True, False, True]),
        ([[1.7e9, 1e-9], [1.7e9 + 60, 3e-9]], ["a", "b"]),
        ([3, 3, 3], [7, 7, 7]),
    ],
)
def test_degenerate_points_get_a_whole_reply(X, y, radius):
    scene = Scene.of(X, y).changed(radius=radius)
    assert ((scene.corners[0] < scene.points) & (scene.points < scene.corners[1])).all()
    reply = ask("scene", scene=scene.as_json())
    assert reply.keys() >= {"vote", "errors", "radii"}
    if reply["equalizing"]:
        assert "vote" in ask("scene", scene=scene.as_json() | {"stretch": reply["equalizing"]})


def test_noisy_labels_have_the_stated_share_of_misplaced_points():
    scene = samples.make("noisy", 200)
    assert np.mean((scene.points[:, 0] > 50) != scene.labels) == pytest.approx(0.15, abs=0.006)


@pytest.mark.parametrize(
    ("request_", "message"),
    [
        ("{", "not valid JSON"),
        (b"\xff\xfe\xfd", "not valid JSON"),
        ("[" * 100_000, "not valid JSON"),
        ("[1]", "use a JSON object"),
        (" " * (2**20 + 1), "too large"),
        ('{"ask": "dance"}', "use one of ping, sample"),
        ('{"ask": "scene"}', "scene is None"),
        ('{"ask": "drawing"}', "has no digits"),
        (json.dumps({"ask": "band", "scene": BLOBS, "band": 99}), "band is 99"),
        (json.dumps({"ask": "vote", "scene": BLOBS | {"query": [0, np.nan]}}), "finite"),
        (json.dumps({"ask": "vote", "scene": BLOBS | {"labels": [5] * 60}}), "A label is 5"),
        (json.dumps({"ask": "vote", "scene": BLOBS | {"points": [[0, 0]] * 1001}}), "0 to 1,000"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_wrong_request_is_refused_with_its_cause(request_, message):
    assert message in json.loads(protocol.answer(request_))["error"]


JSON = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.text(max_size=3)
    | st.just(10**400),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=2), inner),
    max_leaves=6,
)


@settings(max_examples=100)
@given(st.sampled_from(list(BLOBS)), JSON)
def test_any_value_in_any_field_gets_an_answer_or_a_refusal(field, value):
    reply = ask("scene", scene=samples.make("moons", 4).as_json() | {field: value})
    assert reply.keys() == {"error"} or "radii" in reply


@pytest.mark.parametrize(
    ("X", "y", "options", "message"),
    [
        (np.zeros((5, 3)), range(5), {}, "3 features.*choose two columns"),
        (np.zeros((1001, 2)), np.zeros(1001), {}, "sample of at most 1,000"),
        (np.zeros((20, 2)), np.arange(20) / 3, {}, "20 different labels.*regression"),
        ([[0, np.nan]], ["a"], {}, "NaN"),
        ([[0, 1], [2]], ["a", "b"], {}, "ragged"),
        ([[0, 1]], None, {}, "y"),
        ([1, 2], ["a", "b"], {}, "one column.*regression"),
        ("spirals", None, {}, "one of blobs, moons"),
        ("moons", [0, 1], {}, "ready-made"),
        ("moons", None, {"k": 51}, "from 1 to 50"),
        ("moons", None, {"metric": "cosine"}, "euclidean, manhattan, chebyshev"),
        ("moons", None, {"query": (1, 2, 3)}, "query"),
    ],
)
def test_points_that_the_widget_cannot_show(X, y, options, message):
    with pytest.raises(InputError, match=message):
        playground.play(X, y, **options)


def test_the_widget_gives_back_the_users_own_labels_and_a_model():
    table = pd.DataFrame({"height": [1.5, 1.6, 1.9], "age": [20, 30, 40], "group": [10, 10, 2]})
    widget = playground.play(table[["height", "age"]], table.group, k=1, stretch=0.5, query=(2, 38))
    assert widget._scene["axes"] == ["height", "age"]
    assert (widget.X[:, 1].tolist(), widget.y.tolist()) == ([10, 15, 20], [10, 10, 2])
    assert widget.model.predict([widget.query]).tolist() == [2]

    widget = playground.play(table.age, table.height, k=2, query=21)
    assert widget._scene["axes"] == ["age", "height"]
    assert widget.model.predict([widget.query]) == pytest.approx(1.55)


def test_a_query_outside_the_points_is_in_view():
    scene = Scene.from_json(playground.play([[0, 0], [1, 1]], [0, 1], query=(9, -4))._scene)
    assert ((scene.corners[0] < scene.query) & (scene.query < scene.corners[1])).all()


@pytest.fixture(scope="module")
def bars_and_dashes():
    slants = np.linspace(-2, 2, 10)
    strokes = [[(0, 0), (s, 9)] for s in slants] + [[(0, 0), (9, s)] for s in slants]
    images = np.array([MNIST.place(ink_of([stroke])) for stroke in strokes])
    labels = np.repeat(["|", "-"], 10)
    return Dataset("lines", images, labels, images[:2], labels[:2], (28, 28))


def test_a_drawing_gets_both_models_explanations(bars_and_dashes):
    data, labels = bars_and_dashes.train_data, bars_and_dashes.train_labels
    reader = DigitReader(bars_and_dashes)
    for strokes, label in [(BAR, "|"), (DASH, "-")]:
        reply = ask("drawing", lambda: reader, strokes=strokes)
        seen = np.frombuffer(base64.b64decode(reply["seen"]), np.uint8)
        models = KNeighborsClassifier(5), RecipeClassifier("best")
        for vote, model in zip(reply["votes"], models, strict=True):
            assert vote["prediction"] == label
            assert vote["rows"] == model.fit(data, labels).explain(seen).rows.tolist()
    for wrong in ([], [[]], [[[0, "x"]]], [[[0, 0]] * 3000] * 2):
        assert ask("drawing", lambda: reader, strokes=wrong).keys() == {"error"}
    assert "from 0 to 1" in ask("example", lambda: reader, row=2)["error"]


def test_a_chosen_model_replaces_the_one_of_its_kind(bars_and_dashes):
    def titles(model):
        return [each["title"] for each in DigitReader(bars_and_dashes, model).describe()["models"]]

    assert titles(KNeighborsClassifier(2)) == ["Plain k-NN, k = 2", "Recipe “best”"]
    assert titles(RecipeClassifier("tangent")) == ["Plain k-NN, k = 5", "Recipe “tangent”"]


def test_a_drawing_is_scaled_as_the_training_images_were(bars_and_dashes):
    images, labels = bars_and_dashes.train_data, bars_and_dashes.train_labels
    scaler = Scaler.fit(images)
    scaled = replace(bars_and_dashes, train_data=scaler.transform(images), scaler=scaler)
    reply = ask("drawing", lambda: DigitReader(scaled), strokes=BAR)
    seen = np.frombuffer(base64.b64decode(reply["seen"]), np.uint8)
    expected = (
        KNeighborsClassifier(5).fit(scaled.train_data, labels).explain(scaler.transform([seen]))
    )
    assert reply["votes"][0]["distances"] == pytest.approx(expected.distances)
    assert base64.b64decode(reply["votes"][0]["pictures"][0]) == bytes(
        images[expected.rows[0]].astype(np.uint8)
    )
