"""Sort a download of submissions by student, and put each one's code back as they had it."""

import re
import shutil
import zipfile
from collections.abc import Sequence
from pathlib import Path

from knn_scratch.classroom import sources
from knn_scratch.classroom.submission import MOST_FILES, files_below, is_visible
from knn_scratch.errors import InputError

LARGEST_ZIP = 4 * sources.LARGEST_FILE  # counting only its code files, unpacked
# What learning platforms put in front of a file's name. The group names the student.
_CANVAS = r"([^_ ]+(?:_LATE|_late)?_\d+)_\d{5,}_"
_PREFIXES = (
    r"(.+)_attempt_\d{4}(?:-\d\d){5}_?",  # Blackboard
    r"(.+_\d+)_assignsubmission_[a-z]+_?",  # Moodle
    _CANVAS,
)


def by_student(entries: Sequence[Path]) -> dict[str, list[Path]]:
    """Group the files and folders of a class by whose they are."""
    # Names such as hw_1_20270042_ada.py look like Canvas's, but would all have one owner.
    owners = {found[1] for entry in entries if (found := re.match(_CANVAS, entry.name))}
    prefixes = [prefix for prefix in _PREFIXES if prefix != _CANVAS or len(owners) > 1]
    students: dict[str, list[Path]] = {}
    for entry in entries:
        students.setdefault(owner_and_name(entry, prefixes)[0], []).append(entry)
    return students


def owner_and_name(entry: Path, prefixes: Sequence[str] = _PREFIXES) -> tuple[str, str]:
    """Return whose file or folder this is, and what they called it.

    >>> owner_and_name(Path("lovelaceada_1234_99871_ex04_knn.py"))
    ('lovelaceada_1234', 'ex04_knn.py')
    >>> owner_and_name(Path("ada.py"))
    ('ada', 'ada.py')
    """
    for prefix in prefixes:
        if found := re.match(prefix, entry.name):
            name = entry.name[found.end() :]
            return found[1], name if name.strip(".") else entry.name
    return entry.name if entry.is_dir() else entry.stem, entry.name


def gather(entries: Sequence[Path], home: Path) -> list[str]:
    """Copy the code in one student's files, folders and zip files to `home`. Return any trouble."""
    notes = []
    for entry in reversed(entries):  # of two attempts, the later one keeps the name
        place = home / owner_and_name(entry)[1]
        place = home / entry.name / place.name if place.exists() else place
        for path in files_below(entry, (*sources.SUFFIXES, ".zip")):
            copy = place / path.relative_to(entry)
            try:
                copy.parent.mkdir(parents=True, exist_ok=True)
                (_unpack if path.suffix.lower() == ".zip" else shutil.copyfile)(path, copy)
            except InputError as error:
                notes.append(str(error))
            except Exception:  # zipfile has many ways to say that a file is damaged or locked
                notes.append(f"{path.name} cannot be opened.")
    return notes


def _unpack(path: Path, folder: Path) -> None:
    with zipfile.ZipFile(path) as archive:
        for member in archive.infolist():
            member.filename = member.filename.replace("\\", "/")  # as old Windows tools write it
        code = [member for member in archive.infolist() if _is_own_code(Path(member.filename))]
        if len(code) > MOST_FILES or sum(member.file_size for member in code) > LARGEST_ZIP:
            raise InputError(f"{path.name} holds too much code; unpack just the exercises.")
        archive.extractall(folder, code)


def _is_own_code(path: Path) -> bool:
    is_own = all(map(is_visible, path.parts)) and "site-packages" not in path.parts
    return is_own and path.suffix.lower() in sources.SUFFIXES
