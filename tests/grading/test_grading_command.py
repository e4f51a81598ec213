"""`knn grade` on whole classes."""

import csv
import errno
import json
import os
import shutil
import signal
import subprocess
import sys
import time
import zipfile

import psutil
import pytest
from click.testing import CliRunner

from knn_scratch.cli import main

RIGHT = "def majority_label(labels):\n    return max(labels, key=list(labels).count)\n"
WRONG = "def majority_label(labels):\n    return max(labels)\n"
DISTANCE = "import math\ndef distance(a, b):\n    return math.dist(a, b)\n"


def grade(*arguments):
    return CliRunner().invoke(main, ["grade", *map(str, arguments)])


def fill(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "utf-8")
    return folder


def graded(folder, files, *options):
    """Grade these files, and return the rows of grades.csv by student."""
    result = grade(fill(folder / "class", files), "--out", folder / "out", *options)
    assert result.exit_code == 0, result.output
    return table(folder / "out")


def table(out):
    with (out / "grades.csv").open(encoding="utf-8-sig", newline="") as file:
        return {row["student"]: row for row in csv.DictReader(file)}


def full_marks(rows):
    return {student: row["score"] == row["possible"] for student, row in rows.items()}


def test_a_class(tmp_path):
    submissions = {
        "Zoë/project/vote.py": RIGHT,
        "Zoë/.ipynb_checkpoints/old.py": WRONG,
        "Zoë/grades.csv": "her own results",
        "=1+1.py": WRONG,
        "=1+1.pdf": "",
        "copier.py": "from model import majority_label",
        "model.py": RIGHT,
        "packed.zip": "",
        "essay.rar": "",
        "torn.ipynb": "{",
        "Thumbs.db": "",
        "__MACOSX/x.py": WRONG,
    }
    out = tmp_path / "class" / "grades"
    result = grade(fill(tmp_path / "class", submissions), "--out", out)
    rows = table(out)
    assert [student for student, full in full_marks(rows).items() if full] == ["model", "Zoë"]
    assert list(rows) == ["'=1+1", "copier", "essay", "model", "packed", "torn", "Zoë"]
    assert list(rows["model"])[1:] == ["score", "possible", "majority_label", "late", "notes"]
    assert rows["packed"]["notes"] == "packed.zip cannot be opened."
    assert "essay: No exercise was found in essay.rar" in result.stdout
    assert "torn: torn.ipynb is not a readable notebook" in result.stdout
    assert ["largest", "label", "1", "majority_label"] in map(str.split, result.stdout.splitlines())
    assert "[largest label]" in (out / "feedback" / "=1+1.txt").read_text("utf-8")
    assert "already exists" in grade(tmp_path / "class", "--out", out).stderr
    # The first results are no student.
    grade(tmp_path / "class", "--out", tmp_path / "again")
    assert table(tmp_path / "again") == rows


def test_grades_json_keeps_format_1(tmp_path):
    graded(tmp_path, {"ada.py": WRONG})
    written = json.loads((tmp_path / "out" / "grades.json").read_text())
    assert written["format"] == 1
    report = written["students"]["ada"]
    assert report.keys() >= {"format", "passed", "score", "possible", "exercises", "notes"}
    (result,) = report["exercises"]
    assert result.keys() >= {"name", "file", "status", "score", "possible", "causes", "advice"}
    failure = next(check["failure"] for check in result["checks"] if check["failure"])
    assert failure.keys() >= {"problem", "causes", "either", "input", "place", "returned", "right"}


def test_names_that_differ_only_in_case_get_two_feedback_files(tmp_path):
    graded(tmp_path, {"ada.py": RIGHT, "Ada.ipynb": "{"})
    feedback = {path.name: path.read_text("utf-8") for path in (tmp_path / "out").glob("*/*")}
    assert {name: text.split()[0] for name, text in feedback.items()} == {
        "Ada.txt": "Ada",
        "ada (2).txt": "ada",
    }


