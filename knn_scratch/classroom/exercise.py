"""What an exercise is made of: inputs, checks that earn points, and the mistakes to look for."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from types import SimpleNamespace
from typing import Any

import numpy as np

POINTS = 10  # for each exercise


class Case(SimpleNamespace):
    """One input. Most have `data` (rows, features), `labels` (rows,), `x` (features,) and `n`."""

    __hash__ = object.__hash__  # type: ignore[assignment]
    __eq__ = object.__eq__

    def but(self, **changes: Any) -> "Case":
        """Return a copy that differs in the given fields."""
        return Case(**vars(self) | changes)

    @property
    def size(self) -> int:
        """How many numbers a student would have to read."""
        return int(np.size(self.data))


@dataclass(frozen=True, eq=False)
class Mistake:
    """A cause of failure, with the evidence that it needs.

    Either the exercise's `solve` gives the student's answers once its `step` is replaced by one
    of `variants`, or an exception or warning matches the regular expression `symptom`.
    """

    name: str
    advice: str
    step: str = ""
    variants: Sequence[Callable[..., Any]] = ()
    symptom: str = ""


@dataclass(frozen=True, eq=False)
class Check:
    """Inputs that share one difficulty. A function earns the points if it gets them all right.

    `control` takes that difficulty out of a case and changes nothing else. If this cures every
    failure, the cause is the first of `suspects` whose symptom shows or that needs none.
    """

    name: str
    make_cases: Callable[[], Sequence[Case]]
    control: Callable[[Case], Case] | None = None
    suspects: Sequence[Mistake] = ()
    points: int = 1
    has_ties: bool = False  # then no model can say what a faulty function should have answered

    @cached_property
    def cases(self) -> list[Case]:
        """The inputs, smallest first."""
        return sorted(self.make_cases(), key=lambda case: case.size)

    @cached_property
    def controls(self) -> list[Case]:
        """The control of each case, if this check has any."""
        return [self.control(case) for case in self.cases] if self.control else []


@dataclass(frozen=True, eq=False)
class Exercise:
    """A function for students to write, called `name`, whose stub is in `file`."""

    name: str
    file: str
    parameters: Sequence[str]
    arguments: Callable[[Case], tuple[Any, ...]]
    solve: Callable[..., Any]  # (case, **steps) gives an answer; with no steps, a right one
    objection: Callable[[Case, Any], str]  # what is wrong with an answer, or ""
    checks: Sequence[Check]  # the first has no special difficulty, and earns the remaining points
    mistakes: Sequence[Mistake]
    working: Callable[[Case], str] = lambda _: ""  # helps to verify the right answer by hand
    tidy: Callable[[Any], Any] = lambda answer: answer  # evens out harmless differences in form
    guards_inputs: bool = True  # a point for leaving the arguments unchanged
    instead_of_loop: str = ""  # advice for a function that is right, but loops over its input
    needs_opencv: bool = False

    @property
    def language(self) -> str:
        """Either "r" or "python"."""
        return "r" if self.file.endswith(".R") else "python"

    def points(self, check: Check) -> int:
        """Return what one of `checks` is worth."""
        others = sum(each.points for each in self.checks[1:]) + self.guards_inputs
        return POINTS - others if check is self.checks[0] else check.points
