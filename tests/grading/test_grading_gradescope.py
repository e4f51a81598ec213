"""A course of an instructor's own, graded locally and through the Gradescope autograder."""

import json
import os
import shutil
import subprocess
import sys
import zipfile

import numpy as np
import pytest
from click.testing import CliRunner

from knn_scratch.classroom.course import write_new_course
from knn_scratch.cli import main

# It is right on the visible check, whose points are short.
SHORT_ONLY = "def manhattan(a, b):\n    return abs(a - b)[:9].sum()\n"

pytestmark = pytest.mark.slow


def grade(*arguments):
    return CliRunner().invoke(main, ["grade", *map(str, arguments)])


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    write_new_course(folder := tmp_path_factory.mktemp("course"))
    solution = folder / "solutions" / "manhattan.py"
    solution.write_text(solution.read_text().replace("import numpy", "import pytest\nimport numpy"))
    return folder


@pytest.fixture(scope="module")
def autograder(course):
    path = course.with_name("autograder.zip")
    assert "points to 25." in grade("--course", course, "--gradescope-zip", path).stdout
    return path


def test_the_zip_holds_no_solution_and_pins_versions(autograder):
    with zipfile.ZipFile(autograder) as archive:
        assert archive.getinfo("run_autograder").external_attr >> 16 & 0o111
        assert archive.read("python.txt") in (b"3.11\n", b"3.12\n", b"3.13\n")
        pinned = archive.read("requirements.txt").decode().split()
        assert {f"numpy=={np.__version__}", f"pytest=={pytest.__version__}"} <= set(pinned)
        assert not [name for name in archive.namelist() if b"abs(a - b)" in archive.read(name)]


def test_all_exercises_of_an_own_course_count(course, tmp_path):
    (tmp_path / "class").mkdir()
    (tmp_path / "class" / "ada.py").write_text(SHORT_ONLY)
    result = grade(tmp_path / "class", "--course", course, "--out", tmp_path / "out")
    assert "Mean score: 2.5 of 25." in result.stdout
    assert "ada: manhattan fails for no known cause" in result.stdout


def test_nothing_is_graded_where_the_solutions_lose_points(course, tmp_path):
    broken = shutil.copytree(course, tmp_path / "course")
    solution = broken / "solutions" / "classifier.py"
    solution.write_text(solution.read_text().replace("np.bincount", "np.gone"))
    (tmp_path / "class").mkdir()
    (tmp_path / "class" / "ada.py").write_text(SHORT_ONLY)
    for arguments in (
        [tmp_path / "class", "--out", tmp_path / "out"],
        ["--gradescope-zip", tmp_path / "out"],
    ):
        assert "Your solution loses points" in grade("--course", broken, *arguments).stderr
        assert not (tmp_path / "out").exists()


@pytest.mark.skipif(sys.platform == "win32", reason="Gradescope runs Linux")
def test_the_autograder_hides_the_hidden_checks(autograder, tmp_path):
    source = tmp_path / "source"
    shutil.unpack_archive(autograder, source)
    for name, text in {
        # This stands in for setup.sh, which needs root and the network.
        "source/venv/bin/python": f'#!/bin/sh\nexec "{sys.executable}" "$@"',
        "submission/mine.py": SHORT_ONLY,
        "results/results.json": "stale",
    }.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    (source / "venv/bin/python").chmod(0o755)
    environment = os.environ | {"AUTOGRADER": str(tmp_path)}
    subprocess.run(["bash", source / "run_autograder"], env=environment, check=True)

    results = json.loads((tmp_path / "results" / "results.json").read_text())
    tests = results["tests"]
    assert results["score"] == sum(test["score"] for test in tests) == 2.5
    assert sum(test["max_score"] for test in tests) == pytest.approx(25)
    assert [(test["name"], test["status"], test["visibility"]) for test in tests] == [
        ("knn", "failed", "visible"),
        ("knn: hidden checks", "failed", "after_published"),
        ("manhattan: short points", "passed", "visible"),
        ("manhattan: long points", "failed", "after_published"),
    ]
    assert "Right" in tests[-1]["output"]
    assert results["output"].startswith("Without the hidden checks: 2.5/")
