"""Decide which checks a student's code fails, so that each fault is charged once.

The ordinary cases come first. What evidence.py finds there is carried forward: a later check fails
only if it brings out something new.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from knn_scratch.classroom.evidence import KnownFaults, Theory, by_indexes, by_symptom
from knn_scratch.classroom.examiner import Examiner, Trial
from knn_scratch.classroom.symptoms import SAME_ANSWER
from knn_scratch.classroom.tasks.task import FORM, Check, Difficulty, Mistake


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


class Diagnosis:
    """Learns what is wrong with the code for one exercise, check by check."""

    def __init__(self, examiner: Examiner) -> None:
        self.examiner, self.task = examiner, examiner.task
        self.known = KnownFaults(examiner, examiner.exercise.inputs)
        self.charged: set[str] = set()  # causes, and errors with their places
        self.faulty_helpers: list[str] = []
        self._abilities = {ability.name: Outcome() for ability in self.task.abilities}
        self._is_understood = True  # `known` explains all the ordinary answers
        self._can_go_on = True  # the code works well enough for the harder checks

    # The ordinary cases

    def of_abilities(self, earlier: Mapping[str, "Diagnosis"]) -> dict[str, Outcome]:
        """Judge each of the task's abilities. This comes before any check.

        `earlier` has the student's other functions by name. Their faults are already charged.
        """
        trials = self.known.trials(self.task.ordinary)
        if (form := self.examiner.form) and form.mistake:
            readable = next(trial for trial in trials if trial.is_readable)
            misarranged = readable._replace(objection=self.task.form_wanted)
            self._abilities[FORM].finding = Finding(misarranged, [form.mistake])
        for name, helper in earlier.items():
            if helper.charged and f"own {name}" in self.examiner.uses:
                self._inherit(name, helper, trials)
        if self.known.unexplained(trials):
            self._diagnose_ordinary(trials)
        outcomes = dict(self._abilities)
        for name, outcome in self._abilities.items():
            if self._is_charged(outcome.finding) and self._is_understood and self._can_go_on:
                outcomes[name] = Outcome(is_excused=True)
        for outcome in outcomes.values():
            self._charge(outcome.finding)
        return outcomes

    def _inherit(self, name: str, helper: "Diagnosis", trials: list[Trial]) -> None:
        """Expect the mistakes of a function that this code calls."""
        self.faulty_helpers.append(name)
        self.charged |= helper.charged
        # How a function reports its result does not carry over to its caller.
        steps = {"report", *(mistake.step for mistake, _ in self.known.theory)}
        added = tuple(each for each in helper.known.theory if each[0].step not in steps)
        longer = self.known.with_mistakes(added)
        fits = set(map(longer.fits, trials))
        if True in fits and False not in fits:
            self.known = longer

    def _diagnose_ordinary(self, trials: list[Trial]) -> None:
        wrong, ordinary = self.known.unexplained(trials), self.task.ordinary
        if self.known.never_varies():
            self._abilities = {name: Outcome(is_reached=False) for name in self._abilities}
            first = self.task.abilities[0].name
            self._abilities[first] = Outcome(
                Finding(wrong[0], by_symptom(self.task, wrong[0]) or [SAME_ANSWER])
            )
            self._can_go_on = False
            return
        theories = (
            self.known.more_mistakes(ordinary, 1)
            or self.known.more_mistakes(ordinary, 2)
            or self.known.mistakes_beside_two_labels()
        )
        finding = self._by_theories(theories, wrong) if theories else Finding(wrong[0])
        # Code that does no search gets no credit for answering as its mistake predicts.
        does_no_search = bool(theories) and self.known.with_mistakes(theories[0]).ignores_x()
        if theories and not does_no_search:
            self.known = self.known.with_mistakes(theories[0])
            for mistake, _ in theories[0]:
                own = [each for each in finding.causes if finding.either or each is mistake]
                self._blame_step(mistake.step, finding._replace(causes=own))
        rest = self.known.unexplained(trials)
        if not rest or (not does_no_search and self._blame_assumptions(rest, trials)):
            return
        unreadable = [trial for trial in rest if not trial.is_readable]
        mostly_fails = len(unreadable) > len(trials) / 2
        if len(unreadable) < len(rest) and not mostly_fails:
            self._blame_by_answers([trial for trial in rest if trial.is_readable], finding)
        if unreadable:
            self._blame_for_no_answer(unreadable, mostly_fails)

    def _blame_step(self, step: str, finding: Finding) -> None:
        """Charge a mistake in `step` to the ability that has this step, or else to the first."""
        abilities = self.task.abilities
        ability = next((each for each in abilities if step in each.steps), abilities[0])
        outcome = self._abilities[ability.name]
        if earlier := outcome.finding:
            finding = earlier._replace(causes=[*earlier.causes, *finding.causes])
        outcome.finding = finding

    def _blame_assumptions(self, wrong: list[Trial], trials: list[Trial]) -> bool:
        """Charge the assumptions under which the code is right. Return whether there are any."""
        always_fails_alike = len(wrong) == len(trials) and by_symptom(self.task, wrong[0])
        if always_fails_alike or any(trial.reply.stopped for trial in wrong):
            return False
        assumptions = self.known.assumptions()
        for restriction, trial in assumptions.items():
            self._blame_step(restriction.mistake.step, Finding(trial, [restriction.mistake]))
        self.known = self.known.assuming(list(assumptions))
        self._can_go_on = not self.known.inputs.far_apart  # which only the ordinary cases heed
        return bool(assumptions)

    def _blame_by_answers(self, wrong: list[Trial], finding: Finding) -> None:
        """With no theory to go by, let each ability say whether the wrong answers are its fault."""

        def shown_by(trial: Trial) -> Finding:
            causes = finding.causes or by_symptom(self.task, trial)
            return Finding(trial, causes, finding.either)

        self._is_understood = is_blamed = False
        for ability in self.task.abilities:
            verdicts = [ability.is_at_fault(trial.case, trial.answer) for trial in wrong]
            outcome = self._abilities[ability.name]
            if True in verdicts:
                is_blamed = True
                outcome.finding = outcome.finding or shown_by(wrong[verdicts.index(True)])
            elif None in verdicts:
                outcome.is_reached = bool(outcome.finding)
        if not is_blamed:
            self._abilities[self.task.abilities[0].name].finding = shown_by(wrong[0])
        main = [outcome for name, outcome in self._abilities.items() if name != FORM]
        lost = sum(bool(outcome.finding) or not outcome.is_reached for outcome in main)
        self._can_go_on = lost == 1 and len(main) > 1

    def _blame_for_no_answer(self, trials: list[Trial], mostly_fails: bool) -> None:
        """Charge errors, and values that are no answer at all, to one ability."""
        outcomes = self._abilities
        free = [name for name in outcomes if not outcomes[name].finding and name != FORM]
        is_form = not trials[0].reply.error and FORM in outcomes
        name = FORM if is_form else (free or list(outcomes))[0]
        finding = Finding(trials[0], by_symptom(self.task, trials[0], by_indexes(trials)))
        outcomes[name] = Outcome(outcomes[name].finding or finding)
        self._can_go_on &= self._is_understood and not mostly_fails
        if mostly_fails:
            for outcome in outcomes.values():
                outcome.is_reached = bool(outcome.finding)

    # The harder cases

    def of_check(self, check: Check) -> Outcome:
        """Judge one of the task's checks. Faults that are already charged do not count again."""
        if not self._can_go_on:
            return Outcome(is_reached=False)
        outcome = Outcome()
        for difficulty in check.difficulties:
            trials = self.known.trials(difficulty)
            if not any(trial.objection for trial in trials):
                continue
            outcome.is_excused = True
            wrong = self._new_failures(difficulty, trials)
            if wrong and not self._is_understood:
                # Beside a fault that is not understood, only an exact control tells the two apart.
                outcome.is_reached &= difficulty.control_is_exact
                wrong = wrong if difficulty.control_is_exact else []
                controls = zip(wrong, self.known.controls(difficulty, wrong), strict=False)
                wrong = [trial for trial, control in controls if not control.objection]
            if not wrong:
                outcome.is_reached &= any(not trial.reply.error for trial in trials)
                continue
            finding = self._explain(difficulty, wrong)
            is_new = not self._is_charged(finding)
            self._charge(finding)
            if is_new:
                return Outcome(finding)
        return outcome

    def _new_failures(self, difficulty: Difficulty, trials: list[Trial]) -> list[Trial]:
        wrong = [t for t in self.known.unexplained(trials) if _signature(t) not in self.charged]
        if difficulty.has_ties and self.known.theory:
            fails_ordinary = any(trial.objection for trial in self.known.trials(self.task.ordinary))
            return [trial for trial in wrong if trial.reply.error or not fails_ordinary]
        return wrong

    def _explain(self, difficulty: Difficulty, wrong: list[Trial]) -> Finding:
        suspects = difficulty.suspects if self._controls_cure(difficulty, wrong) else ()
        causes = by_symptom(self.task, wrong[0], suspects)
        may_look_further = self._is_understood and not any(cause.symptom for cause in causes)
        if may_look_further and (theories := self.known.more_mistakes(difficulty, 1)):
            finding = self._by_theories(theories, wrong)
            self.known = self.known.with_mistakes(theories[0])
            return finding
        return Finding(wrong[0], causes)

    def _controls_cure(self, difficulty: Difficulty, wrong: list[Trial]) -> bool:
        """Return whether the controls cure these failures, and those on fresh inputs too."""
        controls = self.known.controls(difficulty, wrong)
        if not controls or self.known.unexplained(controls):
            return False
        if wrong[0].reply.stopped:  # a second hang would tell little, and take long
            return True
        fresh = self.known.fresh
        again = fresh.controls(difficulty, self._new_failures(difficulty, fresh.trials(difficulty)))
        still_wrong = fresh.unexplained(again)
        return len(again) > len(still_wrong) and not (self._is_understood and still_wrong)

    # Keeping the books

    def _by_theories(self, theories: list[Theory], wrong: list[Trial]) -> Finding:
        """Show the first answer that the theories predict, with the mistakes that are certain."""
        trial = next(filter(self.known.with_mistakes(theories[0]).fits, wrong), wrong[0])
        if len(theories[0]) == 1:
            causes: dict[str, Mistake] = {}
            for ((mistake, _),) in theories:
                causes.setdefault(mistake.name, mistake)
            return Finding(trial, list(causes.values()), either=len(causes) > 1)
        # Of several combinations, name only the mistakes that they all agree on.
        shared = set.intersection(*({mistake.name for mistake, _ in each} for each in theories))
        return Finding(trial, [mistake for mistake, _ in theories[0] if mistake.name in shared])

    def _is_charged(self, finding: Finding | None) -> bool:
        names = {cause.name for cause in finding.causes} if finding else set()
        return bool(names) and names <= self.charged

    def _charge(self, finding: Finding | None) -> None:
        if finding:
            self.charged |= {cause.name for cause in finding.causes}
            self.charged |= {_signature(finding.trial)} - {""}


def _signature(trial: Trial) -> str:
    """Return what two errors share if they have one cause, or "" if this is no error."""
    reply = trial.reply
    return reply.error and f"{re.sub(r'[0-9]+', '', reply.error)[:40]} @ {reply.place}"
