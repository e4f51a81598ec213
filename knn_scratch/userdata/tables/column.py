"""One column of a table, as text, and what that text could mean."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from knn_scratch.userdata import numerals

# Among numbers, all of these are gaps. Among words, "none" and "-" may well be meant.
GAPS_AMONG_WORDS = frozenset({"", "?", "na", "n/a", "#n/a", "nan", "null"})
GAPS_AMONG_NUMBERS = GAPS_AMONG_WORDS | {"-", ".", "none"}
FEW_VALUES = 10


@dataclass(frozen=True, eq=False)
class Column:
    """Row i holds `texts[codes[i]]`, so a text that repeats is interpreted only once."""

    number: int  # from 1, as in the file
    texts: list[str]
    codes: np.ndarray
    name: str = ""

    @classmethod
    def of_text(cls, number: int, cells: np.ndarray) -> "Column":
        """Make a column of `cells` (rows,), without the spaces around them."""
        codes, texts = pd.factorize(cells)
        return cls(number, texts.tolist(), codes.astype(np.int32)).rewritten(str.strip)

    @classmethod
    def of_series(cls, number: int, series: "pd.Series[Any]") -> "Column":
        """Make a column of any values from a data frame, as a file would show them."""
        codes, values = pd.factorize(series, use_na_sentinel=False)
        texts = ["" if pd.isna(value) is True else as_text(value) for value in values.tolist()]
        return cls(number, texts, codes, str(series.name)).rewritten(str.strip)

    def __str__(self) -> str:
        return f"column {self.name!r}" if self.name else f"column {self.number}"

    @property
    def title(self) -> str:
        """The column's name, or else "column 3"."""
        return self.name or str(self)

    @property
    def argument(self) -> str:
        """What stands for the column in an option."""
        return self.name or str(self.number)

    def at(self, rows: np.ndarray | slice) -> list[str]:
        """Return the text in those rows."""
        return [self.texts[code] for code in self.codes[rows].tolist()]

    def only(self, rows: np.ndarray | slice) -> "Column":
        """Keep those rows, and the texts that occur in them."""
        codes = self.codes[rows]
        used = np.bincount(codes) > 0
        renumbered = (used.cumsum() - 1).astype(codes.dtype)
        return replace(self, texts=list(compress(self.texts, used)), codes=renumbered.take(codes))

    def rewritten(self, change: Callable[[str], str]) -> "Column":
        """Apply `change` to every cell. Texts that become equal are merged."""
        texts = list(map(change, self.texts))
        if texts == self.texts:
            return self
        renumbered, merged = pd.factorize(np.array(texts, object))
        return replace(self, texts=merged.tolist(), codes=renumbered.take(self.codes))

    def filled(self) -> np.ndarray:
        """Mark the rows (rows,) that are not empty."""
        return np.fromiter(map(bool, self.texts), bool).take(self.codes)

    @cached_property
    def counts(self) -> np.ndarray:
        """How many rows hold each text: (texts,)."""
        return np.bincount(self.codes, minlength=len(self.texts))

    @cached_property
    def gaps(self) -> np.ndarray:
        """Marks the texts (texts,) that would stand for a missing number."""
        return np.fromiter(map(GAPS_AMONG_NUMBERS.__contains__, map(str.lower, self.texts)), bool)

    @property
    def n_values(self) -> int:
        """The number of different texts, gaps aside."""
        return int(np.count_nonzero(~self.gaps))

    @property
    def is_mostly_distinct(self) -> bool:
        """Whether nearly every row has a value of its own."""
        return len(self.texts) >= 0.9 * len(self.codes)

    @cached_property
    def unit(self) -> str:
        """The currency sign, percent sign or unit that goes with the numbers, if any."""
        return numerals.usual_unit(list(compress(self.texts[:100], ~self.gaps)))

    @cached_property
    def bare(self) -> list[str]:
        """`texts` without the unit. One with another unit, or none, is not comparable: it is ""."""
        if not self.unit:
            return self.texts
        pairs = map(numerals.split_unit, self.texts)
        return [number if unit == self.unit else "" for number, unit in pairs]

    @cached_property
    def readings(self) -> dict[str, np.ndarray]:
        """`texts` as numbers with NaN for gaps (texts,), for each decimal mark that fits all."""
        present = list(compress(self.bare, ~self.gaps)) if self.gaps.any() else self.bare
        joined = "".join(present)
        point = numerals.parse(present, ".")
        comma = numerals.parse(present, ",") if "." in joined or "," in joined else point
        readings = {}
        for mark, numbers in (".", point), (",", comma):
            if numbers is not None:
                readings[mark] = np.full(len(self.texts), np.nan)
                readings[mark][~self.gaps] = numbers
        return readings

    @cached_property
    def whole_numbers(self) -> np.ndarray | None:
        """The values (rows,), if all but the gaps are whole numbers."""
        values = next(iter(self.readings.values()), None)
        return None if values is None or (values > np.floor(values)).any() else values[self.codes]

    @cached_property
    def is_text(self) -> bool:
        """Whether the column is meant to hold words, rather than numbers and a few slips."""
        if self.readings:
            return False
        texts, counts = list(compress(self.texts, ~self.gaps)), self.counts[~self.gaps]
        shares = counts / counts.sum()
        # Few values such as "< 100" name ranges. Many are numbers that someone has annotated.
        around = "()<>=~*+- " if len(texts) > FEW_VALUES else ""
        pairs = [numerals.split_unit(text.strip(around)) for text in texts]
        is_number = np.array([numerals.is_number(number) for number, _ in pairs])
        if len({unit for _, unit in pairs}) > 3:  # such as the seats 12A to 12F
            is_number &= [not unit for _, unit in pairs]
        if is_number.mean() <= 0.5 and shares[is_number].sum() <= 0.5:
            return True
        if len(texts) > FEW_VALUES:  # many different words make it codes, such as "PC 17599"
            return bool(np.count_nonzero(~is_number) > 4 and shares[~is_number].sum() > 0.1)
        # Few values, of which the odd ones come up regularly: 0, 1, 2, 3+, or 1st, 2nd, 3rd.
        is_odd = np.array([not numerals.is_number(text) for text in self.bare])[~self.gaps]
        regular = np.where([any(map(str.isdigit, text)) for text in texts], 0.05, 0.2)
        return bool(is_odd.any() and ((shares >= regular) & (counts > 2))[is_odd].all())


def as_text(value: object, decimal: str = ".") -> str:
    """Write a workbook's or data frame's value as a text file would hold it."""
    if isinstance(value, float):
        return repr(float(value)).removesuffix(".0").replace(".", decimal)
    return str(value)
