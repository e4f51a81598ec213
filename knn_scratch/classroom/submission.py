"""Find out which exercises a student has handed in, and where."""

import ast
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from knn_scratch.classroom import sources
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


def code_files(folder: Path) -> list[Path]:
    """Return the scripts and notebooks below `folder`, but no hidden files or installed ones."""
    found: list[Path] = []
    for parent, folders, files in os.walk(folder):
        is_environment = "pyvenv.cfg" in files or "conda-meta" in folders
        folders[:] = [] if is_environment else sorted(filter(is_visible, folders))
        paths = (Path(parent, name) for name in sorted(filter(is_visible, files)))
        found += [path for path in paths if path.suffix.lower() in sources.SUFFIXES]
        if len(found) > MOST_FILES:
            raise InputError(f"{folder} has over {MOST_FILES} code files; give a smaller folder.")
    return found


def is_visible(name: str) -> bool:
    """Return whether a name is a person's, not a tool's such as .git or __MACOSX."""
    return not name.startswith((".", "__"))


def find(
    paths: Sequence[Path], exercises: Sequence[Exercise], alone: Sequence[Path] = ()
) -> Submission:
    """Look for `exercises` in `paths`. Each may import the files beside it, unless in `alone`."""
    submission = Submission()
    cells = {}
    for path in paths:
        try:
            cells[path] = sources.read(path)
        except (InputError, OSError) as error:
            submission.notes.append(str(error))
    found = [_exercises_in(path, cells[path], exercises) for path in cells]
    for exercise in exercises:
        # Prefer real work to a stub, a definition to an alias, and the exercise's own file.
        places = sorted(
            (in_file[exercise] for in_file in found if exercise in in_file),
            key=lambda at: (at.is_alias, not at.started, at.path.name != exercise.file),
        )
        if places:
            path, _, started, _ = places[0]
            folder = None if path in alone else path.resolve().parent
            target = Target(path.name, exercise.name, cells[path], folder)
            submission.targets[exercise] = target if started else None
            rivals = [at.path for at in places[1:] if at.started and not at.is_alias]
            if rivals and path.name != exercise.file:
                submission.notes.append(
                    f"{exercise.name} was taken from {path.name}, but is in {rivals[0].name} too."
                )
    return submission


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
        if path.name == each.file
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
