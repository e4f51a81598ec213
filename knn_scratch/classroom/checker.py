"""Check a submission: run its code in another process, and score the answers in this one."""

import importlib.util
from collections.abc import Sequence
from dataclasses import replace

from knn_scratch.classroom import scoring
from knn_scratch.classroom.diagnosis import Diagnosis
from knn_scratch.classroom.examiner import Examiner
from knn_scratch.classroom.exercise import Exercise
from knn_scratch.classroom.results import ExerciseResult, Report
from knn_scratch.classroom.running import Runner, Session, Target
from knn_scratch.classroom.submission import Submission
from knn_scratch.crosscheck import IMPLEMENTATIONS, UnavailableError
from knn_scratch.crosscheck.adapters.r_session import find_program


def missing_tool(exercise: Exercise) -> str:
    """Say what this computer lacks for checking `exercise`, if anything."""
    try:
        if exercise.language == "r":
            find_program("Rscript")
        for library in exercise.requires:
            if library == "cv2.ml":
                IMPLEMENTATIONS["opencv"].load()
            elif not importlib.util.find_spec(library.partition(".")[0]):
                return f"Python cannot import {library}. Install it with pip."
    except UnavailableError as error:
        return str(error)
    return ""


def check_submission(
    submission: Submission, exercises: Sequence[Exercise], runner: Runner
) -> Report:
    """Score `exercises`. Several threads may share the runner."""
    results, notes = [], list(submission.notes)
    diagnoses: dict[str, Diagnosis] = {}  # by the name of the function
    with runner.session("python") as python, runner.session("r") as r:
        for exercise in exercises:
            target = submission.targets.get(exercise)
            if target is None:
                status = "not started" if exercise in submission.targets else "not found"
                results.append(scoring.unscored(exercise, exercise.file, status))
            elif missing := missing_tool(exercise):
                results.append(scoring.unscored(exercise, target.file, "not checked", missing))
            else:
                session = r if exercise.language == "r" else python
                results.append(_check(exercise, target, session, diagnoses))
    notes += [
        f"{result.name} needs a library or file that is missing on this computer."
        for result in results
        if {"missing library", "reads a file"} & set(result.causes)
    ]
    if any(name not in each.points for each in exercises for name in each.hidden):
        notes.append("Grading has hidden checks too, which earn more points.")
    return Report(results, notes)


def _check(
    exercise: Exercise, target: Target, session: Session, diagnoses: dict[str, Diagnosis]
) -> ExerciseResult:
    """Score one exercise, and add its diagnosis for the exercises that call its function."""

    def attempt(target: Target) -> tuple[ExerciseResult, Diagnosis]:
        helpers = {name: each for name, each in diagnoses.items() if name != exercise.function}
        return scoring.score(Examiner(exercise, target, session), target.file, helpers)

    try:
        attempts = [attempt(target)]
        # A name that the code needs may get another value further down, perhaps for a plot.
        if not attempts[0][0].passed and target in session.reused_names:
            attempts.append(attempt(replace(target, as_first_run=True)))
    except UnavailableError as error:
        return scoring.unscored(exercise, target.file, "not checked", str(error))
    result, diagnoses[exercise.function] = max(attempts, key=lambda each: each[0].score)
    return result
