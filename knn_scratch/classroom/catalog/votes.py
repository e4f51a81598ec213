"""The exercises on voting, equal and weighted. They are given the neighbors, nearest first."""

from typing import Any

import numpy as np

from knn_scratch.classroom import fairness
from knn_scratch.classroom.catalog import checks, inputs, model
from knn_scratch.classroom.catalog.model import Step
from knn_scratch.classroom.catalog.vote_mistakes import VOTING
from knn_scratch.classroom.exercise import Case, Check, Exercise, Mistake
from knn_scratch.core import voting
from knn_scratch.core.matches import Matches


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
    labels = case.labels[model.search(case)[0]]
    return case.but(data=np.arange(1.0, case.n + 1)[:, None], x=np.zeros(1), labels=labels)


def _ballots(zeros: bool, seed: int) -> list[Case]:
    """Return neighbors at distances 0.5, 1, 1.5 and so on, with or without some at 0."""

    def ballot(case: Case) -> Case:
        steps = np.sort(case.data, axis=0)
        distances = np.maximum(steps - 3, 0) if zeros else steps + 1
        return case.but(data=distances / 2, x=np.zeros(1))

    def keep(case: Case) -> bool:
        distances = ballot(case).data[:, 0]
        has_winner = len(weighted_leaders(case.labels, distances)) == 1
        return has_winner and (distances[0] == 0) == zeros

    shapes = [(n, 1, n) for n in (1, 2, *[3, 4, 5, 6, 7, 9] * 8)]
    return list(map(ballot, inputs.draw(shapes, keep, 7, seed)))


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


VOTE = Exercise(
    "majority_label",
    "ex03_vote.py",
    ("labels",),
    lambda case: (case.labels,),
    model.classify,
    fairness.to_label,
    [
        checks.adapted(check, _only_neighbors)
        for check in (checks.ORDINARY, checks.TIED_VOTES, checks.LARGE_LABELS, checks.WORD_LABELS)
    ],
    VOTING,
)

WEIGHTED_VOTE = Exercise(
    "weighted_label",
    "ex06_weighted.py",
    ("labels", "distances"),
    lambda case: (case.labels, case.data[:, 0]),
    lambda case, vote=weighted_leaders, **steps: model.classify(case, vote=vote, **steps),
    _to_weighted,
    [
        Check(checks.ORDINARY.name, lambda: _ballots(zeros=False, seed=0)),
        Check(
            "distance 0",
            lambda: _ballots(zeros=True, seed=1),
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
            points=3,
            has_ties=True,
        ),
        checks.adapted(checks.LARGE_LABELS, _only_neighbors),
    ],
    [
        *VOTING,
        Mistake(
            "weights not added",
            "A neighbor's weight replaces its label's total. Add it to the total.",
            "vote",
            [_by_last_weight],
        ),
        _weighted_by("weights ignored", "Every neighbor counts the same.", np.ones_like),
        _weighted_by("distance as weight", "Farther neighbors count for more.", model.unchanged),
        _weighted_by(
            "wrong weights",
            "The weights fall with distance, but by another formula.",
            lambda d: 1 / (d**2 + 1e-12),
            lambda d: 1 / (d + 1),
            lambda d: np.exp(-d),
        ),
    ],
    _weights_by_hand,
)
