"""Check a submission: call its functions in a child process, and score the replies out here."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from knn_scratch.classroom import running
from knn_scratch.classroom.exercise import Exercise
from knn_scratch.classroom.results import ExerciseResult, Report
from knn_scratch.classroom.running import Limits, Target, Task
from knn_scratch.classroom.scoring import score
from knn_scratch.classroom.submission import Submission
from knn_scratch.crosscheck import IMPLEMENTATIONS, UnavailableError
from knn_scratch.crosscheck.adapters.r_session import find_program


def missing_tool(exercise: Exercise) -> str:
    """Say what this computer lacks for checking `exercise`, if anything."""
    try:
        if exercise.language == "r":
            find_program("Rscript")
        if exercise.needs_opencv:
            IMPLEMENTATIONS["opencv"].load()
    except UnavailableError as error:
        return str(error)
    return ""


def check_submission(
    submission: Submission, exercises: Sequence[Exercise], limits: Limits
) -> Report:
    """Score `exercises`. Python and R run side by side."""
    results: dict[Exercise, ExerciseResult] = {}
    jobs: dict[str, dict[Exercise, Target]] = {}
    for exercise in exercises:
        target, missing = submission.targets.get(exercise), missing_tool(exercise)
        if target and not missing:
            jobs.setdefault(exercise.language, {})[exercise] = target
        else:
            absent = "not started" if exercise in submission.targets else "not found"
            file, status = (target.file, "not checked") if target else (exercise.file, absent)
            results[exercise] = ExerciseResult(exercise.name, file, status, advice=missing)
    with ThreadPoolExecutor() as pool:
        for done in pool.map(lambda language: _run(language, jobs[language], limits), jobs):
            results |= done
    notes = [
        f"{result.name} needs a library or file that is missing on this computer."
        for result in results.values()
        if "missing library" in result.causes
    ]
    return Report([results[exercise] for exercise in exercises], submission.notes + notes)


def _run(
    language: str, targets: dict[Exercise, Target], limits: Limits
) -> dict[Exercise, ExerciseResult]:
    tasks = [
        Task(target, [exercise.arguments(case) for case in check.cases + check.controls])
        for exercise, target in targets.items()
        for check in exercise.checks
    ]
    # Another thread keeps watch over the child, while this one scores what has come in.
    with closing(running.run(language, tasks, limits)) as stream, ThreadPoolExecutor(1) as watch:
        replies = watch.map(lambda _: next(stream, []), tasks)
        try:
            return {
                exercise: score(exercise, target.file, [next(replies) for _ in exercise.checks])
                for exercise, target in targets.items()
            }
        except UnavailableError as error:
            return {
                each: ExerciseResult(each.name, target.file, "not checked", advice=str(error))
                for each, target in targets.items()
            }
