"""Read a course from its folder. docs/courses.md describes the keys of course.toml."""

import difflib
import inspect
import runpy
import secrets
import shutil
import tomllib
import traceback
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from knn_scratch import files
from knn_scratch.classroom import calls, sources, stubs, tasks
from knn_scratch.classroom.exercise import OWN_DATA, Course, Exercise, check_storable
from knn_scratch.classroom.results import total
from knn_scratch.classroom.running import Runner, encoded
from knn_scratch.classroom.submission import CodeFile
from knn_scratch.classroom.tasks.inputs import generator
from knn_scratch.classroom.tasks.task import Inputs
from knn_scratch.crosscheck import UnavailableError
from knn_scratch.errors import InputError
from knn_scratch.resources import bundled

SETTINGS = "course.toml"
SOLUTIONS = "solutions"
PUBLIC_SEED = 0  # of the inputs on which students check their work
MOST_EXAMPLES = 200  # for one check of an instructor's own
SAMPLE_NUMBERS, SAMPLE_ROWS = 200_000, range(12, 401)  # how much of a course's data is used

_TYPE_NAMES = {
    str: "text in quotes",
    int: "a whole number",
    float: "a number",
    bool: "true or false",
}
_COURSE_KEYS: dict[str, Any] = {
    "title": str, "seed": int, "lessons": bool, "include": [str], "exercise": [dict],
    "defaults": dict,
}  # fmt: skip
_EXERCISE_KEYS: dict[str, Any] = {
    "name": str, "file": str, "call": str, "task": str, "inputs": str, "points": float,
    "weights": dict, "skip": [str], "hidden": [str], "requires": [str], "data": str, "label": str,
    "features": int, "labels": [int],
}  # fmt: skip


def load_course(path: str | PathLike[str] | None = None, for_students: bool = False) -> Course:
    """Read a course folder, by default the kit's own, or a file that holds `Course.as_text()`.

    `for_students` leaves out the seed and the hidden checks.
    """
    if path is None:
        return _built_in_course()
    place = Path(path).expanduser()
    if place.is_file() and place.name != SETTINGS:
        return Course.from_text(place.read_text("utf-8", errors="replace"), str(place))
    folder = place.parent if place.is_file() else place
    if not (folder / SETTINGS).is_file():
        raise InputError(f"{folder} is not a course, since it has no {SETTINGS}.")
    return _read_folder(folder, for_students)


def write_new_course(folder: str | PathLike[str]) -> None:
    """Create a small course that works, with a seed of its own, in a new or empty folder."""
    template = bundled("exercises") / "new_course"
    with files.creating(folder) as draft:
        # Contents only: an installed file may be read-only, and an instructor's must not be.
        for path in sorted(template.rglob("*")):
            if path.suffix in (".toml", ".py", ".md"):
                copy = draft / path.relative_to(template)
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(path, copy)
        settings = (draft / SETTINGS).read_text("utf-8")
        seed = 10**11 + secrets.randbelow(9 * 10**11)
        (draft / SETTINGS).write_text(settings.replace("seed = 1\n", f"seed = {seed}\n"), "utf-8")


@cache
def _built_in_course() -> Course:
    return _read_folder(bundled("exercises"), for_students=False)


class _Table:
    """A table of course.toml. Its errors name the file and the key."""

    def __init__(self, values: Mapping[str, Any], types: Mapping[str, Any], place: str) -> None:
        self.values, self.place = values, place
        for key, value in values.items():
            with self.reading(key):
                _check_known(key, types, "key")
                _check_type(value, types[key])

    @contextmanager
    def reading(self, key: str, default: Any = None, is_required: bool = False) -> Iterator[Any]:
        """Yield the value of `key`, and blame that key for any error in the block."""
        try:
            if is_required and key not in self.values:
                raise InputError("It is missing.")
            yield self.values.get(key, default)
        except (InputError, OSError, UnavailableError) as error:
            raise InputError(f'{self.place}, key "{key}": {error}') from error


def _check_known(name: str, known: Collection[str], kind: str) -> None:
    if name not in known:
        close = difflib.get_close_matches(name, list(known), 1)
        guess = f' Did you mean "{close[0]}"?' if close else ""
        listed = ", ".join(f'"{each}"' for each in known)
        raise InputError(f'There is no {kind} "{name}" here.{guess} Choose among {listed}.')


def _check_type(value: Any, wanted: Any) -> None:
    def has_type(value: Any, kind: type) -> bool:
        return type(value) is kind or (kind is float and type(value) is int)

    if isinstance(wanted, list):
        if not isinstance(value, list) or not all(has_type(each, wanted[0]) for each in value):
            if wanted == [dict]:
                raise InputError("Start each exercise with the line [[exercise]].")
            raise InputError(f"It must be a list in brackets, each item {_TYPE_NAMES[wanted[0]]}.")
    elif not has_type(value, wanted):
        raise InputError(
            f"It must be {_TYPE_NAMES.get(wanted, 'a table in braces')}, not {value!r}."
        )


