"""Grade a class: find each student's files, and check them side by side."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from knn_scratch.classroom import catalog, intake, submission
from knn_scratch.classroom.checker import check_submission, missing_tool
from knn_scratch.classroom.exercise import Exercise
from knn_scratch.classroom.results import Report
from knn_scratch.classroom.running import Limits
from knn_scratch.classroom.submission import Submission
from knn_scratch.errors import InputError

GRADEBOOK = "grades.csv"


def collect(folder: Path, exercises: Sequence[Exercise], scratch: Path) -> dict[str, Submission]:
    """Return each student's work, which is copied into `scratch` and needs it until graded."""
    entries = []
    for path in sorted(folder.iterdir(), key=lambda path: path.name.casefold()):
        if any(path.name == exercise.file for exercise in catalog.EXERCISES.values()):
            raise InputError(
                f"{folder} holds {path.name}, so it is one student's folder. "
                "Give the folder that holds all the students, or use knn check."
            )
        if submission.is_visible(path.name) and not (path / GRADEBOOK).is_file():
            entries.append(path)
    return {
        student: work_in(paths, exercises, scratch / str(number))
        for number, (student, paths) in enumerate(intake.by_student(entries).items())
    }


def work_in(entries: Sequence[Path], exercises: Sequence[Exercise], home: Path) -> Submission:
    """Read one student's files and folders, by way of `home`. What cannot be read is noted."""
    try:
        notes = intake.gather(entries, home)
        found = submission.find(submission.files_below(home), exercises)
    except InputError as error:
        return Submission(notes=[str(error)])
    found.notes += notes
    if not found.targets and not found.notes:
        found.notes.append("No exercise was found; check the names of files and functions.")
    return found


def assigned(work: Sequence[Submission], exercises: Sequence[Exercise]) -> list[Exercise]:
    """Return the exercises that at least one student has handed in, started or not."""
    return [exercise for exercise in exercises if any(exercise in each.targets for each in work)]


def grade(
    work: Sequence[Submission], exercises: Sequence[Exercise], limits: Limits, jobs: int
) -> Iterator[Report]:
    """Yield a report on each submission. A tool that we lack is an error, never a zero."""
    for exercise in exercises:
        if any(each.targets.get(exercise) for each in work) and (missing := missing_tool(exercise)):
            raise _cannot_check(exercise.name, missing)
    # Threads will do, since the students' code runs in processes of its own.
    with ThreadPoolExecutor(jobs) as pool:
        try:
            for report in pool.map(lambda each: check_submission(each, exercises, limits), work):
                for result in report.exercises:
                    if not result.possible:
                        raise _cannot_check(result.name, result.advice)
                yield report
        finally:
            pool.shutdown(cancel_futures=True)


def _cannot_check(name: str, reason: str) -> InputError:
    language = catalog.EXERCISES[name].language
    names = [each.name for each in catalog.EXERCISES.values() if each.language == "r"]
    return InputError(
        f"Nothing was graded, because {name} cannot be checked here. {reason}\n"
        f"Or leave it out, with --skip {','.join(names) if language == 'r' else name}"
    )
