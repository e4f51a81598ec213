"""List the students in a download, and put each one's code back as they had it."""

import errno
import shutil
import zipfile
from collections.abc import Collection, Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from knn_scratch.classroom import sources, submission
from knn_scratch.classroom.exercise import Exercise
from knn_scratch.classroom.grading import downloads
from knn_scratch.classroom.grading.downloads import Student, Upload
from knn_scratch.classroom.submission import MOST_FILES, Submission, files_below, is_visible
from knn_scratch.errors import InputError

LARGEST_ZIP = 4 * sources.LARGEST_FILE  # a student's, counting only its code files, unpacked
LARGEST_DOWNLOAD = 20 * 2**30  # unpacked
_NOT_WORK = ("thumbs.db", "desktop.ini", "submission_metadata.yml")
# These errors are about the grader's computer. They must not cost a student points.
_NOT_THE_STUDENTS_FAULT = (errno.ENOSPC, errno.EDQUOT, errno.EACCES, errno.EIO, errno.EMFILE)


def list_students(
    download: Path, exercises: Sequence[Exercise], scratch: Path, leave_out: Collection[Path] = ()
) -> list[Student]:
    """Return everyone who has work in a folder or zip file. A zip is unpacked into `scratch`."""
    are_rivals = partial(_are_rivals, exercises, scratch)
    folder = download if download.is_dir() else _unpack_download(download, scratch / "download")
    entries = _entries(folder, leave_out)
    for entry in entries:
        if any(entry.name == exercise.file for exercise in exercises):
            raise InputError(
                f"{download} holds {entry.name}, so it is one student's folder. "
                "Give the folder that holds all the students, or use knn check."
            )
    uploads = []
    attempts_in = {}
    for entry in entries:
        inside = _entries(entry, leave_out) if entry.is_dir() else []
        owners = downloads.students_in(inside, are_rivals)
        is_download = sum(bool(owner.platform) for owner in owners) > len(owners) / 2
        is_all = len(entries) == 1
        # A folder may hold a section's download, or the whole class if that was zipped.
        may_hold_many = is_download or (is_all and download.is_file())
        holds_many = may_hold_many and are_rivals([owner.attempts[0] for owner in owners])
        uploads += inside if holds_many or (is_download and is_all) else [entry]
        if is_download and len(owners) == 1:  # one student's files, sorted into a folder
            attempts_in[entry] = owners[0].attempts
    students = downloads.students_in(uploads, are_rivals)
    for student in students:
        if not student.platform and len(student.attempts[0]) == 1:
            student.attempts = attempts_in.get(student.attempts[0][0].path, student.attempts)
    return students


def _are_rivals(exercises: Sequence[Exercise], scratch: Path, groups: list[list[Upload]]) -> bool:
    """Return whether two groups of files hold the same exercise, as two students' work does."""
    seen: set[Exercise] = set()
    for group in groups:
        with TemporaryDirectory(dir=scratch) as home:
            held = read_work([group], exercises, Path(home)).targets.keys()
        if seen & held:
            return True
        seen |= held
    return False


def _entries(folder: Path, leave_out: Collection[Path]) -> list[Path]:
    left_out = {path.resolve() for path in leave_out}
    return [
        path
        for path in folder.iterdir()
        if is_visible(path.name)
        and path.name.lower() not in _NOT_WORK
        and path.resolve() not in left_out
        and not _is_earlier_result(path)
    ]


def _is_earlier_result(path: Path) -> bool:
    """Return whether this is a folder that grading wrote. A student's folder holds code."""
    written = ("grades.csv", "grades.json", "summary.txt", "feedback")
    return all((path / name).exists() for name in written) and not files_below(path)


def _unpack_download(path: Path, folder: Path) -> Path:
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > LARGEST_DOWNLOAD:
                raise InputError(f"{path} holds over {LARGEST_DOWNLOAD >> 30} GB; unpack it first.")
            folder.mkdir()
            archive.extractall(folder, _members(archive))
    except (InputError, OSError):
        raise
    except Exception as error:  # zipfile has many ways to say that a file is damaged or locked
        raise InputError(
            f"{path} is neither a folder nor a readable zip file; download the submissions again."
        ) from error
    return folder


