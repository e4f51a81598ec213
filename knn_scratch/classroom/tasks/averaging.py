"""The tasks that average over the neighbors: regression, and class probabilities."""

from operator import attrgetter
from typing import Any

import numpy as np

from knn_scratch.classroom.tasks import difficulties, judging, model
from knn_scratch.classroom.tasks.searching import (
    DISTANCES,
    NEIGHBORS,
    last_step_at_fault,
    search_task,
)
from knn_scratch.classroom.tasks.task import Ability, Case, Mistake, Step, Task, unchanged
from knn_scratch.classroom.tasks.vote_mistakes import VOTERS


def _regress(case: Case, average: Step = lambda targets, *_: targets.mean(), **steps: Step) -> Any:
    def vote(targets: np.ndarray, distances: np.ndarray) -> Any:
        return average(targets, distances, case)

    return model.classify(case.but(labels=case.targets), vote=vote, **steps)


def _to_mean(case: Case, answer: Any) -> str:
    means = (case.targets[rows].mean() for rows in judging.right_choices(case))
    right = any(judging.same(answer, mean) for mean in means)
    return "" if right else "This is not the mean of the neighbors' targets."


def _averaged(name: str, what: str, *variants: Step) -> Mistake:
    advice = f"It returns {what}. Add the neighbors' targets and divide by their number."
    return Mistake(name, advice, "average", variants)


_AVERAGING = (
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
)


def regression(in_r: bool) -> Task:
    """Return the task of averaging the neighbors' targets."""
    return search_task(
        in_r,
        [difficulties.EQUAL_DISTANCES],
        variables={"targets": attrgetter("targets")},
        solve=_regress,
        objection=_to_mean,
        abilities=[
            DISTANCES,
            NEIGHBORS,
            Ability("mean", ["voters", "average"], last_step_at_fault),
        ],
        mistakes=[VOTERS, *_AVERAGING],
    )


def _probabilities(
    case: Case,
    voters: Step = lambda rows, labels: labels[rows],
    classes: Step = lambda _, labels: np.unique(labels),
    divide: Step = lambda votes, _: votes / votes.sum(),
    weigh: Step = np.ones_like,
    **steps: Step,
) -> np.ndarray:
    rows, distances = model.search(case, **steps)
    labels = voters(rows, case.labels)
    weights = np.resize(weigh(distances), len(labels))
    votes = np.array([weights[labels == each].sum() for each in classes(labels, case.labels)])
    return np.asarray(divide(votes, case))


def _to_probabilities(case: Case, answer: Any) -> str:
    classes = np.unique(case.labels)
    for rows in judging.right_choices(case):
        if judging.same(answer, (case.labels[rows] == classes[:, None]).mean(axis=1)):
            return ""
    return f"These are not the shares of the votes for the classes {classes.tolist()}."


_SHARING = (
    Mistake(
        "classes without votes left out",
        "It lists only the neighbors' labels. A class that gets no vote needs a 0.",
        "classes",
        [lambda voted, _: np.unique(voted), lambda voted, _: dict.fromkeys(voted)],
    ),
    Mistake(
        "label as index",
        "It has a place for every number from 0 up. Give one to each label that occurs.",
        "classes",
        [
            lambda voted, _: range(voted.max() + 1),
            lambda _, labels: range(labels.max() + 1),
            lambda voted, labels: range(max(voted.max() + 1, len(np.unique(labels)))),
            lambda voted, _: range(max(voted.max() + 1, 10)),
        ],
    ),
    Mistake(
        "classes out of order",
        "The classes are not in rising order. np.unique sorts them; a set does not.",
        "classes",
        [lambda _, labels: dict.fromkeys(labels), lambda _, labels: set(labels.tolist())],
    ),
    Mistake(
        "not a share",
        "The numbers do not add up to 1. Divide each class's votes by the number of neighbors.",
        "divide",
        [
            unchanged,
            lambda votes, _: 100 * votes / votes.sum(),
            lambda votes, case: votes / len(case.data),
            lambda votes, _: votes / len(votes),
        ],
    ),
    Mistake(
        "winner takes all",
        "Every share is 0 or 1. Keep each class's fraction of the votes, and divide with /.",
        "divide",
        [lambda votes, _: np.eye(len(votes))[votes.argmax()], lambda votes, case: votes // case.k],
    ),
    Mistake(
        "weighted vote",
        "Nearer neighbors count for more. Here every neighbor has one vote.",
        "weigh",
        [lambda distances: 1 / (distances + 1e-12)],
    ),
)


def probabilities(in_r: bool) -> Task:
    """Return the task of giving each class's share of the votes."""
    shares = Ability("shares", ["voters", "classes", "divide", "weigh"], last_step_at_fault)
    return search_task(
        in_r,
        [difficulties.EQUAL_DISTANCES],
        solve=_probabilities,
        objection=_to_probabilities,
        abilities=[DISTANCES, NEIGHBORS, shares],
        checks=[difficulties.WORD_LABELS],
        mistakes=[VOTERS, *_SHARING],
        restrictions=[difficulties.LABELS_ASSUMED],
    )
