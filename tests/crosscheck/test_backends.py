"""The real R, OpenCV and scikit-learn. These tests fail, and never skip, if theirs is missing."""

import json
import subprocess
import sys
from collections import Counter
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from hard_data import problems
from hypothesis import given, settings
from hypothesis import strategies as st

from knn_scratch import choose_k
from knn_scratch.cli import main
from knn_scratch.crosscheck import Implementation, compare
from knn_scratch.crosscheck.adapters import r, r_session

R = pytest.param("r", marks=pytest.mark.r)
FNN = pytest.param("fnn", marks=pytest.mark.r)
OPENCV = pytest.param("opencv", marks=pytest.mark.opencv)
SKLEARN = pytest.param("sklearn", marks=pytest.mark.sklearn)
LABEL_SETS = [[0, 1], [9, 10, 2, 11], [-1, -20, 3], ["b", "B", "a", "10", "9", "é", '"); q("']]


def agreement(name, *problem, **method):
    (outcome,) = compare(*problem, [name], **method).outcomes
    assert outcome.answer is not None, outcome.unavailable or outcome.failed
    return Counter(verdict.agreement for verdict in outcome.verdicts)


def on_test_set(name, dataset):
    return agreement(name, dataset.train_data, dataset.train_labels, dataset.test_data, 5)


@pytest.mark.parametrize("name", [R, OPENCV])
@given(problems("heavy ties"), st.sampled_from(LABEL_SETS), st.integers(0, 99))
def test_identical_on_integers_full_of_ties(name, problem, label_set, seed):
    data, queries, k = problem
    labels = np.random.default_rng(seed).choice(label_set, len(data))
    assert agreement(name, data, labels, queries, k) == {"identical": len(queries)}


@pytest.mark.parametrize("name", [R, FNN, OPENCV, SKLEARN])
@pytest.mark.parametrize(
    "kind", ["heavy ties", "almost tied", "duplicates", "large offset", "mixed scales", "bytes"]
)
@settings(max_examples=20)
@given(st.data())
def test_never_different_on_hard_data(name, kind, source):
    data, queries, k = source.draw(problems(kind))
    assert agreement(name, data, np.arange(len(data)) % 3, queries, k)["different"] == 0


@pytest.mark.opencv
def test_opencv_is_identical_on_all_of_mnist(load):
    assert on_test_set("opencv", load("mnist")) == {"identical": 10_000}


@pytest.mark.r
def test_the_r_port_is_identical_on_mnist(load):
    assert on_test_set("r", load("mnist").sample(test_rows=200)) == {"identical": 200}


@pytest.mark.parametrize("name", [R, FNN, OPENCV, SKLEARN])
def test_all_of_usps(load, name):
    assert on_test_set(name, load("usps")) == {"identical": 2007}


@pytest.mark.opencv
def test_opencvs_rounding_is_recognized():
    problem = [[4096, 1], [4096, 0]], [0, 1], [[0, 0]], 1
    (verdict,) = compare(*problem, ["opencv"]).outcomes[0].verdicts
    assert verdict[:2] == ("equivalent", "rounding")


@pytest.mark.parametrize("name", [R, OPENCV, SKLEARN])
def test_the_command(name):
    result = CliRunner().invoke(main, f"compare --only {name} --train-rows 500 --json")
    assert result.exit_code == 0, result.output
    assert json.loads(result.stdout)["implementations"][0]["identical"] > 190


@pytest.mark.parametrize("name", [R, FNN, OPENCV, SKLEARN])
def test_the_command_on_a_regression(name, tmp_path):
    rows = [f"{n * n % 101},{n * n % 17},{'uv'[n % 2]},{n / 7}" for n in range(100)]
    (tmp_path / "t.csv").write_text("\n".join(["x,y,kind,price", *rows]))
    options = [str(tmp_path / "t.csv"), "--label=price", "--regression", f"--only={name}", "--json"]
    result = CliRunner().invoke(main, ["compare", *options])
    assert result.exit_code == 0, result.output
    printed = json.loads(result.stdout)
    (outcome,) = printed["implementations"]
    assert (printed["regression"], outcome["identical"] + outcome["equivalent"]) == (True, 20)


