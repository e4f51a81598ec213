"""Read a text file or a workbook as a grid of text. Nothing is interpreted yet."""

import csv
import io
import re
import zipfile
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import charset_normalizer
import pandas as pd
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook

from knn_scratch.errors import InputError
from knn_scratch.userdata.numerals import is_number, is_quantity
from knn_scratch.userdata.options import Options
from knn_scratch.userdata.wording import listing

LARGEST_FILE = 300_000_000  # bytes; for a workbook, once unpacked
MOST_CELLS = 60_000_000  # all of MNIST is 55 million
MOST_COLUMNS = 20_000
HEAD = 100  # the rows from which a file's layout is judged
ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # what spreadsheets write


class Cells(NamedTuple):
    """`grid` has every row of the file, empty ones too, so that row numbers stay true."""

    grid: pd.DataFrame
    delimiter: str | None = None
    notes: tuple[str, ...] = ()


def from_text(path: Path, options: Options) -> Cells:
    """Read values separated by tabs, semicolons, commas, bars or spaces."""
    _check_limit(path, path.stat().st_size, LARGEST_FILE, "bytes")
    encodings = [options.encoding] if options.encoding else ENCODINGS
    readings = charset_normalizer.from_bytes(
        path.read_bytes(), cp_isolation=encodings, threshold=99, preemptive_behaviour=False
    )
    # Text that is valid UTF-8 is never anything else, however odd its letters seem.
    decoded = min(readings, key=lambda reading: reading.encoding == "cp1252", default=None)
    if decoded is None or "\0" in str(decoded):
        raise InputError(
            f"{path} is not text in {' or '.join(encodings)}; "
            "save it as 'CSV UTF-8', or name its encoding with --encoding."
        )
    text = str(decoded).replace("\r\n", "\n").replace("\r", "\n")
    head = [line.group().strip(" ") for line in islice(re.finditer(r".*\w.*", text), HEAD)]
    if not head:
        raise no_table(path)
    delimiter = _delimiter(head)
    width = max(map(len, _split(head, delimiter)))
    _check_size(path, text.count("\n"), width)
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
    guessed = decoded.encoding == "cp1252" and not options.encoding and not text.isascii()
    note = f"Read {path.name} as Western European text; if letters look wrong, use --encoding."
    return Cells(grid, delimiter, (note,) if guessed else ())


def _delimiter(lines: list[str]) -> str:
    """Choose the one that sets the most numbers free; among equals the first, as in 1,5;a."""
    beginnings = [line[:2000] for line in lines]

    def numbers_found(delimiter: str) -> float:
        found = sum(
            (is_quantity if len(row) > 1 else is_number)(cell.strip())  # "5 cat" is two cells
            for row in _split(beginnings, delimiter)
            for cell in row
        )
        return found / 2 if delimiter == " " else found  # spaces also occur within cells

    best = max("\t;,| ", key=numbers_found)
    by_tabs, by_spaces = ({len(row) for row in _split(lines, each)} for each in "\t ")
    is_aligned = best == "\t" and len(by_spaces) == 1 < len(by_tabs)  # a tab or two, as needed
    return " " if is_aligned and numbers_found(" ") else best


def _split(lines: list[str], delimiter: str) -> list[list[str]]:
    spaced = [line.replace("\t", " ") for line in lines] if delimiter == " " else lines
    try:
        return list(csv.reader(spaced, delimiter=delimiter, skipinitialspace=True))
    except csv.Error:  # an endless cell
        return [[""]]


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
    if not filled:
        raise no_table(path)
    name = filled[0] if len(filled) == 1 and options.sheet is None else options.sheet
    if name not in filled:
        raise InputError(
            f"{path} has the sheets {listing(filled)}. Choose the training sheet with --sheet; "
            "test rows and queries need a file of their own."
        )
    _check_size(path, sheets[name].total_height + 1, sheets[name].total_width + 1)
    mark = options.decimal or "."
    rows = sheets[name].to_python(skip_empty_area=False)
    return Cells(pd.DataFrame([[_text(cell, mark) for cell in row] for row in rows], dtype=object))


def no_table(path: Path) -> InputError:
    """Return the error for a file without data."""
    return InputError(f"{path} has no rows of numbers; give it one example in each row.")


def _has_numbers(sheet: CalamineSheet) -> bool:
    head = sheet.to_python(nrows=HEAD)
    return any(is_quantity(str(cell).strip()) for row in head for cell in row)


def _text(cell: Any, mark: str) -> str:
    return repr(cell).removesuffix(".0").replace(".", mark) if type(cell) is float else str(cell)


def _check_size(path: Path, n_rows: int, n_columns: int) -> None:
    _check_limit(path, n_columns, MOST_COLUMNS, "columns")
    _check_limit(path, n_rows * n_columns, MOST_CELLS, "cells")


def _check_limit(path: Path, amount: int, limit: int, unit: str) -> None:
    if amount > limit:
        raise InputError(
            f"{path} has {amount:,} {unit}; the limit is {limit:,}. "
            "Use a part of it, or save it as .npz."
        )
