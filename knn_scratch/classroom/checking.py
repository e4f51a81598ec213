"""`check()`: one student's function, file or folder."""

from collections.abc import Callable, Collection
from os import PathLike
from pathlib import Path
from typing import Any

from knn_scratch.classroom import catalog, sources, submission
from knn_scratch.classroom.checker import check_submission
from knn_scratch.classroom.results import Report
from knn_scratch.classroom.running import Limits, Target, parcel
from knn_scratch.classroom.submission import Submission
from knn_scratch.errors import InputError


def check(
    work: Callable[..., Any] | str | PathLike[str],
    only: str | Collection[str] = (),
    skip: Collection[str] = (),
    limits: Limits = Limits(),  # noqa: B008 (it is immutable)
) -> Report:
    """Check a function, or the exercises in a script, a notebook or a folder.

    A function is checked as the exercise of its name, or as the one that `only` names.
    """
    names = [only] if isinstance(only, str) else list(only)
    if callable(work):
        (exercise,) = catalog.select(names[:1] or [_name_of(work)])
        if exercise.language == "r":
            raise InputError(f"{exercise.name} is an exercise in R; give the path of its file.")
        target = Target("your function", exercise.name, pickled=parcel.pack(work))
        return check_submission(Submission({exercise: target}), [exercise], limits)
    exercises = catalog.select(names, skip)
    paths = _files_of(work)
    found = submission.find(paths, exercises)
    if not found.targets:
        wanted = ", ".join(exercise.name for exercise in exercises)
        problem = f"{work} defines none of the exercises' functions; name yours one of {wanted}."
        raise InputError(" ".join(found.notes) or problem)
    # An exercise whose file is here counts, even if its function has been lost.
    files = set(map(sources.original_name, paths))
    due = [each for each in exercises if names or each in found.targets or each.file in files]
    return check_submission(found, due, limits)


def _files_of(place: str | PathLike[str]) -> list[Path]:
    if not isinstance(place, str | PathLike):
        raise InputError("Give the function itself, as in check(knn), or the path of a file.")
    path = Path(place).expanduser()
    if not path.exists():
        raise InputError(f"There is no file or folder {path}.")
    return submission.files_below(path) if path.is_dir() else [path]


def _name_of(function: Callable[..., Any]) -> str:
    name = getattr(function, "__name__", "This")
    if name not in catalog.EXERCISES:
        raise InputError(
            f'{name} is not the name of an exercise. Say which it is, as in check(f, "knn"); '
            f"choose among {', '.join(catalog.EXERCISES)}."
        )
    return name
