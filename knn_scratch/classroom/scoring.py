"""Turn what a function did into points and feedback."""

import json
from collections.abc import Sequence
from functools import lru_cache

from knn_scratch.classroom import display, symptoms
from knn_scratch.classroom.diagnosis import Diagnosis, Trial, diagnose
from knn_scratch.classroom.exercise import Case, Check, Exercise, Mistake
from knn_scratch.classroom.results import CheckResult, ExerciseResult, Failure
from knn_scratch.classroom.running import Reply


def score(exercise: Exercise, file: str, replies: Sequence[list[Reply]]) -> ExerciseResult:
    """Score an exercise, given the replies to each check's cases and then to its controls."""
    trials = {
        check: _trials(exercise, check, replied)
        for check, replied in zip(exercise.checks, replies, strict=True)
    }
    everything = [trial for tried in trials.values() for trial in tried]
    uses = {name for trial in everything for name in trial.reply.uses}
    broken_rule = _broken_rule(exercise, uses, everything)
    reads_global = any(f"global {name}" in uses for name in exercise.parameters)
    checks = [
        CheckResult(
            check.name,
            exercise.points(check),
            broken_rule or (diagnosis and _failure(exercise, diagnosis, reads_global)),
        )
        for check, diagnosis in zip(trials, diagnose(exercise, trials), strict=True)
    ]
    works = any(check.score for check in checks)
    if exercise.guards_inputs:
        failure = broken_rule or _changed_inputs(exercise, everything)
        if not (failure or works):  # or doing nothing would earn this point
            failure = Failure("This point is earned once another check passes.", {})
        checks.append(CheckResult("inputs left unchanged", 1, failure))
    # On a small input, a line that runs hundreds of times does not loop over that input.
    loops = [t.reply.loop for t in everything if t.reply.loop and t.case.size > 500]
    advice = ""
    if works and loops and exercise.instead_of_loop:
        advice = f"A loop makes this slow, which costs no points. {exercise.instead_of_loop}"
        advice += f"\n  {loops[0]}"
    return ExerciseResult(exercise.name, file, "checked", checks, advice)


def _trials(exercise: Exercise, check: Check, replies: list[Reply]) -> list[Trial]:
    def trial(case: Case, reply: Reply) -> Trial:
        reply = reply._replace(value=exercise.tidy(reply.value))
        return Trial(
            case, reply, reply.error or _objection(exercise, case, json.dumps(reply.value))
        )

    trials = list(map(trial, check.cases, replies))
    for at, (case, reply) in enumerate(zip(check.controls, replies[len(trials) :], strict=False)):
        if trials[at].objection:
            trials[at] = trials[at]._replace(control=trial(case, reply))
    return trials


@lru_cache(maxsize=2**14)  # most of a class gives the same answers
def _objection(exercise: Exercise, case: Case, answer: str) -> str:
    return exercise.objection(case, json.loads(answer))


def _broken_rule(exercise: Exercise, uses: set[str], trials: list[Trial]) -> Failure | None:
    # A library that is not installed shows in the import that failed.
    imports = {t.reply.place for t in trials if t.reply.error.startswith("ModuleNotFoundError")}
    opencv = sorted(filter(symptoms.OPENCV_KNN.search, uses))
    banned = sorted(filter(symptoms.OTHER_KNN.search, uses | imports))
    if banned := banned + ([] if exercise.needs_opencv else opencv):
        return Failure(f"It uses {banned[0].removeprefix('None.')}", _named(symptoms.READY_MADE))
    if exercise.needs_opencv and not opencv and not all(trial.objection for trial in trials):
        return Failure("It never calls OpenCV's k-NN.", _named(symptoms.NO_OPENCV))
    return None


def _changed_inputs(exercise: Exercise, trials: list[Trial]) -> Failure | None:
    for trial in sorted(trials, key=lambda trial: trial.case.size):
        if names := [exercise.parameters[position] for position in trial.reply.changed]:
            problem = f"The call changed {' and '.join(names)}."
            causes = _named(symptoms.CHANGED_INPUTS)
            return Failure(problem, causes, input=_input(exercise, trial.case))
    return None


def _failure(exercise: Exercise, diagnosis: Diagnosis, reads_global: bool) -> Failure:
    (case, reply, objection, _), causes, either = diagnosis
    working = exercise.working(case) if case.size <= display.MOST_NUMBERS else ""
    right = display.answer(exercise.solve(case), exercise.language)
    return Failure(
        objection,
        _named(*causes or [symptoms.GLOBAL_DATA] * reads_global),
        either,
        _input(exercise, case),
        reply.place,
        display.shortened(reply.shown),
        f"{right}, as {working}" if working else right,
    )


def _input(exercise: Exercise, case: Case) -> list[str]:
    arguments = zip(exercise.parameters, exercise.arguments(case), strict=True)
    return [display.assignment(name, value, exercise.language) for name, value in arguments]


def _named(*mistakes: Mistake) -> dict[str, str]:
    return {mistake.name: mistake.advice for mistake in mistakes}
