"""Read a text file or a workbook as a grid of text. Nothing is interpreted yet."""

import csv
import io
import re
import warnings
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook

from knn_scratch.errors import InputError
from knn_scratch.userdata.numerals import is_number, is_quantity
from knn_scratch.userdata.options import Options
from knn_scratch.userdata.tables.column import Column, as_text
from knn_scratch.userdata.text import read_text
from knn_scratch.userdata.wording import listing

LARGEST_FILE = 300_000_000  # bytes; for a workbook, once unpacked
MOST_CELLS = 60_000_000  # all of MNIST is 55 million
MOST_COLUMNS = 20_000
HEAD = 100  # the rows from which a file's layout is judged
FEWEST_PIXELS = 64


class Cells(NamedTuple):
    """`columns` have every row of the file, empty ones too, so that row numbers stay true.

    `widths` (rows,) counts the cells that each row of a text file has, if some may be short.
    """

    columns: list[Column]
    delimiter: str | None = None
    notes: tuple[str, ...] = ()
    widths: np.ndarray | None = None


def from_text(path: Path, options: Options) -> Cells:
    """Read values separated by tabs, semicolons, commas, bars or spaces."""
    _check_limit(path, path.stat().st_size, LARGEST_FILE, "bytes")
    text, notes = read_text(path, options.encoding)
    head = [line.group().strip(" ") for line in islice(re.finditer(r"(?m)^.*\w.*", text), HEAD)]
    if not head:
        raise no_table(path)
    delimiter = _delimiter(head)
    width = max(map(len, _split(head, delimiter)))
    _check_size(path, text.count("\n"), width)
    if width >= FEWEST_PIXELS and (pixels := _pixel_columns(text, delimiter)):
        return Cells(pixels, delimiter, notes)
    try:
        grid = pd.read_csv(
            io.BytesIO(text.encode()),
            sep=r"\s+" if delimiter == " " else delimiter,
            names=range(width),
            dtype=object,
            na_filter=False,  # "NA" may well be a label
            skip_blank_lines=False,
            skipinitialspace=True,
            low_memory=False,
        )
    except pd.errors.ParserError as error:
        raise InputError(
            f"{path} has a row with too many cells or an unclosed quote; mend it "
            f"({str(error).rpartition('error: ')[2].strip()})."
        ) from error
    columns = _columns(grid)
    if "" not in columns[-1].texts:
        return Cells(columns, delimiter, notes)
    # pandas pads a short row with empty cells, which would pass for gaps.
    rows = _rows((line.strip(" ") for line in text.split("\n")), delimiter)
    return Cells(columns, delimiter, notes, np.fromiter(map(len, rows), int))


def _columns(grid: pd.DataFrame) -> list[Column]:
    return [Column.of_text(place + 1, grid[place].to_numpy()) for place in range(grid.shape[1])]


def _pixel_columns(text: str, delimiter: str) -> list[Column] | None:
    """Read a table that has only 0 to 255 below its first line, or else return None.

    Such tables are large, and numpy reads them many times as fast as they are read as text.
    """
    first, *lines = text.split("\n")
    while lines and not lines[-1]:
        lines.pop()
    has_codes = any(re.search(r"\b0\d", line) for line in lines[:HEAD])  # 007 must stay 007
    if not lines or not all(lines) or has_codes:
        return None
    try:
        with warnings.catch_warnings(action="error"):  # numpy 2.0 would round 0.5, with a warning
            pixels = np.loadtxt(lines, np.uint8, comments=None, delimiter=delimiter, ndmin=2)
    except (ValueError, DeprecationWarning):
        return None
    (top,) = _split([first], delimiter)
    if pixels.shape != (len(lines), len(top)):
        return None
    codes = np.empty((len(top), 1 + len(lines)), np.uint16)
    for start in range(0, len(lines), 256):  # transposing in blocks stays within the cache
        codes[:, 1 + start : 257 + start] = pixels[start : start + 256].T
    levels = [str(level) for level in range(256)]
    columns = []
    for place, cell in enumerate(map(str.strip, top)):
        texts = levels if cell in levels else [*levels, cell]
        codes[place, 0] = texts.index(cell)
        columns.append(Column(place + 1, texts, codes[place]))
    return columns


