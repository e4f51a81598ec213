"""What a task is made of: inputs, checks that earn points, and the mistakes to look for."""

import threading
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, wraps
from types import SimpleNamespace
from typing import Any, ParamSpec, TypeVar

import numpy as np

Step = Callable[..., Any]
FORM = "form of the answer"
UNCHANGED = "inputs left unchanged"


_computing = threading.RLock()
_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


def computed_once(function: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
    """Remember the results of `function`, and give all threads the very same objects.

    Cases are looked up by identity. With a plain `cache`, two threads could each make their own.
    """
    cached: Callable[..., _Result] = cache(function)

    @wraps(function)
    def locked(*args: _Arguments.args, **kwargs: _Arguments.kwargs) -> _Result:
        with _computing:
            return cached(*args, **kwargs)

    return locked


class Case(SimpleNamespace):
    """One input. Most have `data` (rows, features), `labels` (rows,), `x` (features,) and `k`."""

    __hash__ = object.__hash__  # type: ignore[assignment]
    __eq__ = object.__eq__

    def but(self, **changes: Any) -> "Case":
        """Return a copy that differs in the given fields."""
        return Case(**vars(self) | changes)

    @property
    def size(self) -> int:
        """How many numbers a student would have to read."""
        return int(np.size(getattr(self, "data", ())))


@dataclass(frozen=True)
class Inputs:
    """Says which cases to draw: the seed, and what the student's code may assume about them."""

    seed: int = 0
    is_fresh: bool = False  # other cases of the same kind, to confirm a diagnosis
    features: int = 0  # any number
    labels: tuple[int, ...] = ()  # any; else a case with c labels has the first c of these
    k_above_1: bool = False
    k_odd: bool = False
    no_matches: bool = False  # x equals no row
    only_floats: bool = False
    no_negatives: bool = False
    far_apart: bool = False  # the features are much larger than the labels


@dataclass(frozen=True, eq=False)
class Mistake:
    """A cause of failure, with the evidence that it needs.

    Either the task's `solve` gives the student's answers once its `step` is replaced by one of
    `variants`, or an exception or warning matches the regular expression `symptom`.
    """

    name: str
    advice: str
    step: str = ""
    variants: Sequence[Step] = ()
    symptom: str = ""


def unchanged(value: Any, *_: Any) -> Any:
    """Stand in for a step that a right solution does not have."""
    return value


@dataclass(frozen=True, eq=False)
class Difficulty:
    """Cases that are hard for one reason.

    `control` takes that reason out of a case. If this cures every failure, the cause is the first
    of `suspects` whose symptom shows or that needs none.
    """

    draw: Callable[[Inputs], Sequence[Case]]
    control: Callable[[Case], Case] | None = None
    suspects: Sequence[Mistake] = ()
    control_is_exact: bool = False  # it poses the same problem, so any other fault stays the same
    has_ties: bool = False  # then no model can say what faulty code should have answered
    may_be_slow: bool = False  # then running out of time is no failure
    adapt: Callable[[Case], Case] = unchanged  # reshapes cases and controls for one task

    @computed_once
    def cases(self, inputs: Inputs) -> list[Case]:
        """Return the cases, smallest first."""
        return list(map(self.adapt, self._drawn(inputs)))

    @computed_once
    def controls(self, inputs: Inputs) -> dict[Case, Case]:
        """Return the control of each of `cases`, if there are controls."""
        if not self.control:
            return {}
        controls = (self.adapt(self.control(case)) for case in self._drawn(inputs))
        return dict(zip(self.cases(inputs), controls, strict=True))

    @computed_once
    def _drawn(self, inputs: Inputs) -> list[Case]:
        return sorted(self.draw(inputs), key=lambda case: case.size)


@dataclass(frozen=True, eq=False)
class Check:
    """Code earns its points if none of `difficulties` brings out a new fault."""

    name: str
    difficulties: Sequence[Difficulty]
    weight: float = 1
    needs: str = ""  # it applies only to a call that uses this variable

    def adapted(self, adapt: Callable[[Case], Case]) -> "Check":
        """Return this check with all its cases reshaped."""
        return replace(self, difficulties=[replace(d, adapt=adapt) for d in self.difficulties])


@dataclass(frozen=True, eq=False)
class Ability:
    """One part of solving the ordinary cases. A mistake in one of its `steps` costs its points.

    If no mistake is identified, `is_at_fault` gets each case with its wrong answer. It returns
    None if this ability cannot be judged because of an earlier one.
    """

    name: str
    steps: Sequence[str] = ()
    is_at_fault: Callable[[Case, Any], bool | None] = lambda *_: False


@dataclass(frozen=True, eq=False)
class Form:
    """A way to arrange an answer, which `mistake` explains unless it is a right way.

    `read` takes a case and a value, and returns the answer in it or raises ValueError.
    """

    read: Callable[[Case, Any], Any]
    mistake: Mistake | None = None


@dataclass(frozen=True, eq=False)
class Restriction:
    """Narrower inputs. Code that is right on these alone makes the assumption `mistake`."""

    changes: Mapping[str, Any]  # to `Inputs`
    mistake: Mistake


@dataclass(frozen=True, eq=False)
class Task:
    """A problem that the kit can pose, judge and diagnose, whatever the code's signature is."""

    variables: Mapping[str, Callable[[Case], Any]]  # the names that a call may use
    solve: Step  # (case, **steps) gives an answer; with no steps, a right one
    objection: Callable[[Case, Any], str]  # what is wrong with an answer, or ""
    ordinary: Difficulty  # the cases on which the abilities are judged
    abilities: Sequence[Ability]
    checks: Sequence[Check] = ()
    mistakes: Sequence[Mistake] = ()
    forms: Sequence[Form] = (Form(lambda _, value: value),)
    form_wanted: str = "The answer must be a single value."
    restrictions: Sequence[Sequence[Restriction]] = ()  # each group holds alternatives
    working: Callable[[Case], str] = lambda _: ""  # helps to verify the right answer by hand
    show: Callable[[Case, Any], Any] = lambda _, answer: answer  # as the code would return it
    from_data: Callable[[Case], Case] | None = None  # if a course's own data can be used
    guards_inputs: bool = True  # points for leaving the arguments unchanged
    instead_of_loop: str = ""  # advice for code that is right, but loops over its input

    def default_points(
        self, checks: Sequence[Check], skip: Collection[str] = ()
    ) -> dict[str, float]:
        """Share 10 points among the abilities, `checks`, and leaving the inputs unchanged."""
        if not self.abilities:
            return {check.name: check.weight for check in checks}
        main = [ability.name for ability in self.abilities if ability.name != FORM]
        unit = 0.5 if len(main) > 1 else 1
        rest = {FORM: 1.0} if len(main) < len(self.abilities) else {}
        rest |= {check.name: unit * check.weight for check in checks}
        rest |= {UNCHANGED: unit} if self.guards_inputs and UNCHANGED not in skip else {}
        share, extra = divmod(round(2 * (10 - sum(rest.values()))), len(main))  # in half points
        return {name: (share + (place < extra)) / 2 for place, name in enumerate(main)} | rest
