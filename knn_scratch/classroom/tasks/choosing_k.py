"""The task of cross-validation. Two labels and odd k leave no room for a tied vote."""

from dataclasses import replace
from functools import partial
from operator import attrgetter
from typing import Any

import numpy as np

from knn_scratch.classroom.tasks import difficulties, forms, inputs, model
from knn_scratch.classroom.tasks.judging import ANY, same
from knn_scratch.classroom.tasks.task import (
    FORM,
    Ability,
    Case,
    Check,
    Difficulty,
    Form,
    Inputs,
    Mistake,
    Step,
    Task,
    unchanged,
)

# Rows, features, folds, and the values of k to try.
_PLANS = [
    (4, 1, 2, [1]), (6, 1, 2, [1, 3]), (6, 1, 3, [3, 1]), (8, 2, 2, [1, 3]),
    (9, 2, 3, [1, 3, 5]), (12, 2, 4, [5, 1, 3]), (12, 3, 3, [3, 5, 7]),
]  # fmt: skip


def _cases(drawn: Inputs, top: int) -> list[Case]:
    def no_ties(case: Case) -> bool:
        return all(inputs.distinct(case.but(x=row)) for row in case.data)

    random = inputs.generator(drawn, "folds")
    first, second = (*drawn.labels, 3, 8)[:2]
    return [
        case.but(
            labels=np.where(case.targets > 15, second, first),
            folds=random.permutation(rows) % folds,
            ks=ks,
        )
        for number, (rows, features, folds, ks) in enumerate([*_PLANS, *_PLANS[1:4]])
        for case in inputs.draw(drawn, f"plan {number}", [(rows, features, rows)], no_ties, top)
    ]


def _validate(
    case: Case,
    split: Step = lambda in_fold: (~in_fold, in_fold),
    lookup: Step = lambda labels, train: labels[train],
    pool: Step = lambda hits: np.concatenate(hits).mean(),
    adjust: Step = unchanged,
    choose: Step = lambda ks, scores: ks[scores == scores.max()],
    report: Step = lambda *pair: pair,
    on_tie: Step = lambda: None,
    settle: Step = min,
    **steps: Step,
) -> Any:
    def sole(winners: set[Any]) -> Any:
        if len(winners) > 1:
            on_tie()
        return min(winners)

    def hits(fold: int, k: int) -> np.ndarray:
        train, test = split(case.folds == fold)
        known = Case(data=case.data[train], labels=lookup(case.labels, train), k=k)
        guesses = [
            model.classify(known.but(x=x), on_tie=on_tie, settle=sole, **steps)
            for x in case.data[test]
        ]
        return np.asarray(case.labels[test] == guesses)

    scores = np.array([pool([hits(fold, k) for fold in np.unique(case.folds)]) for k in case.ks])
    scores = adjust(scores)
    return report(settle(choose(np.array(case.ks), scores).tolist()), scores.tolist())


def _best_and_accuracies(case: Case, value: Any) -> list[Any]:
    """Read (best k, accuracies)."""
    best, accuracies = forms.pair(value)
    return [forms.label(case, best), forms.flat_list(accuracies)]


def _has_wrong_accuracies(case: Case, answer: Any) -> bool:
    return not same(answer[1], _validate(case)[1])


def _objection(case: Case, answer: Any) -> str:
    if not isinstance(answer, list) or len(answer) != 2:
        return "The answer must be a pair: (best_k, accuracies)."
    _, scores = _validate(case)
    if not same(answer[1], scores):
        return "These are not the shares of held-out rows that get the right label."
    best = [k for k, score in zip(case.ks, scores, strict=True) if score == max(scores)]
    return "" if answer[0] in best else "The accuracies are right, but this k is not the best."


_MISTAKES = [
    Mistake(
        "tested on training rows",
        "The held-out rows are still among the training rows, so each finds itself.",
        "split",
        [
            lambda in_fold: (np.ones_like(in_fold), in_fold),
            lambda in_fold: (in_fold, in_fold),
            lambda in_fold: (~in_fold, ~in_fold),
        ],
    ),
    Mistake(
        "folds swapped",
        "It trains on one fold and tests on the others. Hold one out; train on the others.",
        "split",
        [lambda in_fold: (in_fold, ~in_fold)],
    ),
    Mistake(
        "labels out of step",
        "A fold is taken out of the data but not out of the labels, so they no longer line up.",
        "lookup",
        [unchanged],
    ),
    Mistake(
        "one fold only",
        "Only the first or the last fold counts. Add up the right answers of all folds.",
        "pool",
        [lambda hits: hits[0].mean(), lambda hits: hits[-1].mean()],
    ),
    Mistake(
        "not a share",
        "An accuracy is the number of right answers divided by the number of rows: 0 to 1.",
        "pool",
        [
            np.sum,
            lambda hits: 100 * np.mean(hits),
            lambda hits: np.sum(hits) / len(hits),
            lambda hits: np.mean(hits, axis=1).sum(),
        ],
    ),
    Mistake(
        "counts not reset",
        "The answers for one k are carried over to the next. Start again from 0 for each k.",
        "adjust",
        [np.cumsum, lambda scores: scores.cumsum() / np.arange(1, len(scores) + 1)],
    ),
    Mistake(
        "accuracies rounded",
        "It rounds the accuracies. Return them with all their digits.",
        "adjust",
        [partial(np.round, decimals=digits) for digits in range(1, 5)],
    ),
    Mistake(
        "nothing counted",
        "Every accuracy is 0. Is what it compares with a row's label really a label, and not the "
        "whole pair from knn()?",
        "report",
        [lambda _, scores: (ANY, [0] * len(scores))],
    ),
    Mistake(
        "worst k",
        "It picks the k with the lowest accuracy. Pick the highest.",
        "choose",
        [lambda ks, scores: ks[scores == scores.min()]],
    ),
    Mistake(
        "position for k",
        "It returns the best k's position in ks. Return the k at that position.",
        "choose",
        [lambda _, scores, add=add: np.flatnonzero(scores == scores.max()) + add for add in (0, 1)],
    ),
    Mistake(
        "errors for accuracies",
        "It returns the shares of wrong answers. Return the shares of right ones.",
        "report",
        [lambda best, scores: (best, 1 - np.array(scores))],
    ),
]

_SWAPPED = Mistake("swapped return value", "It returns (accuracies, best_k). The best k is first.")
_PIXELS = replace(
    difficulties.UINT8,
    draw=lambda drawn: [inputs.as_type(case, np.uint8) for case in _cases(drawn, 255)],
)

CHOOSING_K = Task(
    {name: attrgetter(name) for name in ("data", "labels", "ks", "folds")},
    _validate,
    _objection,
    Difficulty(partial(_cases, top=99)),
    [
        Ability("accuracies", [], _has_wrong_accuracies),
        Ability("choice of k", ["choose"], lambda *given: not _has_wrong_accuracies(*given)),
        Ability(FORM),
    ],
    [Check(difficulties.PIXELS.name, [_PIXELS])],
    _MISTAKES,
    [Form(_best_and_accuracies), Form(forms.swapped(_best_and_accuracies), _SWAPPED)],
    "The answer must be a pair: (best_k, accuracies).",
)
