import pickle
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from knn_scratch import KNeighborsClassifier
from knn_scratch.core import search
from knn_scratch.errors import InputError, NotFittedError
from knn_scratch.images.shifts import shifted_distances
from knn_scratch.recipes import RECIPES, Recipe, RecipeClassifier
from knn_scratch.study.ladder import climb

every_recipe = pytest.mark.parametrize("name", RECIPES)


@pytest.fixture(scope="module")
def digits(load):
    return load("mnist").sample(100, 20)


def neighbors(name, digits, change=np.asarray, shape=None):
    def changed(rows):
        return change(rows.reshape(-1, 28, 28)).reshape(len(rows), -1)

    model = RecipeClassifier(name, shape).fit(changed(digits.train_data), digits.train_labels)
    return model.kneighbors(changed(digits.test_data), 1)


def test_plain_is_the_ordinary_classifier(digits):
    plain, ordinary = RecipeClassifier("plain"), KNeighborsClassifier(RECIPES["plain"].k)
    for model in plain, ordinary:
        model.fit(digits.train_data, digits.train_labels)
    for method in "kneighbors", "predict":
        found, expected = (getattr(model, method)(digits.test_data) for model in (plain, ordinary))
        assert np.array_equal(found, expected)


@every_recipe
@pytest.mark.parametrize(
    ("change", "shape"),
    [
        pytest.param(lambda images: images / 255, None, id="0 to 1"),
        pytest.param(lambda images: np.float32(images / 127.5 - 1), None, id="-1 to 1"),
        pytest.param(lambda images: images * 1e200, None, id="huge"),
        pytest.param(lambda images: 255 - images, None, id="dark ink"),
        pytest.param(lambda images: images.repeat(2, 1).repeat(2, 2), None, id="large"),
        pytest.param(lambda images: images[..., None].repeat(3, 3), (28, 28, 3), id="color"),
    ],
)
def test_how_the_pixels_are_stored_does_not_matter(digits, name, change, shape):
    assert np.array_equal(neighbors(name, digits, change, shape)[1], neighbors(name, digits)[1])


@every_recipe
@pytest.mark.parametrize("shape", [(1, 1), (1, 9), (2, 2), (5, 3), (8, 8), (3, 200), (40, 31, 3)])
def test_any_shape_finds_its_own_image_at_distance_zero(name, shape):
    data = np.random.default_rng(0).random((4, np.prod(shape)))
    distances, _ = RecipeClassifier(name, shape).fit(data, range(4)).kneighbors(data)
    assert not distances[:, 0].any()
    assert np.isfinite(distances).all()


@pytest.mark.parametrize("name", list(RECIPES)[1:])
@pytest.mark.parametrize("n_rows", [1, 2, 3, 10])
def test_a_few_images_with_text_labels_are_told_apart(digits, name, n_rows):
    data, labels = digits.train_data[:n_rows], [f"image {n}" for n in range(n_rows)]
    assert RecipeClassifier(name).fit(data, labels).predict(data).tolist() == labels


@every_recipe
def test_blank_images(digits, name):
    blank = np.zeros((3, 784))
    assert RecipeClassifier(name).fit(blank, list("abb")).predict(blank[:1]) == ["b"]
    model = RecipeClassifier(name).fit([*digits.train_data, *blank], [*"x" * 100, *"bbb"])
    assert model.predict(blank[:1]) == ["b"]
    assert np.isfinite(model.kneighbors(digits.test_data[:1], 103)[0]).all()


@every_recipe
def test_answers_do_not_depend_on_batch_or_threads_or_pickling(digits, name):
    data = digits.train_data.copy()
    model = RecipeClassifier(name).fit(data, digits.train_labels)
    together = model.kneighbors(digits.test_data)
    data[:] = 0
    model = pickle.loads(pickle.dumps(model))
    with search.using_threads(1):
        singly = np.hstack([model.kneighbors(row[None]) for row in digits.test_data])
    assert np.array_equal(together, singly)


