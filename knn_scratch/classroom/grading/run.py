"""Check the students' work side by side. A tool that this computer lacks is never a zero."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Self

from knn_scratch.classroom.checker import check_submission
from knn_scratch.classroom.exercise import Course, Exercise
from knn_scratch.classroom.grading.downloads import Student
from knn_scratch.classroom.grading.intake import read_work
from knn_scratch.classroom.results import Report, total
from knn_scratch.classroom.running import Limits, Runner
from knn_scratch.classroom.submission import Submission
from knn_scratch.errors import InputError


class CannotCheckError(InputError):
    """A tool is missing or broken on the grader's side. `names` are the exercises that need it."""

    def __init__(self, exercise: Exercise, reason: str, course: Course) -> None:
        super().__init__(f"Nothing was graded, because {exercise.name} cannot be checked. {reason}")
        self.names = [
            other.name
            for other in course.exercises
            if (other.language, other.requires) == (exercise.language, exercise.requires)
        ]


@dataclass(frozen=True)
class Assignment:
    """The exercises of a course that count, and a folder in which to unpack students' work."""

    course: Course
    exercises: Sequence[Exercise]
    limits: Limits
    scratch: Path

    @property
    def points(self) -> float:
        """What the exercises are worth together."""
        return total(exercise.possible for exercise in self.exercises)

    def as_handed_in(self, students: Sequence[Student]) -> Self:
        """Keep the exercises that at least one student has handed in, started or not."""
        missing = set(self.exercises)
        for student in students:
            with self._unpacked(student) as work:
                missing -= work.targets.keys()
            if not missing:
                break
        return replace(self, exercises=[each for each in self.exercises if each not in missing])

    @contextmanager
    def checking(self, students: Sequence[Student], jobs: int) -> Iterator[Iterator[Report]]:
        """Give a report on each student, in order. Leaving the block ends all checks at once."""
        # Threads will do, since the students' code runs in processes of its own.
        pool = ThreadPoolExecutor(jobs)
        try:
            with Runner(self.limits) as runner:
                yield pool.map(lambda student: self._check(student, runner), students)
        finally:  # the runner is closed by now, so no thread still waits for a student's code
            pool.shutdown(cancel_futures=True)

    def _check(self, student: Student, runner: Runner) -> Report:
        with self._unpacked(student) as work:
            report = check_submission(work, self.exercises, runner)
        for exercise, result in zip(self.exercises, report.exercises, strict=True):
            if result.status == "not checked":
                raise CannotCheckError(exercise, result.advice, self.course)
        return report

    @contextmanager
    def _unpacked(self, student: Student) -> Iterator[Submission]:
        """Keep a copy of a student's work only while it is needed."""
        with TemporaryDirectory(dir=self.scratch, ignore_cleanup_errors=True) as home:
            yield read_work(student.attempts, self.course.exercises, Path(home))
