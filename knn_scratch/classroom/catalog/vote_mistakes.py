"""Mistakes in turning the neighbors' labels into an answer."""

from collections import Counter
from functools import partial

import numpy as np

from knn_scratch.classroom.catalog.model import Step, leaders
from knn_scratch.classroom.exercise import Mistake
from knn_scratch.classroom.fairness import ANY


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

PACKING = (
    Mistake(
        "swapped return value",
        "It returns (neighbors, label). The label comes first.",
        "pack",
        [lambda label, rows: (rows, label)],
    ),
    Mistake(
        "half an answer",
        "It returns only one of the two parts. End with: return label, neighbors",
        "pack",
        [lambda label, _: label, lambda _, rows: rows],
    ),
    Mistake(
        "extra brackets",
        "A part is wrapped in a list or array of its own. Take it out, with [0] or .ravel().",
        "pack",
        [
            lambda label, rows: ([label], rows),
            lambda label, rows: ([[label]], rows),
            lambda label, rows: (label, [rows]),
        ],
    ),
    Mistake(
        "count with label",
        "The label comes with its number of votes. From most_common(1), take [0][0].",
        "pack",
        [lambda label, rows: ((label, ANY), rows), lambda label, rows: ([(label, ANY)], rows)],
    ),
    Mistake(
        "label as text",
        "The label has turned into a string. Return it as it is in training_labels.",
        "pack",
        [lambda label, rows: (str(label), rows)],
    ),
)