def read_work(
    attempts: Sequence[Sequence[Upload]], exercises: Sequence[Exercise], home: Path
) -> Submission:
    """Copy one student's code to `home`, and find the exercises. What cannot be read is noted.

    The last attempt, which comes first, counts. An earlier attempt only adds the files that were
    not replaced, since students often hand in a forgotten file alone.
    """
    work = home / "work"
    try:
        notes = _copy_code(attempts[0], work)
        # If the last attempt cannot be read, there is no telling which files it replaces.
        if len(attempts) > 1 and not notes and all(map(_is_readable, files_below(work))):
            for number, attempt in enumerate(attempts[1:]):
                _copy_code(attempt, home / str(number))
                notes += _add_unreplaced(home / str(number), work, exercises)
        found = submission.find(files_below(work), exercises)
    except InputError as error:
        return Submission(notes=[str(error).replace(str(work), "The submission")])
    found.notes += notes
    if not found.targets and not found.notes:
        names = ", ".join(upload.name or upload.path.name for upload in attempts[0])
        found.notes.append(f"No exercise was found in {names}; check the files and functions.")
    return found


def _is_readable(path: Path) -> bool:
    try:
        sources.read(path)
    except InputError:
        return False
    return True


def _add_unreplaced(earlier: Path, work: Path, exercises: Sequence[Exercise]) -> list[str]:
    """Move to `work` each earlier file that shares neither its name nor an exercise with it."""
    later_names = {sources.original_name(path).casefold() for path in files_below(work)}
    later_exercises = submission.find(files_below(work), exercises).targets.keys()
    notes = []
    for path in files_below(earlier):
        held = submission.find([path], exercises).targets.keys()
        if sources.original_name(path).casefold() in later_names or held & later_exercises:
            continue
        place = work / path.relative_to(earlier)
        place.parent.mkdir(parents=True, exist_ok=True)
        path.rename(place)
        if held:
            notes.append(f"{path.name} is from an earlier attempt; no later one replaces it.")
    return notes


def _copy_code(uploads: Sequence[Upload], folder: Path) -> list[str]:
    """Copy the code in some files, folders and zip files to `folder`. Return any trouble."""
    notes = []
    for upload in uploads:
        place = folder / upload.name
        if upload.name and place.exists():  # a second file of the same name
            place = folder / upload.path.name / upload.name
        for path in files_below(upload.path, (*sources.SUFFIXES, ".zip")):
            copy = place / path.relative_to(upload.path)
            try:
                copy.parent.mkdir(parents=True, exist_ok=True)
                if path.suffix.lower() == ".zip":
                    _unpack_code(path, copy)
                else:
                    shutil.copyfile(path, copy)
            except InputError as error:
                notes.append(str(error))
            except Exception as error:  # zipfile has many ways to say that a file is damaged
                if isinstance(error, OSError) and error.errno in _NOT_THE_STUDENTS_FAULT:
                    raise
                notes.append(f"{copy.name} cannot be opened.")
    return notes


def _unpack_code(path: Path, folder: Path) -> None:
    with zipfile.ZipFile(path) as archive:
        code = [member for member in _members(archive) if _is_own_code(Path(member.filename))]
        if len(code) > MOST_FILES or sum(member.file_size for member in code) > LARGEST_ZIP:
            raise InputError(f"{folder.name} holds too much code; unpack just the exercises.")
        archive.extractall(folder, code)


def _members(archive: zipfile.ZipFile) -> list[zipfile.ZipInfo]:
    for member in archive.infolist():
        member.filename = member.filename.replace("\\", "/")  # as old Windows tools write it
    return archive.infolist()


def _is_own_code(path: Path) -> bool:
    is_own = all(map(is_visible, path.parts)) and "site-packages" not in path.parts
    return is_own and path.suffix.lower() in sources.SUFFIXES
