"""Gradescope: the autograder that an instructor uploads, and the results that it writes."""

import zipfile
from collections.abc import Iterator, Sequence
from importlib import metadata
from os import PathLike
from pathlib import Path
from typing import Any

import knn_scratch
from knn_scratch import files
from knn_scratch.classroom.exercise import Exercise
from knn_scratch.classroom.results import ExerciseResult, Report
from knn_scratch.resources import bundled

OPENCV = "opencv-python-headless>=4.10.0.84,<5"  # a server has no display libraries


def write_autograder(path: str | PathLike[str], exercises: Sequence[Exercise]) -> None:
    """Write a zip file that grades `exercises`. It carries the kit, which is on no index."""
    package = Path(*knn_scratch.__path__)
    requirements = [each for each in metadata.requires("knn-scratch") or () if "extra" not in each]
    requirements += [OPENCV] * any(exercise.needs_opencv for exercise in exercises)
    needs_r = any(exercise.language == "r" for exercise in exercises)
    lists = {
        "exercises.txt": ",".join(exercise.name for exercise in exercises),
        "requirements.txt": "\n".join(requirements),
        "packages.txt": "\n".join(["python3-venv"] + ["r-base-core"] * needs_r),
    }
    with files.creating(path) as draft, zipfile.ZipFile(draft, "w") as archive:

        def add(name: str, content: bytes, mode: int = 0o644) -> None:
            entry = zipfile.ZipInfo(name)
            entry.create_system, entry.external_attr = 3, (0o100000 | mode) << 16  # a Unix file
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)

        for script in ("setup.sh", "run_autograder"):
            add(script, (bundled("exercises") / "gradescope" / script).read_bytes(), 0o755)
        for name, text in lists.items():
            add(name, f"{text}\n".encode())
        for source in sorted(package.rglob("*")):
            inside = source.relative_to(package.parent)
            # Grading needs neither the data nor the solutions.
            if source.is_file() and not {"_bundled", "__pycache__"} & set(inside.parts):
                add(inside.as_posix(), source.read_bytes())


def results(report: Report) -> dict[str, Any]:
    """Return the contents of results.json, with one test for each check."""
    return {
        "score": report.score,
        "output": "\n".join([*report.notes, f"Total: {report.score}/{report.possible}"]),
        "output_format": "text",  # the default would render a student's file name as HTML
        "tests": [test for result in report.exercises for test in _tests(result)],
    }


def _tests(result: ExerciseResult) -> Iterator[dict[str, Any]]:
    def test(name: str, score: int, possible: int, output: str) -> dict[str, Any]:
        status = "passed" if score == possible else "failed"
        marks = {"score": score, "max_score": possible, "status": status}
        return {"name": name, **marks, "output": output, "visibility": "visible"}

    if not result.checks:
        yield test(result.name, 0, result.possible, f"{result.name} was {result.status}.")
    for check in result.checks:
        lines = check.failure.lines() if check.failure else ()
        yield test(f"{result.name}: {check.name}", check.score, check.points, "\n".join(lines))
    if result.checks and result.advice:
        yield test(f"{result.name}: advice", 0, 0, result.advice)
