"""The tasks on voting, equal and weighted. They are given the neighbors, nearest first."""

from functools import partial
from operator import attrgetter
from typing import Any

import numpy as np

from knn_scratch.classroom.tasks import difficulties, forms, inputs, judging, model
from knn_scratch.classroom.tasks.task import (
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
from knn_scratch.classroom.tasks.vote_mistakes import VOTING
from knn_scratch.core import voting
from knn_scratch.core.matches import Matches

OTHER_WEIGHTS: list[Step] = [
    lambda d: 1 / (d**2 + 1e-12),
    lambda d: 1 / (d + 1),
    lambda d: np.exp(d.min() - d),
]


def _totals(labels: np.ndarray, distances: np.ndarray, weights: voting.Weights) -> dict[Any, float]:
    classes, codes = voting.encode(labels)
    matches = Matches(np.zeros(len(labels), int), np.arange(len(labels)), distances, 1)
    (count,) = voting.count(matches, codes, len(classes), weights)
    return dict(zip(classes.tolist(), count.totals[0].tolist(), strict=True))


def weighted_leaders(
    labels: np.ndarray, distances: np.ndarray, weights: voting.Weights = "distance"
) -> list[Any]:
    """Return the labels that have the most weight, but for rounding."""
    totals = _totals(labels, distances, weights)
    return [label for label in totals if totals[label] >= 0.999 * max(totals.values())]


def _only_neighbors(case: Case) -> Case:
    """Keep the neighbors, as points on a line at distances 1, 2, 3 and so on from 0."""
    labels = case.labels[model.nearest(case)]
    return case.but(data=np.arange(1.0, case.k + 1)[:, None], x=np.zeros(1), labels=labels)


def _ballots(drawn: Inputs, zeros: bool) -> list[Case]:
    """Return neighbors at distances 0.5, 1, 1.5 and so on, with or without some at 0."""

    def ballot(case: Case) -> Case:
        steps = np.sort(case.data[:, :1], axis=0)
        distances = np.maximum(steps - 3, 0) if zeros else steps + 1
        return case.but(data=distances / 2, x=np.zeros(1))

    def keep(case: Case) -> bool:
        distances = ballot(case).data[:, 0]
        has_winner = len(weighted_leaders(case.labels, distances)) == 1
        return has_winner and (distances[0] == 0) == zeros

    shapes = [(k, 1, k) for k in (1, 2, 12, 13, 14, *[3, 4, 5, 6, 7, 9] * (5 if zeros else 8))]
    return list(map(ballot, inputs.draw(drawn, f"ballots {zeros}", shapes, keep, 7)))


def _to_weighted(case: Case, answer: Any) -> str:
    right = answer in weighted_leaders(case.labels, case.data[:, 0])
    return "" if right else "This label does not have the most weight."


def _weights_by_hand(case: Case) -> str:
    totals = _totals(case.labels, case.data[:, 0], "distance")
    return ", ".join(f"label {label!r} has weight {total:.3g}" for label, total in totals.items())


def _by_last_weight(labels: np.ndarray, distances: np.ndarray) -> list[Any]:
    last = dict(zip(labels, distances, strict=True))
    return [label for label in last if last[label] == min(last.values())]


def _weighted_by(name: str, advice: str, *weights: Step) -> Mistake:
    variants = [lambda y, d, weigh=weigh: weighted_leaders(y, d, weigh) for weigh in weights]
    return Mistake(name, f"{advice} Each neighbor adds 1 / distance.", "vote", variants)


def vote(in_r: bool) -> Task:
    """Return the task of finding the most frequent label."""
    checks = [
        Check("tied votes", [difficulties.TIED_VOTES]),
        difficulties.LARGE_LABELS,
        difficulties.WORD_LABELS,
    ]
    return Task(
        {"labels": attrgetter("labels")},
        model.classify,
        judging.to_label,
        Difficulty(inputs.ordinary, adapt=_only_neighbors),
        [Ability("vote")],
        [check.adapted(_only_neighbors) for check in checks],
        VOTING,
        [Form(forms.loose_label if in_r else forms.label)],
        restrictions=[difficulties.LABELS_ASSUMED],
    )


_DISTANCE_0 = Difficulty(
    partial(_ballots, zeros=True),
    lambda case: case.but(data=np.maximum(case.data, 2**-10)),
    [
        Mistake(
            "division by zero",
            "1 / 0 is an error or infinite, and infinite weights cannot be compared. "
            "If any distance is 0, let just those neighbors vote, once each.",
            symptom="divi.* by zero",
        ),
        Mistake(
            "distance 0",
            "It works once 0 is replaced by a tiny distance. If any distance is 0, "
            "let just those neighbors vote, all of them, once each.",
        ),
    ],
    has_ties=True,
)

WEIGHTED_VOTE = Task(
    {"labels": attrgetter("labels"), "distances": lambda case: case.data[:, 0]},
    partial(model.classify, vote=weighted_leaders),
    _to_weighted,
    Difficulty(partial(_ballots, zeros=False)),
    [Ability("vote")],
    [Check("distance 0", [_DISTANCE_0], 3), difficulties.LARGE_LABELS.adapted(_only_neighbors)],
    [
        *VOTING,
        Mistake(
            "weights not added",
            "A neighbor's weight replaces its label's total. Add it to the total.",
            "vote",
            [_by_last_weight],
        ),
        _weighted_by("weights ignored", "Every neighbor counts the same.", np.ones_like),
        _weighted_by("distance as weight", "Farther neighbors count for more.", unchanged),
        _weighted_by(
            "wrong weights",
            "The weights fall with distance, but by another formula.",
            *OTHER_WEIGHTS,
        ),
    ],
    restrictions=[difficulties.LABELS_ASSUMED],
    working=_weights_by_hand,
)
