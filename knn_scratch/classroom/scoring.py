"""Turn a diagnosis into points and feedback."""

from collections.abc import Iterator, Mapping
from types import MappingProxyType

from knn_scratch.classroom import display, symptoms
from knn_scratch.classroom.diagnosis import Diagnosis, Finding, Outcome
from knn_scratch.classroom.examiner import Examiner, Trial
from knn_scratch.classroom.exercise import Exercise
from knn_scratch.classroom.results import (
    EXCUSED,
    NOT_REACHED,
    SAME_CAUSE,
    CheckResult,
    ExerciseResult,
    Failure,
    total,
)
from knn_scratch.classroom.tasks.task import UNCHANGED, Case, Mistake


def unscored(exercise: Exercise, file: str, status: str, advice: str = "") -> ExerciseResult:
    """Return the result of an exercise whose code was not run."""
    possible = 0 if status == "not checked" else exercise.possible
    hidden_points = total(exercise.points.get(name, 0) for name in exercise.hidden)
    return ExerciseResult(exercise.name, file, possible, status, (), advice, "", hidden_points)


def score(
    examiner: Examiner, file: str, earlier: Mapping[str, Diagnosis] = MappingProxyType({})
) -> tuple[ExerciseResult, Diagnosis]:
    """Run an exercise's checks. `earlier` has the diagnoses of functions that it may call."""
    exercise = examiner.exercise
    diagnosis = Diagnosis(examiner)
    outcomes = diagnosis.of_abilities(earlier)
    # A fault that shows in a visible check and in a hidden one is charged where it can be seen.
    for check in sorted(exercise.checks, key=lambda check: check.name in exercise.hidden):
        if check.name in exercise.points:
            outcomes[check.name] = diagnosis.of_check(check)
    trials = list(examiner.trials.values())
    works = any(each.is_reached and not each.finding for each in outcomes.values())
    # Doing nothing must not earn the points for changing nothing.
    outcomes[UNCHANGED] = Outcome(_changed_inputs(trials), is_reached=works)

    uses = examiner.uses
    if broken_rule := _broken_rule(exercise, uses, trials):
        failures = dict.fromkeys(exercise.points, broken_rule)
        outcomes = dict.fromkeys(exercise.points, Outcome())
    else:
        reads_global = any(f"global {name}" in uses for name in exercise.parameters)
        failures = {
            name: _failure(exercise, outcome.finding, reads_global)
            for name, outcome in outcomes.items()
            if outcome.finding
        }
    checks = list(_results(exercise, outcomes, failures))
    advice = "\n".join(_advice(diagnosis)) if works and not broken_rule else ""
    hidden_points = total(check.points for check in checks if check.hidden)
    result = ExerciseResult(
        exercise.name,
        file,
        exercise.possible,
        "checked",
        checks,
        advice,
        exercise.call,
        hidden_points,
    )
    return result, diagnosis


def _results(
    exercise: Exercise, outcomes: dict[str, Outcome], failures: dict[str, Failure]
) -> Iterator[CheckResult]:
    explained: set[str] = set()
    for name, points in exercise.points.items():
        failure, status, remark = failures.get(name), "failed", ""
        if failure:
            remark = SAME_CAUSE if failure.causes and failure.causes.keys() <= explained else ""
            explained.update(failure.causes)
        elif not outcomes[name].is_reached:
            failure, status = Failure(NOT_REACHED, {}), "not reached"
        else:
            status, remark = "passed", EXCUSED if outcomes[name].is_excused else ""
        yield CheckResult(name, total([points]), failure, status, remark, name in exercise.hidden)


def _advice(diagnosis: Diagnosis) -> Iterator[str]:
    examiner = diagnosis.examiner
    if diagnosis.faulty_helpers and any(trial.objection for trial in examiner.trials.values()):
        helpers = " and ".join(diagnosis.faulty_helpers)
        yield f"It calls {helpers}. A mistake there gives wrong answers here, but is charged once."
    loops = [trial.reply.loop for trial in examiner.trials.values() if trial.reply.loop]
    if loops and examiner.task.instead_of_loop:
        yield f"A loop makes this slow, which costs no points. {examiner.task.instead_of_loop}"
        yield f"  {loops[0]}"
    if examiner.too_slow:
        size = min(case.size for case in examiner.too_slow)
        yield f"It was too slow to be checked on {size:,} numbers, which costs no points."


def _broken_rule(exercise: Exercise, uses: set[str], trials: list[Trial]) -> Failure | None:
    # A library that is not installed shows in the import that failed.
    imports = {t.reply.place for t in trials if t.reply.error.startswith("ModuleNotFoundError")}
    opencv = sorted(filter(symptoms.OPENCV_KNN.search, uses))
    banned = sorted(filter(symptoms.OTHER_KNN.search, uses | imports))
    needs_opencv = "cv2.ml" in exercise.requires
    if banned := banned + ([] if needs_opencv else opencv):
        return Failure(f"It uses {banned[0].removeprefix('None.')}", _named(symptoms.READY_MADE))
    if needs_opencv and not opencv and not all(trial.objection for trial in trials):
        return Failure("It never calls OpenCV's k-NN.", _named(symptoms.NO_OPENCV))
    return None


def _changed_inputs(trials: list[Trial]) -> Finding | None:
    guilty = [trial for trial in trials if trial.reply.changed]
    if not guilty:
        return None
    trial = min(guilty, key=lambda trial: trial.case.size)
    problem = f"The call changed {' and '.join(trial.reply.changed)}."
    return Finding(trial._replace(objection=problem), [symptoms.CHANGED_INPUTS])


def _failure(exercise: Exercise, finding: Finding, reads_global: bool) -> Failure:
    task, case, reply = exercise.task, finding.trial.case, finding.trial.reply
    causes = finding.causes
    if reads_global and set(causes) <= {symptoms.SAME_ANSWER}:
        causes = [symptoms.GLOBAL_DATA]
    working = task.working(case) if case.size <= display.MOST_NUMBERS else ""
    right = display.answer(task.show(case, task.solve(case)), exercise.language)
    return Failure(
        finding.trial.objection,
        _named(*causes),
        finding.either,
        _input(exercise, case),
        reply.place,
        display.shortened(reply.shown),
        f"{right}, as {working}" if working else right,
    )


def _input(exercise: Exercise, case: Case) -> list[str]:
    """Return lines of code that repeat the call."""
    values = {name: exercise.task.variables[name](case) for name in exercise.variables}
    lines = [display.assignment(name, value, exercise.language) for name, value in values.items()]
    return [*lines, *exercise.call.strip().splitlines()]


def _named(*mistakes: Mistake) -> dict[str, str]:
    return {mistake.name: mistake.advice for mistake in mistakes}
