"""Split rows into folds or samples, keeping the classes in proportion and copies together.

A test row whose copy is among the training rows is answered from memory, which says nothing
about new rows. So every split here takes `groups`, as `copy_groups` returns them.
"""

from numbers import Integral

import numpy as np

from knn_scratch.core.copies import first_copy
from knn_scratch.errors import InputError

TARGET_RANGES = 10  # a quantity has no classes, so ranges of it are kept in proportion
FEW_VALUES = 5  # a column with no more values than this holds categories


def fold_numbers(
    labels: np.ndarray,
    folds: int | str,
    seed: int,
    groups: np.ndarray | None = None,
    regression: bool = False,
) -> np.ndarray:
    """Give each row a fold (rows,) by taking turns, one class after another."""
    first, firsts = _shuffled_groups(labels, seed, groups, regression)
    if not isinstance(folds, Integral) or not 2 <= int(folds) <= len(firsts):
        copies = "" if len(firsts) == len(labels) else f", all copies of {len(firsts)},"
        raise InputError(
            f"Cannot split {len(labels)} rows{copies} into {folds!r} folds; "
            "that takes 2 or more folds, and a different row for each."
        )
    numbers = np.empty(len(labels), np.intp)
    numbers[firsts] = np.arange(len(firsts)) % int(folds)
    return numbers[first]


def held_out_rows(
    labels: np.ndarray,
    size: int,
    seed: int,
    groups: np.ndarray | None = None,
    regression: bool = False,
) -> np.ndarray:
    """Return `size` test rows, in order. With copies, it may be more or fewer."""
    first, firsts = _shuffled_groups(labels, seed, groups, regression)
    n_chosen = max(1, size * len(firsts) // len(labels))
    chosen = firsts[(2 * np.arange(n_chosen) + 1) * len(firsts) // (2 * n_chosen)]
    return np.flatnonzero(np.isin(first, chosen))


def stratified_rows(
    labels: np.ndarray, size: int, seed: int, regression: bool = False
) -> np.ndarray:
    """Return `size` different rows, in order; each class gets its share to within one row."""
    return held_out_rows(labels, size, seed, None, regression)


def copy_groups(data: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """For each row of `data` (rows, features), return the first row that it is a copy of.

    A row that is no copy gets its own number. Equal rows are not always copies: two yes/no
    features allow only four different rows, and new rows will be equal to those too.

    >>> measured = np.random.default_rng(0).normal(size=(6, 3))
    >>> copy_groups(measured[[0, 1, 2, 3, 4, 5, 0, 1]], np.zeros(8)).tolist()
    [0, 1, 2, 3, 4, 5, 0, 1]
    >>> yes_or_no = np.array([[0, 0], [0, 1], [1, 0], [1, 1]] * 2)
    >>> copy_groups(yes_or_no, np.zeros(8)).tolist()
    [0, 1, 2, 3, 4, 5, 6, 7]
    """
    first, own = first_copy(data), np.arange(len(data))
    n_repeats = int(np.count_nonzero(first != own))
    # A copy has the label of its original. Rows that are equal by chance often do not.
    n_conflicts = np.count_nonzero(labels != labels[first])
    if n_repeats == 0 or n_conflicts > max(4, n_repeats / 8):
        return own
    return own if _chance_explains(data, n_repeats) else first


def originals(groups: np.ndarray) -> np.ndarray:
    """Return the rows that are no copies, given the result of `copy_groups`."""
    return np.flatnonzero(groups == np.arange(len(groups)))


def _chance_explains(data: np.ndarray, n_repeats: int) -> bool:
    """Return whether at least half as many rows repeat when each column is shuffled by itself.

    Shuffling destroys copies, but keeps the repeats that come from having few possible rows.
    """
    rng = np.random.default_rng(0)
    # Rows have the same number here as long as they are equal in all the columns so far.
    real = shuffled = np.zeros(len(data), np.intp)
    for column in rng.permutation(data.shape[1]):
        values, codes, counts = np.unique(data[:, column], return_inverse=True, return_counts=True)
        if _is_finely_measured(values, counts):
            return False
        refined = _number_pairs(real, codes)
        if refined.max() == real.max() and len(values) <= FEW_VALUES:
            continue  # it follows from other columns, as "is male" does from "is female"
        real, shuffled = refined, _number_pairs(shuffled, rng.permutation(codes))
        if len(data) - (shuffled.max() + 1) < n_repeats / 2:
            return False
    return True


def _is_finely_measured(values: np.ndarray, counts: np.ndarray) -> bool:
    """Return whether a column's sorted `values` are a few of very many that it could take."""
    if counts.max() > counts.sum() / 10:  # a common value, such as 0, is no coincidence
        return False
    steps = np.diff(values.astype(np.float64))
    return bool(np.median(steps) > 2.5 * steps.min())


def _number_pairs(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Give each different pair of codes a number, from 0: (rows,)."""
    return np.unique(first * (second.max() + 1) + second, return_inverse=True)[1]


def _shuffled_groups(
    labels: np.ndarray, seed: int, groups: np.ndarray | None, regression: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Return the first row of each row's group (rows,), and those first rows shuffled by class."""
    first, order = _first_rows(groups, len(labels)), _shuffled_by_class(labels, seed, regression)
    return first, order[first[order] == order]


def _first_rows(groups: np.ndarray | None, n_rows: int) -> np.ndarray:
    """Return the first row of each row's group: (rows,)."""
    if groups is None:
        return np.arange(n_rows)
    _, first, group = np.unique(groups, return_index=True, return_inverse=True)
    return np.asarray(first[group])


def _shuffled_by_class(labels: np.ndarray, seed: int, regression: bool) -> np.ndarray:
    """Return all row numbers, class after class, in random order within each."""
    if regression:
        n_ranges = min(TARGET_RANGES, max(1, len(labels) // TARGET_RANGES))
        labels = np.sort(labels).searchsorted(labels) * n_ranges // len(labels)
    shuffled = np.random.default_rng(seed).permutation(len(labels))
    return np.asarray(shuffled[labels[shuffled].argsort(kind="stable")])
