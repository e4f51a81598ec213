"""The real R, OpenCV and scikit-learn. These tests fail, and never skip, if theirs is missing."""

import json
import subprocess
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from hard_data import problems
from hypothesis import given, settings
from hypothesis import strategies as st

from knn_scratch import KNeighborsRegressor
from knn_scratch.cli import main
from knn_scratch.crosscheck import compare

R = pytest.param("r", marks=pytest.mark.r)
FNN = pytest.param("fnn", marks=pytest.mark.r)
OPENCV = pytest.param("opencv", marks=pytest.mark.opencv)
SKLEARN = pytest.param("sklearn", marks=pytest.mark.sklearn)
LABEL_SETS = [[0, 1], [9, 10, 2, 11], [-1, -20, 3], ["b", "B", "a", "10", "9", "é", '"); q("']]


def agreement(name, *problem):
    (outcome,) = compare(*problem, [name]).outcomes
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


@pytest.mark.opencv
@given(problems("heavy ties"))
def test_the_regressor_matches_opencvs(problem):
    import cv2

    data, queries, k = problem
    targets = np.random.default_rng(0).random(len(data), np.float32)
    theirs = cv2.ml.KNearest.create()
    theirs.setIsClassifier(False)
    theirs.train(np.float32(data), cv2.ml.ROW_SAMPLE, targets)
    ours = KNeighborsRegressor(k).fit(data, targets).predict(queries)
    np.testing.assert_allclose(ours, theirs.findNearest(np.float32(queries), k)[1][:, 0], rtol=1e-5)