def test_files_get_their_own_names_back(tmp_path):
    importer = "import tools\ndef majority_label(labels): return tools.vote(labels)"
    tools = RIGHT.replace("majority_label", "vote")
    fill(
        tmp_path / "class", {"ada_12_871_ex03_vote-1.py": importer, "ada_12_872_tools-1.py": tools}
    )
    with zipfile.ZipFile(tmp_path / "class" / "eve_LATE_13_873_work.zip", "w") as archive:
        archive.writestr("work/ex03_vote.py", importer)
        archive.writestr("work\\tools.py", tools)
        archive.writestr("work/env/lib/site-packages/other.py", WRONG)
    rows = graded(tmp_path, {})
    assert [(name, row["score"], row["late"], row["notes"]) for name, row in rows.items()] == [
        ("ada_12", "10", "", ""),
        ("eve_13", "10", "yes", ""),
    ]


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"knn_2027_1001_a.py": RIGHT, "knn_2027_1002_b.py": WRONG}, [True, False]),
        ({"doejo_4410_70211_a.py": RIGHT, "doejo_4410_70212_b.py": DISTANCE}, [True]),
    ],
)
def test_the_work_tells_one_canvas_student_from_many_others(tmp_path, files, expected):
    assert [*full_marks(graded(tmp_path, files)).values()] == expected


def test_the_last_attempt_counts(tmp_path):
    attempts = {
        "mended": [{"ex03_vote.py": WRONG}, {"final.py": RIGHT}],
        "broke": [{"ex03_vote.py": RIGHT}, {"final.py": WRONG}],
        "renamed": [{"vote.py": RIGHT}, {"vote (1).py": RIGHT.replace("majority", "most")}],
        "torn": [{"draft.py": RIGHT}, {"final.ipynb": "{"}],
        "added": [{"vote.py": WRONG}, {"vote.py": RIGHT}, {"distance.py": DISTANCE}],
    }
    files = {
        f"{number}-88 - {student} - Jan {9 + day}, 2027 900 AM/{name}": text
        for number, student in enumerate(attempts)
        for day, attempt in enumerate(attempts[student])
        for name, text in attempt.items()
    }
    rows = graded(tmp_path, files, "--only", "majority_label", "--due", "2027-01-10 09:00")
    assert [name for name, full in full_marks(rows).items() if full] == ["added_4", "mended_0"]
    assert [name for name, row in rows.items() if row["late"]] == ["added_4"]
    assert "vote.py is from an earlier attempt" in rows["added_4"]["notes"]
    assert rows["mended_0"]["notes"] == ""


def test_downloads_that_were_sorted_into_folders(tmp_path):
    files = {
        "ada/HW_a_attempt_2026-10-01-09-00-00_draft.py": WRONG,
        "ada/HW_a_attempt_2026-10-02-09-00-00_final.py": RIGHT,
        "di/vote.py": RIGHT,
        "di/errors_10_5_a.png": "",
        "di/scores_20_5_b.png": "",
        "section 2/bo_12_871_vote.py": WRONG,
        "section 2/cy_13_872_vote.py": RIGHT,
    }
    expected = {"ada": True, "bo_12": False, "cy_13": True, "di": True}
    assert full_marks(graded(tmp_path, files)) == expected


@pytest.mark.parametrize(
    "files",
    [
        {"ada_12_871_a.py": RIGHT, "bo_13_872_a.py": WRONG},
        {"hw/ada_12_871_a.py": RIGHT, "hw/bo_13_872_a.py": WRONG},
        {"hw/ada/a.py": RIGHT, "hw/bo/a.py": WRONG},
        {"hw/ada.py": RIGHT, "hw/bo.py": WRONG},
    ],
)
def test_a_download_that_is_still_zipped(tmp_path, files):
    download = shutil.make_archive(tmp_path / "download", "zip", fill(tmp_path / "class", files))
    assert grade(download, "--out", tmp_path / "out").exit_code == 0
    assert [*full_marks(table(tmp_path / "out")).values()] == [True, False]


