"""Find out which exercises a student has handed in, and where."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from knn_scratch.classroom import definitions, sources
from knn_scratch.classroom.definitions import Definition
from knn_scratch.classroom.exercise import Exercise
from knn_scratch.classroom.running import Target
from knn_scratch.errors import InputError

MOST_FILES = 500
LESSONS = "lessons"  # a folder of the course, and of its handout


class CodeFile(NamedTuple):
    """A script or notebook that has been read."""

    path: Path
    target: Target
    defined: dict[tuple[str, str], Definition]  # by language and name

    @classmethod
    def read(cls, path: Path) -> "CodeFile":
        """Read a file, which may import those beside it."""
        cells = sources.read(path)
        return cls(
            path, Target(path.name, cells, path.resolve().parent), definitions.in_cells(cells)
        )

    @property
    def code(self) -> str:
        """All the code in the file."""
        return "\n".join(cell.text for cell in self.target.cells)

    def syntax_notes(self) -> list[str]:
        """Point out a script's first syntax error, even outside the code that is checked."""
        cells = self.target.cells if self.path.suffix.lower() == ".py" else ()
        errors = [error for cell in cells for _, error in sources.parse(cell)[1]]
        return [
            f"Python cannot run {self.path.name} as a whole: line {error.lineno}, {error.msg}."
            for error in errors[:1]
        ]


@dataclass
class Submission:
    """The code for each exercise that was found, or None for an untouched stub."""

    targets: dict[Exercise, Target | None] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def files_below(folder: Path, suffixes: Sequence[str] = sources.SUFFIXES) -> list[Path]:
    """Return the scripts and notebooks at or below a path, but no hidden or installed ones."""
    found = [folder] if folder.is_file() and folder.suffix.lower() in suffixes else []
    for parent, folders, files in os.walk(folder):
        is_environment = "pyvenv.cfg" in files or "conda-meta" in folders
        folders[:] = [] if is_environment else sorted(filter(is_visible, folders))
        paths = (Path(parent, name) for name in sorted(filter(is_visible, files)))
        found += [path for path in paths if path.suffix.lower() in suffixes]
        if len(found) > MOST_FILES:
            raise InputError(f"{folder} has over {MOST_FILES} code files; give a smaller folder.")
    return found


def is_visible(name: str) -> bool:
    """Return whether a name is a person's, not a tool's such as .git or __MACOSX."""
    return not name.startswith((".", "__"))


def read_all(paths: Sequence[Path], notes: list[str]) -> list[CodeFile]:
    """Read the files that can be read, and add a note on each of the others."""
    files = []
    for path in paths:
        try:
            files.append(CodeFile.read(path))
        except (InputError, OSError) as error:
            notes.append(str(error))
    return files


def find(paths: Sequence[Path], exercises: Sequence[Exercise]) -> Submission:
    """Look for `exercises` in `paths`."""
    submission = Submission()
    files = read_all(_without_lessons(paths), submission.notes)
    found = [(file, _exercises_in(file, exercises)) for file in files]
    for exercise in exercises:
        places = [(file, in_file[exercise]) for file, in_file in found if exercise in in_file]
        if places:
            places.sort(key=lambda place: _rank(place[0], place[1], exercise))
            file, definition = places[0]
            submission.targets[exercise] = file.target if definition.is_started else None
            submission.notes += [*_doubts(exercise, places, exercises), *file.syntax_notes()]
        elif any(sources.original_name(file.path) == exercise.file for file in files):
            submission.notes.append(f"{exercise.file} does not define {exercise.defines}.")
    submission.notes = list(dict.fromkeys(submission.notes))
    return submission


def _without_lessons(paths: Sequence[Path]) -> list[Path]:
    """Leave out a handout's lessons, whose worked examples are not the student's work."""
    top = os.path.commonpath([path.parent for path in paths] or [Path()])
    return [path for path in paths if LESSONS not in path.parent.relative_to(top).parts]


def has_stub_parameters(definition: Definition, exercise: Exercise) -> bool:
    """Return whether a definition starts with the parameters of the exercise's stub."""
    leading = definition.parameter_names[: len(exercise.parameters)]
    return definition.parameters is not None and leading == list(exercise.parameters)


def _rank(file: CodeFile, definition: Definition, exercise: Exercise) -> tuple[int, ...]:
    """Prefer a definition to an alias, work to a stub, its own file, and the top folder."""
    elsewhere = sources.original_name(file.path) != exercise.file
    is_copy = file.path.name != exercise.file
    return definition.is_alias, not definition.is_started, elsewhere, len(file.path.parts), is_copy


def _doubts(
    exercise: Exercise, places: list[tuple[CodeFile, Definition]], exercises: Sequence[Exercise]
) -> Iterator[str]:
    """Point out another version, unless it is the same or a helper in another exercise's file."""
    (taken, definition), *rivals = places
    name = exercise.defines
    if definition.has_stub_below:
        yield f"{taken.path.name} still has the stub of {name} below the work; it was passed over."
    other_files = {each.file for each in exercises} - {exercise.file}
    for file, rival in rivals:
        is_other_version = rival.is_started and not rival.is_alias and file.code != taken.code
        if is_other_version and sources.original_name(file.path) not in other_files:
            top = os.path.commonpath([taken.path, file.path])
            one, other = (each.path.relative_to(top).as_posix() for each in (taken, file))
            yield f"{name} was taken from {one}, but is in {other} too."


def _exercises_in(file: CodeFile, exercises: Sequence[Exercise]) -> dict[Exercise, Definition]:
    found = {
        each: file.defined[key]
        for each in exercises
        if (key := (each.language, each.defines)) in file.defined
    }
    sure = {
        each: definition
        for each, definition in found.items()
        if sources.original_name(file.path) == each.file
        or has_stub_parameters(definition, each)
        or (each.task_name.startswith("label") and not definition.is_alias)  # a whole classifier
    }
    # Beside the one exercise that a file is about, imports and namesakes are just its helpers.
    if len({each.file for each in sure}) > 1:
        return {each: found[each] for each in found if each in sure or not found[each].is_alias}
    return sure or found
