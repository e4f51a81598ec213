"""Check training rows and queries."""

from itertools import zip_longest
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from knn_scratch.core.validation.numbers import as_numbers
from knn_scratch.errors import InputError


def as_matrix(values: ArrayLike, name: str) -> np.ndarray:
    """Return finite numbers with shape (rows, features), without a copy where possible."""
    array = as_numbers(values, name)
    if array.ndim == 2 and len(array) and not array.size:
        raise InputError(
            f"{name} is empty: it has 0 feature(s) (shape={array.shape}) "
            "while a minimum of 1 is required."
        )
    if array.size == 0:
        raise InputError(f"{name} is empty (shape {array.shape}); it needs at least one row.")
    if array.ndim != 2:
        remedy = (
            f"flatten each sample with {name}.reshape(len({name}), -1)"
            if array.ndim > 2
            else "use reshape(1, -1) for one sample, or reshape(-1, 1) for one feature"
        )
        raise InputError(
            f"{name} must be 2-D, one sample per row, but has shape {array.shape}. "
            f"Reshape your data: {remedy}."
        )
    return array


def as_queries(
    values: ArrayLike, name: str, n_features: int, user: str = "the search"
) -> np.ndarray:
    """Return a matrix (queries, features) as wide as the training data."""
    queries = as_matrix(values, name)
    if queries.shape[1] != n_features:
        raise InputError(
            f"{name} has {queries.shape[1]} features, but {user} is expecting {n_features} "
            "features as input; give it the same columns as the training data."
        )
    return queries


def as_point(values: ArrayLike, name: str, n_features: int) -> np.ndarray:
    """Return one sample (features,) as a matrix (1, features)."""
    point = as_numbers(values, name)
    if point.shape not in ((n_features,), (1, n_features)):
        raise InputError(
            f"{name} must be one sample with the training data's {n_features} features, but has "
            f"shape {point.shape}; pass a single row, and flatten an image with ravel()."
        )
    return point.reshape(1, n_features)


def column_names(values: object) -> list[Any] | None:
    """Return the column names of a data frame, or of one row taken from it."""
    names = getattr(values, "columns", getattr(values, "index", None))
    return None if names is None or callable(names) else list(names)


def check_same_columns(values: object, expected: list[Any] | None) -> None:
    """Refuse named columns that are not the training data's, in the same order."""
    names = column_names(values) if expected else None
    if expected and names and names != expected:
        place = next(n for n, pair in enumerate(zip_longest(names, expected)) if pair[0] != pair[1])
        raise InputError(
            f"From column {place} on, the query has {names[place : place + 3]} where the "
            f"training data has {expected[place : place + 3]}; "
            "select the same columns, in the same order."
        )
