"""Mistakes in turning the neighbors' labels into an answer."""

from collections import Counter
from functools import partial

import numpy as np

from knn_scratch.classroom.tasks.model import leaders
from knn_scratch.classroom.tasks.search_mistakes import R_COUNTS_FROM_ONE
from knn_scratch.classroom.tasks.task import Mistake, Step


def _instead(name: str, what: str, *variants: Step) -> Mistake:
    advice = f"It returns {what}. Add up each label's votes, and return the label with the most."
    return Mistake(name, advice, "vote", variants)


def _position(labels: np.ndarray, _distances: np.ndarray, first: int) -> np.ndarray:
    return np.unique(labels).searchsorted(leaders(labels)) + first


VOTING = (
    _instead(
        "mean label",
        "the mean of the labels, but labels are names: a 1 and a 7 do not make a 4",
        lambda labels, _: labels.mean(),
        lambda labels, _: labels.mean().round(),
        lambda labels, _: np.trunc(labels.mean()),
        lambda labels, _: np.floor(labels.mean() + 0.5),
    ),
    _instead(
        "median label",
        "the middle one of the sorted labels",
        lambda labels, _: np.median(labels),
        lambda labels, _: np.trunc(np.median(labels)),
        lambda labels, _: np.sort(labels)[len(labels) // 2],
    ),
    _instead("largest label", "the largest label", lambda labels, _: max(labels)),
    _instead("smallest label", "the smallest label", lambda labels, _: min(labels)),
    _instead("nearest label", "the nearest neighbor's label", lambda y, d: y[d == d.min()]),
    _instead(
        "last label",
        "whichever label it looks at last, as when the best total so far is never updated",
        lambda labels, d: labels[d == d.max()],
        lambda labels, _: list(Counter(labels))[-1],
    ),
    _instead("rarest label", "the label with the fewest votes", partial(leaders, best=min)),
    _instead(
        "count for label",
        "the winner's number of votes",
        lambda labels, _: max(Counter(labels).values()),
    ),
    _instead(
        "absolute majority",
        "the winner only if that has over half the votes",
        lambda y, d: leaders(y) if max(Counter(y).values()) > len(y) / 2 else y[d == d.min()],
    ),
    _instead(
        "position for label",
        "the winner's position among the different labels, not the label itself",
        partial(_position, first=0),
        partial(_position, first=1),
    ),
)

VOTERS = Mistake(
    "wrong voters",
    "The labels that it uses are not those of the neighbors. Index the labels by their rows.",
    "voters",
    [
        lambda rows, labels: labels[: len(rows)],
        lambda _, labels: labels,
        lambda rows, _: rows,
    ],
)

VOTING_IN_R = (
    Mistake(
        "0-based rows",
        f"It takes the labels from one place beside the neighbors'. {R_COUNTS_FROM_ONE}",
        "voters",
        [
            lambda rows, labels: labels[rows[rows > 0] - 1],
            lambda rows, labels: labels[rows[rows < len(labels) - 1] + 1],
        ],
    ),
    Mistake(
        "0-based rows",
        "The label 0 never gets a vote. R counts from 1, so do not use a label as an index.",
        "vote",
        [lambda labels, _: leaders(labels[labels > 0]) or [None]],
    ),
)