def _delimiter(lines: list[str]) -> str:
    """Choose the one that cuts the rows into equally many cells and sets the most numbers free.

    Among equals it is the first, as in 1,5;a.
    """
    body = lines[len(lines) // 3 :]  # below any title

    def merit(delimiter: str) -> float:
        widths = Counter(len(row) for row in _split(body, delimiter) if len(row) > 1)
        regularity = max(widths.values(), default=0) / len(body)
        beginnings = _split([line[:2000] for line in body], delimiter)
        numbers = sum(
            (is_quantity if len(row) > 1 else is_number)(cell.strip())  # "5 cat" is two cells
            for row in beginnings
            for cell in row
        )
        merit = regularity**2 * (numbers + len(body))
        return merit / 2 if delimiter == " " else merit  # spaces also occur within cells

    best = max("\t;,| ", key=merit)
    by_tabs, by_spaces = ({len(row) for row in _split(lines, each)} for each in "\t ")
    is_aligned = best == "\t" and len(by_spaces) == 1 < len(by_tabs)  # a tab or two, as needed
    return " " if is_aligned and merit(" ") else best


def _split(lines: list[str], delimiter: str) -> list[list[str]]:
    return list(_rows(lines, delimiter))


def _rows(lines: Iterable[str], delimiter: str) -> Iterator[list[str]]:
    spaced = (line.replace("\t", " ") for line in lines) if delimiter == " " else lines
    try:
        yield from csv.reader(spaced, delimiter=delimiter, skipinitialspace=True)
    except csv.Error:  # an endless cell
        yield [""]


def from_workbook(path: Path, options: Options) -> Cells:
    """Read one sheet of an Excel workbook. Formulas give the values that were saved with them."""
    try:
        with zipfile.ZipFile(path) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
        _check_limit(path, unpacked, LARGEST_FILE, "bytes once unpacked")
        with CalamineWorkbook.from_path(str(path)) as book:
            sheets = {
                name: book.get_sheet_by_name(name, load_merged_cells=False)
                for name in book.sheet_names
            }
    except (zipfile.BadZipFile, CalamineError) as error:
        raise InputError(
            f"{path} cannot be read as a workbook ({error}); "
            "copy the table to a new .xlsx or CSV file, without a password."
        ) from error
    filled = [name for name, sheet in sheets.items() if _has_numbers(sheet)]
    filled = filled or [name for name, sheet in sheets.items() if sheet.height > 1]
    if not filled:
        raise no_table(path)
    name = filled[0] if len(filled) == 1 and options.sheet is None else options.sheet
    if name not in filled:
        raise InputError(
            f"{path} has the sheets {listing(filled)}. Choose the training sheet with `sheet`; "
            "test rows and queries need a file of their own."
        )
    _check_size(path, sheets[name].total_height + 1, sheets[name].total_width + 1)
    mark = options.decimal or "."
    rows = sheets[name].to_python(skip_empty_area=False)
    grid = pd.DataFrame([[as_text(cell, mark) for cell in row] for row in rows], dtype=object)
    return Cells(_columns(grid))


def no_table(path: Path) -> InputError:
    """Return the error for a file without data."""
    return InputError(f"{path} has no rows of data; give it one example in each row.")


def _has_numbers(sheet: CalamineSheet) -> bool:
    head = sheet.to_python(nrows=HEAD)
    return any(is_quantity(str(cell).strip()) for row in head for cell in row)


def _check_size(path: Path, n_rows: int, n_columns: int) -> None:
    _check_limit(path, n_columns, MOST_COLUMNS, "columns")
    _check_limit(path, n_rows * n_columns, MOST_CELLS, "cells")


def _check_limit(path: Path, amount: int, limit: int, unit: str) -> None:
    if amount > limit:
        raise InputError(
            f"{path} has {amount:,} {unit}; the limit is {limit:,}. "
            "Use a part of it, or save it as .npz."
        )
