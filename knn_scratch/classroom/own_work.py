"""`check()`: what a student runs on a function, a file or a folder of their own."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

from knn_scratch.classroom import calls, definitions, handout, recognition, sources, submission
from knn_scratch.classroom.checker import check_submission
from knn_scratch.classroom.course import load_course
from knn_scratch.classroom.exercise import Course, Exercise
from knn_scratch.classroom.results import Report
from knn_scratch.classroom.running import Limits, Runner, Target, live_function
from knn_scratch.classroom.submission import CodeFile, Submission
from knn_scratch.crosscheck import UnavailableError
from knn_scratch.errors import InputError


class UnknownFormError(InputError):
    """No k-NN was found. A call would say how to run it."""


def check(
    work: Callable[..., Any] | str | PathLike[str],
    only: str | Collection[str] = (),
    skip: Collection[str] = (),
    limits: Limits = Limits(),  # noqa: B008 (it is immutable)
    *,
    call: str | None = None,
    course: Course | str | PathLike[str] | None = None,
) -> Report:
    """Check a function or class, or the code in a script, a notebook or a folder.

    The exercises are those of `course`, or else of the handout that the work lies in. Without
    either, they are the kit's own, and any other k-NN is checked too. `call` says how to run it,
    as in "classify(x, data, labels, k)". `only` and `skip` choose exercises by name.
    """
    if not callable(work) and not isinstance(work, str | PathLike):
        raise InputError("Give the function itself, as in check(knn), or the path of a file.")
    place = Path.cwd() if callable(work) else Path(work).expanduser()
    if not place.exists():
        raise InputError(f"There is no file or folder {place}.")
    if not isinstance(course, Course):
        course = load_course(course) if course else handout.course_around(place)
    names = [only] if isinstance(only, str) else list(only)
    exercises = (course or _every_check()).select(names, skip)
    with Runner(limits) as runner:
        if callable(work):
            return _check_live(work, exercises, bool(names), call, runner)
        paths = submission.files_below(place) if place.is_dir() else [place]
        if call is not None:
            return _check_by_call(paths, call, exercises if names else [], runner)
        return _check_files(paths, exercises, bool(names), runner, may_guess=not (course or names))


def check_against(course: str) -> Callable[..., Report]:
    """Return `check` for the course that a notebook handout carries as text."""
    return partial(check, course=handout.unpacked(course))


def _every_check() -> Course:
    """Return the kit's own course, also with the checks that it saves for after a later lesson."""
    course = load_course()
    return replace(course, exercises=[each.with_default_points() for each in course.exercises])


def _check_files(
    paths: list[Path],
    exercises: Sequence[Exercise],
    are_named: bool,
    runner: Runner,
    may_guess: bool,
) -> Report:
    found = submission.find(paths, exercises)
    # An exercise whose file is here counts, even if its function has been lost.
    names = set(map(sources.original_name, paths))
    due = [each for each in exercises if are_named or each in found.targets or each.file in names]
    report = check_submission(found, due, runner) if found.targets else None
    if may_guess and not any(each.file in names for each in exercises) and not report:
        files = submission.read_all(paths, [])
        if report is None or _is_namesake(report, found, files):
            report = _first(_check_any_form(files, runner), report)
    if report is not None:
        return report
    wanted = ", ".join(dict.fromkeys(exercise.defines for exercise in exercises))
    where = paths[0].name if len(paths) == 1 else "The folder"
    if found.notes or not may_guess:
        raise InputError(" ".join(found.notes) or f"{where} defines none of these: {wanted}.")
    problem = f"{where} defines none of the exercises, and no k-NN in a form that the kit knows."
    notes = [note for file in submission.read_all(paths, []) for note in file.syntax_notes()]
    raise UnknownFormError(" ".join([*notes[:1], problem]))


def _first(*reports: Report | None) -> Report | None:
    return next((report for report in reports if report is not None), None)


