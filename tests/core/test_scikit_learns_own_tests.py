"""Run scikit-learn's installed test_neighbors.py with the kit's classes in place of its own."""

import os
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

pytestmark = pytest.mark.sklearn

# docs/api.md explains each kind.
EXPECTED_TO_FAIL = {
    "a private name": ["test_auto_algorithm", "test_neighbors_minkowski_semimetric_algo_warn"],
    "the wording of a message": [
        "test_KNeighborsClassifier_raise_on_all_zero_weights",
        "test_nearest_neighbors_validate_params",
        "test_neighbors_minkowski_semimetric_algo_error",
        "test_neighbors_validate_parameters",
        "test_radius_neighbors_regressor",
    ],
    "the order within a radius": [
        "test_k_and_radius_neighbors_duplicates",
        "test_k_and_radius_neighbors_train_is_not_query",
        "test_radius_neighbors_sort_results",
    ],
    "any outlier label is accepted": ["test_radius_neighbors_classifier_outlier_labeling"],
}


def test_most_pass_and_each_failure_has_a_reason(tmp_path):
    command = [sys.executable, "-m", "pytest", "-p", "with_the_kit", "--junitxml=results.xml"]
    subprocess.run(
        [*command, "--tb=no", "--pyargs", "sklearn.neighbors.tests.test_neighbors"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(Path(__file__).parent)},
        check=False,
    )
    cases = ElementTree.parse(tmp_path / "results.xml").iter("testcase")
    ran = [case for case in cases if case.find("skipped") is None]
    failed = [case for case in ran if case.findall("failure") + case.findall("error")]
    assert {case.get("name").partition("[")[0] for case in failed} == {
        name for names in EXPECTED_TO_FAIL.values() for name in names
    }
    assert len(ran) > 500
    assert 1 - len(failed) / len(ran) >= 0.88
