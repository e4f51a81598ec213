"""Turn a table of numbers, words and gaps into the matrix of numbers that a distance needs."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from knn_scratch.core.scaling import Scaler
from knn_scratch.errors import InputError, NotFittedError
from knn_scratch.userdata import rescaling
from knn_scratch.userdata.options import ColumnNames, Options
from knn_scratch.userdata.tables import roles, screening, values
from knn_scratch.userdata.tables.column import Column
from knn_scratch.userdata.tables.layout import Table
from knn_scratch.userdata.wording import counted, figure, listing

GAP = ""  # among words, a gap is one more word


@dataclass(eq=False)
class TableEncoder:
    """Learns from training rows how to write a table as numbers, then treats all rows alike.

    A column of numbers becomes one feature, with the training median in its gaps. A column of
    words or booleans becomes one feature for each word: 1 in the rows that have the word, and
    otherwise 0. Identifiers and free text are left out, unless named in `keep`.

    `scale` applies to the numbers: "standard", "minmax" or "none". "auto" standardizes them if
    there are words too, or if one column would swamp others.

    >>> train = pd.DataFrame({"age": [20, 40, None], "sex": ["f", "m", "m"]})
    >>> encoder = TableEncoder(scale="minmax").fit(train)
    >>> encoder.feature_names
    ('age', 'sex=f', 'sex=m')
    >>> encoder.transform(pd.DataFrame({"age": [25, None], "sex": ["f", "x"]})).tolist()
    [[0.25, 1.0, 0.0], [0.5, 0.0, 0.0]]
    """

    scale: str = "auto"
    ignore: ColumnNames = ()
    keep: ColumnNames = ()

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn from the training rows `X`, a data frame without the label. `y` is not used."""
        frame = _as_frame(X)
        options = Options(scale=self.scale, ignore=self.ignore, keep=self.keep)
        table = _as_table(frame)
        found = roles.assign(table, None, options)
        is_category = {name: frame[name].dtype == "category" for name in frame}
        worded = [c.name for c in found.features if c.is_text or is_category[c.name]]
        self.fit_columns(_typed(frame, [c.name for c in found.features], worded))
        left_out = screening.describe({c.title: why for c, why in found.left_out.items()})
        self.notes: tuple[str, ...] = (*left_out, *self.notes)
        return self

    def fit_columns(self, frame: pd.DataFrame) -> Self:
        """Learn from a frame of features alone, whose columns are floats or categories."""
        self._medians: dict[str, float] = {}
        self._words: dict[str, dict[str, int]] = {}  # for a column, each word's place in it
        self.columns: dict[str, slice] = {}  # for a column, its place among the features
        names: list[str] = []
        for name in map(str, frame.columns):
            first = len(names)
            if frame[name].dtype == "category":
                spellings = _commonest_words(frame[name])
                self._words[name] = {word: place for place, word in enumerate(spellings)}
                names += [f"{name}={spelling or '?'}" for spelling in spellings.values()]
            else:
                present = frame[name].dropna()
                self._medians[name] = float(present.median()) if len(present) else 0.0
                names.append(name)
            self.columns[name] = slice(first, len(names))
        self.feature_names = tuple(names)
        self.scaler, scaling_notes = self._fit_scaler(frame)
        self.notes = (*self._describe(frame), *scaling_notes)
        return self

    def transform(self, X: Any) -> np.ndarray:
        """Return the features (rows, features) of a frame that has the training rows' columns.

        A word that training did not see is 0 in all of its column's features, and so is equally
        far from every known word.
        """
        frame = self._training_columns(X)
        data = np.zeros((len(frame), len(self.feature_names)))
        for name, median in self._medians.items():
            data[:, self.columns[name].start] = frame[name].fillna(median)
        for name in self._words:
            places = self._places(frame[name])
            (known,) = np.nonzero(places >= 0)
            data[known, self.columns[name].start + places[known]] = 1
        return self.scaler.transform(data) if self.scaler and len(data) else data

    def fit_transform(self, X: Any, y: Any = None) -> np.ndarray:
        """Learn from the training rows `X`, and return their features (rows, features)."""
        return self.fit(X).transform(X)

    @property
    def worded(self) -> tuple[str, ...]:
        """The columns that hold words."""
        return tuple(self._words)

    def remarks(self, X: Any) -> tuple[str, ...]:
        """Say which gaps and unseen words `transform` gets past in these rows."""
        frame = self._training_columns(X)
        unseen = [
            f"{name}={word}"
            for name in self._words
            for word in frame[name][self._places(frame[name]) < 0].dropna().unique()
        ]
        note = f"Words that no training row has, and that match none: {listing(unseen)}."
        return (*self._describe_gaps(frame), *([note] if unseen else []))

    def _training_columns(self, X: Any) -> pd.DataFrame:
        if not hasattr(self, "columns"):
            raise NotFittedError("This TableEncoder is not fitted yet; call fit first.")
        frame = _as_frame(X)
        if absent := [name for name in self.columns if name not in frame]:
            raise InputError(
                f"The data frame lacks the training data's {listing(absent)}; "
                f"its columns are {listing(frame.columns)}."
            )
        return _typed(frame, list(self.columns), self.worded)

    def _places(self, words: "pd.Series[Any]") -> np.ndarray:
        """Return each row's place (rows,) among its column's known words, or -1."""
        known = self._words[str(words.name)]
        in_order = [*words.cat.categories, GAP]  # pandas gives a gap the code -1
        places = np.array([known.get(values.plain(word), -1) for word in in_order])
        return np.asarray(places[words.cat.codes])

    def _fit_scaler(self, frame: pd.DataFrame) -> tuple[Scaler | None, tuple[str, ...]]:
        """Fit a scaler for all the features, which leaves those of the words at 0 and 1."""
        if not self._medians:
            return None, ()
        names = list(self._medians)
        numbers = np.column_stack([frame[name].fillna(self._medians[name]) for name in names])
        # Beside words, which differ by 1 or not at all, no unit of measurement is the right one.
        method = "standard" if self.scale == "auto" and self._words else self.scale
        scaler, notes = rescaling.fit_scaler(numbers, method, names)
        if scaler is None:
            return None, notes
        offset, unit = np.zeros(len(self.feature_names)), np.ones(len(self.feature_names))
        places = [self.columns[name].start for name in names]
        offset[places], unit[places] = scaler.offset, scaler.unit
        return Scaler(offset, unit), notes

    def _describe(self, frame: pd.DataFrame) -> list[str]:
        notes = self._describe_gaps(frame)
        if self._words:
            sizes = (f"{name} ({len(words)})" for name, words in self._words.items())
            notes.insert(0, f"Words, each coded as a feature of 0 or 1: {listing(sizes)}.")
        if self._words and self._medians:
            notes.insert(0, f"Numbers: {listing(self._medians)}.")
        return notes

    def _describe_gaps(self, frame: pd.DataFrame) -> list[str]:
        n_gaps = {name: int(frame[name].isna().sum()) for name in self.columns}
        filled = [
            f"{name} ({counted(n_gaps[name], 'gap')}, with {figure(median)})"
            for name, median in self._medians.items()
            if n_gaps[name]
        ]
        worded = [
            f"{name} ({counted(n_gaps[name], 'gap')})" for name in self._words if n_gaps[name]
        ]
        notes = {"Filled with the training median": filled, "A gap counts as a word in": worded}
        return [f"{said}: {listing(items)}." for said, items in notes.items() if items]


