"""Seeded cases that grow from two rows up, so that the first failure is a small one."""

import zlib
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial

import numpy as np
from numpy.random import RandomState  # unlike Generator, it draws alike in every numpy version

from knn_scratch.classroom.tasks import model
from knn_scratch.classroom.tasks.task import Case, Inputs, Step, unchanged
from knn_scratch.core.distances import chebyshev, manhattan

# Rows, features and k. Points with one feature get a second that is always 0, since R and
# np.squeeze drop a dimension of size 1.
Shape = tuple[int, int, int]
LADDER: list[Shape] = [
    (2, 1, 1), (3, 1, 1), (3, 1, 2), (4, 1, 3), (2, 2, 1), (3, 2, 1), (4, 2, 3), (5, 2, 3),
    (6, 2, 4), (6, 3, 1), (7, 3, 3), (8, 2, 5), (9, 4, 4), (12, 3, 7), (14, 5, 9), (16, 6, 5),
]  # fmt: skip
_MOST_TRIES = 300  # some shapes are impossible, such as a tied vote of two labels with k = 3
_MOST_DRAWN_FEATURES = 12  # if more are required, the others are 0


def generator(inputs: Inputs, purpose: str) -> RandomState:
    """Return random numbers that depend only on the seed and on what they are for."""
    return RandomState(zlib.crc32(f"{inputs.seed} {inputs.is_fresh} {purpose}".encode()))


def draw(
    inputs: Inputs,
    purpose: str,
    shapes: Sequence[Shape],
    keep: Callable[[Case], bool],
    top: int | None = None,
    change: Callable[[Case, RandomState], Case] = unchanged,
) -> list[Case]:
    """Return a case of each shape that `keep` accepts, with whole numbers up to `top`.

    `change` is applied to each case before `keep` sees it.
    """
    random = generator(inputs, purpose)

    def one(rows: int, features: int, asked: int) -> Case | None:
        k = asked + (inputs.k_above_1 and asked == 1)
        k += inputs.k_odd and k % 2 == 0
        rows += k - asked
        if inputs.features and features > 1:
            features = min(inputs.features, _MOST_DRAWN_FEATURES)
        for _ in range(_MOST_TRIES):
            points = np.zeros((rows + 1, inputs.features or max(features, 2)))
            highest = top or max(9, 2 * rows)
            points[:, :features] = random.randint(highest + 1, size=(rows + 1, features))
            classes = min(len(inputs.labels) or 10, 3 if rows < 12 else 5)
            labels = random.permutation(10)[random.randint(classes, size=rows)]
            targets = random.randint(1, 30, rows).astype(float)
            case = Case(data=points[1:], x=points[0], labels=labels, targets=targets, k=k)
            case = change(case, random)
            is_varied = rows == 1 or (case.labels != case.labels[0]).any()
            if is_varied and not (inputs.no_matches and has_match(case)) and keep(case):
                return _with_allowed_labels(case, inputs)
        return None

    return [case for shape in shapes if (case := one(*shape))]


def _with_allowed_labels(case: Case, inputs: Inputs) -> Case:
    if not inputs.labels:
        return case
    return case.but(labels=np.array(inputs.labels)[np.unique(case.labels, return_inverse=True)[1]])


def has_match(case: Case) -> bool:
    """Return whether x equals a row."""
    return bool((case.data == case.x).all(axis=1).any())


def on_a_line(case: Case) -> bool:
    """Return whether only the first feature varies, so that all usual distances agree."""
    return not np.ptp(case.data[:, 1:], axis=0).any() and (case.data[0, 1:] == case.x[1:]).all()


def distinct(case: Case) -> bool:
    """Return whether the neighbors and the next row all lie at clearly different distances."""
    nearest = np.sort(model.measure(case))[: case.k + 1]
    return bool((nearest[1:] > 1.002 * nearest[:-1]).all())


def decided(case: Case) -> bool:
    """Return whether one label has more votes than any other."""
    return len(model.leaders(case.labels[model.nearest(case)])) == 1


def clear(case: Case) -> bool:
    """Return whether a case has no tie of any kind."""
    return distinct(case) and decided(case)


def as_type(case: Case, dtype: type) -> Case:
    """Convert the points of a case."""
    return case.but(data=case.data.astype(dtype), x=case.x.astype(dtype))


def scaled(case: Case, factor: float) -> Case:
    """Multiply the points of a case."""
    return case.but(data=case.data * factor, x=case.x * factor)


