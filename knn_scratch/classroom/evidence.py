"""Find the cause of a failure from behavior alone, and only if fresh inputs bear it out.

There are four kinds of evidence:

- A theory, which is the task solved with one or two known mistakes, gives the code's answers.
- The code is right on all inputs of a narrower kind, such as those with two features.
- A control, which takes one difficulty out of the input, cures every failure.
- An exception or a warning speaks for itself.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import combinations, product
from typing import Any

import numpy as np

from knn_scratch.classroom.examiner import Examiner, Trial
from knn_scratch.classroom.symptoms import LABEL_AS_INDEX, SYMPTOMS
from knn_scratch.classroom.tasks.judging import OneOf, same
from knn_scratch.classroom.tasks.task import (
    Case,
    Difficulty,
    Inputs,
    Mistake,
    Restriction,
    Step,
    Task,
)

Theory = tuple[tuple[Mistake, Step], ...]  # mistakes made together, each in one of its variants
FEWEST_FAILURES = 6  # that an assumption must account for; fewer could vanish by luck
_UNDECIDED = object()
_MOST_REMEMBERED = 256
_searches: dict[object, list[Theory]] = {}  # a class gives the same wrong answers many times


@dataclass(frozen=True)
class KnownFaults:
    """What is known about some code: the mistakes that it makes, and the inputs that it assumes."""

    examiner: Examiner
    inputs: Inputs
    theory: Theory = ()

    @property
    def task(self) -> Task:
        """The task of the exercise."""
        return self.examiner.task

    @property
    def fresh(self) -> "KnownFaults":
        """The same, on inputs that played no part in finding it."""
        return replace(self, inputs=replace(self.inputs, is_fresh=True))

    def trials(self, difficulty: Difficulty) -> list[Trial]:
        """Run the code on the cases of a difficulty."""
        return self.examiner.run(difficulty.cases(self.inputs), difficulty.may_be_slow)

    def controls(self, difficulty: Difficulty, trials: Sequence[Trial]) -> list[Trial]:
        """Run the code on the controls of these trials, if the difficulty has any."""
        controls = difficulty.controls(self.inputs)
        return self.examiner.run([controls[trial.case] for trial in trials if controls])

    def fits(self, trial: Trial) -> bool | None:
        """Return whether the theory predicts what happened, or None if it makes no prediction."""
        predicted = _predict(self.task, self.theory, trial.case)
        if predicted is _UNDECIDED:
            return None
        return not trial.reply.error and same(trial.answer, predicted)

    def unexplained(self, trials: Sequence[Trial]) -> list[Trial]:
        """Return the wrong trials that the theory does not account for."""
        return [t for t in trials if t.objection and (not self.theory or self.fits(t) is False)]

    def never_varies(self) -> bool:
        """Return whether all the answers hold one value, as those of an untouched template do."""
        ordinary = self.task.ordinary

        def values(trials: list[Trial]) -> set[str]:
            return {
                each for t in trials for each in re.findall(r"[\w.-]+", t.reply.shown or "an error")
            }

        trials = self.trials(ordinary)
        if not all(trial.is_readable for trial in trials) or len(values(trials)) > 1:
            return False
        return len(values(trials + self.fresh.trials(ordinary))) == 1

    def ignores_x(self) -> bool:
        """Return whether the theory is of a search that answers the same wherever x is."""
        if not any("select" in ability.steps for ability in self.task.abilities):
            return False
        moved = (
            trial._replace(case=trial.case.but(x=x))
            for trial in self.trials(self.task.ordinary)[-12:]
            for x in trial.case.data[:3]
        )
        return all(self.fits(trial) is not False for trial in moved)

    # Theories

    def more_mistakes(self, difficulty: Difficulty, count: int) -> list[Theory]:
        """Return each set of `count` more mistakes that would explain a difficulty's failures."""
        if any(trial.reply.stopped for trial in self.examiner.trials.values()):
            return []
        answers = self._answers(difficulty)
        if not self.unexplained(answers):
            return []
        allows_ties = difficulty is self.task.ordinary and count == 1
        pattern = tuple((trial.case, repr(trial.answer)) for trial in answers)
        key = self.task, self.theory, count, allows_ties, pattern
        candidates = _searches.get(key)
        if candidates is None:
            if len(_searches) > _MOST_REMEMBERED:
                _searches.clear()
            candidates = _searches[key] = self._search(answers, count, allows_ties)
        fresh = self.fresh._answers(difficulty) if candidates else []
        wrong = self.unexplained(answers + fresh)
        # Mistakes that leave votes tied say less than those that predict the same answers exactly.
        exact = {
            added: sum(map(self.with_mistakes(added)._is_exact, wrong))
            for added in candidates
            if self._is_borne_out(added, fresh, allows_ties)
        }
        return [added for added in exact if exact[added] == max(exact.values())]

    def mistakes_beside_two_labels(self) -> list[Theory]:
        """Look for a mistake in code that also knows only the labels 0 and 1, as much code does."""
        assumptions = [each.changes for group in self.task.restrictions for each in group]
        answers = [trial.answer for trial in self.trials(self.task.ordinary) if trial.is_readable]
        labels = [each[0] if isinstance(each, list) and each else each for each in answers]
        if {"labels": (0, 1)} not in assumptions or any(each not in (0, 1) for each in labels):
            return []
        narrower = replace(self, inputs=replace(self.inputs, labels=(0, 1)))
        return narrower.more_mistakes(self.task.ordinary, 1)

    def with_mistakes(self, added: Theory) -> "KnownFaults":
        """Return these faults with more mistakes."""
        return KnownFaults(self.examiner, self.inputs, self.theory + added)

    def _search(self, answers: list[Trial], count: int, allows_ties: bool) -> list[Theory]:
        used = {mistake.step for mistake, _ in self.theory}
        mistakes = [mistake for mistake in self.task.mistakes if mistake.step not in used]
        single = [(mistake, variant) for mistake in mistakes for variant in mistake.variants]
        return [
            added
            for added in combinations(single, count)
            if len({mistake.step for mistake, _ in added}) == count
            and self._is_borne_out(added, answers, allows_ties)
        ]

    def _answers(self, difficulty: Difficulty) -> list[Trial]:
        """Return the calls that gave an answer. A false theory fails soonest on the wrong ones."""
        both = dict.fromkeys([difficulty, self.task.ordinary])
        trials = [trial for each in both for trial in self.trials(each) if not trial.reply.error]
        return sorted(trials, key=lambda trial: not trial.objection)

    def _is_borne_out(self, added: Theory, answers: list[Trial], allows_ties: bool) -> bool:
        longer = self.with_mistakes(added)
        if any(longer.fits(trial) is False for trial in answers):
            return False
        # It must predict wrong answers, and not only excuse them.
        wrong = self.unexplained(answers)
        predicted = list(filter(longer.fits, wrong))
        if len(predicted) < sum(trial.is_readable for trial in wrong) / 3:
            return False
        if any(map(longer._is_exact, predicted)):
            return True
        # A vote with one neighbor too many goes wrong only by a tie. That is weak evidence.
        readable = [trial for trial in answers if trial.is_readable]
        is_often_exact = sum(map(longer._is_exact, readable)) > len(readable) / 4
        return allows_ties and len(predicted) >= 4 and is_often_exact

    def _is_exact(self, trial: Trial) -> bool:
        """Return whether the theory allows just one answer."""
        predicted = _predict(self.task, self.theory, trial.case)
        is_tied = isinstance(predicted, OneOf) and len(predicted) > 1
        return predicted is not _UNDECIDED and not is_tied

    # Assumptions

    def assumptions(self) -> dict[Restriction, Trial]:
        """Return the restrictions under which the code is right, each with a failure beyond it."""
        # What the exercise already promises is not the student's assumption.
        groups = [
            group
            for group in self.task.restrictions
            if not (self.inputs.features and "features" in group[0].changes)
        ]
        always = [group[0] for group in groups if len(group) == 1]
        choices: list[list[Restriction | None]] = [[None, *g] for g in groups if len(g) > 1]
        guesses = ([*filter(None, chosen), *always] for chosen in product(*choices))
        needed = next((each for each in guesses if each and self.assuming(each)._is_right()), [])

        def without(restriction: Restriction) -> KnownFaults:
            return self.assuming([each for each in needed if each is not restriction])

        for restriction in list(needed):
            if without(restriction)._is_right():
                needed.remove(restriction)
        failures = {each: without(each)._ordinary_failures() for each in needed}
        if any(len(trials) < FEWEST_FAILURES for trials in failures.values()):
            return {}
        return {restriction: trials[0] for restriction, trials in failures.items()}

    def assuming(self, restrictions: Sequence[Restriction]) -> "KnownFaults":
        """Return these faults on narrower inputs."""
        changes = {name: value for each in restrictions for name, value in each.changes.items()}
        return replace(self, inputs=replace(self.inputs, **changes))

    def _is_right(self) -> bool:
        few = self.task.ordinary.cases(self.inputs)[::4]  # enough to refute most guesses
        return not (self.unexplained(self.examiner.run(few)) or self._ordinary_failures())

    def _ordinary_failures(self) -> list[Trial]:
        ordinary = self.task.ordinary
        return self.unexplained(self.trials(ordinary) + self.fresh.trials(ordinary))


