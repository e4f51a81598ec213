"""One column of a table."""

from dataclasses import dataclass
from functools import cached_property
from itertools import compress

import numpy as np
import pandas as pd

from knn_scratch.userdata import numerals
from knn_scratch.userdata.tables.cells import HEAD

MISSING = {"", "?", "-", ".", "na", "n/a", "#n/a", "nan", "null", "none"}


@dataclass(frozen=True, eq=False)
class Column:
    """Row i holds `texts[codes[i]]`. A column of pixels has only 256 texts to interpret."""

    number: int  # from 1, as in the file
    texts: list[str]
    codes: np.ndarray
    name: str = ""

    @classmethod
    def of(cls, number: int, cells: np.ndarray) -> "Column":
        """Make a column of `cells` (rows,), without the spaces around them."""
        codes, texts = pd.factorize(cells)
        return cls(number, list(map(str.strip, texts)), codes.astype(np.int32))

    def __str__(self) -> str:
        return f"column {self.name!r}" if self.name else f"column {self.number}"

    @property
    def title(self) -> str:
        """The column's name, or else its number."""
        return self.name or str(self)

    @property
    def argument(self) -> str:
        """What stands for the column after an option."""
        return self.name or str(self.number)

    def at(self, rows: np.ndarray | slice) -> list[str]:
        """Return the text in those rows."""
        return [self.texts[code] for code in self.codes[rows].tolist()]

    def only(self, rows: np.ndarray, name: str) -> "Column":
        """Keep those rows, and take that name."""
        codes = self.codes[rows]
        used = np.bincount(codes) > 0
        renumbered = used.cumsum(dtype=np.int32) - 1
        return Column(self.number, list(compress(self.texts, used)), renumbered.take(codes), name)

    def filled(self) -> np.ndarray:
        """Mark the rows (rows,) that are not empty."""
        return np.fromiter(map(bool, self.texts), bool).take(self.codes)

    def missing(self) -> np.ndarray:
        """Mark the rows (rows,) that have a gap where a number should be."""
        return np.array([text.lower() in MISSING for text in self.texts]).take(self.codes)

    @property
    def is_mostly_distinct(self) -> bool:
        """Whether nearly every row has a value of its own."""
        return len(self.texts) >= 0.9 * len(self.codes)

    @cached_property
    def unit(self) -> str:
        """The currency sign, percent sign or unit that goes with the numbers, if any."""
        return numerals.usual_unit([t for t in self.texts[:HEAD] if t.lower() not in MISSING])

    @cached_property
    def bare(self) -> list[str]:
        """`texts` without the unit. One with another unit, or none, is not comparable: it is ""."""
        if not self.unit:
            return self.texts
        pairs = map(numerals.split_unit, self.texts)
        return [number if unit == self.unit else "" for number, unit in pairs]

    @cached_property
    def is_text(self) -> bool:
        """Whether the column is meant to hold words, rather than numbers and a few slips."""
        if self.readings or self.unit:
            return False
        sample = self.at(slice(None, None, len(self.codes) // HEAD + 1))
        present = [text for text in sample if text.lower() not in MISSING]
        return sum(map(numerals.is_number, present)) < 0.7 * len(present)

    @cached_property
    def readings(self) -> dict[str, np.ndarray]:
        """`texts` as numbers, for each decimal mark that fits them all."""
        point = numerals.parse(self.bare, ".")
        if point is not None and not any("." in text or "," in text for text in self.bare):
            return {".": point, ",": point}
        both = {".": point, ",": numerals.parse(self.bare, ",")}
        return {mark: values for mark, values in both.items() if values is not None}

    @cached_property
    def whole_numbers(self) -> np.ndarray | None:
        """The values (rows,), if all are whole numbers."""
        values = next(iter(self.readings.values()), None)
        return None if values is None or (values != values.round()).any() else values[self.codes]
