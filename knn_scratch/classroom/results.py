"""What checking a submission finds, as data and as text for the student."""

import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from knn_scratch.classroom.exercise import POINTS

FORMAT = 1  # of `Report.as_json`


@dataclass(frozen=True)
class Failure:
    """Why a check failed. `causes` maps the name of each likely cause to advice."""

    problem: str
    causes: dict[str, str]
    either: bool = False  # each of the causes would explain it alone
    input: Sequence[str] = ()
    place: str = ""
    returned: str = ""
    right: str = ""

    def lines(self) -> Iterator[str]:
        """Yield the explanation as a small table."""
        for number, argument in enumerate(self.input):
            yield from _row("" if number else "Input", argument, wrap=False)
        yield from _row("Returned", self.returned)
        yield from _row("Right", self.right)
        yield from _row("Problem", self.problem)
        yield from _row("Where", self.place, wrap=False)
        for number, (name, advice) in enumerate(self.causes.items()):
            heading = "Likely cause" if not number else "Or" if self.either else "And"
            yield from _row(heading, f"[{name}] {advice}")


@dataclass(frozen=True)
class CheckResult:
    """One check of one exercise."""

    name: str
    points: int
    failure: Failure | None = None

    @property
    def score(self) -> int:
        """All the points or none."""
        return 0 if self.failure else self.points


@dataclass(frozen=True)
class ExerciseResult:
    """`status` is "checked", "not started", "not found" or "not checked" (for want of a tool)."""

    name: str
    file: str
    status: str = "checked"
    checks: Sequence[CheckResult] = ()
    advice: str = ""

    @property
    def score(self) -> int:
        """The points earned."""
        return sum(check.score for check in self.checks)

    @property
    def possible(self) -> int:
        """The points at stake: none if the exercise could not be checked."""
        return 0 if self.status == "not checked" else POINTS

    @property
    def causes(self) -> list[str]:
        """The names of the likely causes, each once."""
        failures = (check.failure for check in self.checks if check.failure)
        return list(dict.fromkeys(name for failure in failures for name in failure.causes))

    def lines(self) -> Iterator[str]:
        """Yield a heading and, unless all is well, each check. A cause is explained only once."""
        status = "" if self.status == "checked" else f", {self.status}"
        points = f"{self.score}/{self.possible}" if self.possible else "no score"
        yield f"{self.name} ({self.file}): {points}{status}"
        explained: set[str] = set()
        for check in self.checks if self.score < self.possible else ():
            verdict = "FAIL" if check.failure else "ok  "
            yield f"  {verdict}  {check.name}: {check.score}/{check.points}"
            if failure := check.failure:
                # Once the first check fails, another example helps only if it shows a new cause.
                follows = self.checks[0].failure and check is not self.checks[0] and failure.input
                if failure.causes.keys() - explained or not (failure.causes or follows):
                    yield from (f"        {line}" for line in failure.lines())
                explained.update(failure.causes)
        yield from (f"  {line}" for line in _row("Advice", self.advice))


@dataclass(frozen=True, repr=False)
class Report:
    """All that was found in one submission. It prints as feedback, in a notebook too."""

    exercises: Sequence[ExerciseResult]
    notes: Sequence[str] = ()

    @property
    def score(self) -> int:
        """The points earned."""
        return sum(exercise.score for exercise in self.exercises)

    @property
    def possible(self) -> int:
        """The points of the exercises that could be checked."""
        return sum(exercise.possible for exercise in self.exercises)

    @property
    def passed(self) -> bool:
        """Whether everything was checked, and is right."""
        return all(exercise.score == POINTS for exercise in self.exercises)

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        lines = [line for exercise in self.exercises for line in exercise.lines()]
        lines += [f"Note: {printable(note)}" for note in self.notes]
        unchecked = sum(not exercise.possible for exercise in self.exercises)
        caveat = f"; {unchecked} not checked" if unchecked else ""
        return "\n".join([*map(printable, lines), f"Total: {self.score}/{self.possible}{caveat}"])

    def as_json(self) -> dict[str, Any]:
        """Return everything, in JSON's types."""
        exercises = [
            {"score": each.score, "possible": each.possible, "causes": each.causes} | asdict(each)
            for each in self.exercises
        ]
        totals = {"passed": self.passed, "score": self.score, "possible": self.possible}
        return {"format": FORMAT, **totals, "exercises": exercises, "notes": list(self.notes)}


def printable(text: str) -> str:
    """Blank out control characters, with which a student's text could garble a terminal."""
    return "".join(letter if letter.isprintable() else " " for letter in text)


def _row(heading: str, text: str, wrap: bool = True) -> Iterator[str]:
    for paragraph in text.splitlines():
        is_command = paragraph.startswith(" ")
        for line in textwrap.wrap(paragraph, 76) if wrap and not is_command else [paragraph]:
            yield f"{heading:<14}{printable(line)}"
            heading = ""
