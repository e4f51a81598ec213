"""Write the folder that students get, or the solutions that instructors do."""

import ast
import base64
import json
import re
import shutil
import tempfile
import textwrap
import zlib
from collections.abc import Iterator, Sequence
from os import PathLike
from pathlib import Path

from knn_scratch import files
from knn_scratch.classroom import lessons, sources, stubs, submission
from knn_scratch.classroom.checker import check_submission
from knn_scratch.classroom.course import SETTINGS, SOLUTIONS, load_course
from knn_scratch.classroom.exercise import Course, Exercise
from knn_scratch.classroom.results import Report
from knn_scratch.classroom.running import Limits, Runner
from knn_scratch.errors import InputError

COURSE_FILE = "knn-course.json"  # tells `knn check` what the exercises of a handout are
NOTEBOOK = "exercises.ipynb"
_CARRIED_COURSE = re.compile(r'check_against\(\s*"(knn-course:[\w+/=]*)"')


def write_handout(
    folder: str | PathLike[str],
    solutions: bool = False,
    course: str | PathLike[str] | None = None,
    as_notebook: bool = False,
    kit: str | None = None,
) -> None:
    """Create `folder`, which must be new or empty, for `course` or else for the kit's own.

    Notebooks install the kit from `kit` where it is missing.
    """
    with files.creating(folder) as draft:
        setup_cell = lessons.setup_cell(kit)
        public = load_course(course, for_students=True)
        if public.folder is None:
            raise InputError(
                f"{course} holds no solutions to cut stubs from; give the course folder."
            )
        if course is not None:  # the kit's own course has its tests
            verify(load_course(course))
            verify(public, with_stubs=False)
        _write_code(public, draft, solutions)
        (draft / COURSE_FILE).write_text(public.as_text(), "utf-8")
        if as_notebook:
            _join_into_notebook(public, draft, setup_cell)
        own_lessons = public.folder / submission.LESSONS
        if public.has_lessons and not solutions:
            lessons.write_lessons(
                draft / submission.LESSONS, kit, own_lessons if own_lessons.is_dir() else None
            )


def verify(
    course: Course,
    exercises: Sequence[Exercise] = (),
    with_stubs: bool = True,
    limits: Limits | None = None,
) -> None:
    """Raise InputError unless the solutions earn all points, and the stubs do not."""
    if course.folder is None:  # it was verified when it was written as text
        return
    exercises = exercises or course.exercises
    with (
        tempfile.TemporaryDirectory(prefix="knn-") as scratch,
        Runner(limits or Limits()) as runner,
    ):

        def report_on(solutions: bool) -> Report:
            _write_code(course, folder := Path(scratch, str(solutions)), solutions)
            found = submission.find(submission.files_below(folder), course.exercises)
            return check_submission(found, exercises, runner)

        solved = report_on(solutions=True).exercises
        unsolved = report_on(solutions=False).exercises if with_stubs else ()
    for exercise, result in zip(exercises, solved, strict=True):
        if not result.passed:
            problem = "cannot be checked here" if result.status == "not checked" else "loses points"
            raise InputError(
                f"{_place(course, exercise)}: Your solution {problem}. Fix it, or the keys "
                f'"call", "task" or "skip".\n' + "\n".join(result.lines())
            )
    for exercise, result in zip(exercises, unsolved, strict=False):
        if result.status == "not found":
            raise InputError(
                f"{_place(course, exercise)}: All of {exercise.defines} is cut out, so students "
                "would not see its name. Put the marks inside it."
            )
        if result.score:
            raise InputError(
                f"{_place(course, exercise)}: The stub already earns {result.score} points. "
                f"Mark the solution in {exercise.defines} with # BEGIN SOLUTION and # END SOLUTION."
            )


def _place(course: Course, exercise: Exercise) -> str:
    number = course.exercises.index(exercise) + 1
    return f'{Path(course.folder or "", SETTINGS)}, exercise {number}, key "file" ({exercise.file})'


def _write_code(course: Course, folder: Path, solutions: bool) -> None:
    """Write only the files that course.toml names: any other might give an answer away."""
    for name in dict.fromkeys([*(each.file for each in course.exercises), *course.include]):
        source, copy = Path(course.folder or "", SOLUTIONS, name), folder / name
        copy.parent.mkdir(parents=True, exist_ok=True)
        if source.suffix.lower() in (*sources.SUFFIXES, ".md"):
            copy.write_text(stubs.cut_file(source, solutions), "utf-8")
        else:
            shutil.copyfile(source, copy)


def _join_into_notebook(course: Course, folder: Path, setup_cell: str) -> None:
    """Replace the exercises' Python files in `folder` with one notebook. Those in R stay."""
    names = list(dict.fromkeys(e.file for e in course.exercises if e.language == "python"))
    if not names:
        raise InputError("This course has no exercise in Python, so it cannot be a notebook.")
    packed = base64.b64encode(zlib.compress(course.as_text().encode())).decode()
    cells = [
        ("code", setup_cell),
        ("markdown", f"# {course.title}\n\nWrite each function, run its cell, and then its check."),
        (
            "code",
            "# Run this cell too. Its long text describes the checks; leave it as it is.\n"
            "from knn_scratch.classroom import check_against\n\n"
            f'check = check_against("knn-course:{packed}")',
        ),
    ]
    for name in names:
        cells += _cells_of(folder / name, [Path(each).stem for each in names])
        defined = dict.fromkeys(each.defines for each in course.exercises if each.file == name)
        cells += [("code", f"check({each})") for each in defined]
        (folder / name).unlink()
    (folder / NOTEBOOK).write_text(lessons.notebook_text(cells), "utf-8")


def _cells_of(path: Path, modules: list[str]) -> Iterator[tuple[str, str]]:
    """Yield the kind and text of each cell. A script's docstring becomes a text cell."""
    # In one notebook, the other exercises need no import.
    own_import = re.compile(rf"(?m)^from ({'|'.join(map(re.escape, modules))}) import [^(\n]*\n?")
    text = path.read_text("utf-8")
    if path.suffix.lower() == ".ipynb":
        for cell in json.loads(text)["cells"]:
            yield cell["cell_type"], own_import.sub("", cell["source"])
        return
    for cell in sources.read(path):
        code = cell.text
        match sources.parse(cell)[0]:
            case [ast.Expr(ast.Constant(str(docstring))) as first, *_]:
                heading, _, statement = docstring.strip().partition("\n")
                statement = re.sub(r"(?m)^.*knn check .*$", "", statement).strip("\n")
                yield (
                    "markdown",
                    f"## {heading.rstrip('.')}\n\n```text\n{textwrap.dedent(statement)}\n```",
                )
                code = "\n".join(code.split("\n")[first.end_lineno :])
        yield "code", own_import.sub("", code).strip()


def unpacked(text: str) -> Course:
    """Return the course that a notebook handout carries."""
    try:
        content = zlib.decompress(base64.b64decode(text.removeprefix("knn-course:"))).decode()
    except (ValueError, zlib.error):
        content = ""
    return Course.from_text(content, "The long text at the top of the notebook")


def course_around(place: Path) -> Course | None:
    """Return the course of the handout that a file or folder belongs to, if there is one."""
    if place.suffix.lower() in (".ipynb", ".py") and place.is_file():
        for cell in sources.read(place):
            if carried := _CARRIED_COURSE.search(cell.text):
                return unpacked(carried[1])
    folders = [place.resolve(), *place.resolve().parents][: 3 + place.is_file()]
    paths = (folder / COURSE_FILE for folder in folders)
    return next((load_course(path) for path in paths if path.is_file()), None)