def test_a_roster(tmp_path):
    roster = (
        "Identifier,Full name,Status,Grade,Maximum grade\n"
        "Participant 1,Ada L,Submitted for grading - 5 mins late,,100.00\n"
        "Participant 2,Bo M,No submission,,100.00\n"
    )
    files = {
        "Ada L_1_assignsubmission_file/vote.py": RIGHT,
        "Cy N_3_assignsubmission_file/vote.py": RIGHT,
        "export.csv": roster,
    }
    rows = graded(tmp_path, files, "--roster", tmp_path / "class" / "export.csv")
    assert {name: row["late"] for name, row in rows.items()} == {"Ada L_1": "yes", "Cy N_3": ""}
    copy = (tmp_path / "out" / "filled_export.csv").read_text()
    assert copy == roster.replace("late,,", "late,100,")
    summary = (tmp_path / "out" / "summary.txt").read_text()
    assert "cells are unchanged:\n  Bo M (2)\n" in summary
    assert "enter these by hand:\n  Cy N_3\n" in summary


@pytest.mark.parametrize(
    ("files", "options", "cause"),
    [
        ({"a.R": "my_knn <- function(k, a, b, c) 1"}, [], "--skip get_knn,my_knn"),
        ({"ex03_vote.py": RIGHT}, [], "one student's folder"),
        ({"essay.txt": ""}, [], "holds no exercise"),
        ({"a.py": RIGHT}, ["--due", "2027-01-04 12:00"], "hold no times"),
        (
            {"a.py": RIGHT, "r.csv": "Student,ID,A (1),B (2)\nAl,1,,\n"},
            ["--roster", "class/r.csv"],
            "--column:\n  A\n  B",
        ),
    ],
)
def test_it_refuses_rather_than_give_false_grades(tmp_path, files, options, cause):
    fill(tmp_path / "class", files)
    command = [sys.executable, "-m", "knn_scratch", "grade", "class", *options]
    without_r = os.environ | {"R_HOME": str(tmp_path)}
    done = subprocess.run(command, cwd=tmp_path, env=without_r, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["class"]


def test_an_opencv_without_k_nearest_stops_the_grading(tmp_path):
    fill(tmp_path, {"class/a.py": "def opencv_knn(a, b, c, d): pass"})
    fill(tmp_path, {"lib/cv2/__init__.py": "from . import ml\n__version__ = '5.0'"})
    fill(tmp_path, {"lib/cv2/ml.py": ""})
    command = [sys.executable, "-m", "knn_scratch", "grade", "class"]
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "lib")}
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.returncode == 2
    assert "--skip opencv_knn" in done.stderr
    assert not (tmp_path / "grades").exists()


def test_a_full_disk_costs_nobody_points(tmp_path, monkeypatch):
    def copy(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(shutil, "copyfile", copy)
    result = grade(fill(tmp_path / "class", {"a.py": RIGHT}), "--out", tmp_path / "out")
    assert result.exit_code == 2
    assert "No space left" in result.stderr


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no signals to send")
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_one_signal_leaves_nothing_behind(tmp_path, stop):
    pids = tmp_path / "pids"
    endless = (
        "import os, subprocess, time\n"
        "def majority_label(labels):\n"
        "    child = subprocess.Popen(['sleep', '600'])\n"
        f"    print(os.getpid(), child.pid, file=open({str(pids)!r}, 'a'), flush=True)\n"
        "    time.sleep(600)\n"
    )
    fill(tmp_path / "class", {f"student{number}.py": endless for number in range(20)})
    (tmp_path / "tmp").mkdir()
    process = psutil.Popen(
        [sys.executable, "-m", "knn_scratch", "grade", "class", "--seconds", "600"],
        cwd=tmp_path,
        env=os.environ | {"TMPDIR": str(tmp_path / "tmp")},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    while process.poll() is None and not (pids.exists() and pids.read_text()):
        time.sleep(0.05)
    started = process.children(recursive=True)
    process.send_signal(stop)
    assert process.wait(timeout=60) > 128  # far less than the student's code may take
    assert len(started) >= 2
    assert not [each for each in started if each.is_running() and each.status() != "zombie"]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["class", "pids", "tmp"]
    assert not list((tmp_path / "tmp").iterdir())
