"""The checks that several tasks share, each difficulty with its control experiment."""

from functools import partial

import numpy as np

from knn_scratch.classroom.tasks import inputs, model
from knn_scratch.classroom.tasks.task import Case, Check, Difficulty, Mistake, Restriction


def _without_equal_distances(case: Case) -> Case:
    """Move each row a little farther out than the one before."""
    nudges = np.arange(1, len(case.data) + 1)[:, None] / 256
    return case.but(data=case.data + np.where(case.data < case.x, -nudges, nudges))


def _without_tied_vote(case: Case) -> Case:
    """Have one neighbor change sides."""
    rows, labels = model.nearest(case), case.labels.copy()
    winner, rival, *_ = model.leaders(labels[rows])
    labels[rows[labels[rows] == rival][0]] = winner
    return case.but(labels=labels)


def _with_spare_row(case: Case) -> Case:
    return case.but(
        data=np.vstack([case.data, case.x + 50]),
        labels=np.append(case.labels, case.labels[0]),
        targets=np.append(case.targets, 0),
    )


def _with_digit_labels(case: Case) -> Case:
    return case.but(labels=np.unique(case.labels, return_inverse=True)[1])


def _with_fewer_rows(case: Case) -> Case:
    return case.but(data=case.data[-20:], labels=case.labels[-20:], targets=case.targets[-20:])


def _beside_the_row(case: Case) -> Case:
    return case.but(x=case.x + 1 / 1024)


ORDINARY = Difficulty(inputs.ordinary)

WRAP_AROUND = Mistake(
    "uint8 wrap-around",
    "The same numbers work as int64. A uint8 holds only 0 to 255, so 3 - 16 gives 243 "
    "and 16 * 16 gives 0. Convert with .astype(float) before any arithmetic.",
)
UINT8 = Difficulty(
    inputs.pixels,
    lambda case: inputs.as_type(case, np.int64).but(labels=case.labels.astype(int)),
    [WRAP_AROUND],
    control_is_exact=True,
)
PIXELS = Check("uint8 pixels", [UINT8])

ROOT_OF_NEGATIVE = Mistake(
    "root of a negative",
    "Rounding can leave the squared distance between equal points just below 0, and its root is "
    "nan. Raise it to 0 first, with np.maximum or R's pmax.",
    symptom="invalid value encountered in (sqrt|.*power)|math domain error|NaNs produced",
)
QUARTERS = Difficulty(
    inputs.quarters,
    partial(inputs.scaled, factor=4),
    [
        Mistake(
            "whole numbers assumed",
            "It works once the points are scaled to whole numbers. Are they turned into integers?",
        )
    ],
)
FRACTIONS = Check(
    "fractions",
    [QUARTERS, Difficulty(inputs.matching_fractions, _beside_the_row, [ROOT_OF_NEGATIVE])],
)

MANY_FEATURES = Difficulty(inputs.many_features, may_be_slow=True)
LARGE_VALUES = Difficulty(
    inputs.large_values,
    partial(inputs.scaled, factor=2**-20),
    [
        Mistake(
            "small distances assumed",
            "It works once all the numbers are scaled down. Does a number such as 9999 stand for "
            "infinity, or does a type overflow?",
        )
    ],
)


def realistic_sizes(most_rows: int) -> Check:
    """Return the check on many rows, many features and large numbers."""
    only_some = Mistake(
        "only some rows",
        "It finds the same neighbors among 20 rows, but not among many. Does it look at only the "
        "first rows, or at a sample of them?",
    )
    draw = partial(inputs.many_rows, most=most_rows)
    many_rows = Difficulty(draw, _with_fewer_rows, [only_some], may_be_slow=True)
    return Check("realistic sizes", [LARGE_VALUES, MANY_FEATURES, many_rows])


