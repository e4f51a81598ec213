"""`knn grade`, with and without Gradescope."""

import csv
import json
import os
import subprocess
import sys
import zipfile

import pytest
from click.testing import CliRunner

from knn_scratch.cli import main

RIGHT = "def majority_label(labels):\n    return max(labels, key=list(labels).count)\n"
WRONG = "def majority_label(labels):\n    return max(labels)\n"


def grade(*arguments):
    return CliRunner().invoke(main, ["grade", *map(str, arguments)])


def fill(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def test_a_class(tmp_path):
    submissions = {
        "Zoë/project/vote.py": RIGHT,
        "Zoë/.ipynb_checkpoints/old.py": WRONG,
        "=1+1.py": WRONG,
        "=1+1.pdf": "",
        "copier.py": "from model import majority_label",
        "model.py": RIGHT,
        "packed.zip": "",
        "torn.ipynb": "{",
        "__MACOSX/x.py": WRONG,
    }
    out = tmp_path / "class" / "grades"
    result = grade(fill(tmp_path / "class", submissions), "--out", out)
    assert result.exit_code == 0
    with (out / "grades.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = {row["student"]: row for row in csv.DictReader(file)}
    scores = {student: int(row["score"]) for student, row in rows.items()}
    assert scores == {"'=1+1": 0, "copier": 0, "model": 10, "packed": 0, "torn": 0, "Zoë": 10}
    assert list(rows["model"]) == ["student", "score", "possible", "majority_label", "notes"]
    assert rows["packed"]["notes"] == "packed.zip cannot be opened."
    assert "torn: torn.ipynb is not a readable notebook" in result.stdout
    assert ["largest", "label", "1", "majority_label"] in map(str.split, result.stdout.splitlines())
    assert "[largest label]" in (out / "feedback" / "=1+1.txt").read_text("utf-8")
    assert json.loads((out / "grades.json").read_text())["students"]["Zoë"]["passed"]
    assert "already exists" in grade(tmp_path / "class", "--out", out).stderr


def test_names_that_merely_resemble_a_platforms_stay_apart(tmp_path):
    folder = fill(tmp_path / "class", {"hw_1_20270042_a.py": RIGHT, "hw_1_20270043_b.py": WRONG})
    assert grade(folder, "--out", tmp_path / "out").exit_code == 0
    students = json.loads((tmp_path / "out" / "grades.json").read_text())["students"]
    scores = {name: each["score"] for name, each in students.items()}
    assert scores == {"hw_1_20270042_a": 10, "hw_1_20270043_b": 0}


def test_a_download_from_a_learning_platform(tmp_path):
    importer = "import tools\ndef majority_label(labels): return tools.vote(labels)"
    tools = RIGHT.replace("majority_label", "vote")
    submissions = {
        "ada_12_99871_ex03_vote-1.py": importer,
        "ada_12_99872_tools-1.py": tools,
        "HW_b_o_attempt_2026-10-01-12-00-01_vote.py": WRONG,
        "HW_b_o_attempt_2026-10-02-09-00-00_vote.py": RIGHT,
        "HW_b_o_attempt_2026-10-02-09-00-00.txt": "a receipt",
        "Cy D_44_assignsubmission_file/ex03_vote.py": WRONG,
        "Cy D_44_assignsubmission_file/ex03_vote (1).py": WRONG,
        "Cy D_44_assignsubmission_file/ex04_knn.py": WRONG + "# a helper",
        "Cy D_44_assignsubmission_file/final.py": RIGHT,
    }
    folder = fill(tmp_path / "class", submissions)
    with zipfile.ZipFile(folder / "eve_LATE_13_99873_work.zip", "w") as archive:
        archive.writestr("work/ex03_vote.py", importer)
        archive.writestr("work\\tools.py", tools.encode("utf-16"))
        archive.writestr("work/env/lib/site-packages/other.py", WRONG)
    assert grade(folder, "--out", tmp_path / "out").exit_code == 0
    students = json.loads((tmp_path / "out" / "grades.json").read_text())["students"]
    older = "HW_b_o_attempt_2026-10-01-12-00-01_vote.py/vote.py"
    assert {name: (each["score"], *each["notes"]) for name, each in students.items()} == {
        "ada_12": (10,),
        "Cy D_44": (
            0,
            "majority_label was taken from ex03_vote.py, but is in final.py too.",
            "ex04_knn.py has no function named knn.",
        ),
        "eve_LATE_13": (10,),
        "HW_b_o": (10, f"majority_label was taken from vote.py, but is in {older} too."),
    }


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"a.R": "my_knn <- function(k, a, b, c) 1"}, "--skip get_knn,my_knn"),
        ({"a.py": "def opencv_knn(a, b, c, d): pass"}, "--skip opencv_knn"),
        ({"ex03_vote.py": RIGHT}, "one student's folder"),
        ({"essay.txt": ""}, "holds no exercise"),
    ],
)
def test_it_refuses_rather_than_give_false_zeros(tmp_path, monkeypatch, files, cause):
    monkeypatch.setitem(sys.modules, "cv2", None)
    monkeypatch.setenv("R_HOME", str(tmp_path))
    result = grade(fill(tmp_path / "class", files), "--out", tmp_path / "out")
    assert (result.exit_code, result.stdout) == (2, "")
    assert cause in result.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["class"]


@pytest.mark.skipif(sys.platform == "win32", reason="Gradescope runs Linux")
def test_the_autograder_runs_and_writes_the_documented_format(tmp_path):
    result = grade("--gradescope-zip", tmp_path / "a.zip", "--only", "majority_label,knn")
    assert "20" in result.stdout
    source = tmp_path / "source"
    with zipfile.ZipFile(tmp_path / "a.zip") as archive:
        archive.extractall(source)
        assert archive.getinfo("run_autograder").external_attr >> 16 & 0o111
        assert "setup.sh" in archive.namelist()
        assert not [name for name in archive.namelist() if "solutions" in name]
    assert "numpy" in (source / "requirements.txt").read_text()
    # Stand in for setup.sh, which needs root and the network.
    fill(source, {"venv/bin/python": f'#!/bin/sh\nexec "{sys.executable}" "$@"'})
    (source / "venv/bin/python").chmod(0o755)
    code = "import numpy as np\ndef majority_label(labels): return np.bincount(labels).argmax()"
    fill(tmp_path, {"submission/vote.py": code, "results/results.json": "stale"})
    environment = os.environ | {"AUTOGRADER": str(tmp_path)}
    subprocess.run(["bash", source / "run_autograder"], env=environment, check=True)

    results = json.loads((tmp_path / "results" / "results.json").read_text())
    tests = results["tests"]
    assert results["score"] == sum(test["score"] for test in tests) == 9
    assert sum(test["max_score"] for test in tests) == 20
    for test in tests:
        assert set(test) == {"name", "score", "max_score", "status", "output", "visibility"}
        assert test["status"] == ("passed" if test["score"] == test["max_score"] else "failed")
    assert "labels assumed numbers" in tests[3]["output"]
