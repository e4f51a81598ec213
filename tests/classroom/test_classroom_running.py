"""Code that misbehaves costs only the check in which it does, and leaves nothing behind."""

import os
import signal
import subprocess
import sys
import textwrap
import time

import psutil
import pytest
from classroom_helpers import KNN, checked, saved

from knn_scratch.classroom import Limits, check
from knn_scratch.classroom.running import r_code, runner

slow = pytest.mark.slow


def misbehaving(tmp_path, *lines):
    """Write a right vote that runs `lines`, from line 4, when its labels are words."""
    path = tmp_path / "work.py"
    path.write_text(
        "import os, subprocess, sys, time\n"
        "def majority_label(labels):\n"
        "    if labels.dtype.kind == 'U':\n"
        + textwrap.indent("\n".join(lines), " " * 8)
        + "\n    return max(labels, key=list(labels).count)\n"
        + "def distance_between(a, b):\n"
        + "    return ((a * 1.0 - b) ** 2).sum() ** 0.5\n"
        + "def weighted_label(labels, distances):\n"
        + "    return max(labels, key=lambda y: (1 / (distances[labels == y] + 1e-9)).sum())\n"
    )
    return path


def failures(report):
    return {c.name: c.failure for each in report.exercises for c in each.checks if c.failure}


def has_ended(pid):
    deadline = time.monotonic() + 10
    while time.monotonic() < deadline:
        try:
            if psutil.Process(pid).status() == psutil.STATUS_ZOMBIE:
                return True
        except psutil.NoSuchProcess:
            return True
        time.sleep(0.05)
    return False


@pytest.mark.parametrize(
    ("line", "cause", "has_place"),
    [
        ("while True: labels = labels", "endless loop", True),
        ("os._exit(0)", "crash", False),
        pytest.param("input('k? ')", "input", True, marks=slow),
        pytest.param("import faulthandler; faulthandler._sigsegv()", "crash", False, marks=slow),
        pytest.param("time.sleep(600)", "endless loop", False, marks=slow),
        pytest.param("kept = b'x' * 2**28; time.sleep(600)", "too much memory", False, marks=slow),
    ],
)
def test_it_costs_one_check(tmp_path, line, cause, has_place):
    report = check(misbehaving(tmp_path, line), limits=Limits(megabytes=200))
    assert (report.score, report.possible) == (29, 30)
    failure = failures(report)["words as labels"]
    assert list(failure.causes) == [cause]
    assert failure.place == (f"work.py, line 4: {line}" if has_place else "")


@pytest.mark.parametrize("ending", ["raise SystemExit", pytest.param("os._exit(0)", marks=slow)])
def test_no_process_or_file_is_left(tmp_path, monkeypatch, ending):
    monkeypatch.chdir(tmp_path)
    pids = tmp_path / "pids"
    sleeper = "[sys.executable, '-c', 'import time; time.sleep(60)'], start_new_session=True"
    path = misbehaving(
        tmp_path,
        "if not os.path.exists('litter'):",
        f"    pid = subprocess.Popen({sleeper}).pid",
        f"    open({str(pids)!r}, 'w').write(f'{{os.getpid()}} {{pid}}')",
        "    open('litter', 'w').close()",
        ending,
    )
    assert check(path, "majority_label").score == 9
    assert all(has_ended(int(pid)) for pid in pids.read_text().split())
    assert sorted(each.name for each in tmp_path.iterdir()) == ["pids", "work.py"]


@slow
@pytest.mark.parametrize("ending", ["SIGKILL", *["SIGINT", "SIGTERM"] * (os.name == "posix")])
def test_nothing_is_left_when_the_checker_is_ended(tmp_path, ending):
    pid, scratch = tmp_path / "pid", tmp_path / "scratch"
    scratch.mkdir()
    path = misbehaving(
        tmp_path, f"open({str(pid)!r}, 'w').write(str(os.getpid()))", "time.sleep(60)"
    )
    # A shell's background jobs ignore SIGINT, and so would a checker that they start.
    start = (
        "import signal; signal.signal(signal.SIGINT, signal.default_int_handler); "
        "from knn_scratch.cli import main; main()"
    )
    command = [sys.executable, "-c", start, "check", path, "--seconds", "60"]
    with subprocess.Popen(command, env=os.environ | {"TMPDIR": str(scratch)}) as checker:
        while checker.poll() is None and not (pid.exists() and pid.read_text()):
            time.sleep(0.05)
        assert any(scratch.iterdir())
        if ending == "SIGKILL":
            checker.kill()
        else:
            checker.send_signal(getattr(signal, ending))
            assert checker.wait() == 130
    assert has_ended(int(pid.read_text()))
    if os.name == "posix":  # Windows keeps a folder while the venv's launcher is in it
        assert not any(scratch.iterdir())


@slow
@pytest.mark.parametrize("forks", sorted({False, runner.FORKS}))
@pytest.mark.parametrize("in_r", [False, pytest.param(True, marks=pytest.mark.r)])
def test_one_student_cannot_affect_the_next(tmp_path, monkeypatch, forks, in_r):
    monkeypatch.setattr(runner, "FORKS", forks)
    if in_r:
        right = "get_knn <- function(k, m, x) order(colSums((m - x)^2))[1:k]"
        name, vandal = (
            "work.R",
            "get_knn <- function(k, m, x) order <<- assign('order', c, globalenv())",
        )
    else:
        name, right, vandal = "work.py", KNN, "import numpy as np\ndef knn(*_): np.bincount = None"
    with runner.Runner() as shared:
        scores = [checked(shared, saved(tmp_path / name, code)).score for code in (vandal, right)]
    assert scores == [0, 10]


def test_a_closed_runner_cancels_checks(tmp_path):
    with runner.Runner() as closed:
        pass
    with pytest.raises(runner.Cancelled):
        checked(closed, saved(tmp_path / "work.py", KNN))


def test_an_object_that_equals_everything_earns_nothing():
    def majority_label(labels):
        return type("Yes", (), {"__eq__": lambda *_: True})()

    assert check(majority_label).score == 0


def test_text_stays_text_in_r():
    assert r_code.literal('"); q("\\ é\n') == r'"\U{22}); q(\U{22}\U{5c} \U{e9}\U{a}"'


@pytest.mark.r
@pytest.mark.parametrize(
    ("line", "causes", "has_place"),
    [
        ("repeat k <- k + 0", ["endless loop"], True),
        ("quit()", ["crash"], False),
        ("stop('a \"quoted\" \\\\ é')", ["data frame assumed"], True),
    ],
)
def test_it_costs_one_check_in_r(tmp_path, line, causes, has_place):
    path = tmp_path / "my wörk.R"
    path.write_text(
        "get_knn <- function(k, my_train, new_digit) {\n"
        f"  if (is.matrix(my_train)) {line}\n"
        "  order(colSums((my_train - new_digit)^2))[1:k]\n}\n",
        "utf-8",
    )
    report = check(path)
    failure = failures(report)["a matrix"]
    assert (report.score, list(failure.causes)) == (9.5, causes)
    assert failure.place.endswith(f"line 2: if (is.matrix(my_train)) {line}") == has_place
