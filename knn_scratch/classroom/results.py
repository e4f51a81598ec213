"""What checking a submission finds, as data and as text for the student."""

import textwrap
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

FORMAT = 1  # of `Report.as_json`
NOT_REACHED = "It can be judged once the failure above is fixed."
SAME_CAUSE = "Same cause as above."
EXCUSED = "Its wrong answers have the same cause as above, which costs points only once."

_TABLE = """\
<table>
<tr><th style="text-align: left">Exercise</th><th style="text-align: left">Check</th>
<th style="text-align: left">Result</th><th>Points</th></tr>
{% for exercise in report.exercises %}
<tr><th colspan="2" style="text-align: left">{{ exercise.name }}</th>
<td style="text-align: left">{{ exercise.status if exercise.status != "checked" }}</td>
<th>{{ exercise.score }}/{{ exercise.possible }}</th></tr>
{% for check in exercise.checks %}
<tr><td></td><td style="text-align: left">{{ check.name }}</td>
<td style="text-align: left">{{ marks[check.status] }} {{ check.status }}</td>
<td>{{ check.score }}/{{ check.points }}</td></tr>
{% if check.status != "not reached" and check.lines() %}
<tr><td></td><td colspan="3">
<pre style="text-align: left">{{ check.lines() | join("\\n") }}</pre></td>
</tr>
{% endif %}
{% endfor %}
{% if exercise.advice %}
<tr><td></td><td colspan="3"><pre style="text-align: left">{{ exercise.advice }}</pre></td></tr>
{% endif %}
{% endfor %}
{% if report.exercises | length > 1 %}
<tr><th colspan="3" style="text-align: left">Total</th>
<th>{{ report.score }}/{{ report.possible }}</th></tr>
{% endif %}
</table>
{% for note in report.notes %}<p>{{ note }}</p>{% endfor %}
"""


def total(points: Iterable[float]) -> float:
    """Add points, so that the sum prints without needless digits.

    >>> total([2.5, 7.5]), total([0.1, 0.2])
    (10, 0.3)
    """
    rounded = round(sum(points), 2)
    return int(rounded) if rounded == int(rounded) else rounded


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
    """One check of one exercise. `status` is "passed", "failed" or "not reached".

    Unless it passed, it has a `failure`. A `remark` is shown in place of that.
    """

    name: str
    points: float
    failure: Failure | None = None
    status: str = "passed"
    remark: str = ""
    hidden: bool = False

    @property
    def score(self) -> float:
        """All the points or none."""
        return 0 if self.failure else self.points

    def lines(self) -> list[str]:
        """Return the evidence, or the remark."""
        return [self.remark] if self.remark else list(self.failure.lines() if self.failure else ())


@dataclass(frozen=True)
class ExerciseResult:
    """`status` is "checked", "not started", "not found" or "not checked" (for want of a tool)."""

    name: str
    file: str
    possible: float  # 0 if it could not be checked
    status: str = "checked"
    checks: Sequence[CheckResult] = ()
    advice: str = ""
    form: str = ""  # the call that was made
    hidden_points: float = 0

    @property
    def score(self) -> float:
        """The points earned."""
        return total(check.score for check in self.checks)

    @property
    def passed(self) -> bool:
        """Whether it was checked, and is right."""
        return self.status == "checked" and not any(check.failure for check in self.checks)

    @property
    def causes(self) -> list[str]:
        """The names of the likely causes, each once."""
        failures = (check.failure for check in self.checks if check.failure)
        return list(dict.fromkeys(name for failure in failures for name in failure.causes))

    def lines(self) -> Iterator[str]:
        """Yield a heading and, unless all is well, each check."""
        status = "" if self.status == "checked" else f", {self.status}"
        points = "no score" if self.status == "not checked" else f"{self.score}/{self.possible}"
        yield f"{self.name} ({self.file}): {points}{status}"
        for check in () if self.passed else self.checks:
            verdict = {"passed": "ok  ", "failed": "FAIL", "not reached": "--  "}[check.status]
            heading = f"  {verdict}  {check.name}: {check.score}/{check.points}"
            if check.status == "not reached":
                yield f"{heading}, not reached"
            else:
                is_excused = check.remark == EXCUSED
                yield (
                    heading
                    + ", apart from the mistake above" * is_excused
                    + " (hidden)" * check.hidden
                )
                yield from (f"        {line}" for line in check.lines() if check.failure)
        yield from (f"  {line}" for line in _row("Advice", self.advice))

    def without_hidden(self) -> "ExerciseResult":
        """Return what a student may see."""
        visible = [check for check in self.checks if not check.hidden]
        if any(check.hidden and check.failure for check in self.checks):
            visible = [replace(check, remark="") for check in visible]  # it may point at one
        possible = total([self.possible, -self.hidden_points]) if self.possible else 0
        return replace(self, possible=possible, checks=visible, hidden_points=0)


@dataclass(frozen=True, repr=False)
class Report:
    """All that was found in one submission. It prints as feedback, and is a table in a notebook."""

    exercises: Sequence[ExerciseResult]
    notes: Sequence[str] = ()

    @property
    def score(self) -> float:
        """The points earned."""
        return total(exercise.score for exercise in self.exercises)

    @property
    def possible(self) -> float:
        """The points of the exercises that could be checked."""
        return total(exercise.possible for exercise in self.exercises)

    @property
    def passed(self) -> bool:
        """Whether everything was checked, and is right."""
        return all(exercise.passed for exercise in self.exercises)

    @property
    def to_review(self) -> list[str]:
        """What an instructor should look at, since the kit cannot tell why points were lost."""
        sentences = []
        for exercise in self.exercises:
            failed = [check for check in exercise.checks if check.status == "failed"]
            unexplained = [c.name for c in failed if c.failure and not c.failure.causes]
            if unexplained:
                sentences.append(f"{exercise.name} fails for no known cause: {unexplained[0]}.")
        return sentences

    def without_hidden(self) -> "Report":
        """Return what a student may see."""
        return replace(self, exercises=[each.without_hidden() for each in self.exercises])

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        lines = [line for exercise in self.exercises for line in exercise.lines()]
        lines += [f"Note: {note}" for note in self.notes]
        unchecked = sum(exercise.status == "not checked" for exercise in self.exercises)
        caveat = f"; {unchecked} not checked" if unchecked else ""
        return "\n".join([*map(printable, lines), f"Total: {self.score}/{self.possible}{caveat}"])

    def _repr_html_(self) -> str:
        import jinja2

        marks = {"passed": "\N{CHECK MARK}", "failed": "\N{BALLOT X}", "not reached": "\N{EN DASH}"}
        template = jinja2.Template(_TABLE, autoescape=True, trim_blocks=True)
        return str(template.render(report=self, marks=marks))

    def as_json(self) -> dict[str, Any]:
        """Return everything, in JSON's types."""
        exercises = [
            {"score": each.score, "causes": each.causes} | asdict(each) for each in self.exercises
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
