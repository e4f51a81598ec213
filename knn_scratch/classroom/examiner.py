"""Run an exercise's call on cases, and judge each answer."""

import json
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from knn_scratch.classroom.exercise import Exercise
from knn_scratch.classroom.running import Reply, Session, Target, encoded
from knn_scratch.classroom.tasks.task import Case, Form, Task


class Trial(NamedTuple):
    """One call. `objection` is empty if it gave a right `answer`."""

    case: Case
    reply: Reply
    answer: Any
    objection: str
    is_readable: bool = False  # it returned something that has the form of an answer


class Examiner:
    """Tries one student's code for one exercise. It makes no call twice."""

    def __init__(self, exercise: Exercise, target: Target, session: Session) -> None:
        self.exercise, self.task = exercise, exercise.task
        self.form: Form | None = None  # how the code arranges its answers, once that is known
        self.trials: dict[Case, Trial] = {}
        self.too_slow: list[Case] = []
        self._stopped_at: set[Case] = set()
        self._target, self._session = target, session

    @property
    def uses(self) -> set[str]:
        """The libraries, global data and own functions that the code has used so far."""
        return {name for trial in self.trials.values() for name in trial.reply.uses}

    def run(self, cases: Sequence[Case], may_be_slow: bool = False) -> list[Trial]:
        """Return a trial for each case, but none after a call that had to be stopped."""
        exercise = self.exercise
        new = [case for case in cases if case not in self.trials]
        if new and self._stopped_at.isdisjoint(cases):
            inputs = [_input(self.task, exercise.variables, exercise.language, c) for c in new]
            replies = self._session.call(self._target, exercise.call, inputs, may_be_slow)
            if replies[-1].stopped:
                self._stopped_at.add(new[len(replies) - 1])
            if may_be_slow and replies[-1].ran_out_of_time:
                replies.pop()
                self.too_slow.append(new[len(replies)])
            answered = list(zip(new, replies, strict=False))
            self.form = self.form or _likeliest_form(self.task, answered)
            self.trials |= {case: self._judged(case, reply) for case, reply in answered}
        return [self.trials[case] for case in cases if case in self.trials]

    def _judged(self, case: Case, reply: Reply) -> Trial:
        if reply.error:
            return Trial(case, reply, None, reply.error)
        form = self.form or self.task.forms[0]
        return Trial(case, reply, *_judge(self.task, form, case, json.dumps(reply.value)))


@lru_cache(maxsize=2**13)
def _input(task: Task, variables: tuple[str, ...], language: str, case: Case) -> bytes:
    return encoded({name: task.variables[name](case) for name in variables}, language)


@lru_cache(maxsize=2**13)  # most of a class gives the same answers
def _judge(task: Task, form: Form, case: Case, value: str) -> tuple[Any, str, bool]:
    try:
        answer = form.read(case, json.loads(value))
    except ValueError:
        return json.loads(value), task.form_wanted, False
    return answer, task.objection(case, answer), True


def _likeliest_form(task: Task, answered: list[tuple[Case, Reply]]) -> Form | None:
    """Return the first of the forms that fit the most answers, or None if none fits any."""

    def fits(form: Form, case: Case, reply: Reply) -> bool:
        try:
            form.read(case, reply.value)
        except ValueError:
            return False
        return True

    returned = [(case, reply) for case, reply in answered if not reply.error]
    best, most = None, 0
    for form in task.forms:
        if most < len(returned) and (count := sum(fits(form, *each) for each in returned)) > most:
            best, most = form, count
    return best