EQUAL_DISTANCES = Difficulty(
    inputs.equal_distances,
    _without_equal_distances,
    [
        Mistake(
            "equal distances",
            "It works once no two rows are equally far. A distance does not identify a row, "
            "so sort the row numbers, and keep exactly as many as are asked for.",
        )
    ],
    has_ties=True,
)
TIED_VOTES = Difficulty(
    inputs.tied_votes,
    _without_tied_vote,
    [Mistake("tied vote", "It works once one label leads. On a tie, return any one of the tied.")],
    has_ties=True,
)
EVERY_ROW = Check(
    "every row a neighbor",
    [
        Difficulty(
            inputs.every_row,
            _with_spare_row,
            [
                Mistake(
                    "no row to spare",
                    "np.argpartition counts from 0, so the last neighbor has place k - 1, not k.",
                    symptom=r"kth\(=\d+\) out of bounds",
                ),
                Mistake("no row to spare", "It works only if some row is left over."),
            ],
        )
    ],
)

_DIGITS_ASSUMED = Mistake(
    "labels assumed 0 to 9",
    "It works once the labels are renamed 0, 1, 2. Count the labels that occur, whatever they are.",
)
_NUMBERS_ASSUMED = Mistake(
    "labels assumed numbers", "It works once the words are replaced by numbers."
)
LARGE_LABELS = Check(
    "labels above 9",
    [Difficulty(inputs.large_labels, _with_digit_labels, [_DIGITS_ASSUMED], control_is_exact=True)],
)
WORD_LABELS = Check(
    "words as labels",
    [Difficulty(inputs.word_labels, _with_digit_labels, [_NUMBERS_ASSUMED], control_is_exact=True)],
)

# Assumptions that code may make about the ordinary cases.


def _features_assumed(count: int) -> Restriction:
    advice = f"It is right only for points with {count} features. Use all, however many there are."
    return Restriction({"features": count}, Mistake("only some features", advice, "features"))


def _labels_assumed(labels: tuple[int, ...]) -> Restriction:
    name, listed = "fixed labels", " and ".join(", ".join(map(str, labels)).rsplit(", ", 1))
    if len(labels) > 3:
        name, listed = "label as index", f"numbered from {labels[0]} with no gaps"
    advice = f"It is right only if the labels are {listed}. Count whichever labels occur."
    return Restriction({"labels": labels}, Mistake(name, advice, "vote"))


def _assumed(field: str, name: str, advice: str, step: str) -> list[Restriction]:
    return [Restriction({field: True}, Mistake(name, advice, step))]


_LABEL_SETS = [(0, 1, 2, 3, 4), (1, 2, 3, 4, 5), (0, 1, 2), (1, 2, 3), (0, 1), (-1, 1), (1, 2)]
LABELS_ASSUMED = [_labels_assumed(labels) for labels in _LABEL_SETS]
POINTS_ASSUMED = [
    [_features_assumed(count) for count in (2, 4, 3, 784)],
    _assumed(
        "only_floats",
        "floats assumed",
        "It is right for arrays of floats, but not of integers. Convert to float first.",
        "features",
    ),
    _assumed(
        "no_negatives",
        "negative numbers",
        "It is right only if no feature is negative. Does it convert to an unsigned type?",
        "features",
    ),
]
SEARCH_ASSUMED = [
    *POINTS_ASSUMED,
    _assumed(
        "far_apart",
        "small differences lost",
        "It is right once all features are 16 times as large. Is the column of labels part of "
        "the distance, or are the distances rounded?",
        "features",
    ),
    _assumed(
        "no_matches",
        "distance 0",
        "It is right unless x equals a training row. Does it divide by that distance, or skip it?",
        "select",
    ),
    _assumed(
        "k_above_1",
        "one neighbor",
        "It is right unless k is 1. Does a single row lose a dimension, as in R without "
        "drop = FALSE, or does the code look at a second neighbor?",
        "select",
    ),
    _assumed("k_odd", "odd k assumed", "It is right only if k is odd.", "vote"),
]
