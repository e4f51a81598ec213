"""Gradescope: the autograder that an instructor uploads, and the results that it writes."""

import json
import re
import sys
import zipfile
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path
from typing import Any

import knn_scratch
from knn_scratch import files
from knn_scratch.classroom import sources
from knn_scratch.classroom.grading.downloads import Student, Upload
from knn_scratch.classroom.grading.run import Assignment
from knn_scratch.classroom.handout import verify
from knn_scratch.classroom.results import CheckResult, ExerciseResult, Report
from knn_scratch.resources import bundled

NEWEST_PYTHON = (3, 13)  # of those that the kit is always tested on
OPENCV = "opencv-python-headless>=4.10.0.84,<5"  # a server has no display libraries
SLOWER = 2  # Gradescope's smallest container has half a core
MOST_MEGABYTES = 512  # and 768 MB, of which the checker needs some


def write_autograder(path: Path, assignment: Assignment) -> None:
    """Write a zip file that carries the course and the kit, but no solution."""
    package = Path(*knn_scratch.__path__)
    needs_r = any(exercise.language == "r" for exercise in assignment.exercises)
    settings = {
        "course.json": assignment.course.as_text(),
        "exercises.txt": ",".join(exercise.name for exercise in assignment.exercises),
        "seconds.txt": str(assignment.limits.seconds * SLOWER),
        "megabytes.txt": str(min(assignment.limits.megabytes, MOST_MEGABYTES)),
        "python.txt": "{}.{}".format(*min(sys.version_info[:2], NEWEST_PYTHON)),
        "requirements.txt": "\n".join(_requirements(assignment)),
        "packages.txt": "python3-venv\nr-base-core" if needs_r else "python3-venv",
    }
    with files.creating(path) as draft, zipfile.ZipFile(draft, "w") as archive:
        verify(assignment.course, assignment.exercises, with_stubs=False, limits=assignment.limits)

        def add(name: str, content: bytes, mode: int = 0o644) -> None:
            entry = zipfile.ZipInfo(name)
            entry.create_system, entry.external_attr = 3, (0o100000 | mode) << 16  # a Unix file
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)

        for script in ("setup.sh", "run_autograder"):
            # Reading it as text removes the line ends that Git adds on Windows.
            text = (bundled("exercises") / "gradescope" / script).read_text("utf-8")
            add(script, text.encode(), 0o755)
        for name, text in settings.items():
            add(name, f"{text}\n".encode())
        for source in sorted(package.rglob("*")):
            inside = source.relative_to(package.parent)
            if source.is_file() and not {"_bundled", "__pycache__"} & set(inside.parts):
                add(inside.as_posix(), source.read_bytes())


def _requirements(assignment: Assignment) -> list[str]:
    """List the libraries in the versions that are installed here, so that the scores agree."""
    own = (line for line in metadata.requires("knn-scratch") or () if ";" not in line)
    names = {re.split(r"[^\w.-]", line)[0] for line in own}
    modules = {name.partition(".")[0] for each in assignment.exercises for name in each.requires}
    modules |= _imported_by_solutions(assignment)
    providers = metadata.packages_distributions()
    names |= {
        name for module in modules - {"cv2", "knn_scratch"} for name in providers.get(module, ())
    }
    # A suffix such as +cpu names a build that the package index lacks.
    pinned = [f"{name}=={metadata.version(name).partition('+')[0]}" for name in sorted(names)]
    return [*pinned, OPENCV] if "cv2" in modules else pinned


def _imported_by_solutions(assignment: Assignment) -> set[str]:
    """Return the modules that the solutions import. The stubs do too, and so will the students."""
    if assignment.course.folder is None:
        return set()
    paths = {assignment.course.folder / "solutions" / each.file for each in assignment.exercises}
    code = "\n".join(cell.text for path in paths for cell in sources.read(path))
    return set(re.findall(r"^\s*(?:import|from) +(\w+)", code, re.MULTILINE))


def write_results(path: Path, submission: Path, assignment: Assignment) -> Report:
    """Grade a folder as one student's work, and write Gradescope's results.json."""
    name = "" if submission.is_dir() else submission.name
    student = Student(submission.name, attempts=[[Upload(submission.resolve(), name)]])
    with files.creating(path) as draft, assignment.checking([student], jobs=1) as reports:
        report = next(reports)
        draft.write_text(json.dumps(results(report), indent=1), "utf-8")
    return report


def results(report: Report) -> dict[str, Any]:
    """Return one test for each check. Nothing that is visible tells how a hidden check went."""
    shown = report.without_hidden()
    tests: list[dict[str, Any]] = []
    for whole, visible in zip(report.exercises, shown.exercises, strict=True):
        tests += _visible_tests(visible)
        tests += [test | {"visibility": "after_published"} for test in _hidden_tests(whole)]
    counted = "Total" if shown.possible == report.possible else "Without the hidden checks"
    return {
        "score": report.score,
        "output": "\n".join([*shown.notes, f"{counted}: {shown.score:g}/{shown.possible:g}"]),
        "output_format": "text",  # the default would render a student's file name as HTML
        "tests": tests,
    }


def _visible_tests(result: ExerciseResult) -> Iterator[dict[str, Any]]:
    if not result.checks:
        yield _test(result.name, 0, result.possible, f"{result.name} was {result.status}.")
    yield from (_check_as_test(result, check) for check in result.checks)
    if result.checks and result.advice:
        yield _test(f"{result.name}: advice", 0, 0, result.advice)


def _hidden_tests(result: ExerciseResult) -> Iterator[dict[str, Any]]:
    if result.hidden_points and not result.checks:
        yield _test(f"{result.name}: hidden checks", 0, result.hidden_points, result.status)
    yield from (_check_as_test(result, check) for check in result.checks if check.hidden)


def _check_as_test(result: ExerciseResult, check: CheckResult) -> dict[str, Any]:
    output = "\n".join(check.lines())
    return _test(f"{result.name}: {check.name}", check.score, check.points, output)


def _test(name: str, score: float, possible: float, output: str) -> dict[str, Any]:
    status = "passed" if score == possible else "failed"
    marks = {"score": score, "max_score": possible, "status": status}
    return {"name": name, **marks, "output": output, "visibility": "visible"}
