"""Tell from the names in a download whose each file is, and which attempt it belongs to.

Learning platforms put the student's name or number in front of each file's own name:

    Canvas       doejo_LATE_4410_70211_vote.py, or anon_k4Tz9_70211_vote.py
    Moodle       Jo Doe_44_assignsubmission_file/vote.py
    Blackboard   Homework 3_jdoe_attempt_2027-01-04-10-00-00_vote.py
    Brightspace  50123-8800 - Jo Doe - Jan 4, 2027 1000 AM/vote.py

Any other file or folder is named after its student.
"""

import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

import dateutil.parser

from knn_scratch.errors import InputError

CANVAS, MOODLE, BLACKBOARD, BRIGHTSPACE = "Canvas", "Moodle", "Blackboard", "Brightspace"

_NAMES = {
    BLACKBOARD: r"(?P<id>.+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?:_(?P<file>.+)|\.txt)?",
    MOODLE: r"(?P<name>.+?)(?:_(?P<id>\d+))?_assignsubmission_[a-z]+_?(?P<file>.*)",
    BRIGHTSPACE: (
        r"(?P<id>\d+)-\d+ - (?P<name>.+?) ?- "
        r"(?P<time>(?:(?!- ).)*\b20\d\d\b(?:(?! - ).)*)(?: - (?P<file>.+))?"
    ),
    CANVAS: (
        r"(?:(?P<name>[^ .]*?)_)??(?P<late>(?:LATE|late)_)?(?P<id>anon_[^\W_]{5}|\d+)_"
        r"(?:\d+_(?P<file>.+)|text\.html|link\.html)"
    ),
}


class Upload(NamedTuple):
    """A file or folder of the download. `name` is what the student called it, if that is known."""

    path: Path
    name: str
    time: str = ""  # of its attempt, as the platform wrote it


@dataclass
class Student:
    """One row of the gradebook. `name` differs from all others, as `Jo Doe_44` does."""

    name: str
    platform: str = ""
    ids: list[str] = field(default_factory=list)  # the platform's, most likely first
    full_name: str = ""
    late: bool = False
    handed_in: datetime | None = None  # the last attempt
    attempts: list[list[Upload]] = field(default_factory=list)  # the last one first


def students_in(
    entries: Sequence[Path], are_rivals: Callable[[list[list[Upload]]], bool]
) -> list[Student]:
    """Group the files and folders of a download by student, in the order of their names.

    `are_rivals` says whether two of some groups of files hold the same exercise.
    """
    students = _group(entries, list(_NAMES))
    if _only_resemble_canvas([each for each in students if each.platform == CANVAS], are_rivals):
        students = _group(entries, [platform for platform in _NAMES if platform != CANVAS])
    _find_usernames([student for student in students if student.platform == BLACKBOARD])
    if any(student.platform == BRIGHTSPACE for student in students):
        students = [student for student in students if student.name != "index"]  # index.html
    return sorted(students, key=lambda student: (student.name.casefold(), student.name))


def _only_resemble_canvas(
    students: Sequence[Student], are_rivals: Callable[[list[list[Upload]]], bool]
) -> bool:
    """Tell names such as hw_1_20270042_ada.py and ada_2027_01_04.py from Canvas's.

    Read as Canvas's, they give one number to many students, or all the work to one student.
    """
    numbers = {student.ids[0] for student in students}
    if len(numbers) < len(students):
        return True
    if len({student.full_name for student in students} - {""}) != 1:
        return False
    return any(
        len(student.ids[0]) == 1 or are_rivals([[upload] for upload in student.attempts[0]])
        for student in students
    )


def assignment_title(students: Sequence[Student]) -> str:
    """Return the name of the assignment, if the download tells it."""
    titles = {each.name.rpartition("_")[0] for each in students if each.platform == BLACKBOARD}
    return min(titles, key=len, default="")


def _group(entries: Sequence[Path], platforms: Sequence[str]) -> list[Student]:
    students: dict[str, Student] = {}
    uploads: dict[str, list[Upload]] = {}
    for entry in sorted(entries):
        owner, upload = _read_name(entry, platforms)
        students.setdefault(owner.name, owner).late |= owner.late
        uploads.setdefault(owner.name, []).append(upload)
    for name, student in students.items():
        _sort_attempts(student, uploads[name])
    return list(students.values())


def _read_name(entry: Path, platforms: Sequence[str]) -> tuple[Student, Upload]:
    """Return whose file or folder this is, and what they called it."""
    text = unicodedata.normalize("NFC", entry.name)  # macOS stores an accent as its own character
    for platform in platforms:
        if not (match := re.fullmatch(_NAMES[platform], text)):
            continue
        parts = match.groupdict(default="")
        full_name, number = parts.get("name", ""), parts["id"]
        if platform == CANVAS and (entry.is_dir() or not (full_name or "anon" in number)):
            continue
        name = "_".join(filter(None, [full_name, number]))
        student = Student(name, platform, [number], full_name, late=bool(parts.get("late")))
        own_name = parts["file"] if parts["file"].strip(".") else "" if entry.is_dir() else text
        return student, Upload(entry, own_name, parts.get("time", ""))
    name = text if entry.is_dir() else Path(text).stem
    return Student(name, full_name=name), Upload(entry, "" if entry.is_dir() else text)


def _sort_attempts(student: Student, uploads: list[Upload]) -> None:
    times = {upload.time: read_time(upload.time) for upload in uploads}
    known = {text: time for text, time in times.items() if time}
    if len(times) > 1 and (unknown := times.keys() - known.keys() - {""}):
        raise InputError(
            f"It is not clear which attempt of {student.name} is the last, because the date "
            f"{min(unknown)!r} cannot be read. Download the submissions with the platform's "
            "language set to English, or keep only each student's last attempt."
        )
    student.handed_in = max(known.values(), default=None)
    for text in sorted(times, key=lambda text: known.get(text, datetime.max), reverse=True):
        student.attempts.append([upload for upload in uploads if upload.time == text])


def read_time(text: str) -> datetime | None:
    """Return the time in a file's name, or None if it could be read in more than one way.

    >>> for text in ["2027-01-04-22-05-00", "Jan 4, 2027 1005 PM", "4 January 2027 22_05"]:
    ...     print(read_time(text))
    2027-01-04 22:05:00
    2027-01-04 22:05:00
    2027-01-04 22:05:00
    >>> read_time("04-01-2027 2205") is None
    True
    """
    if not re.match(r"\d{4}-|.*[A-Za-z]{3}", text):  # the day and the month could be either
        return None
    text = re.sub(r"^(\d{4}-\d\d-\d\d)-(\d\d)-(\d\d)-(\d\d)$", r"\1 \2:\3:\4", text)
    text = re.sub(r"\s(\d\d?)[_:.]?(\d\d)(\s*[AP]M)?$", r" \1:\2\3", text, flags=re.IGNORECASE)
    try:
        time: datetime = dateutil.parser.parse(text, ignoretz=True)
    except (ValueError, OverflowError):
        return None
    return time


def _find_usernames(students: Sequence[Student]) -> None:
    """Split Blackboard's TITLE_USERNAME, although both parts may hold underscores.

    The title is the same for all, so it ends within the beginning that all names share.
    """
    words = [student.name.split("_") for student in students]
    shared = list(takewhile(lambda same: len(set(same)) == 1, zip(*words, strict=False)))
    for student, own in zip(students, words, strict=True):
        title_lengths = range(1, min(len(shared) + 1, len(own)))
        student.ids = ["_".join(own[length:]) for length in title_lengths]
