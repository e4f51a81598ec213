"""The exercises that search for neighbors, in numpy and through OpenCV."""

from dataclasses import replace
from operator import attrgetter
from typing import Any

import numpy as np

from knn_scratch.classroom import fairness
from knn_scratch.classroom.catalog import checks, model
from knn_scratch.classroom.catalog.distance_mistakes import MEASURING
from knn_scratch.classroom.catalog.model import Step
from knn_scratch.classroom.catalog.search_mistakes import REPORTING, SELECTING
from knn_scratch.classroom.catalog.vote_mistakes import PACKING, VOTERS, VOTING
from knn_scratch.classroom.catalog.votes import weighted_leaders
from knn_scratch.classroom.exercise import Case, Exercise, Mistake

_SEARCH_CHECKS = (
    checks.ORDINARY,
    checks.PIXELS,
    checks.FRACTIONS,
    checks.EQUAL_DISTANCES,
    checks.EVERY_ROW,
)
_FROM_ONE = Mistake(
    "1-based rows",
    "Each row number is one too high. Python counts from 0.",
    "report",
    [lambda rows, *_: rows + 1],
)

NEAREST = Exercise(
    "nearest_rows",
    "ex02_nearest.py",
    ("training_data", "x", "n"),
    attrgetter("data", "x", "n"),
    model.neighbors,
    fairness.to_neighbors,
    _SEARCH_CHECKS,
    (*MEASURING, *SELECTING, *REPORTING, _FROM_ONE),
    model.distances_by_hand,
    instead_of_loop="training_data - x subtracts x from every row at once, and is much faster.",
)

KNN = replace(
    NEAREST,
    name="knn",
    file="ex04_knn.py",
    parameters=("training_data", "training_labels", "x", "n"),
    arguments=attrgetter("data", "labels", "x", "n"),
    solve=model.label_and_neighbors,
    objection=fairness.to_pair,
    checks=(
        checks.ORDINARY,
        replace(checks.PIXELS, points=1),
        *_SEARCH_CHECKS[2:],
        checks.TIED_VOTES,
        checks.LARGE_LABELS,
    ),
    mistakes=(
        *NEAREST.mistakes,
        *VOTING,
        VOTERS,
        *PACKING,
        Mistake(
            "weighted vote",
            "Nearer neighbors count for more. Here every neighbor has one vote.",
            "vote",
            [weighted_leaders],
        ),
    ),
)

OPENCV = replace(KNN, name="opencv_knn", file="ex10_opencv.py", needs_opencv=True)


def _regress(case: Case, average: Step = lambda targets, *_: targets.mean(), **steps: Step) -> Any:
    def vote(targets: np.ndarray, distances: np.ndarray) -> Any:
        return average(targets, distances, case)

    return model.classify(case.but(labels=case.targets), vote=vote, **steps)


def _to_mean(case: Case, answer: Any) -> str:
    means = (case.targets[rows].mean() for rows in fairness.right_choices(case))
    right = any(fairness.same(answer, mean) for mean in means)
    return "" if right else "This is not the mean of the neighbors' targets."


def _averaged(name: str, what: str, *variants: Step) -> Mistake:
    advice = f"It returns {what}. Add the neighbors' targets and divide by their number."
    return Mistake(name, advice, "average", variants)


REGRESSION = replace(
    NEAREST,
    name="knn_regression",
    file="ex07_regression.py",
    parameters=("training_data", "targets", "x", "n"),
    arguments=attrgetter("data", "targets", "x", "n"),
    solve=_regress,
    objection=_to_mean,
    mistakes=(
        *MEASURING,
        *SELECTING,
        VOTERS,
        _averaged("sum for mean", "the sum", lambda y, *_: y.sum()),
        _averaged("median for mean", "the median", lambda y, *_: np.median(y)),
        _averaged("vote for mean", "the most frequent target", lambda y, *_: model.leaders(y)),
        _averaged("mean distance", "the mean of the distances", lambda _, d, __: d.mean()),
        _averaged(
            "wrong divisor",
            "the sum divided by the number of all rows",
            lambda y, _, case: y.sum() / len(case.data),
        ),
        _averaged(
            "mean rounded",
            "the mean without its fraction, as // and round() do",
            lambda y, *_: y.mean() // 1,
            lambda y, *_: y.mean().round(),
        ),
        _averaged(
            "weighted mean",
            "a mean in which nearer neighbors count for more",
            lambda y, d, _: np.average(y, weights=1 / (d + 1e-12)),
        ),
    ),
)
