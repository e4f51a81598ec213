"""Name the cause of a failure from behavior alone, and only if fresh inputs bear it out.

There are four kinds of evidence:

- A theory, which is the task solved with one or two known mistakes, gives the code's answers.
- The code is right on all inputs of a narrower kind, such as those with two features.
- A control, which takes one difficulty out of the input, cures every failure.
- An exception or a warning speaks for itself.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import combinations, product
from typing import Any, NamedTuple

import numpy as np

from knn_scratch.classroom.examiner import Examiner, Trial
from knn_scratch.classroom.symptoms import LABEL_AS_INDEX, SYMPTOMS
from knn_scratch.classroom.tasks.judging import OneOf, same
from knn_scratch.classroom.tasks.task import (
    FORM,
    Case,
    Check,
    Difficulty,
    Inputs,
    Mistake,
    Restriction,
    Step,
    Task,
)

Theory = tuple[tuple[Mistake, Step], ...]  # mistakes made together, each in one of its variants
_UNDECIDED = object()
_FEWEST_FAILURES = 6  # that an assumption must account for


class Finding(NamedTuple):
    """A failure to show. Its `causes` hold together, or else `either` would explain it alone."""

    trial: Trial
    causes: Sequence[Mistake] = ()
    either: bool = False


@dataclass
class Outcome:
    """What became of one check. With no `finding`, it passed unless it was not reached."""

    finding: Finding | None = None
    is_reached: bool = True
    is_excused: bool = False  # its wrong answers come from a fault that is charged elsewhere


@dataclass
class Diagnosis:
    """Learns what is wrong with the code, check by check, so that each fault is charged once."""

    examiner: Examiner
    inputs: Inputs  # narrowed to what the code is found to assume
    theory: Theory = ()
    is_understood: bool = True  # whether `theory` and `inputs` explain all ordinary answers
    can_go_on: bool = True  # whether the code works well enough for the harder checks
    charged: set[str] = field(default_factory=set)  # causes, and errors with their places
    faulty_helpers: list[str] = field(default_factory=list)

    @property
    def task(self) -> Task:
        """The task of the exercise."""
        return self.examiner.task

    # The ordinary cases

    def of_abilities(self, earlier: Mapping[str, "Diagnosis"]) -> dict[str, Outcome]:
        """Judge each of the task's abilities. This comes before any check.

        `earlier` has the student's other functions by name. Their faults are already charged.
        """
        outcomes = {ability.name: Outcome() for ability in self.task.abilities}
        trials = self.examiner.run(self.task.ordinary.cases(self.inputs))
        form = self.examiner.form
        if form and form.mistake:
            readable = next(trial for trial in trials if trial.is_readable)
            misarranged = readable._replace(objection=self.task.form_wanted)
            outcomes[FORM].finding = Finding(misarranged, [form.mistake])
        for name, helper in earlier.items():
            if helper.charged and f"own {name}" in self.examiner.uses:
                self._inherit(name, helper, trials)
        if wrong := self._unexplained(trials):
            self._diagnose_ordinary(trials, wrong, outcomes)
        for name, outcome in outcomes.items():
            causes = {cause.name for cause in outcome.finding.causes} if outcome.finding else set()
            if causes and causes <= self.charged and self.is_understood and self.can_go_on:
                outcomes[name] = Outcome(is_excused=True)
        for outcome in outcomes.values():
            self._charge(outcome.finding)
        return outcomes

    def _inherit(self, name: str, helper: "Diagnosis", trials: list[Trial]) -> None:
        """Expect the mistakes of a function that this code calls."""
        self.faulty_helpers.append(name)
        self.charged |= helper.charged
        steps = {"report", *(mistake.step for mistake, _ in self.theory)}  # a report is its own
        theory = self.theory + tuple(each for each in helper.theory if each[0].step not in steps)
        fits = {_fits(self.task, theory, trial) for trial in trials}
        if theory and True in fits and False not in fits:
            self.theory = theory

    def _diagnose_ordinary(
        self, trials: list[Trial], wrong: list[Trial], outcomes: dict[str, Outcome]
    ) -> None:
        explained = Finding(wrong[0])
        theories = (
            self._confirmed_theories(self.task.ordinary, size=1)
            or self._confirmed_theories(self.task.ordinary, size=2)
            or self._theories_for_two_labels()
        )
        if theories:
            added = [theory[len(self.theory) :] for theory in theories]
            self.theory = theories[0]
            explained = _by_theories(self.task, added, wrong, self.theory)
            if self._ignores_x(trials):  # code that does no search gets no credit for one
                self.theory = ()
            else:
                for mistake, _ in added[0]:
                    self._blame(outcomes, mistake.step, _narrowed(explained, mistake, added[0]))
        rest = self._unexplained(trials)
        if rest and (self.theory or not theories) and self._restrict(rest, outcomes):
            return
        unreadable = [trial for trial in rest if not trial.is_readable]
        mostly_fails = len(unreadable) > len(trials) / 2
        if len(unreadable) < len(rest) and not mostly_fails:
            self._blame_without_theory([t for t in rest if t.is_readable], explained, outcomes)
        if unreadable:
            is_form = not unreadable[0].reply.error and FORM in outcomes
            free = [name for name in outcomes if not outcomes[name].finding and name != FORM]
            name = FORM if is_form else (free or [*outcomes])[0]
            finding = self._by_symptom(unreadable[0], [LABEL_AS_INDEX] * _indexes_by_label(rest))
            outcomes[name] = Outcome(outcomes[name].finding or finding)
            self.can_go_on &= self.is_understood and not mostly_fails
            for outcome in outcomes.values() if mostly_fails else ():
                outcome.is_reached = bool(outcome.finding)

    def _theories_for_two_labels(self) -> list[Theory]:
        """Look for a mistake in code that also knows only the labels 0 and 1, as much code does."""
        assumptions = (each.changes for group in self.task.restrictions for each in group)
        if {"labels": (0, 1)} not in assumptions or len(self.inputs.labels) == 2:
            return []
        answers = (trial.answer for trial in self._ordinary_trials() if trial.is_readable)
        if not all((each[0] if isinstance(each, list) else each) in (0, 1) for each in answers):
            return []
        narrower = replace(self, inputs=replace(self.inputs, labels=(0, 1)))
        return narrower._confirmed_theories(self.task.ordinary, size=1)

    def _blame(self, outcomes: dict[str, Outcome], step: str, finding: Finding) -> None:
        """Charge a mistake in `step` to the ability that has this step, or else to the first."""
        abilities = self.task.abilities
        name = next((each for each in abilities if step in each.steps), abilities[0]).name
        outcome = outcomes[name]
        if earlier := outcome.finding:
            causes = list(dict.fromkeys([*earlier.causes, *finding.causes]))
            finding = earlier._replace(causes=causes)
        outcome.finding = finding

    def _blame_without_theory(
        self, wrong: list[Trial], explained: Finding, outcomes: dict[str, Outcome]
    ) -> None:
        """Let each ability say whether the wrong answers are its fault."""
        self.is_understood = False
        is_blamed = False
        for ability in self.task.abilities:
            verdicts = [ability.is_at_fault(trial.case, trial.answer) for trial in wrong]
            outcome = outcomes[ability.name]
            if True in verdicts:
                is_blamed = True
                trial = wrong[verdicts.index(True)]
                finding = explained._replace(trial=trial)
                outcome.finding = outcome.finding or (
                    finding if finding.causes else self._by_symptom(trial)
                )
            elif None in verdicts:
                outcome.is_reached = bool(outcome.finding)
        if not is_blamed:
            first = outcomes[self.task.abilities[0].name]
            first.finding = explained if explained.causes else self._by_symptom(wrong[0])
        main = [outcomes[name] for name in outcomes if name != FORM]
        lost = sum(bool(outcome.finding) or not outcome.is_reached for outcome in main)
        self.can_go_on = lost == 1 < len(main)

    def _ignores_x(self, trials: list[Trial]) -> bool:
        """Return whether the theory's answers stay the same wherever x is."""
        if not any("select" in ability.steps for ability in self.task.abilities):
            return False
        moved = (
            trial._replace(case=trial.case.but(x=x))
            for trial in trials[-12:]
            for x in trial.case.data[:3]
        )
        return all(_fits(self.task, self.theory, trial) is not False for trial in moved)

    def _restrict(self, wrong: list[Trial], outcomes: dict[str, Outcome]) -> bool:
        """Look for assumptions under which the code is right. Return whether there are any."""
        everything = self._ordinary_trials()
        always_fails_alike = len(wrong) == len(everything) and self._by_symptom(wrong[0]).causes
        if always_fails_alike or any(trial.reply.stopped for trial in wrong):
            return False
        # What the exercise already promises is not the student's assumption.
        groups = [
            group
            for group in self.task.restrictions
            if not any(getattr(self.inputs, name) for name in group[0].changes if name != "labels")
        ]
        always = [group[0] for group in groups if len(group) == 1]
        choices: list[list[Restriction | None]] = [[None, *g] for g in groups if len(g) > 1]
        guesses = ([*filter(None, chosen), *always] for chosen in product(*choices))
        needed = next((guess for guess in guesses if guess and self._is_right_if(guess)), [])
        for restriction in list(needed):
            if self._is_right_if(fewer := [each for each in needed if each is not restriction]):
                needed = fewer
        failures = {
            restriction: self._failures_if([each for each in needed if each is not restriction])
            for restriction in needed
        }
        # Code that is seldom wrong can be right on narrower inputs by luck.
        if not needed or min(map(len, failures.values())) < _FEWEST_FAILURES:
            return False
        for restriction, (trial, *_) in failures.items():
            self._blame(outcomes, restriction.mistake.step, Finding(trial, [restriction.mistake]))
        self.inputs = self._restricted(needed)
        self.can_go_on = not self.inputs.far_apart  # which only the ordinary cases heed
        return True

    def _restricted(self, restrictions: Sequence[Restriction]) -> Inputs:
        changes = {name: value for each in restrictions for name, value in each.changes.items()}
        return replace(self.inputs, **changes)

    def _is_right_if(self, restrictions: Sequence[Restriction]) -> bool:
        few = self.task.ordinary.cases(self._restricted(restrictions))[
            ::4
        ]  # most guesses fail here
        return not (self._unexplained(self.examiner.run(few)) or self._failures_if(restrictions))

    def _failures_if(self, restrictions: Sequence[Restriction]) -> list[Trial]:
        inputs = self._restricted(restrictions)
        both = inputs, replace(inputs, is_fresh=True)
        cases = [case for each in both for case in self.task.ordinary.cases(each)]
        return self._unexplained(self.examiner.run(cases))

    # The harder cases

    def of_check(self, check: Check) -> Outcome:
        """Judge one of the task's checks. Faults that are already charged do not count again."""
        if not self.can_go_on:
            return Outcome(is_reached=False)
        outcome = Outcome()
        for difficulty in check.difficulties:
            trials = self.examiner.run(difficulty.cases(self.inputs), difficulty.may_be_slow)
            if not any(trial.objection for trial in trials):
                continue
            outcome.is_excused = True
            wrong = self._new_failures(difficulty, trials)
            if wrong and not self.is_understood:
                # Beside a fault that is not understood, only an exact control tells the two apart.
                outcome.is_reached &= difficulty.control_is_exact
                controls = self._controls(difficulty, self.inputs, wrong)
                is_cured = [difficulty.control_is_exact and not c.objection for c in controls]
                wrong = [trial for trial, cured in zip(wrong, is_cured, strict=False) if cured]
            if not wrong:
                outcome.is_reached &= any(not trial.reply.error for trial in trials)
                continue
            finding = self._explain(difficulty, wrong)
            is_new = not finding.causes or any(c.name not in self.charged for c in finding.causes)
            self._charge(finding)
            if is_new:
                return Outcome(finding)
        return outcome

    def _new_failures(self, difficulty: Difficulty, trials: list[Trial]) -> list[Trial]:
        wrong = [t for t in self._unexplained(trials) if _signature(t) not in self.charged]
        fails_ordinary = any(t.objection for t in self._ordinary_trials())
        if difficulty.has_ties and self.theory and fails_ordinary:
            return [trial for trial in wrong if trial.reply.error]
        return wrong

    def _ordinary_trials(self) -> list[Trial]:
        return self.examiner.run(self.task.ordinary.cases(self.inputs))

    def _explain(self, difficulty: Difficulty, wrong: list[Trial]) -> Finding:
        suspects = difficulty.suspects if self._controls_cure(difficulty, wrong) else ()
        finding = self._by_symptom(wrong[0], suspects)
        if not self.is_understood or any(cause.symptom for cause in finding.causes):
            return finding
        theories = self._confirmed_theories(difficulty, size=1)
        if not theories:
            return finding
        added = [theory[len(self.theory) :] for theory in theories]
        self.theory = theories[0]
        return _by_theories(self.task, added, wrong, self.theory)

    def _controls_cure(self, difficulty: Difficulty, wrong: list[Trial]) -> bool:
        """Return whether the controls cure these failures, and those on fresh inputs too."""
        if not difficulty.control:
            return False
        controls = self._controls(difficulty, self.inputs, wrong)
        if self._unexplained(controls) or not controls:
            return False
        if wrong[0].reply.stopped:  # a second hang would tell little, and take long
            return True
        fresh = replace(self.inputs, is_fresh=True)
        trials = self.examiner.run(difficulty.cases(fresh), difficulty.may_be_slow)
        again = self._controls(difficulty, fresh, self._new_failures(difficulty, trials))
        still_wrong = self._unexplained(again)
        return len(again) > len(still_wrong) and not (self.is_understood and still_wrong)

    def _controls(self, difficulty: Difficulty, inputs: Inputs, wrong: list[Trial]) -> list[Trial]:
        controls = difficulty.controls(inputs)
        return self.examiner.run([controls[trial.case] for trial in wrong if controls])

    # Evidence

    def _unexplained(self, trials: list[Trial]) -> list[Trial]:
        """Return the wrong trials that the theory does not account for."""
        return [
            trial
            for trial in trials
            if trial.objection
            and (not self.theory or _fits(self.task, self.theory, trial) is False)
        ]

    def _confirmed_theories(self, difficulty: Difficulty, size: int) -> list[Theory]:
        """Return each way to add `size` mistakes to the theory that fresh inputs bear out."""
        task, known = self.task, self.theory

        def answers(inputs: Inputs) -> list[Trial]:
            cases = [*difficulty.cases(inputs), *task.ordinary.cases(inputs)]
            trials = self.examiner.run(list(dict.fromkeys(cases)), difficulty.may_be_slow)
            # A false theory fails soonest on the wrong answers.
            return sorted((t for t in trials if not t.reply.error), key=lambda t: not t.objection)

        def holds(theory: Theory, trials: list[Trial]) -> bool:
            if any(_fits(task, theory, trial) is False for trial in trials):
                return False
            # It must predict wrong answers, and not only excuse them.
            wrong = self._unexplained(trials)
            predicted = [trial for trial in wrong if _fits(task, theory, trial)]
            if len(predicted) < len(wrong) / 3:
                return False
            if any(_is_exact(task, theory, trial.case) for trial in predicted):
                return True
            # A vote with one neighbor too many goes wrong only by a tie. That is weak evidence.
            is_simple = difficulty is task.ordinary and size == 1 and len(predicted) >= 4
            return (
                is_simple and sum(_is_exact(task, theory, t.case) for t in trials) > len(trials) / 4
            )

        trials = answers(self.inputs)
        if not self._unexplained(trials) or any(
            trial.reply.stopped for trial in self.examiner.trials.values()
        ):
            return []
        single = [(mistake, variant) for mistake in task.mistakes for variant in mistake.variants]
        theories = [
            theory
            for theory in (known + extra for extra in combinations(single, size))
            if len({mistake.step for mistake, _ in theory}) == len(theory) and holds(theory, trials)
        ]
        fresh = answers(replace(self.inputs, is_fresh=True)) if theories else []
        # A theory that leaves votes tied says less than one that predicts the same answers exactly.
        exact = {
            theory: sum(_is_exact(task, theory, t.case) for t in self._unexplained(trials + fresh))
            for theory in theories
            if holds(theory, fresh)
        }
        return [theory for theory in exact if exact[theory] == max(exact.values())]

    def _by_symptom(self, trial: Trial, suspects: Sequence[Mistake] = ()) -> Finding:
        """Return the first cause whose symptom shows, or else the first suspect that needs none."""
        reply = trial.reply
        outcome = f"{reply.error} @ {reply.place}" if reply.error else f"returned {reply.shown}"
        signs = "\n".join([outcome, *reply.warnings])
        telltale = [mistake for mistake in (*SYMPTOMS, *self.task.mistakes) if mistake.symptom]
        candidates = (*telltale, *suspects) if reply.error else (*suspects, *telltale)
        return Finding(trial, [each for each in candidates if re.search(each.symptom, signs)][:1])

    def _charge(self, finding: Finding | None) -> None:
        if finding:
            self.charged |= {cause.name for cause in finding.causes}
            self.charged |= {_signature(finding.trial)} - {""}


