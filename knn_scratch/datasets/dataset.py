"""A labeled data set with a training part and a test part, and ways to take less of it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from numbers import Integral
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np

from knn_scratch.core.scaling import Scaler
from knn_scratch.core.splitting import stratified_rows
from knn_scratch.errors import InputError

if TYPE_CHECKING:
    from knn_scratch.images.photo import Conventions

Rows = np.ndarray | slice


class Schema(NamedTuple):
    """The columns of the table that a data set came from.

    `label`, `features` and `identifier` index `names` and `units`. `decimal` is the table's
    decimal mark, if its numbers show one.
    """

    names: tuple[str, ...]
    has_header: bool
    label: int
    features: tuple[int, ...]
    identifier: int | None
    units: tuple[str, ...]
    delimiter: str | None
    decimal: str | None


class Examples(NamedTuple):
    """More rows for a data set. `origins` says where each is from, `refused` why others are not.

    `ids` holds each row's cell in the column that identifies the training rows, if it has one.
    """

    data: np.ndarray
    labels: np.ndarray | None
    origins: list[str]
    notes: tuple[str, ...] = ()
    refused: tuple[str, ...] = ()
    ids: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """Data have shape (rows, features) and labels (rows,).

    If the rows are images, `row.reshape(image_shape)` is upright. `notes` tell how a user's file
    was understood. If there is a `scaler`, the data have been through it, and so must queries.
    """

    name: str
    train_data: np.ndarray
    train_labels: np.ndarray
    test_data: np.ndarray
    test_labels: np.ndarray
    image_shape: tuple[int, ...] | None = None
    notes: tuple[str, ...] = ()
    schema: Schema | None = None
    conventions: "Conventions | None" = None
    scaler: Scaler | None = None

    def __repr__(self) -> str:
        return f"<Dataset {self.name}: train {self.train_data.shape}, test {self.test_data.shape}>"

    @property
    def feature_names(self) -> tuple[str, ...] | None:
        """The names of the features, if they came from a table."""
        return self.schema and tuple(self.schema.names[place] for place in self.schema.features)

    @property
    def id_name(self) -> str | None:
        """The name of the table's column that identifies rows, if there is one."""
        if self.schema is None or self.schema.identifier is None:
            return None
        return self.schema.names[self.schema.identifier]

    @classmethod
    def whole(
        cls, name: str, data: np.ndarray, labels: np.ndarray, image_shape: tuple[int, ...] | None
    ) -> Self:
        """Make a data set of training rows alone."""
        return cls(name, data, labels, data[:0], labels[:0], image_shape)

    @classmethod
    def split(
        cls, name: str, data: np.ndarray, labels: np.ndarray, image_shape: tuple[int, ...] | None
    ) -> Self:
        """Make a data set with a fifth of each class held out, the same rows every time."""
        return cls.whole(name, data, labels, image_shape).held_out()

    def held_out(self, seed: int = 0) -> Self:
        """Make a fifth of each class of the training rows the test rows."""
        n_rows = len(self.train_data)
        if n_rows < 5:
            raise InputError(
                f"{self.name} has only {n_rows} rows; holding out a test set takes at least 5."
            )
        chosen = np.zeros(n_rows, bool)
        chosen[stratified_rows(self.train_labels, n_rows // 5, seed)] = True
        doubled = replace(self, test_data=self.train_data, test_labels=self.train_labels)
        return doubled._with_rows(~chosen, chosen)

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
