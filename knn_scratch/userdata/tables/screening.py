"""Find the columns that are no features: identifiers, free text and copies of the label.

Leaving out a real feature does more harm than keeping a useless one. So a column of numbers is
left out only if it numbers the rows, or if its name and its values both say what it is.
"""

import re
from collections.abc import Collection, Mapping

import numpy as np

from knn_scratch.userdata.tables.column import FEW_VALUES, Column
from knn_scratch.userdata.tables.layout import LABEL_NAMES
from knn_scratch.userdata.wording import listing

MOST_WORDS = 100  # in one column; each becomes a feature

# These are the reasons, as they appear in notes.
ASKED, EMPTY = "as asked", "as empty"
IDENTIFIER, FREE_TEXT, LABEL_COPY = "as an identifier", "as free text", "as a copy of the label"

# patient_id and PassengerId; the same patient may have several rows.
ID_NAME = re.compile(r"(?i:^(.*[\W_])?u?u?id$|^unnamed: 0)|[a-z](Id|ID)$")
# These may also name a measurement, so every row needs a value of its own.
POSSIBLE_ID_NAME = re.compile(
    r"(?i)^(index|row|rownames|id[\W_].*|(.*[\W_])?(#|no|nr|number|key)\.?)$"
)


def unusable(columns: list[Column], kept: Collection[Column] = ()) -> dict[Column, str]:
    """Return the reason for each of `columns` that is empty, an identifier or free text."""
    reasons = {}
    for column in columns:
        if not column.n_values:
            reasons[column] = EMPTY
        elif column in kept:
            continue
        elif is_named_identifier(column) or (_numbers_the_rows(column) and len(columns) > 1):
            reasons[column] = IDENTIFIER
        elif column.is_text and _is_free_text(column):
            reasons[column] = FREE_TEXT
    return reasons


def describe(left_out: Mapping[str, str]) -> list[str]:
    """Return a note for each reason, given the reason for each column's title."""
    notes = []
    for reason in dict.fromkeys(left_out.values()):
        titles = listing(title for title in left_out if left_out[title] == reason)
        remedy = "" if reason in (ASKED, EMPTY) else " (`keep` uses a column anyway)"
        notes.append(f"Left out {reason}: {titles}{remedy}.")
    return notes


def is_named_identifier(column: Column) -> bool:
    """Return whether the column is named like an identifier, and has the values of one."""
    if ID_NAME.search(column.name):
        is_varied = column.is_mostly_distinct or column.n_values >= max(20, len(column.codes) / 10)
    else:
        is_varied = column.is_mostly_distinct and bool(POSSIBLE_ID_NAME.search(column.name))
    if not is_varied or column.unit:
        return False
    return column.whole_numbers is not None or not column.readings


def may_be_identifier(column: Column) -> bool:
    """Return whether the column holds whole numbers that count up, or are long and come first."""
    if not column.is_mostly_distinct or len(column.codes) < 10 or column.unit:
        return False
    whole = column.whole_numbers
    if whole is None:
        return False
    return bool((np.diff(whole) > 0).all() or (column.number == 1 and np.median(whole) >= 100_000))


def is_label_copy(column: Column, label: Column) -> bool:
    """Return whether name and values both show the label in another form, such as `kind_id`."""
    shares_a_word = _words_in(column.name) & _words_in(label.name)
    if not (shares_a_word or column.name.lower() in LABEL_NAMES):
        return False
    if len(label.codes) < 10:  # in a handful of rows, a match may be chance
        return False
    if 2 * len(label.texts) <= len(label.codes):
        n_pairs = len(set(zip(column.codes.tolist(), label.codes.tolist(), strict=True)))
        return 1 < n_pairs == len(label.texts) == len(column.texts)
    # Values that seldom repeat always pair off, so a quantity's copy must lie on a line with it.
    both = [next(iter(c.readings.values()))[c.codes] for c in (column, label) if c.readings]
    with np.errstate(all="ignore"):  # a constant has no correlation
        return len(both) == 2 and bool(abs(np.corrcoef(both)[0, 1]) > 0.999999)


def _numbers_the_rows(column: Column) -> bool:
    """Return whether the column holds 0, 1, 2, ... or 1, 2, 3, ..., in any order."""
    if len(column.texts) < max(10, len(column.codes)) or column.unit:
        return False
    whole = column.whole_numbers
    return whole is not None and whole.min() in (0, 1) and np.ptp(whole) == len(whole) - 1


def _is_free_text(column: Column) -> bool:
    """Return whether there are too many different words, or most of them hardly repeat."""
    n_words, n_cells = column.n_values, int(column.counts[~column.gaps].sum())
    return n_words > min(MOST_WORDS, max(FEW_VALUES, n_cells / 2)) or n_words == n_cells > 4


def _words_in(name: str) -> set[str]:
    return {word.lower() for word in re.findall(r"[^\W\d_][^\W\d_A-Z]{2,}|[A-Z]{3,}", name)}