def _indexes_by_label(trials: list[Trial]) -> bool:
    """Return whether many calls fail, on various indexes that are each one of their labels."""
    indexes = set()
    for trial in (trial for trial in trials if trial.reply.error):
        found = re.search(r"index (\d+) is out of bounds", trial.reply.error)
        if not found or int(found[1]) not in getattr(trial.case, "labels", ()):
            return False
        indexes.add(found[1])
    return len(indexes) > 3


def _signature(trial: Trial) -> str:
    """Return what two errors share if they have one cause, or "" if this is no error."""
    reply = trial.reply
    return reply.error and f"{re.sub(r'[0-9]+', '', reply.error)[:40]} @ {reply.place}"


def _fits(task: Task, theory: Theory, trial: Trial) -> bool | None:
    """Return whether `theory` predicts what happened, or None if it makes no prediction."""
    predicted = _predict(task, theory, trial.case)
    if predicted is _UNDECIDED:
        return None
    return not trial.reply.error and same(trial.answer, predicted)


def _is_exact(task: Task, theory: Theory, case: Case) -> bool:
    """Return whether `theory` allows just one answer."""
    predicted = _predict(task, theory, case)
    return predicted is not _UNDECIDED and not (isinstance(predicted, OneOf) and len(predicted) > 1)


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


def _by_theories(task: Task, theories: list[Theory], wrong: list[Trial], whole: Theory) -> Finding:
    """Show the first answer that `whole` predicts, with the new mistakes that are certain."""
    trial = next((t for t in wrong if _fits(task, whole, t)), wrong[0])
    if len(theories[0]) == 1:
        causes = list({mistake.name: mistake for ((mistake, _),) in theories}.values())
        return Finding(trial, causes, either=len(causes) > 1)
    # Of several combinations, name only the mistakes that they all agree on.
    shared = set.intersection(*({mistake.name for mistake, _ in theory} for theory in theories))
    return Finding(trial, [mistake for mistake, _ in theories[0] if mistake.name in shared])


def _narrowed(finding: Finding, mistake: Mistake, theory: Theory) -> Finding:
    """Return the part of a finding that is about one of the theory's mistakes."""
    if len(theory) == 1:
        return finding
    return finding._replace(causes=[cause for cause in finding.causes if cause is mistake])
