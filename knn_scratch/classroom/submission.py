"""Find out which exercises a student has handed in, and where."""

import ast
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from knn_scratch.classroom import catalog, sources
from knn_scratch.classroom.exercise import Exercise
from knn_scratch.classroom.running import Target
from knn_scratch.errors import InputError

MOST_FILES = 500
_R_STUB = re.compile(r'\s*\{\s*stop\("Not written yet"\)\s*\}')


class Definition(NamedTuple):
    """Where a function is. `parameters` is None if only running the file would tell."""

    path: Path
    parameters: list[str] | None
    started: bool = True
    is_alias: bool = False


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


def find(paths: Sequence[Path], exercises: Sequence[Exercise]) -> Submission:
    """Look for `exercises` in `paths`. Each may import the files beside it."""
    submission = Submission()
    cells = {}
    for path in paths:
        try:
            cells[path] = sources.read(path)
        except (InputError, OSError) as error:
            submission.notes.append(str(error))
    found = [_exercises_in(path, cells[path], exercises) for path in cells]
    for exercise in exercises:
        places = sorted(
            (in_file[exercise] for in_file in found if exercise in in_file),
            key=lambda place: _rank(place, exercise),
        )
        if places:
            path, _, started, _ = places[0]
            target = Target(path.name, exercise.name, cells[path], path.resolve().parent)
            submission.targets[exercise] = target if started else None
            submission.notes += _doubts(exercise, places, cells)
        elif exercise.file in map(sources.original_name, cells):
            submission.notes.append(f"{exercise.file} has no function named {exercise.name}.")
    return submission


def _rank(place: Definition, exercise: Exercise) -> tuple[int, ...]:
    """Prefer a definition to an alias, work to a stub, its own file, and the top folder."""
    elsewhere = sources.original_name(place.path) != exercise.file
    is_copy = place.path.name != exercise.file
    return place.is_alias, not place.started, elsewhere, len(place.path.parts), is_copy


def _doubts(
    exercise: Exercise, places: list[Definition], cells: dict[Path, list[sources.Cell]]
) -> Iterator[str]:
    """Point out another version, unless it is the same or a helper in another exercise's file."""
    others = {each.file for each in catalog.EXERCISES.values()} - {exercise.file}
    taken = places[0].path
    for rival in (at.path for at in places[1:] if at.started and not at.is_alias):
        differs = [cell.text for cell in cells[rival]] != [cell.text for cell in cells[taken]]
        if differs and sources.original_name(rival) not in others:
            top = os.path.commonpath([taken, rival])
            one, other = (path.relative_to(top).as_posix() for path in (taken, rival))
            yield f"{exercise.name} was taken from {one}, but is in {other} too."


def _exercises_in(
    path: Path, cells: list[sources.Cell], exercises: Sequence[Exercise]
) -> dict[Exercise, Definition]:
    everything = [
        ((cell.language, name), definition)
        for cell in cells
        for name, definition in (_in_r if cell.language == "r" else _in_python)(path, cell)
    ]
    # The last definition counts, and `knn = something` only if there is none.
    defined = dict(sorted(everything, key=lambda pair: not pair[1].is_alias))
    found = {
        each: defined[key] for each in exercises if (key := (each.language, each.name)) in defined
    }
    # Beside a function that is surely an exercise, imports and namesakes are just its helpers.
    sure = {
        each: place
        for each, place in found.items()
        if sources.original_name(path) == each.file
        or place.parameters == list(each.parameters)
        or (each.name in ("knn", "my_knn") and not place.is_alias)
    }
    return sure or found


def _in_python(path: Path, cell: sources.Cell) -> Iterator[tuple[str, Definition]]:
    statements, broken = sources.parse(cell)
    for text, _ in broken:
        yield from ((name, Definition(path, None)) for name in sources.functions_named_in(text))
    for node in statements:  # the list grows
        match node:
            case ast.FunctionDef():
                body = node.body[1:] if ast.get_docstring(node) else node.body
                is_stub = len(body) == 1 and _raises_not_implemented(body[0])
                yield node.name, Definition(path, [a.arg for a in node.args.args], not is_stub)
            case ast.Assign([ast.Name(name)], ast.Lambda(arguments)):
                yield name, Definition(path, [a.arg for a in arguments.args])
            case ast.Assign([ast.Name(name)], ast.Name() | ast.Attribute() | ast.Call()):
                yield name, Definition(path, None, is_alias=True)
            case ast.ImportFrom(names=names):
                for alias in names:
                    yield alias.asname or alias.name, Definition(path, None, is_alias=True)
            case ast.If() | ast.Try() | ast.With():
                statements += node.body


def _raises_not_implemented(node: ast.stmt) -> bool:
    return isinstance(node, ast.Raise) and "NotImplementedError" in ast.unparse(node)


def _in_r(path: Path, cell: sources.Cell) -> Iterator[tuple[str, Definition]]:
    header = r"^[ \t]*([\w.]+)\s*(?:<<?-|=)\s*(?:function|\\)\s*\(([^)]*)\)"
    code = re.sub(r"#.*", "", cell.text)
    for found in re.finditer(header, code, re.MULTILINE):
        before = code[: found.start()]
        if found[0][0].isspace() and before.count("{") > before.count("}"):
            continue  # a helper inside another function
        parameters = [each.split("=")[0].strip() for each in found[2].split(",")]
        yield found[1], Definition(path, parameters, not _R_STUB.match(code, found.end()))
