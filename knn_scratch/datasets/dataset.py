"""A labeled data set with a training part and a test part, and ways to take less of it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any, Self

import numpy as np

from knn_scratch.errors import InputError

Rows = np.ndarray | slice


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """Data have shape (rows, features) and labels (rows,).

    If the rows are images, `row.reshape(image_shape)` is upright.
    """

    name: str
    train_data: np.ndarray
    train_labels: np.ndarray
    test_data: np.ndarray
    test_labels: np.ndarray
    image_shape: tuple[int, ...] | None = None

    def __repr__(self) -> str:
        return f"<Dataset {self.name}: train {self.train_data.shape}, test {self.test_data.shape}>"

    @classmethod
    def split(
        cls, name: str, data: np.ndarray, labels: np.ndarray, image_shape: tuple[int, ...] | None
    ) -> Self:
        """Hold out a fifth of each class for testing, the same rows every time."""
        if len(data) < 5:
            raise InputError(
                f"{name} has only {len(data)} rows; holding out a test set takes at least 5."
            )
        held_out = np.zeros(len(data), bool)
        held_out[stratified_rows(labels, len(data) // 5, seed=0)] = True
        return cls(name, data, labels, data, labels, image_shape)._with_rows(~held_out, held_out)

    def sample(
        self, train_rows: int | None = None, test_rows: int | None = None, seed: int = 0
    ) -> Self:
        """Keep that many random rows, without replacement and with the classes in proportion."""

        def choose(labels: np.ndarray, size: int | None, part: str) -> Rows:
            if size is None:
                return slice(None)
            if not isinstance(size, Integral) or not 1 <= size <= len(labels):
                raise InputError(
                    f"Cannot take {size!r} {part} rows; {self.name} allows 1 to {len(labels)}."
                )
            return stratified_rows(labels, size, seed)

        return self._with_rows(
            choose(self.train_labels, train_rows, "training"),
            choose(self.test_labels, test_rows, "test"),
        )

    def only(self, labels: Iterable[Any]) -> Self:
        """Keep the rows that have one of `labels`."""
        wanted, present = list(labels), np.unique(self.train_labels).tolist()
        if not wanted or not set(wanted) <= set(present):
            raise InputError(
                f"Cannot select the labels {wanted} from {self.name}; choose among {present}."
            )
        return self._with_rows(
            np.isin(self.train_labels, wanted), np.isin(self.test_labels, wanted)
        )

    def _with_rows(self, train: Rows, test: Rows) -> Self:
        return replace(
            self,
            train_data=self.train_data[train],
            train_labels=self.train_labels[train],
            test_data=self.test_data[test],
            test_labels=self.test_labels[test],
        )


def stratified_rows(labels: np.ndarray, size: int, seed: int) -> np.ndarray:
    """Return `size` different rows, in order; each class gets its share to within one row."""
    evenly_spaced = (2 * np.arange(size) + 1) * len(labels) // (2 * size)
    return np.sort(shuffled_by_class(labels, seed)[evenly_spaced])


def shuffled_by_class(labels: np.ndarray, seed: int) -> np.ndarray:
    """Return all row numbers, class after class, in random order within each."""
    shuffled = np.random.default_rng(seed).permutation(len(labels))
    return np.asarray(shuffled[labels[shuffled].argsort(kind="stable")])