def _commonest_words(words: "pd.Series[Any]") -> dict[str, str]:
    """Return up to `MOST_WORDS` words in plain form and in order, each with its usual spelling."""
    counts: Counter[str] = Counter()
    spellings: dict[str, str] = {}
    for word, count in words.value_counts(dropna=False).items():
        spelling = word if isinstance(word, str) else GAP
        spellings.setdefault(values.plain(spelling), spelling)
        counts[values.plain(spelling)] += count
    # Sorting first settles equal counts by the words, whatever the order of the rows.
    commonest = sorted(sorted(+counts), key=counts.__getitem__, reverse=True)
    return {word: spellings[word] for word in sorted(commonest[: screening.MOST_WORDS])}


def _as_frame(X: Any) -> pd.DataFrame:
    try:
        frame = pd.DataFrame(X).rename(columns=str)
    except (TypeError, ValueError) as error:
        raise InputError(f"X is not a table ({error}); give a data frame.") from error
    if frame.columns.has_duplicates:
        repeated = frame.columns[frame.columns.duplicated()].unique()
        raise InputError(
            f"The data frame has several columns named {listing(repeated)}; rename one."
        )
    return frame


def _as_table(frame: pd.DataFrame) -> Table:
    """Return the frame as text, so that it is judged by the same rules as a file."""
    if frame.empty:
        raise InputError(f"The data frame has shape {frame.shape}; give it rows and columns.")
    columns = [Column.of_series(place + 1, frame[name]) for place, name in enumerate(frame)]
    return Table("The data frame", columns, frame.index.to_numpy())


def _typed(frame: pd.DataFrame, names: list[str], worded: Collection[str]) -> pd.DataFrame:
    """Return the columns `names`: those in `worded` as categories, and the others as floats."""
    table = Table("The data frame", [], frame.index.to_numpy())
    typed: dict[str, Any] = {}
    for name in names:
        series = frame[name]
        if name in worded:
            typed[name] = values.words(Column.of_series(0, series))
        elif series.dtype.kind in "iuf" and not np.isinf(series).any():
            typed[name] = series.to_numpy(np.float64, na_value=np.nan)
        else:
            column = Column.of_series(0, series)
            typed[name] = values.numbers(table, [column], None)[0][column.codes]
    return pd.DataFrame(typed, copy=False)
