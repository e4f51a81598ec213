"""`knn exercises` and `knn check`."""

import json
import sys

import numpy as np
import pytest
from classroom_helpers import CASES, KNN, checked, first_failure, knn_command, lost, notebook, saved

import knn_scratch
from knn_scratch.classroom import check
from knn_scratch.classroom.course import load_course
from knn_scratch.errors import InputError
from knn_scratch.resources import bundled

VOTE = "def majority_label(labels):\n    return max(labels, key=list(labels).count)\n"
SOLUTIONS = bundled("exercises") / "solutions"
EXERCISES = {exercise.name: exercise for exercise in load_course().exercises}
IN_R = ["get_knn", "my_knn"]


@pytest.mark.parametrize(
    "names",
    [
        pytest.param(
            [name for name in EXERCISES if name not in ["opencv_knn", *IN_R]],
            marks=pytest.mark.slow,
        ),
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


@pytest.mark.slow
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


@pytest.mark.slow
def test_no_cause_is_named_without_evidence():
    def nearest_rows(training_data, x, n):
        return np.sin(((training_data * 1.0 - x) ** 2).sum(axis=1)).argsort()[:n]

    report = check(nearest_rows)
    assert (report.passed, report.exercises[0].causes) == (False, [])
    assert report.to_review == ["nearest_rows fails for no known cause: distances."]


def test_a_loop_gets_advice_and_full_marks():
    def nearest_rows(training_data, x, n):
        distances = []
        for row in training_data:
            distances.append(np.linalg.norm(row * 1.0 - x))
        return np.argsort(distances)[:n]

    report = check(nearest_rows)
    assert report.passed
    assert report.exercises[0].advice.endswith("for row in training_data:")


@pytest.mark.slow
def test_a_function_is_checked_as_the_exercise_named():
    report = check(knn_scratch.knn)
    assert (report.score, report.exercises[0].causes) == (0, ["ready-made k-NN"])
    with pytest.raises(InputError, match="Say which it is"):
        check(max)
    assert check(max, "majority_label").exercises[0].causes == ["largest label"]


def test_a_notebook_with_magics_and_an_exception(tmp_path, runner):
    cells = [
        "%matplotlib inline\n!pip install numpy\nfiles = !ls\nlen?",
        "%%bash\nif [ -d data ]; then echo 'yes; fi",
        "%%time\nimages = open('/nowhere/mnist').read()",
        "def tally(labels):\n    return labels[99]",
        "%time FIRST = 0\ndef majority_label(labels):\n    return FIRST + tally(labels)",
    ]
    text = notebook(cells)
    failure = first_failure(checked(runner, saved(tmp_path / "work.ipynb", text)))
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
def test_an_error_outside_the_call_points_at_its_line(tmp_path, runner, code, line, cause):
    failure = first_failure(checked(runner, saved(tmp_path / "work.py", code)))
    assert failure.place == f"work.py, line {line}: {code.splitlines()[line - 1]}"
    assert list(failure.causes) == [cause]


def test_files_as_windows_saves_them_and_helpers_beside_them(tmp_path, runner):
    helper = f"# café\nopen('/nowhere')\n{VOTE}".replace("majority_label", "vote")
    saved(tmp_path / "tools.py", helper.replace("\n", "\r\n").encode("cp1252"))
    code = "import tools\r\ndef majority_label(labels):\r\n\treturn tools.vote(labels)"
    assert checked(runner, saved(tmp_path / "My Wörk.PY", code.encode("utf-8-sig"))).passed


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
def test_more_of_what_files_hold(tmp_path, runner, code, causes):
    report = checked(runner, saved(tmp_path / "work.py", code))
    assert (report.passed, report.exercises[0].causes) == (not causes, causes)


@pytest.mark.parametrize(
    ("file", "score", "causes"),
    [
        ("configured_at_top.py", 10, []),
        ("constant_reused.ipynb", 10, []),
        ("stub_left_below.ipynb", 10, []),
        ("writefile_helper.ipynb", 10, []),
        ("declared_encoding.py", 10, []),
        ("label_only.py", 9, ["half an answer"]),
        ("first_1000_rows.py", 9.5, ["only some rows"]),
        ("root_of_negative.py", 9.5, ["root of a negative"]),
        ("fixed_labels.py", 5, ["fixed labels"]),
        pytest.param("old_scipy_mode.py", 0, ["old scipy mode"], marks=pytest.mark.slow),
        pytest.param("difference_of_squares.R", 6, ["wrong metric"], marks=pytest.mark.r),
    ],
)
def test_submissions_that_are_easy_to_grade_wrongly(runner, file, score, causes):
    report = checked(runner, CASES / file)
    assert (report.score, report.exercises[0].causes) == (score, causes)
    assert lost(report).get("inputs left unchanged") != "failed"
    assert bool(report.notes) == (file == "stub_left_below.ipynb")


NEEDS_POWER = KNN.replace("axis=1", "ord=POWER, axis=1")


@pytest.mark.parametrize(
    "files",
    [
        {"work.qmd": f"Text\n```{{python}}\n#| echo: false\n{KNN}```\n"},
        {
            "work.py": "get_ipython().run_line_magic('pwd', '')\n"
            f"get_ipython().run_cell_magic('time', '', {KNN!r})"
        },
        {"work.py": f"POWER = 1\n{NEEDS_POWER}POWER = 2"},
        {
            "work.py": "def a():\n    global POWER\n    POWER = 2\n"
            f"def b():\n    a()\nok = b()\n{NEEDS_POWER}"
        },
        {
            "work.py": f"from settings import *\n{NEEDS_POWER}",
            "settings.py": "POWER = 2\nopen('/no')",
        },
        {"work.py": f"from .settings import POWER\n{NEEDS_POWER}", "src/settings.py": "POWER = 2"},
        {"work.ipynb": notebook(["%run settings.py", NEEDS_POWER]), "settings.py": "POWER = 2"},
        {"work.py": KNN.replace("    return", "    print('x' * 10**5)\n    return")},
        pytest.param(
            {
                "work.R": "P <- 2\nget_knn <- function(k, m, x) "
                "order(colSums(abs(m - x)^P))[1:k]\nP <- 1"
            },
            marks=pytest.mark.r,
        ),
    ],
    ids=[
        "quarto",
        "exported",
        "set later",
        "set by a call",
        "star",
        "subfolder",
        "run",
        "prints",
        "R",
    ],
)
def test_code_that_works_for_the_student_passes(tmp_path, runner, files):
    paths = [saved(tmp_path / name, text) for name, text in files.items()]
    report = checked(runner, paths[0])
    assert (report.score, report.passed) == (10, True)


def test_the_json_keeps_the_keys_and_meaning_of_format_1(runner):
    report = json.loads(json.dumps(checked(runner, CASES / "label_only.py").as_json()))
    (exercise,) = report["exercises"]
    assert report["format"] == 1
    assert report.keys() == {"format", "passed", "score", "possible", "exercises", "notes"}
    assert exercise.keys() >= {"name", "file", "status", "score", "possible", "causes", "advice"}
    assert sum(each["points"] for each in exercise["checks"] if not each["failure"]) == 9
    (failure,) = filter(None, (each["failure"] for each in exercise["checks"]))
    assert failure.keys() == {"problem", "causes", "either", "input", "place", "returned", "right"}


def test_uint8_is_charged_only_after_its_lesson_or_outside_a_handout(tmp_path):
    """A handout of version 0.1.0 has no course file, and its statements promise uint8."""
    saved(tmp_path / "ex04_knn.py", KNN.replace(".astype(float)", ""))
    assert lost(check(tmp_path)) == {"uint8 pixels": "failed"}
    saved(tmp_path / "knn-course.json", load_course().as_text())
    assert check(tmp_path).passed
    names = list(EXERCISES)
    charging = [name for name in names if "uint8 pixels" in EXERCISES[name].points]
    assert charging[0] == "knn_pixels"
    assert names.index("knn_pixels") > names.index("class_probabilities")


def test_a_notebook_shows_a_table_in_which_a_students_text_stays_text(tmp_path, runner):
    code = "def majority_label(labels):\n    raise ValueError('<b>')"
    html = checked(runner, saved(tmp_path / "work.py", code))._repr_html_()
    assert html.count("<tr>") == 8
    assert "ValueError: &lt;b&gt;" in html
    assert "<b>" not in html
