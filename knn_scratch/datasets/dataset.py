"""A labeled data set with a training part and a test part, and ways to split it again."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Integral
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np

from knn_scratch.core import splitting
from knn_scratch.core.scaling import Scaler
from knn_scratch.errors import InputError
from knn_scratch.images.conventions import Conventions
from knn_scratch.userdata import rescaling
from knn_scratch.userdata.arrays import Arrays, Place

if TYPE_CHECKING:
    import pandas as pd

    from knn_scratch.userdata.tables.encoder import TableEncoder
    from knn_scratch.userdata.tables.matching import Schema


class Examples(NamedTuple):
    """More rows for a data set. `origins` says where each is from, `refused` why others are not.

    Rows from a table have its `schema`, and rows from pictures their `places`.
    """

    data: Any
    labels: np.ndarray | None
    origins: list[str]
    notes: tuple[str, ...] = ()
    refused: tuple[str, ...] = ()
    schema: "Schema | None" = None
    places: tuple[Place, ...] = ()


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """Data have shape (rows, features) and labels (rows,). With `regression`, labels are numbers.

    If the rows are images, `row.reshape(image_shape)` is upright. `notes` tell how a user's file
    was understood, and `schema` holds a table as it was written.

    If the data have been through an `encoder` or a `scaler`, queries must go through it too;
    `encode` does that. `raw` then keeps the training and test rows as they were read, so that
    another split can fit its own encoder, with the same `scale`.
    """

    name: str
    train_data: np.ndarray
    train_labels: np.ndarray
    test_data: np.ndarray
    test_labels: np.ndarray
    image_shape: tuple[int, ...] | None = None
    notes: tuple[str, ...] = ()
    schema: "Schema | None" = None
    conventions: Conventions | None = None
    scaler: Scaler | None = None
    regression: bool = False
    encoder: "TableEncoder | None" = None
    raw: tuple[Any, Any] | None = None
    scale: str = "none"
    encoding_notes: tuple[str, ...] = ()

    def __repr__(self) -> str:
        return f"<Dataset {self.name}: train {self.train_data.shape}, test {self.test_data.shape}>"

    @classmethod
    def of(cls, name: str, arrays: Arrays) -> Self:
        """Make a data set of what a reader returned."""
        return cls(name, **arrays._asdict())

    @classmethod
    def whole(
        cls, name: str, data: np.ndarray, labels: np.ndarray, image_shape: tuple[int, ...] | None
    ) -> Self:
        """Make a data set of training rows alone."""
        return cls(name, data, labels, data[:0], labels[:0], image_shape)

    @property
    def train_raw(self) -> Any:
        """The training rows as they were read: a data frame, or an array (rows, features)."""
        return self.raw[0] if self.raw else self.train_data

    @property
    def test_raw(self) -> Any:
        """The test rows as they were read."""
        return self.raw[1] if self.raw else self.test_data

    @property
    def train_table(self) -> "pd.DataFrame | None":
        """A table's training rows, in its words and units, indexed by row number in the file."""
        return None if isinstance(self.train_raw, np.ndarray) else self.train_raw

    @property
    def test_table(self) -> "pd.DataFrame | None":
        """A table's test rows, in the same form."""
        return None if isinstance(self.test_raw, np.ndarray) else self.test_raw

    @property
    def label_name(self) -> str | None:
        """The name of the table's column that holds the labels."""
        return self.schema.label.title if self.schema and self.schema.label else None

    @property
    def feature_names(self) -> tuple[str, ...] | None:
        """The names of the features, if they came from a table: "age", "sex=male" and so on."""
        if self.encoder:
            return self.encoder.feature_names
        return self.schema and tuple(column.title for column in self.schema.features)

    @property
    def columns(self) -> dict[str, slice]:
        """Where each of the user's columns is among the features. Images have no columns."""
        if self.image_shape:
            return {}
        if self.encoder:
            return self.encoder.columns
        return {name: slice(place, place + 1) for place, name in enumerate(self._numbered())}

    @cached_property
    def groups(self) -> np.ndarray:
        """For each training row, the first row that it is a copy of, or else itself: (rows,)."""
        return splitting.copy_groups(_comparable([self.train_raw]), self.train_labels)

    @cached_property
    def copied_test_rows(self) -> np.ndarray:
        """Marks the test rows (rows,) that are copies of training rows."""
        data = _comparable([self.train_raw, self.test_raw])
        groups = splitting.copy_groups(data, np.append(self.train_labels, self.test_labels))
        return groups[len(self.train_labels) :] < len(self.train_labels)

    @cached_property
    def test_groups(self) -> np.ndarray:
        """For each test row, the first test row that it is a copy of, or else itself: (rows,)."""
        return splitting.copy_groups(_comparable([self.test_raw]), self.test_labels)

    def encode(self, rows: Any) -> np.ndarray:
        """Give new rows, in the form of `train_raw`, the treatment that the training rows got."""
        if self.encoder:
            return self.encoder.transform(rows)
        return self.scaler.transform(rows) if self.scaler and len(rows) else np.asarray(rows)

    def rescaled(self, scale: str) -> Self:
        """Encode and scale all rows, in a way that is learned from the training rows alone."""
        train, test = self.train_raw, self.test_raw
        method = "none" if scale == "auto" and self.image_shape else scale
        if isinstance(train, np.ndarray):
            encoder, (scaler, notes) = None, rescaling.fit_scaler(train, method, self._numbered())
        else:
            from knn_scratch.userdata.tables.encoder import TableEncoder  # needs pandas

            encoder = TableEncoder(method).fit_columns(train)
            scaler, notes = encoder.scaler, encoder.notes
        fitted = replace(self, encoder=encoder, scaler=scaler, scale=scale, encoding_notes=notes)
        if scaler and self.image_shape and not self.conventions:  # scaling would hide them
            pixels = self.rescaled("none").train_data
            fitted = replace(fitted, conventions=Conventions.of(pixels, self.image_shape))
        return replace(
            fitted,
            train_data=fitted.encode(train),
            test_data=fitted.encode(test),
            raw=(train, test) if encoder or scaler else None,
        )

    def without(self, column: str) -> Self:
        """Leave out one of `columns`."""
        if column not in self.columns or len(self.columns) < 2:
            raise InputError(f"Cannot leave {column!r} out of the columns {list(self.columns)}.")
        others = [place for place, name in enumerate(self.columns) if name != column]
        raw = self.train_raw.take(others, axis=1), self.test_raw.take(others, axis=1)
        return replace(self, raw=raw).rescaled(self.scale)

    def held_out(self, seed: int = 0) -> Self:
        """Make a fifth of each class of the training rows the test rows."""
        n_rows, n_groups = len(self.groups), len(splitting.originals(self.groups))
        if n_groups < 5:
            copies = "" if n_groups == n_rows else " that are not copies"
            raise InputError(
                f"{self.name} has only {n_groups} rows{copies}; "
                "holding out a test set takes at least 5."
            )
        rows = splitting.held_out_rows(
            self.train_labels, n_rows // 5, seed, self.groups, self.regression
        )
        return self._split(np.isin(np.arange(n_rows), rows))

    def folds(self, n_folds: int, seed: int = 0) -> Iterator[Self]:
        """Split the training rows in `n_folds` ways, so that each is a test row once."""
        fold = splitting.fold_numbers(
            self.train_labels, n_folds, seed, self.groups, self.regression
        )
        return (self._split(fold == number) for number in range(n_folds))

    def sample(
        self, train_rows: int | None = None, test_rows: int | None = None, seed: int = 0
    ) -> Self:
        """Keep that many random rows, without replacement and with the classes in proportion."""

        def choose(labels: np.ndarray, size: int | None, part: str) -> np.ndarray | None:
            if size is None:
                return None
            if not isinstance(size, Integral) or not 1 <= size <= len(labels):
                raise InputError(
                    f"Cannot take {size!r} {part} rows; {self.name} allows 1 to {len(labels)}."
                )
            return splitting.stratified_rows(labels, size, seed, self.regression)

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
            np.flatnonzero(np.isin(self.train_labels, wanted)),
            np.flatnonzero(np.isin(self.test_labels, wanted)),
        )

    def _split(self, is_test: np.ndarray) -> Self:
        """Make the marked training rows (rows,) the test rows, and learn from the others."""
        doubled = replace(
            self,
            test_data=self.train_data,
            test_labels=self.train_labels,
            raw=self.raw and (self.train_raw, self.train_raw),
        )
        split = doubled._with_rows(np.flatnonzero(~is_test), np.flatnonzero(is_test))
        return split.rescaled(self.scale)

    def _with_rows(self, train: np.ndarray | None, test: np.ndarray | None) -> Self:
        """Keep these rows of each part; None keeps all."""

        def take(whole: Any, rows: np.ndarray | None) -> Any:
            return whole if rows is None else whole.take(rows, axis=0)

        return replace(
            self,
            train_data=take(self.train_data, train),
            train_labels=take(self.train_labels, train),
            test_data=take(self.test_data, test),
            test_labels=take(self.test_labels, test),
            raw=self.raw and (take(self.train_raw, train), take(self.test_raw, test)),
        )

    def _numbered(self) -> list[str]:
        return [f"feature {place}" for place in range(self.train_raw.shape[1])]


def _comparable(parts: list[Any]) -> np.ndarray:
    """Stack arrays or data frames as numbers (rows, columns) that are equal where they are."""
    if isinstance(parts[0], np.ndarray):
        return parts[0] if len(parts) == 1 else np.concatenate(parts)
    from knn_scratch.userdata.tables.values import comparable

    return comparable(parts)
