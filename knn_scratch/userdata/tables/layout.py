"""Find the table in a grid of cells: below any title, with or without a header."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from knn_scratch.errors import InputError
from knn_scratch.userdata.formats import WORKBOOKS
from knn_scratch.userdata.numerals import is_number, is_quantity
from knn_scratch.userdata.options import Options
from knn_scratch.userdata.tables import cells
from knn_scratch.userdata.tables.column import GAPS_AMONG_NUMBERS, Column
from knn_scratch.userdata.wording import listing

LABEL_NAMES = {"label", "labels", "class", "target"}
SUMMARIES = {"total", "totals", "grand total", "sum", "mean", "average"}
# Under the names, the program Orange writes a row of types and a row of roles.
ORANGE_TYPE = re.compile(r"continuous|discrete|string|time|[cdst]")
ORANGE_ROLE = re.compile(r"(class|meta|ignore|weight|[cmiw])?( ?\S+=\S+)*")


@dataclass(frozen=True, eq=False)
class Table:
    """`rows` (rows,) holds each row's number in the file, from 1, as a spreadsheet shows it.

    `declared` has the role that the file gives a column, by the column's number.
    `width` counts the file's columns, with the empty ones, which `columns` may lack.
    `decimal` is the mark to assume where the table's own numbers leave it open.
    """

    path: Path | str
    columns: list[Column]
    rows: np.ndarray
    has_header: bool = True
    delimiter: str | None = None
    notes: tuple[str, ...] = ()
    declared: dict[int, str] = field(default_factory=dict)
    width: int = 0
    decimal: str | None = None

    def fault(self, column: Column, row: int | np.intp, problem: str) -> InputError:
        """Return the error for one cell."""
        return InputError(f"{self.path}, row {self.rows[row]}, {column}: {problem}")


def read_table(path: Path, options: Options, known_names: Collection[str] = ()) -> Table:
    """Read a file. A row of `known_names` is a header even if it does not look like one."""
    reader = cells.from_workbook if path.suffix.lower() in WORKBOOKS else cells.from_text
    columns, delimiter, notes, widths = reader(path, options)
    width = len(columns)
    columns = [column for column in columns if any(column.texts)]
    if not columns:
        raise cells.no_table(path)
    rows = np.flatnonzero(_filled_rows(columns))

    head = np.array([column.at(rows[: cells.HEAD]) for column in columns], object).T
    top, has_header = _find_top(head, options.header, known_names)
    if top:
        notes += (f"Skipped the title in {path.name}, above row {rows[top] + 1}.",)
    names = head[top] if has_header else [""] * len(columns)
    body = rows[top + has_header :]
    declared = _orange_roles(columns, rows[top]) if has_header and delimiter == "\t" else {}
    if declared:
        body = body[body > rows[top] + 2]
    elif has_header and _is_second_header(head, top + 1):
        raise InputError(
            f"In {path}, rows {rows[top] + 1} and {body[0] + 1} both look like headers; "
            "keep only the one that names the columns."
        )
    if not len(body):
        raise cells.no_table(path)

    is_unbroken = body[-1] - body[0] == len(body) - 1
    selection = slice(body[0], body[-1] + 1) if is_unbroken else body  # a slice is faster
    columns = [
        replace(column.only(selection), name=tidy(name).removeprefix("# "))
        for column, name in zip(columns, names, strict=True)
    ]
    if missing := {options.missing} if isinstance(options.missing, str) else set(options.missing):
        columns = [each.rewritten(lambda text: "" if text in missing else text) for each in columns]
    columns = [column for column in columns if column.name or any(column.texts)]
    table = Table(path, columns, body + 1, has_header, delimiter, notes, declared, width)
    _check_names(table)
    _check_last_row(table)
    if widths is not None and len(widths) > body[-1]:
        _check_widths(table, widths[body])
    return table


def tidy(text: str) -> str:
    """Write spaces and accents in one way, so that what looks the same is the same."""
    return unicodedata.normalize("NFC", " ".join(text.split()))


def counts_up(texts: list[str]) -> bool:
    """Return whether these are 0, 1, 2, ... or 1, 2, 3, ..., as in a header of column numbers."""
    return any(texts == [str(start + n) for n in range(len(texts))] for start in (0, 1))


def _filled_rows(columns: list[Column]) -> np.ndarray:
    filled = np.zeros(len(columns[0].codes), bool)
    for column in columns:
        filled |= column.filled()
        if filled.all():
            break
    return filled


def _find_top(head: np.ndarray, header: bool | None, known: Collection[str]) -> tuple[int, bool]:
    """Return the table's first row in `head` (rows, columns), and whether it is a header."""
    filled, numeric = head != "", _numbers_in(head)
    lower_half = slice(len(head) // 2, None)
    in_use = filled[lower_half].mean(axis=0) >= 0.5
    # A header or a row of data spans the table; a title falls short of it or sticks out.
    inside, outside = filled[:, in_use].sum(axis=1), filled[:, ~in_use].sum(axis=1)
    spans = 2 * inside > in_use.sum()
    usual_numbers = np.median(numeric[lower_half].sum(axis=1))
    has_numbers = 2 * numeric.sum(axis=1) > usual_numbers if usual_numbers else True
    first_data = int((spans & has_numbers).argmax())

    above = [row for row in range(first_data) if spans[row] and not _is_data(head[row])]
    if above:
        return max(above, key=lambda row: (inside[row], -outside[row])), header is not False
    top = next((row for row in range(first_data) if _is_data(head[row])), first_data)
    return top, _is_header(head[top:], known) if header is None else header


def _numbers_in(head: np.ndarray) -> np.ndarray:
    """Mark the cells (rows, columns) that hold numbers; those with units, if no others do."""
    texts = set(head.flat)
    numbers = set(filter(is_number, texts)) or set(filter(is_quantity, texts))
    return np.asarray(np.vectorize(numbers.__contains__, otypes=[bool])(head))


def _is_header(head: np.ndarray, known: Collection[str]) -> bool:
    """Judge a first row that has as many numbers as the rows below it, or none as they do."""
    names = [name for name in head[0] if name]
    numbers = [name for name in names if is_number(name)]
    if len(numbers) > 8 and counts_up(numbers):
        return True
    if any(name.lower() in LABEL_NAMES and (head == name).sum() == 1 for name in names):
        return True
    if numbers:
        return len(head) > 1 and names == [name for name in known if name in names]
    shared = {name.casefold() for name in known} & {name.casefold() for name in names}
    if 2 * len(shared) > min(len(known), len(names)) or (len(head) == 1 and not known):
        return True
    # In a column of words that repeat, only the column's name does not.
    repeating = [column for column in head.T if len(set(column[1:])) < 0.75 * (len(head) - 1)]
    return 2 * sum(column[0] not in column[1:] for column in repeating) > len(repeating)


def _is_data(row: np.ndarray) -> bool:
    """Return whether a row that has few numbers is still data, with gaps in their place."""
    texts = [text for text in row if text]
    n_gaps = sum(text.lower() in GAPS_AMONG_NUMBERS for text in texts)
    return is_number(texts[0]) or 2 * n_gaps >= len(texts)


def _is_second_header(head: np.ndarray, row: int) -> bool:
    """Return whether this row of `head` has words in several columns of numbers, and no number."""
    if row + 1 >= len(head) or any(map(is_number, head[row])):
        return False
    pairs = zip(head[row], head[row + 1], strict=True)
    return (
        sum(is_number(below) and text.lower() not in GAPS_AMONG_NUMBERS for text, below in pairs)
        > 1
    )


def _orange_roles(columns: list[Column], header_row: int) -> dict[int, str]:
    """Return each column's role, "label", "feature" or "other", if this is a file of Orange's."""
    if header_row + 3 >= len(columns[0].codes):
        return {}
    below = [column.at(slice(header_row + 1, header_row + 3)) for column in columns]
    # In place of "discrete", the type may be a list of the column's values.
    types = [kind for kind, _ in below if " " not in kind]
    roles = [ORANGE_ROLE.fullmatch(role) for _, role in below]
    if not (types and all(map(ORANGE_TYPE.fullmatch, types)) and all(roles)):
        return {}
    meanings = {None: "feature", "class": "label", "c": "label"}
    return {
        column.number: meanings.get(role[1], "other")
        for column, role in zip(columns, roles, strict=True)
        if role
    }


def _check_names(table: Table) -> None:
    if not table.has_header:
        return
    for column in table.columns[1:]:  # pandas and R leave the row numbers without a name
        if not column.name:
            raise table.fault(
                column,
                column.filled().argmax(),
                "this cell is under no heading. Name the column; or, if the row has too many "
                "cells, put quotes around values that hold the delimiter.",
            )
    repeated = [name for name, n in Counter(c.name for c in table.columns).items() if n > 1]
    if repeated:
        raise InputError(f"{table.path} has several columns named {listing(repeated)}; rename one.")


def _check_widths(table: Table, widths: np.ndarray) -> None:
    """Refuse a row that lacks a cell, since the cells after that one are in the wrong columns."""
    usual = max((column.number for column in table.columns if any(column.texts)), default=0)
    (short,) = np.nonzero(widths < usual)
    # Some programs leave off the empty cells at the end of every row that has them.
    if len(short) and (len(short) < 3 or table.delimiter == " "):
        raise InputError(
            f"{table.path}, row {table.rows[short[0]]} has only {widths[short[0]]} of the {usual} "
            "cells. Write ? for each one that is missing, or delete the row."
        )


def _check_last_row(table: Table) -> None:
    for column in table.columns:
        last = column.codes[-1]
        text = column.texts[last]
        if text.lower().rstrip(":") in SUMMARIES and column.counts[last] == 1 < len(table.rows) - 1:
            raise table.fault(column, -1, f"{text!r} marks a summary, not an example; delete it.")