def by_symptom(task: Task, trial: Trial, suspects: Sequence[Mistake] = ()) -> list[Mistake]:
    """Return the first cause whose symptom shows, or the first suspect that needs none."""
    reply = trial.reply
    outcome = f"{reply.error} @ {reply.place}" if reply.error else f"returned {reply.shown}"
    signs = "\n".join([outcome, *reply.warnings])
    telltale = [mistake for mistake in (*SYMPTOMS, *task.mistakes) if mistake.symptom]
    candidates = (*telltale, *suspects) if reply.error else (*suspects, *telltale)
    return [each for each in candidates if re.search(each.symptom, signs)][:1]


def by_indexes(trials: Sequence[Trial]) -> list[Mistake]:
    """Return a cause if the calls fail on various indexes, each of which is one of their labels."""
    indexes = set()
    for trial in trials:
        found = re.search(r"index (\d+) is out of bounds", trial.reply.error)
        if not found or int(found[1]) not in getattr(trial.case, "labels", ()):
            return []
        indexes.add(found[1])
    return [LABEL_AS_INDEX] if len(indexes) > 3 else []


class _TieError(Exception):
    pass


def _give_up() -> None:
    raise _TieError


@lru_cache(maxsize=2**15)  # a class makes the same mistakes many times
def _predict(task: Task, theory: Theory, case: Case) -> Any:
    steps = {mistake.step: variant for mistake, variant in theory}
    try:
        with np.errstate(all="ignore"):
            return task.solve(case, on_tie=_give_up, settle=OneOf, **steps)
    except (_TieError, ValueError, TypeError, IndexError):  # such as the mean of two words
        return _UNDECIDED
