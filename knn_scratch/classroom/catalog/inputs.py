"""Seeded inputs that grow from two rows up, so that the first failure is a small one."""

from collections.abc import Callable, Sequence
from functools import cache, partial

import numpy as np
from numpy.random import RandomState  # unlike Generator, it draws alike in every numpy version

from knn_scratch.classroom.catalog import model
from knn_scratch.classroom.exercise import Case
from knn_scratch.core.distances import chebyshev, euclidean, manhattan

Shape = tuple[int, int, int]  # rows, features, n
LADDER: list[Shape] = [
    (2, 1, 1), (3, 1, 1), (3, 1, 2), (4, 1, 3), (2, 2, 1), (3, 2, 1), (4, 2, 3), (5, 2, 3),
    (6, 2, 4), (6, 3, 1), (7, 3, 3), (8, 2, 5), (9, 4, 4), (12, 3, 7), (14, 5, 9), (16, 6, 5),
]  # fmt: skip
MANY_ROWS, IMAGES = (300, 3, 7), (40, 784, 5)


def draw(
    shapes: Sequence[Shape], keep: Callable[[Case], bool], top: int | None = None, seed: int = 0
) -> list[Case]:
    """Return a case of each shape that `keep` accepts, with whole numbers up to `top`."""
    random = RandomState(seed)

    def one(rows: int, features: int, n: int) -> Case:
        while True:
            points = random.randint((top or max(9, 2 * rows)) + 1, size=(rows + 1, features))
            labels = random.choice(random.permutation(10)[:3], rows)
            targets = random.randint(1, 30, rows).astype(float)
            data = points.astype(float)
            case = Case(data=data[1:], x=data[0], labels=labels, targets=targets, n=n)
            if keep(case):
                return case

    return [one(*shape) for shape in shapes]


def distinct(case: Case) -> bool:
    """Return whether the neighbors and the next row all lie at clearly different distances."""
    nearest = np.sort(model.measure(case))[: case.n + 1]
    return bool((nearest[1:] > 1.002 * nearest[:-1]).all())


def decided(case: Case) -> bool:
    """Return whether one label has more votes than any other."""
    return len(model.leaders(case.labels[model.search(case)[0]])) == 1


def clear(case: Case) -> bool:
    """Return whether a case has no tie of any kind."""
    return distinct(case) and decided(case)


def as_type(case: Case, dtype: type) -> Case:
    """Convert the points of a case."""
    return case.but(data=case.data.astype(dtype), x=case.x.astype(dtype))


@cache
def ordinary() -> list[Case]:
    """Return floats, integers, negative numbers, and points that are training rows too."""
    plain = draw(LADDER * 2, clear) + draw([MANY_ROWS], clear, 150)
    signed = [case.but(data=case.data - 9, x=case.x - 9) for case in draw(LADDER[4:], clear, 20, 1)]
    matches = draw(
        LADDER[:4] + LADDER[6:8], lambda case: clear(case) and case.x in case.data, seed=2
    )
    for seed, metric in enumerate([manhattan, chebyshev]):
        plain += draw([(2, 2, 1)] * 3, partial(_misleads, metric), seed=seed)
    return plain + [as_type(case, np.int64) for case in signed] + matches


def _misleads(metric: model.Step, case: Case) -> bool:
    """Return whether another metric clearly elects the other of two rows."""
    gap, other_gap = (np.diff(each(case.data, case.x))[0] for each in (euclidean, metric))
    return bool(gap * other_gap < 0 and case.labels[0] != case.labels[1])


@cache
def pixels() -> list[Case]:
    """Return uint8 points and labels, as in MNIST: small numbers first, then the whole range."""
    two_rows = Case(labels=np.array([7, 1]), targets=np.array([7.0, 1.0]), n=1)
    cases = [
        two_rows.but(data=np.array([[16], [3]]), x=np.array([0])),  # the square wraps around
        two_rows.but(data=np.array([[3], [9]]), x=np.array([4])),  # the difference does
        *draw([*LADDER, *LADDER[4:8], (4, 784, 1), IMAGES], clear, 255, 4),
    ]
    # Black against white has the largest square, which overflows int16 too.
    cases += map(_stark, draw(LADDER[6:12], lambda case: clear(_stark(case)), 255, 6))
    return [as_type(case, np.uint8).but(labels=case.labels.astype(np.uint8)) for case in cases]


def _stark(case: Case) -> Case:
    return case.but(x=np.where(case.x > 127, 255.0, 0))


@cache
def fractions() -> list[Case]:
    """Return quarters, which floats hold exactly."""
    cases = draw(LADDER + LADDER[4:8] * 2, clear, seed=7)
    return [case.but(data=case.data / 4, x=case.x / 4) for case in cases]


@cache
def equal_distances() -> list[Case]:
    """Return ties among the neighbors, and ties for the last place."""
    shapes = [(3, 1, 2), (3, 1, 1), (4, 1, 3), (4, 2, 2), (5, 2, 3), (6, 2, 3), (8, 2, 5)]
    return draw(shapes * 3, lambda case: not distinct(case), 4, 8)


@cache
def tied_votes() -> list[Case]:
    """Return cases in which two or three labels share the lead."""
    shapes = [(3, 1, 2), (4, 1, 3), (5, 2, 4), (7, 2, 5), (8, 2, 6)]
    return draw(shapes * 2, lambda case: distinct(case) and not decided(case), seed=9)


@cache
def every_row() -> list[Case]:
    """Return cases that ask for as many neighbors as there are rows."""
    return draw([(rows, 2, rows) for rows in (1, 2, 3, 4, 5, 7)], clear, seed=10)


@cache
def large_labels() -> list[Case]:
    """Return labels from 10 to 910."""
    return [case.but(labels=case.labels * 100 + 10) for case in draw(LADDER, clear, seed=11)]


@cache
def word_labels() -> list[Case]:
    """Return labels that are strings."""
    words = np.array("ant bee cat dog eel fox gnu hen owl yak".split())  # noqa: SIM905
    return [case.but(labels=words[case.labels]) for case in draw(LADDER, clear, seed=12)]
