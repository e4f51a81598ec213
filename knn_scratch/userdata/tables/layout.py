"""Find the table in a grid of cells: below any title, with or without a header."""

import unicodedata
from collections import Counter
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

import numpy as np

from knn_scratch.errors import InputError
from knn_scratch.userdata.formats import WORKBOOKS
from knn_scratch.userdata.numerals import is_number, is_quantity
from knn_scratch.userdata.options import Options
from knn_scratch.userdata.tables import cells
from knn_scratch.userdata.tables.column import MISSING, Column
from knn_scratch.userdata.wording import listing

LABEL_NAMES = {"label", "labels", "class", "target"}
SUMMARIES = {"total", "totals", "grand total", "sum", "mean", "average"}


class Table(NamedTuple):
    """`rows` (rows,) holds each row's number in the file, from 1, as a spreadsheet shows it.

    `decimal` is the mark to assume where the table's own numbers leave it open.
    """

    path: Path
    columns: list[Column]
    rows: np.ndarray
    has_header: bool
    delimiter: str | None
    notes: tuple[str, ...]
    decimal: str | None = None

    def fault(self, column: Column, row: int | np.intp, problem: str) -> InputError:
        """Return the error for one cell."""
        return InputError(f"{self.path}, row {self.rows[row]}, {column}: {problem}")


def read_table(path: Path, options: Options, known_names: Collection[str] = ()) -> Table:
    """Read a file. A row of `known_names` is a header even if they are numbers."""
    reader = cells.from_workbook if path.suffix.lower() in WORKBOOKS else cells.from_text
    grid, delimiter, notes = reader(path, options)
    columns = [Column.of(place + 1, grid[place].to_numpy()) for place in grid]
    columns = [column for column in columns if any(column.texts)]
    if not columns:
        raise cells.no_table(path)
    rows = np.flatnonzero(np.any([column.filled() for column in columns], axis=0))

    head = np.array([column.at(rows[: cells.HEAD]) for column in columns], object).T
    top, has_header = _find_top(head, options.header, known_names)
    if top:
        notes += (f"Skipped the title in {path.name}, above row {rows[top] + 1}.",)
    names = head[top] if has_header else [""] * len(columns)
    body = rows[top + has_header :]
    if has_header and top + 2 < len(head) and _is_second_header(head[top + 1], head[top + 2]):
        raise InputError(
            f"In {path}, rows {rows[top] + 1} and {body[0] + 1} both look like headers; "
            "keep only the one that names the columns."
        )
    if not len(body) or not any(map(is_quantity, head.flat)):
        raise cells.no_table(path)
    columns = [
        column.only(body, unicodedata.normalize("NFC", " ".join(name.split()).removeprefix("# ")))
        for column, name in zip(columns, names, strict=True)
    ]
    columns = [column for column in columns if column.name or any(column.texts)]
    table = Table(path, columns, body + 1, has_header, delimiter, notes)
    _check_names(table)
    _check_last_row(table)
    return table


def _find_top(head: np.ndarray, header: bool | None, known: Collection[str]) -> tuple[int, bool]:
    """Return the table's first row in `head` (rows, columns), and whether it is a header."""
    filled, numeric = head != "", np.vectorize(is_number, otypes=[bool])(head)
    if not numeric.any():  # every number has a unit
        numeric = np.vectorize(is_quantity, otypes=[bool])(head)
    lower_half = slice(len(head) // 2, None)
    in_use = filled[lower_half].mean(axis=0) >= 0.5
    # A header or a row of data spans the table; a title falls short of it or sticks out.
    inside, outside = filled[:, in_use].sum(axis=1), filled[:, ~in_use].sum(axis=1)
    spans = 2 * inside > in_use.sum()
    usual_numbers = np.median(numeric[lower_half].sum(axis=1))
    first_data = int((spans & (2 * numeric.sum(axis=1) > usual_numbers)).argmax())

    above = [row for row in range(first_data) if spans[row] and not _is_data(head[row])]
    if above:
        return max(above, key=lambda row: (inside[row], -outside[row])), header is not False
    top = next((row for row in range(first_data) if _is_data(head[row])), first_data)
    if header is not None:
        return top, header
    names = [name for name in head[top] if name]
    numbers = [name for name in names if is_number(name)]
    is_known = len(head) > 1 and names == [name for name in known if name in names]
    says_label = any(name.lower() in LABEL_NAMES and (head == name).sum() == 1 for name in names)
    return top, (len(numbers) > 8 and counts_up(numbers)) or says_label or is_known


def counts_up(texts: list[str]) -> bool:
    """Return whether these are 0, 1, 2, ... or 1, 2, 3, ..., as in a header of column numbers."""
    return any(texts == [str(start + n) for n in range(len(texts))] for start in (0, 1))


def _is_data(row: np.ndarray) -> bool:
    """Return whether a row that has few numbers is still data, with gaps that must be reported."""
    texts = [text for text in row if text]
    return is_number(texts[0]) or all(text.lower() in MISSING for text in texts[:2])


def _is_second_header(row: np.ndarray, below: np.ndarray) -> bool:
    return not any(map(is_number, row)) and not _is_data(row) and sum(map(is_number, below)) > 1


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


def _check_last_row(table: Table) -> None:
    for column in table.columns:
        text = column.texts[column.codes[-1]]
        if text.lower().rstrip(":") in SUMMARIES and (column.codes == column.codes[-1]).sum() == 1:
            raise table.fault(column, -1, f"{text!r} marks a summary, not an example; delete it.")