@cache
def ordinary(inputs: Inputs) -> list[Case]:
    """Return floats, integers, negative numbers, close votes, and points that are rows too."""
    times = 2 if inputs.is_fresh else 1
    cases = draw(inputs, "plain", [*LADDER, (20, 12, 3)] * times, clear)
    close = [(4, 1, 3), (6, 1, 3), (7, 1, 5), (5, 2, 3), (6, 3, 3), (8, 2, 5), (10, 4, 5)]
    cases += draw(inputs, "close", [*close, (18, 2, 7)] * times, clear, 30, _with_close_vote)
    for metric in (manhattan, chebyshev):
        shapes = [(2, 2, 1), (2, 2, 1), (2, 3, 1), (5, 2, 3), (6, 4, 3)] * times
        cases += draw(inputs, metric.__name__, shapes, partial(_misleads, metric))
    shapes = [(2, 1, 1), (3, 2, 1), (5, 2, 3), (6, 3, 3)] * times
    cases += [] if inputs.no_matches else draw(inputs, "match", shapes, clear, None, _at_a_row)
    for case in draw(inputs, "integers", LADDER[5::2] * times, clear, 20):
        shifted = case if inputs.no_negatives else case.but(data=case.data - 9, x=case.x - 9)
        cases.append(shifted if inputs.only_floats else as_type(shifted, np.int64))
    return [scaled(case, 16) for case in cases] if inputs.far_apart else cases


def _two_labels(case: Case, random: RandomState) -> np.ndarray:
    return np.resize(random.permutation(np.unique(case.labels)), 2)


def _with_close_vote(case: Case, random: RandomState) -> Case:
    """Let the last neighbor decide the vote, against the nearest and against the next row."""
    order, labels = model.ranked(model.measure(case)), case.labels.copy()
    winner, rival = _two_labels(case, random)
    between = random.permutation(np.resize([winner, rival], case.k - 2))
    labels[order[: case.k + 1]] = [rival, *between, winner, rival]
    return case.but(labels=labels)


def _at_a_row(case: Case, random: RandomState) -> Case:
    """Move x onto a row, whose label then decides the vote."""
    case = case.but(x=case.data[random.randint(len(case.data))].copy())
    order, labels = model.ranked(model.measure(case)), case.labels.copy()
    voters = order[: case.k + 1]
    labels[voters] = np.resize(_two_labels(case, random), len(voters))
    return case.but(labels=labels)


def _misleads(metric: Step, case: Case) -> bool:
    """Return whether another metric clearly elects another label."""
    distances = metric(case.data, case.x)
    order = model.ranked(distances)
    if case.k == len(order) or distances[order[case.k - 1]] == distances[order[case.k]]:
        return False
    return clear(case) and model.classify(case) not in model.leaders(case.labels[order[: case.k]])


@cache
def pixels(inputs: Inputs) -> list[Case]:
    """Return uint8 points and labels, as in MNIST."""
    cases = draw(inputs, "pixels", [*LADDER[2:], (4, 784, 1)], clear, 255)
    cases += draw(inputs, "wrapping", [(2, 1, 1)] * 2, _wraps_around, 20)
    # Black against white has the largest square, which overflows int16 too.
    cases += draw(inputs, "stark", LADDER[4:10] * 2, clear, 255, _black_or_white)
    label_type = np.uint8 if min(inputs.labels, default=0) >= 0 else int
    return [as_type(case, np.uint8).but(labels=case.labels.astype(label_type)) for case in cases]


def _wraps_around(case: Case) -> bool:
    squares = ((case.data - case.x) ** 2).sum(axis=1)
    return clear(case) and bool(squares.argmin() != (squares % 256).argmin())


def _black_or_white(case: Case, _: RandomState) -> Case:
    return case.but(x=np.where(case.x > 127, 255.0, 0))


