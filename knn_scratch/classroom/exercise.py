"""A course and its exercises, and the text in which they travel to students and graders."""

import base64
import io
import json
import re
import zlib
from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np

from knn_scratch.classroom import calls, tasks
from knn_scratch.classroom.results import total
from knn_scratch.classroom.tasks.inputs import from_sample
from knn_scratch.classroom.tasks.task import Check, Difficulty, Inputs, Task
from knn_scratch.errors import InputError

FORMAT = 1  # of `Course.as_text`
OWN_DATA = "the course's data"


@dataclass(frozen=True, eq=False)
class Exercise:
    """Code for students to write in `file`. It `defines` a name that `call` uses."""

    name: str
    file: str
    language: str
    call: str
    defines: str
    task_name: str = ""  # if there is none, `examples` says what is right
    points: Mapping[str, float] = field(default_factory=dict)  # for each check that counts
    hidden: Sequence[str] = ()
    parameters: Sequence[str] = ()  # as in the stub
    requires: Sequence[str] = ()  # libraries that the checking computer must have
    inputs: Inputs = field(default_factory=Inputs)
    sample: Sequence[np.ndarray] = ()  # rows of the course's data, and their labels
    examples: Mapping[str, Sequence[Mapping[str, Any]]] = field(default_factory=dict)

    @cached_property
    def task(self) -> Task:
        """What the code has to do."""
        if not self.task_name:
            return tasks.from_examples(self.examples)
        has_queries = "queries" in calls.names_in(self.call, self.language)
        return tasks.built_in(self.task_name, self.language, has_queries)

    @cached_property
    def variables(self) -> tuple[str, ...]:
        """The task's variables that the call uses."""
        used = calls.names_in(self.call, self.language)
        return tuple(name for name in used if name in self.task.variables)

    @cached_property
    def checks(self) -> list[Check]:
        """The checks that apply beside the task's abilities, whether they count or not."""
        checks = [check for check in self.task.checks if check.needs in ("", *self.variables)]
        if self.sample and self.task.from_data:
            data, labels = self.sample
            draw = partial(from_sample, data=data, labels=labels)
            own_data = Difficulty(draw, may_be_slow=True, adapt=self.task.from_data)
            checks.append(Check(OWN_DATA, [own_data], weight=2))
        return checks

    @property
    def function(self) -> str:
        """The student's function or method that gives the answer."""
        method = re.search(r"\.(\w+)\([^()]*\)\s*$", self.call)
        return method[1] if method and self.language == "python" else self.defines

    @property
    def possible(self) -> float:
        """The points at stake."""
        return total(self.points.values())

    def with_default_points(self, skip: Collection[str] = ()) -> "Exercise":
        """Return this exercise for 10 points, with every check but those in `skip`."""
        checks = [check for check in self.checks if check.name not in skip]
        return replace(self, points=self.task.default_points(checks, skip))


@dataclass(frozen=True)
class Course:
    """Exercises in teaching order. Only a course that was read from its `folder` has solutions."""

    title: str
    exercises: Sequence[Exercise]
    folder: Path | None = None
    include: Sequence[str] = ()  # more files for the handout
    has_lessons: bool = False

    def select(self, only: Collection[str] = (), skip: Collection[str] = ()) -> list[Exercise]:
        """Return the exercises named in `only`, or else all, without those in `skip`."""
        names = [exercise.name for exercise in self.exercises]
        for name in (*only, *skip):
            if name not in names:
                raise InputError(f"There is no exercise {name!r}; choose among {', '.join(names)}.")
        wanted = set(only or names) - set(skip)
        if not wanted:
            raise InputError("That leaves no exercise; skip fewer.")
        return [exercise for exercise in self.exercises if exercise.name in wanted]

    def as_text(self) -> str:
        """Return all that checking needs, as JSON. It holds no solution."""
        exercises = [
            {each.name: getattr(exercise, each.name) for each in fields(exercise)}
            for exercise in self.exercises
        ]
        content = {"format": FORMAT, "title": self.title, "exercises": exercises}
        return json.dumps(content, default=_encoded)

    @classmethod
    def from_text(cls, text: str, source: str) -> "Course":
        """Undo `as_text`. Messages call the text `source`."""
        try:
            content = json.loads(text, object_hook=_decoded)
            if content["format"] > FORMAT:
                raise InputError(f"{source} was made by a later version of the kit; install that.")
            course = cls(content["title"], [Exercise(**each) for each in content["exercises"]])
            for exercise in course.exercises:
                _ = exercise.checks  # an unknown task is to fail here
        except InputError:
            raise
        except (ValueError, LookupError, TypeError, EOFError, zlib.error) as error:
            raise InputError(f"{source} is damaged, or is no course; get a new copy.") from error
        return course


def _encoded(value: Any) -> Any:
    if isinstance(value, Inputs):
        return {"$inputs": asdict(value)}
    if isinstance(value, np.generic):
        return value.item()
    if not isinstance(value, np.ndarray) or value.dtype.hasobject:
        raise TypeError(f"a {type(value).__name__} cannot be stored")
    np.save(file := io.BytesIO(), value, allow_pickle=False)
    return {"$array": base64.b64encode(zlib.compress(file.getvalue())).decode()}


def _decoded(content: dict[str, Any]) -> Any:
    if "$inputs" in content:
        return Inputs(**content["$inputs"] | {"labels": tuple(content["$inputs"]["labels"])})
    if "$array" in content:
        file = io.BytesIO(zlib.decompress(base64.b64decode(content["$array"])))
        return np.load(file, allow_pickle=False)
    return content


def check_storable(value: Any) -> None:
    """Raise TypeError unless a course's text can hold `value`."""
    json.dumps(value, default=_encoded)
