"""Name the cause of a failure from behavior alone, and only if all the evidence agrees.

There are three kinds of evidence: a model of the mistake gives the very same answers; a control
experiment cures the failure; or the exception speaks for itself.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from knn_scratch.classroom.exercise import Case, Check, Exercise, Mistake
from knn_scratch.classroom.fairness import same
from knn_scratch.classroom.running import Reply
from knn_scratch.classroom.symptoms import LABEL_AS_INDEX, SYMPTOMS

Theory = tuple[tuple[Mistake, Any], ...]  # mistakes made together, each in one of its variants
_UNDECIDED = object()


class Trial(NamedTuple):
    """One call. `objection` is empty if the answer is right."""

    case: Case
    reply: Reply
    objection: str
    control: "Trial | None" = None


class Diagnosis(NamedTuple):
    """The failure to show. Its `causes` hold together, or else each would explain it alone."""

    trial: Trial
    causes: Sequence[Mistake] = ()
    either: bool = False


def diagnose(exercise: Exercise, trials: dict[Check, list[Trial]]) -> Iterator[Diagnosis | None]:
    """Yield a diagnosis for each check, or None if it passes."""
    ordinary = trials[exercise.checks[0]]
    # What goes wrong on ordinary inputs will go wrong in the other checks too.
    passing = [t for tried in trials.values() if not any(t.objection for t in tried) for t in tried]
    general = _theories(exercise, ordinary, (), 1) or _theories(exercise, ordinary, (), 2)
    general = [each for each in general if _allows(exercise, each, passing)] or general
    known = general[0] if general else ()
    for check, tried in trials.items():
        failed = [trial for trial in tried if trial.objection]
        unexplained = [t for t in failed if not known or _fits(exercise, known, t) is False]
        if not failed:
            yield None
        elif not unexplained or (known and check.has_ties):
            yield _by_theories(general, failed)
        elif tried is not ordinary and (more := _theories(exercise, tried, known, 1, ordinary)):
            yield _by_theories(more, unexplained)
        else:
            # Beside a fault that is not understood, a control could succeed by luck.
            understood = known or not any(trial.objection for trial in ordinary)
            cured = understood and _controls_cure(exercise, known, unexplained)
            suspects = check.suspects if cured else [LABEL_AS_INDEX] * _indexes_by_label(ordinary)
            yield _by_symptoms(exercise, unexplained[0], suspects)


def _theories(
    exercise: Exercise, trials: list[Trial], known: Theory, size: int, also: Sequence[Trial] = ()
) -> list[Theory]:
    """Return each way to add `size` mistakes to `known` that no answer contradicts."""
    wrong = [trial for trial in trials if trial.objection and not trial.reply.error]
    if len(wrong) < 2:
        return []
    evidence = [*wrong, *trials, *also]  # a false theory fails soonest on the wrong answers
    single = [(mistake, variant) for mistake in exercise.mistakes for variant in mistake.variants]
    return [
        theory
        for theory in (known + extra for extra in combinations(single, size))
        if len({mistake.step for mistake, _ in theory}) == len(theory)
        if _allows(exercise, theory, evidence)
        if sum(bool(_fits(exercise, theory, trial)) for trial in wrong) > size
        # A mistake that only excuses answers, and predicts no new ones, has no evidence.
        if not known
        or any(_fits(exercise, theory, t) and _fits(exercise, known, t) is False for t in wrong)
    ]


def _allows(exercise: Exercise, theory: Theory, trials: list[Trial]) -> bool:
    return all(_fits(exercise, theory, trial) is not False for trial in trials)


def _fits(exercise: Exercise, theory: Theory, trial: Trial) -> bool | None:
    """Return whether `theory` predicts the answer, or None if that cannot be told."""
    if trial.reply.error:
        return None
    predicted = _predict(exercise, theory, trial.case)
    return None if predicted is _UNDECIDED else same(trial.reply.value, predicted)


class _TieError(Exception):
    pass


def _give_up() -> None:
    raise _TieError


@lru_cache(maxsize=2**15)  # a class makes the same mistakes many times
def _predict(exercise: Exercise, theory: Theory, case: Case) -> Any:
    steps = {mistake.step: variant for mistake, variant in theory}
    try:
        with np.errstate(all="ignore"):
            return exercise.solve(case, on_tie=_give_up, **steps)
    except (_TieError, ValueError, TypeError, IndexError):  # such as the mean of two words
        return _UNDECIDED


def _by_theories(theories: list[Theory], failed: list[Trial]) -> Diagnosis:
    trial = min(failed, key=lambda trial: bool(trial.reply.error))
    if len(theories[0]) == 1:
        causes = list(dict.fromkeys(mistake for ((mistake, _),) in theories))
        return Diagnosis(trial, causes, either=len(causes) > 1)
    # Of several combinations, name only the mistakes that they all agree on.
    shared = set.intersection(*({mistake.name for mistake, _ in theory} for theory in theories))
    return Diagnosis(trial, [mistake for mistake, _ in theories[0] if mistake.name in shared])


def _controls_cure(exercise: Exercise, known: Theory, failed: list[Trial]) -> bool:
    controls = [trial.control for trial in failed]
    if known:
        verdicts = [control and _fits(exercise, known, control) for control in controls]
        return True in verdicts and False not in verdicts
    return all(control and not control.objection for control in controls)


def _indexes_by_label(trials: list[Trial]) -> bool:
    """Return whether many calls fail, all of them on an index that is one of their labels."""
    hits = [
        any(f"index {label} is out of bounds" in trial.reply.error for label in trial.case.labels)
        for trial in trials
        if trial.reply.error and hasattr(trial.case, "labels")
    ]
    return len(hits) > 5 and all(hits)


def _by_symptoms(exercise: Exercise, trial: Trial, suspects: Sequence[Mistake]) -> Diagnosis:
    reply = trial.reply
    signs = "\n".join([reply.error or f"returned {reply.shown}", *reply.warnings])
    telltale = [mistake for mistake in (*SYMPTOMS, *exercise.mistakes) if mistake.symptom]
    fitting = (each for each in (*telltale, *suspects) if re.search(each.symptom, signs))
    return Diagnosis(trial, list(fitting)[:1])