def _read_folder(folder: Path, for_students: bool) -> Course:
    path = folder / SETTINGS
    try:
        settings = _Table(tomllib.loads(sources.read_text(path)), _COURSE_KEYS, str(path))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not valid TOML: {error}.") from error
    seed = PUBLIC_SEED if for_students else settings.values.get("seed", PUBLIC_SEED)
    with settings.reading("include", []) as include:
        for name in include:
            _solution_file(folder, name)
    with settings.reading("exercise", is_required=True) as listed:
        if not listed:
            raise InputError("A course needs at least one.")
    defaults = _Table(settings.values.get("defaults", {}), _EXERCISE_KEYS, f"{path}, defaults")
    exercises: dict[str, Exercise] = {}
    for number, values in enumerate(listed, 1):
        table = _Table({**defaults.values, **values}, _EXERCISE_KEYS, f"{path}, exercise {number}")
        exercise = _read_exercise(table, folder, seed)
        with table.reading("name"):
            if exercise.name in exercises:
                raise InputError(f"Another exercise is called {exercise.name}; give each a name.")
        with settings.reading("seed"):
            if exercise.hidden and settings.values.get("seed", PUBLIC_SEED) == PUBLIC_SEED:
                raise InputError("Hidden checks need a private seed: any large number.")
        exercises[exercise.name] = _without_secrets(exercise) if for_students else exercise
    title = settings.values.get("title", folder.resolve().name)
    return Course(
        title, [*exercises.values()], folder, include, settings.values.get("lessons", False)
    )


def _solution_file(folder: Path, name: str) -> Path:
    path = folder / SOLUTIONS / name
    if Path(name).is_absolute() or ".." in Path(name).parts or not path.is_file():
        raise InputError(f"There is no file {name} in {folder / SOLUTIONS}.")
    return path


def _read_exercise(table: _Table, folder: Path, seed: int) -> Exercise:
    with table.reading("file", is_required=True) as name:
        solution = CodeFile.read(_solution_file(folder, name))
        if Path(name).name != name:
            raise InputError(f"Put the file directly into {folder / SOLUTIONS}.")
        if stubs.cut_file(solution.path) == stubs.cut_file(solution.path, keep_solution=True):
            raise InputError(
                f"Nothing in {name} is marked, so students would get your solution. Put the lines "
                "# BEGIN SOLUTION and # END SOLUTION around what they are to write."
            )
    with table.reading("call", is_required=True) as call:
        call = inspect.cleandoc(call)
        used = [
            definition
            for language in sorted({cell.language for cell in solution.target.cells})
            for each in calls.names_in(call, language)
            if (definition := solution.defined.get((language, each))) and not definition.is_alias
        ]
        if not used:
            raise InputError(f"It uses no function or class that {name} defines.")
    exercise = Exercise(
        *(table.values.get("name", used[0].name), name, used[0].language, call, used[0].name),
        parameters=used[0].parameter_names,
        hidden=table.values.get("hidden", []),
        requires=table.values.get("requires", []),
        inputs=_read_assumptions(table, seed),
    )
    with table.reading("name"):
        if not exercise.name.strip() or "," in exercise.name:
            raise InputError("A name cannot be empty, or hold a comma.")
    with table.reading("task") as task:
        if (task is None) == ("inputs" not in table.values):
            raise InputError('Give either "task", to borrow its checks, or "inputs" of your own.')
        if task is not None:
            _check_known(task, tasks.names(exercise.language), "task")
            exercise = replace(exercise, task_name=task)
    if task is None:
        with table.reading("inputs") as inputs:
            examples = _examples(folder / inputs, exercise, solution)
            exercise = replace(exercise, examples=examples)
    with table.reading("call"):
        calls.check_names(call, exercise.language, exercise.task.variables, solution.code)
    with table.reading("data") as data:
        if data is not None:
            exercise = replace(exercise, sample=_sample(folder, data, table.values, exercise))
    return _with_points(table, exercise)


def _read_assumptions(table: _Table, seed: int) -> Inputs:
    with table.reading("features") as features:
        if features is not None and not 2 <= features <= 5000:
            raise InputError("It must be from 2 to 5000.")
    with table.reading("labels") as labels:
        if labels is not None and not 2 <= len(set(labels)) == len(labels):
            raise InputError("List two or more different labels.")
    return Inputs(seed, features=features or 0, labels=tuple(labels or ()))


def _with_points(table: _Table, exercise: Exercise) -> Exercise:
    abilities = [ability.name for ability in exercise.task.abilities]
    with table.reading("skip", []) as skip:
        optional = [each for each in exercise.with_default_points().points if each not in abilities]
        for name in skip:
            _check_known(name, optional, "optional check")
        weights = dict(exercise.with_default_points(skip).points)
        if not weights:
            raise InputError("That leaves no check.")
    with table.reading("hidden", []) as hidden:
        for name in hidden:
            _check_known(name, weights, "check")
    with table.reading("weights", {}) as given:
        for name, weight in given.items():
            _check_known(name, weights, "check")
            _check_positive(weight)
        weights |= given
    with table.reading("points", 10) as possible:
        _check_positive(possible)
        points = {
            name: round(possible * weights[name] / sum(weights.values()), 2) for name in weights
        }
        largest = max(points, key=lambda name: points[name])
        points[largest] += possible - sum(points.values())  # what rounding has left over
        if min(points.values()) < 0.005:
            raise InputError("That is too few to share among the checks.")
    return replace(exercise, points={name: total([each]) for name, each in points.items()})


