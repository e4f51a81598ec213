"""Split rows into folds or samples, keeping the classes in proportion."""

import numpy as np


def fold_numbers(labels: np.ndarray, folds: int, seed: int) -> np.ndarray:
    """Deal the rows out to folds like cards, class after class: (rows,)."""
    numbers = np.empty(len(labels), np.intp)
    numbers[shuffled_by_class(labels, seed)] = np.arange(len(labels)) % folds
    return numbers


def stratified_rows(labels: np.ndarray, size: int, seed: int) -> np.ndarray:
    """Return `size` different rows, in order; each class gets its share to within one row."""
    evenly_spaced = (2 * np.arange(size) + 1) * len(labels) // (2 * size)
    return np.sort(shuffled_by_class(labels, seed)[evenly_spaced])


def shuffled_by_class(labels: np.ndarray, seed: int) -> np.ndarray:
    """Return all row numbers, class after class, in random order within each."""
    shuffled = np.random.default_rng(seed).permutation(len(labels))
    return np.asarray(shuffled[labels[shuffled].argsort(kind="stable")])