def test_only_disputed_shortlists_are_measured_and_the_verdicts_are_the_same(digits):
    measured = []

    def measure(query, candidates):
        measured.append(query)
        return shifted_distances(query, candidates)

    model = RecipeClassifier(replace(RECIPES["shifts"], k=3, shortlist=3, measure=measure))
    predicted = model.fit(digits.train_data, digits.train_labels).predict(digits.test_data)
    assert 0 < len(measured) < len(predicted)
    assert predicted.tolist() == [model.explain(row).prediction for row in digits.test_data]
    assert np.array_equal(predicted, model.predict_proba(digits.test_data).argmax(axis=1))


def test_a_shortlist_of_everything_is_exact(digits):
    data = digits.train_data[digits.train_data.max(axis=1) == 255]  # stretching leaves these alone
    recipe = Recipe("Mine.", k=4, shortlist=len(data), measure=shifted_distances)
    _, found = RecipeClassifier(recipe).fit(data, range(len(data))).kneighbors()
    images = data.reshape(-1, 28, 28)
    expected = [shifted_distances(image, images).argsort(stable=True)[1:5] for image in images]
    assert np.array_equal(found, expected)


@pytest.mark.parametrize(
    ("model", "n_features", "message"),
    [
        (RecipeClassifier(), 4, "for images"),
        (RecipeClassifier("plain"), 99, "for images"),
        (RecipeClassifier("finest"), 64, "plain, deskew"),
        (RecipeClassifier(image_shape=(8, 9)), 64, "not images of shape"),
        (RecipeClassifier(image_shape=(-8, -8)), 64, "not images of shape"),
        (RecipeClassifier(image_shape=8), 64, "height, width"),
        (RecipeClassifier(image_shape=(4, 4, 4)), 64, "height, width"),
    ],
)
def test_bad_input(model, n_features, message):
    with pytest.raises(InputError, match=message):
        model.fit(np.eye(n_features), range(n_features))
    with pytest.raises(NotFittedError):
        model.predict(np.eye(n_features))


def test_a_refused_fit_leaves_the_model_as_it_was(digits):
    model = RecipeClassifier("deskew").fit(digits.train_data, digits.train_labels)
    before = model.predict(digits.test_data)
    with pytest.raises(InputError):
        model.fit(np.eye(5), range(5))
    assert np.array_equal(model.predict(digits.test_data), before)


def test_the_ladder_counts_errors_and_reports_each_query_once(digits):
    counts = []
    with search.reporting_progress(counts.append):
        rungs = list(climb(digits))
    assert sum(counts) == len(RECIPES) * 20
    assert [rung.name for rung in rungs if not rung.approximate] == ["plain", "deskew"]
    best = RecipeClassifier().fit(digits.train_data, digits.train_labels)
    assert rungs[-1].errors == (best.predict(digits.test_data) != digits.test_labels).sum()
    assert rungs[-1].published.error_percent == 0.52
    assert next(climb(replace(digits, name="mine"))).published is None


@pytest.mark.slow
@pytest.mark.parametrize(("data", "most_errors"), [("mnist", 55), ("usps", 52)])
def test_best_meets_its_target(load, data, most_errors):
    (rung,) = climb(load(data), ["best"])
    assert rung.errors <= most_errors


@pytest.mark.slow
@pytest.mark.parametrize(("data", "name"), [("usps", "tangent"), ("mnist", "distortion")])
def test_a_published_method_is_reproduced_within_its_sampling_error(load, data, name):
    (rung,) = climb(load(data), [name])
    expected = rung.total * rung.published.error_percent / 100
    assert abs(rung.errors - expected) < 1.96 * expected**0.5


@pytest.mark.slow
def test_each_rung_beats_the_one_before(load):
    errors = [rung.errors for rung in climb(load("mnist").sample(3000, 2000))]
    assert errors == sorted(set(errors), reverse=True)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["distortion", "best"])
def test_the_tuning_script_runs(name):
    script = Path(__file__).parents[2] / "comparisons" / "tune_recipes.py"
    command = [sys.executable, script, name, "--train-rows", "60"]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    errors = lines[0].split()[3]
    assert int(errors) > 0  # no row found itself
    assert ["k", str(RECIPES[name].k), errors, "0", "0"] in [line.split() for line in lines]