def _check_positive(number: Any) -> None:
    _check_type(number, float)
    if not 0 < number < 1e6:
        raise InputError(f"It must be above 0 and below a million, not {number}.")


def _without_secrets(exercise: Exercise) -> Exercise:
    """Return the exercise with just its visible checks. `hidden` still names the others."""
    hidden = exercise.hidden
    points = {name: each for name, each in exercise.points.items() if name not in hidden}
    return replace(
        exercise,
        points=points,
        sample=exercise.sample if OWN_DATA in points else (),
        examples={name: each for name, each in exercise.examples.items() if name in points},
    )


def _sample(
    folder: Path, source: str, values: Mapping[str, Any], exercise: Exercise
) -> list[np.ndarray]:
    """Return some training rows of a data set, and their labels."""
    from knn_scratch import datasets  # slow to import, and seldom needed

    if not exercise.task.from_data:
        raise InputError("This kind of exercise cannot use a data set.")
    path = source if source in datasets.NAMES else folder / source
    dataset = datasets.load(path, **{"label": values["label"]} if "label" in values else {})
    data, labels = np.asarray(dataset.train_data), np.asarray(dataset.train_labels.tolist())
    if len(data) < SAMPLE_ROWS[0] or data.shape[1] < 2:
        raise InputError(f"It needs at least {SAMPLE_ROWS[0]} training rows and 2 features.")
    count = np.clip(SAMPLE_NUMBERS // data.shape[1], SAMPLE_ROWS[0], SAMPLE_ROWS[-1])
    rows = generator(exercise.inputs, "rows").permutation(len(data))[:count]
    if labels.dtype.kind not in "iuf" and "words as labels" not in (
        c.name for c in exercise.checks
    ):
        labels = np.unique(labels, return_inverse=True)[1]  # the task promises numbers
    sample = [data[rows], labels[rows]]
    if not replace(exercise, sample=sample).checks[-1].difficulties[0].cases(exercise.inputs):
        raise InputError("Nearly all its distances tie, so it cannot tell right from wrong.")
    return sample


def _examples(path: Path, exercise: Exercise, solution: CodeFile) -> dict[str, list[Any]]:
    """Run the instructor's solution on the inputs that each function in `path` yields."""
    examples: dict[str, list[Any]] = {}
    with Runner() as runner, runner.session(exercise.language) as session:
        for name, inputs in _inputs_in(path, exercise.inputs).items():
            sent = [encoded(variables, exercise.language) for variables in inputs]
            replies = session.call(solution.target, exercise.call, sent)
            for reply in replies:
                if reply.error or reply.value is None:
                    problem = f"{reply.error} {reply.place}".strip() or "It returns nothing."
                    raise InputError(f'Your solution fails on "{name}": {problem}')
            examples[name] = [
                {"variables": variables, "answer": reply.value}
                for variables, reply in zip(inputs, replies, strict=True)
            ]
    return examples


def _inputs_in(path: Path, drawn: Inputs) -> dict[str, list[dict[str, Any]]]:
    if path.suffix != ".py" or not path.is_file():
        raise InputError(f"There is no Python file {path}.")
    try:
        namespace = runpy.run_path(str(path), run_name="inputs")
        found = {
            name.replace("_", " "): list(
                islice(function(generator(drawn, name)), MOST_EXAMPLES + 1)
            )
            for name, function in namespace.items()
            if inspect.isfunction(function) and function.__module__ == "inputs" and name[0] != "_"
        }
    except Exception as error:  # the instructor's code can raise anything
        frames = traceback.extract_tb(error.__traceback__)
        lines = [f", line {frame.lineno}" for frame in frames if frame.filename == str(path)]
        raise InputError(f"{path}{''.join(lines[-1:])}: {type(error).__name__}: {error}") from error
    if not found:
        raise InputError(f"{path} defines no function; write one for each check.")
    every = [variables for inputs in found.values() for variables in inputs]
    for name, inputs in found.items():
        if not 1 <= len(inputs) <= MOST_EXAMPLES:
            raise InputError(f'"{name}" in {path} must yield from 1 to {MOST_EXAMPLES} inputs.')
        if not all(isinstance(each, dict) and each.keys() == every[0].keys() for each in inputs):
            raise InputError(f'"{name}" in {path} must yield dictionaries, all with the same keys.')
        try:
            check_storable(inputs)
        except TypeError as error:
            raise InputError(f'"{name}" in {path}: {error}; use arrays and lists.') from error
    return found
