"""`knn exercises` and `knn check`."""

import json
import sys

import numpy as np
import pytest
from click.testing import CliRunner

import knn_scratch
from knn_scratch.classroom import check
from knn_scratch.classroom.course import load_course
from knn_scratch.cli import main
from knn_scratch.errors import InputError
from knn_scratch.resources import bundled

KNN = """\
import numpy as np
def knn(training_data, training_labels, x, n):
    rows = np.linalg.norm(training_data.astype(float) - x, axis=1).argsort()[:n]
    return np.bincount(training_labels[rows]).argmax(), rows
"""
VOTE = "def majority_label(labels):\n    return max(labels, key=list(labels).count)\n"
SOLUTIONS = bundled("exercises") / "solutions"
EXERCISES = {exercise.name: exercise for exercise in load_course().exercises}
IN_R = ["get_knn", "my_knn"]


def knn_command(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


def saved(path, text):
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


def notebook(cells):
    """Return a notebook with a text cell before each code cell."""
    kinds = [
        ("markdown", "Text") if n % 2 == 0 else ("code", cells[n // 2])
        for n in range(2 * len(cells))
    ]
    return json.dumps({"cells": [{"cell_type": kind, "source": text} for kind, text in kinds]})


def first_failure(report):
    return next(each.failure for each in report.exercises[0].checks if each.failure)


@pytest.mark.parametrize(
    "names",
    [
        [name for name in EXERCISES if name not in ["opencv_knn", *IN_R]],
        pytest.param(["opencv_knn"], marks=pytest.mark.opencv),
        pytest.param(IN_R, marks=pytest.mark.r),
    ],
)
def test_solutions_score_full_marks_and_stubs_that_run_score_zero(tmp_path, names):
    knn_command("exercises", tmp_path / "solutions", "--solutions")
    report = check(tmp_path / "solutions", names)
    assert (report.score, report.possible) == (10 * len(names), 10 * len(names))
    assert [each.advice for each in report.exercises] == [""] * len(names)

    knn_command("exercises", tmp_path / "idle")
    for stub in (tmp_path / "idle").glob("ex*"):
        text = stub.read_text().replace("raise NotImplementedError", "pass")
        stub.write_text(text.replace('stop("Not written yet")', "NULL"))
    report = check(tmp_path / "idle", names)
    assert ({each.status for each in report.exercises}, report.score) == ({"checked"}, 0)


def test_the_student_folder_scores_zero_and_is_never_overwritten(tmp_path):
    assert knn_command("exercises", tmp_path).exit_code == 0
    result = knn_command("check", tmp_path, "--json")
    report = json.loads(result.stdout)
    assert (result.exit_code, report["score"], report["possible"]) == (1, 0, 170)
    assert [(each["name"], each["file"], each["status"]) for each in report["exercises"]] == [
        (name, exercise.file, "not started") for name, exercise in EXERCISES.items()
    ]

    saved(tmp_path / "ex01_distance.py", "def misspelled(a, b): pass")
    assert "(ex01_distance.py): 0/10, not found" in str(check(tmp_path))

    work = saved(tmp_path / "ex04_knn.py", KNN)
    result = knn_command("exercises", tmp_path)
    assert (result.exit_code, work.read_text()) == (2, KNN)
    assert "already exists" in result.stderr


def test_a_lone_right_function_exits_with_0(tmp_path):
    result = knn_command("check", saved(tmp_path / "project.py", KNN))
    assert (result.exit_code, result.stdout) == (0, "knn (project.py): 10/10\nTotal: 10/10\n")


def test_a_failure_shows_a_tiny_input_that_really_fails(tmp_path):
    code = KNN.replace(".astype(float)", "")
    path = saved(tmp_path / "work.py", code)
    result = knn_command("check", path, "--json")
    (exercise,) = json.loads(result.stdout)["exercises"]
    assert (result.exit_code, exercise["score"]) == (1, 9.5)
    assert exercise["causes"] == ["uint8 wrap-around"]

    (failure,) = filter(None, (each["failure"] for each in exercise["checks"]))
    pasted = {}
    exec("\n".join([code, *failure["input"]]), pasted)
    arguments = [pasted[name] for name in ("data", "labels", "x", "k")]
    label, rows = pasted["knn"](*arguments)
    assert pasted["data"].shape == (2, 2)
    assert failure["returned"] == str((int(label), rows.tolist()))
    label, rows = knn_scratch.knn(*arguments)
    assert failure["right"].startswith(str((int(label), rows)))


def test_no_cause_is_named_without_evidence():
    def nearest_rows(training_data, x, n):
        return np.sin(((training_data * 1.0 - x) ** 2).sum(axis=1)).argsort()[:n]

    report = check(nearest_rows)
    assert (report.passed, report.exercises[0].causes) == (False, [])


def test_a_loop_gets_advice_and_full_marks():
    def nearest_rows(training_data, x, n):
        distances = []
        for row in training_data:
            distances.append(np.linalg.norm(row * 1.0 - x))
        return np.argsort(distances)[:n]

    report = check(nearest_rows)
    assert report.passed
    assert report.exercises[0].advice.endswith("for row in training_data:")


def test_a_function_is_checked_as_the_exercise_named():
    report = check(knn_scratch.knn)
    assert (report.score, report.exercises[0].causes) == (0, ["ready-made k-NN"])
    with pytest.raises(InputError, match="Say which it is"):
        check(max)
    assert check(max, "majority_label").exercises[0].causes == ["largest label"]


def test_a_notebook_with_magics_and_an_exception(tmp_path):
    cells = [
        "%matplotlib inline\n!pip install numpy\nfiles = !ls\nlen?",
        "%%bash\nif [ -d data ]; then echo 'yes; fi",
        "%%time\nimages = open('/nowhere/mnist').read()",
        "def tally(labels):\n    return labels[99]",
        "%time FIRST = 0\ndef majority_label(labels):\n    return FIRST + tally(labels)",
    ]
    text = notebook(cells)
    failure = first_failure(check(saved(tmp_path / "work.ipynb", text)))
    assert failure.place == "work.ipynb, cell 8, line 2: return labels[99]"
    assert failure.problem.startswith("IndexError")


@pytest.mark.parametrize(
    ("code", "line", "cause"),
    [
        ("x = 1\ndef majority_label(labels)\n    return 1", 2, "syntax error"),
        pytest.param(
            "x = 1\nT = open('mnist')\ndef majority_label(labels):\n    return T",
            2,
            "reads a file",
            marks=pytest.mark.slow,
        ),
        pytest.param(
            "import no_such\ndef majority_label(labels):\n    return no_such.mode(labels)",
            1,
            "missing library",
            marks=pytest.mark.slow,
        ),
    ],
)
def test_an_error_outside_the_call_points_at_its_line(tmp_path, code, line, cause):
    failure = first_failure(check(saved(tmp_path / "work.py", code)))
    assert failure.place == f"work.py, line {line}: {code.splitlines()[line - 1]}"
    assert list(failure.causes) == [cause]


def test_files_as_windows_saves_them_and_helpers_beside_them(tmp_path):
    helper = f"# café\nopen('/nowhere')\n{VOTE}".replace("majority_label", "vote")
    saved(tmp_path / "tools.py", helper.replace("\n", "\r\n").encode("cp1252"))
    code = "import tools\r\ndef majority_label(labels):\r\n\treturn tools.vote(labels)"
    assert check(saved(tmp_path / "My Wörk.PY", code.encode("utf-8-sig"))).passed


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("work.py", "print(1)", "defines none of the exercises"),
        ("work.py", VOTE.encode("utf-16-le"), "not UTF-8"),
        ("work.py", "#" * 2**21, "over 1 MB of code"),
        ("work.ipynb", '{"cells": [', "not a readable notebook"),
        ("work.ipynb", "[]", "not a readable notebook"),
        ("work.docx", VOTE, "not a .py, .ipynb, .R, .Rmd or .qmd file"),
    ],
    ids=range(6),
)
def test_bad_input_exits_with_2_and_a_message(tmp_path, name, content, cause):
    result = knn_command("check", saved(tmp_path / name, content))
    assert (result.exit_code, result.stdout) == (2, "")
    assert cause in result.stderr


@pytest.mark.parametrize(
    ("file", "remedy"), [("ex10_opencv.py", "pip install"), ("ex11_my_knn.R", "install R")]
)
def test_a_missing_tool_is_no_failure(tmp_path, monkeypatch, file, remedy):
    monkeypatch.setitem(sys.modules, "cv2", None)
    monkeypatch.setenv("R_HOME", str(tmp_path))
    result = knn_command("check", SOLUTIONS / file)
    assert result.exit_code == 2
    assert "no score, not checked" in result.stdout
    assert remedy in " ".join(result.stdout.split())


@pytest.mark.opencv
def test_opencv_is_required_in_its_exercise_and_banned_in_the_others(tmp_path):
    without = saved(tmp_path / "a.py", KNN.replace("def knn", "def opencv_knn"))
    assert check(without).exercises[0].causes == ["OpenCV not used"]
    code = (SOLUTIONS / "ex10_opencv.py").read_text().replace("def opencv_knn", "def knn")
    saved(tmp_path / "ex03_vote.py", VOTE)
    assert check(saved(tmp_path / "b.py", code)).exercises[0].causes == ["ready-made k-NN"]


@pytest.mark.r
def test_the_r_port_a_sourced_file_and_a_syntax_error(tmp_path):
    port = (bundled("r_port") / "R" / "knn.R").read_text()
    assert check(saved(tmp_path / "port.R", port)).score == 20

    code = 'source("port.R")\nget_knn <- function(k, a, b) order(apply(a, 2, euc, b))[1:k]\n'
    saved(tmp_path / "port.R", "euc <- function(a, b) sum((a - b)^2)")
    report = check(saved(tmp_path / "work.R", code))
    assert report.passed
    assert "colSums" in report.exercises[0].advice

    assert check(saved(tmp_path / "work.Rmd", f"It's k-NN.\n```{{r a}}\n{code}```\n")).passed
    assert check(saved(tmp_path / "work.R", f"x <- 1 2\n{code}print(x")).passed
    failure = first_failure(check(saved(tmp_path / "work.R", code.replace("1:k", "1 k"))))
    assert "work.R:2:" in failure.problem
    assert list(failure.causes) == ["syntax error"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("code", "causes"),
    [
        (VOTE + "max = 0\nfor list in [1, 2]: pass", []),
        ("def knn(*a): return __import__('knn_scratch').knn(*a)", ["ready-made k-NN"]),
        (KNN.replace("- x", "- x.reshape(784)"), ["image size assumed"]),
    ],
    ids=["built-in names reused later", "a hidden import", "a fixed image size"],
)
def test_more_of_what_files_hold(tmp_path, code, causes):
    report = check(saved(tmp_path / "work.py", code))
    assert (report.passed, report.exercises[0].causes) == (not causes, causes)