@pytest.mark.r
@pytest.mark.opencv
@pytest.mark.parametrize(("script", "steps"), [("r_document.py", 4), ("opencv_document.py", 3)])
def test_the_documents_come_out_alike_in_numpy_r_and_opencv(load, script, steps):
    if script == "r_document.py":
        load("r-digits")
    path = Path(__file__).parents[2] / "comparisons" / script
    lines = subprocess.check_output([sys.executable, path], text=True).splitlines()
    identical = Counter(line.split()[0] for line in lines if line.endswith("identical"))
    assert (identical["r"], identical["opencv"]) == (steps, steps)


HARD_KINDS = st.sampled_from(["heavy ties", "almost tied", "duplicates", "large offset", "bytes"])
METRICS = pytest.mark.parametrize("metric", ["euclidean", "manhattan"])
WEIGHTS = pytest.mark.parametrize("weights", ["uniform", "distance"])
TASKS = pytest.mark.parametrize("regression", [False, True])


def labels_for(data, regression):
    rng = np.random.default_rng(0)
    return rng.normal(1000, 300, len(data)) if regression else rng.integers(3, size=len(data))


@pytest.mark.parametrize("name", ["reference", FNN, OPENCV])
@settings(max_examples=20)
@given(HARD_KINDS.flatmap(problems))
def test_regression_is_never_different(name, problem):
    data, queries, k = problem
    counts = agreement(name, data, labels_for(data, True), queries, k, regression=True)
    assert counts["identical"] + counts["equivalent"] == len(queries)


@pytest.mark.parametrize("name", [R, SKLEARN])
@METRICS
@WEIGHTS
@TASKS
@settings(max_examples=12)
@given(HARD_KINDS.flatmap(problems))
def test_no_method_is_ever_different(name, metric, weights, regression, problem):
    data, queries, k = problem
    method = {"regression": regression, "metric": metric, "weights": weights}
    counts = agreement(name, data, labels_for(data, regression), queries, k, **method)
    assert counts["identical"] + counts["equivalent"] == len(queries)


ONE_AT_A_TIME = """function(train, labels, test, k, regression, metric, weights) {
  predict <- if (regression) my_knn_reg else my_knn
  predict_many <- if (regression) my_knn_reg_many else my_knn_many
  measure <- if (metric == "manhattan") manhattan_dist else euc_dist
  answers <- t(apply(test, 2, function(query) {
    index <- get_knn(k, train, query, metric)
    distances <- apply(train[, index, drop = FALSE], 2, measure, query)
    c(index, distances, predict(k, train, labels, query, weights, metric))
  }))
  stopifnot(answers[, 2 * k + 1] == predict_many(k, train, labels, test, weights, metric))
  answers
}"""


@pytest.mark.r
@METRICS
@WEIGHTS
@TASKS
@settings(max_examples=6)
@given(problems("heavy ties"))
def test_each_public_function_of_the_r_port(metric, weights, regression, problem):
    data, queries, k = problem
    port = Implementation("r", partial(r.call_in_r, ONE_AT_A_TIME), takes_method=True)
    method = {"regression": regression, "metric": metric, "weights": weights}
    (outcome,) = compare(data, labels_for(data, regression), queries, k, [port], **method).outcomes
    assert outcome.failed is None
    assert {verdict.cause for verdict in outcome.verdicts} <= {"", "rounded mean"}


@pytest.mark.r
@METRICS
@WEIGHTS
def test_r_scores_every_k_as_python_does(metric, weights):
    originals = np.random.default_rng(0).integers(40, size=(100, 6)).astype(float)
    rows = np.arange(120) % 100  # twenty are copies, which both must hold out together
    data, labels = originals[rows], labels_for(originals, False)[rows]
    ours = choose_k(data, labels, 12, folds="loo", weights=[weights], metric=metric)
    code = 'function(x, y, ...) choose_k(x, y, 12, "loo", ...)$error'
    errors = r_session.call(code, data.T, labels.astype(np.int32), weights, metric)
    np.testing.assert_allclose(errors, 1 - ours.accuracy[weights], atol=1e-12)

    targets = labels_for(originals, True)[rows]
    ours = choose_k(data, targets, 12, folds="loo", metric=metric, regression=True)
    errors = r_session.call(
        code.replace("choose_k", "choose_k_reg"), data.T, targets, weights, metric
    )
    np.testing.assert_allclose(errors, ours.rmse[weights], rtol=1e-12)


@pytest.mark.parametrize("name", ["reference", FNN, OPENCV])
def test_a_method_that_an_implementation_lacks(name):
    (outcome,) = compare([[0]], [0], [[0]], 1, [name], weights="distance").outcomes
    assert "only Euclidean distance and uniform weights" in outcome.unavailable