@cache
def quarters(inputs: Inputs) -> list[Case]:
    """Return quarters, which floats hold exactly. Cutting them off changes the nearest rows."""

    def keep(case: Case) -> bool:
        cut = case.but(data=case.data // 4, x=case.x // 4)
        return clear(case) and model.classify(cut) != model.classify(case)

    return [scaled(case, 1 / 4) for case in draw(inputs, "quarters", LADDER[:11], keep, 12)]


@cache
def matching_fractions(inputs: Inputs) -> list[Case]:
    """Return rows of fractions n / 255, which floats must round. One of the rows equals x."""
    shapes = [(2, 3, 1), (2, 5, 1), (3, 8, 1), (3, 12, 1), (3, 24, 1), (4, 40, 1)] * 4
    cases = [] if inputs.no_matches else draw(inputs, "n/255", shapes, clear, 255, _at_a_row)
    return [case.but(data=case.data / 255, x=case.x / 255) for case in cases]


@cache
def many_rows(inputs: Inputs, most: int) -> list[Case]:
    """Return up to `most` rows. Only the neighbors have their label, and they come last."""

    def neighbors_last(case: Case, _: RandomState) -> Case:
        nearest = model.nearest(case)
        order = np.r_[np.setdiff1d(np.arange(len(case.data)), nearest), nearest]
        labels = np.where(case.labels == case.labels[0], case.labels.max(), case.labels)
        labels = np.where(labels == case.labels[0], case.labels.min(), labels)
        labels[-case.k :] = case.labels[0]
        return case.but(data=case.data[order], labels=labels)

    shapes = [shape for shape in [(300, 2, 7), (1200, 2, 5), (12_000, 2, 3)] if shape[0] <= most]
    if inputs.features > _MOST_DRAWN_FEATURES:
        shapes = shapes[:2]
    return draw(inputs, "many rows", shapes, clear, 1000, neighbors_last)


@cache
def many_features(inputs: Inputs) -> list[Case]:
    """Return rows as long as MNIST's."""
    return draw(inputs, "many features", [(4, 784, 1)] * 3 + [(6, 300, 3)], clear, 255)


@cache
def large_values(inputs: Inputs) -> list[Case]:
    """Return features in the millions, as prices are."""
    return [scaled(case, 2**20) for case in draw(inputs, "large", LADDER[5:10], clear)]


@cache
def equal_distances(inputs: Inputs) -> list[Case]:
    """Return ties among the neighbors, and ties for the last place."""
    shapes = [(3, 1, 2), (3, 1, 1), (4, 1, 3), (5, 2, 3), (6, 2, 3), (8, 2, 5)]
    cases = draw(inputs, "equal", shapes, lambda case: not distinct(case), 4)
    # Code that loses one of two equally distant neighbors then gets another label.
    shapes = [(4, 1, 3), (5, 1, 3), (5, 2, 3), (6, 2, 3), (8, 2, 5)]
    return cases + draw(inputs, "equal, close", shapes * 2, _tie_matters, 5, _with_close_vote)


def _tie_matters(case: Case) -> bool:
    distances = np.sort(model.measure(case))
    last, after = distances[case.k - 1 : case.k + 1]
    return bool(
        distances[case.k - 2] == last < after or distances[0] == distances[1] < last < after
    )


@cache
def tied_votes(inputs: Inputs) -> list[Case]:
    """Return cases in which two or three labels share the lead."""
    shapes = [(3, 1, 2), (4, 1, 3), (5, 2, 4), (7, 2, 5), (8, 2, 6), (4, 2, 2), (6, 2, 4)]
    return draw(inputs, "tied", shapes, lambda case: distinct(case) and not decided(case))


@cache
def every_row(inputs: Inputs) -> list[Case]:
    """Return cases that ask for as many neighbors as there are rows."""
    return draw(inputs, "every row", [(rows, 2, rows) for rows in (3, 4, 5, 7)], clear)


@cache
def large_labels(inputs: Inputs) -> list[Case]:
    """Return labels from 10 to 910, unless the labels are restricted."""
    cases = [] if inputs.labels else draw(inputs, "large labels", LADDER[1::2], clear)
    return [case.but(labels=case.labels * 100 + 10) for case in cases]


@cache
def word_labels(inputs: Inputs) -> list[Case]:
    """Return labels that are strings, unless the labels are restricted."""
    words = np.array("ant bee cat dog eel fox gnu hen owl yak".split())  # noqa: SIM905
    cases = [] if inputs.labels else draw(inputs, "words", LADDER[1::2], clear)
    return [case.but(labels=words[case.labels]) for case in cases]


def from_sample(inputs: Inputs, data: np.ndarray, labels: np.ndarray) -> list[Case]:
    """Return cases without ties, in which a few rows of a real data set serve as x."""
    order = generator(replace(inputs, is_fresh=False), "sample").permutation(len(data))
    held_out = min(24, len(data) // 3)
    queries, rest = order[:held_out][int(inputs.is_fresh) :: 2], order[held_out:]
    targets = labels if labels.dtype.kind in "iuf" else np.unique(labels, return_inverse=True)[1]
    known = Case(data=data[rest].astype(float), labels=labels[rest], targets=targets[rest] * 1.0)
    cases = []
    for row, k in zip(queries, np.resize([1, 3, 5], len(queries)).tolist(), strict=True):
        case = known.but(x=data[row].astype(float), k=k)
        nearest = np.sort(model.measure(case))
        if k < len(nearest) and nearest[k] > 1.002 * nearest[k - 1]:
            cases.append(case)
    return cases[:6]