def _is_namesake(report: Report, found: Submission, files: list[CodeFile]) -> bool:
    """Return whether the code only happens to share a name with an exercise."""
    for exercise, target in found.targets.items():
        key = (exercise.language, exercise.defines)
        same_name = (file.defined[key] for file in files if key in file.defined)
        if not target or any(submission.has_stub_parameters(each, exercise) for each in same_name):
            return False
    return all(not each.score or "half an answer" in each.causes for each in report.exercises)


def _check_any_form(files: Sequence[CodeFile], runner: Runner) -> Report | None:
    for file in files:
        for language in ("python", "r"):
            defined = [each for each in file.defined.values() if each.language == language]
            with runner.session(language) as session:
                try:
                    exercise = recognition.recognize(defined, file.target, session)
                except UnavailableError as error:
                    raise InputError(str(error)) from error
            if exercise:
                report = _check_one(exercise, file.target, runner, file.syntax_notes())
                doubt = ["That call was a guess. If it is not the right one, give your own."]
                return replace(report, notes=[*report.notes, *doubt * bool(report.to_review)])
    return None


def _check_one(
    exercise: Exercise, target: Target, runner: Runner, notes: Sequence[str] = ()
) -> Report:
    note = f"It was called as: {exercise.call}"
    return check_submission(Submission({exercise: target}, [note, *notes]), [exercise], runner)


def _with_call(
    definition: definitions.Definition, file: str, call: str, named: Sequence[Exercise]
) -> Exercise:
    """Return the one exercise that is `named` with another call, or else a free exercise."""
    if not named:
        return recognition.free_exercise(definition, file, call)
    if len(named) > 1 or named[0].language != definition.language:
        raise InputError("A call goes with one exercise, in the language of the file.")
    changed = replace(named[0], call=call, defines=definition.name)
    return changed.with_default_points() if changed.task_name else changed


def _check_by_call(
    paths: list[Path], call: str, named: Sequence[Exercise], runner: Runner
) -> Report:
    notes: list[str] = []
    places = [
        (file, file.defined[language, name])
        for file in submission.read_all(paths, notes)
        for language in sorted({cell.language for cell in file.target.cells})
        for name in re.findall(r"[\w.]+" if language == "r" else r"\w+", call)
        if (language, name) in file.defined and name not in ("data", "labels", "x", "k", "queries")
    ]
    if not places:
        problem = f"The call {call!r} uses no function or class that the code defines."
        raise InputError(" ".join(notes) or problem)
    file, definition = min(places, key=lambda place: place[1].is_alias)
    exercise = _with_call(definition, file.path.name, call, named)
    calls.check_names(call, exercise.language, exercise.task.variables, file.code)
    return _check_one(exercise, file.target, runner, file.syntax_notes())


def _check_live(
    work: Callable[..., Any],
    exercises: Sequence[Exercise],
    are_named: bool,
    call: str | None,
    runner: Runner,
) -> Report:
    name = getattr(work, "__name__", "")
    definition = definitions.of_live(work, name if name.isidentifier() else "function")

    def target(defines: str, call: str) -> Target:
        pickled = live_function.pack(work, defines, calls.names_in(call, "python"))
        return Target("your function", pickled=pickled)

    if call is not None:
        exercise = _with_call(definition, "your function", call, exercises if are_named else [])
        calls.check_names(call, "python", exercise.task.variables, definition.name)
        return _check_one(exercise, target(definition.name, call), runner)
    if due := [each for each in exercises if are_named or each.defines == name]:
        if due[0].language == "r":
            raise InputError(f"{due[0].name} is an exercise in R; give the path of its file.")
        targets: dict[Exercise, Target | None] = {e: target(e.defines, e.call) for e in due}
        return check_submission(Submission(targets), due, runner)
    live = target(definition.name, definition.name)
    with runner.session("python") as session:
        recognized = recognition.recognize([definition], live, session)
    if recognized is None:
        raise InputError(
            f'{definition.name} is no exercise. Say which it is, as in check(f, "knn"), '
            f'or how to call it, as in check(f, call="f(data, labels, x, k)"). '
            f"The exercises are {', '.join(each.name for each in exercises)}."
        )
    return _check_one(recognized, live, runner)
