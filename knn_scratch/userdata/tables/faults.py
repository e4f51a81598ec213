"""Say in one message which columns cannot be read as numbers, and what to do about them."""

import numpy as np

from knn_scratch.userdata.numerals import is_number
from knn_scratch.userdata.options import Options
from knn_scratch.userdata.tables import roles
from knn_scratch.userdata.tables.column import MISSING, Column
from knn_scratch.userdata.tables.layout import Table
from knn_scratch.userdata.wording import counted, listing, typed


def check_features(
    table: Table, columns: list[Column], options: Options, label: Column | None
) -> None:
    """Name the first faulty cell, and every other faulty column. Queries have no `label`."""
    faulty = [column for column in columns if not _is_readable(column, options)]
    if not faulty:
        return
    first, *others = faulty
    row, said = _first_fault(table, first, options)
    if others:
        described = (f"{c.title} ({_summary(c, options)})" for c in others)
        said += f" Also unreadable: {listing(described, 30)}."
    if label and options.label is None:
        said += f" (This assumes --label {typed([label.argument])}.)"

    def ignoring(more: list[Column]) -> str:
        names = [*roles.as_list(options.ignore), *(column.argument for column in more)]
        return f"--ignore {typed(names)} " if more else ""

    remedies = [ignoring(faulty).strip()]
    beyond_gaps = [column for column in faulty if not _has_only_gaps(column, options)]
    if label and beyond_gaps != faulty:  # a query is not skipped, for it needs an answer
        remedies.insert(0, f"{ignoring(beyond_gaps)}--skip-incomplete to leave out rows with gaps")
    raise table.fault(first, row, f"{said} Put numbers there, or say {', or '.join(remedies)}.")


def check_target(table: Table, column: Column, options: Options) -> None:
    """Name the first cell that is no quantity to predict."""
    if not _is_readable(column, options):
        row, said = _first_fault(table, column, options)
        remedy = "Put a number there, or delete the row."
        if column.is_text:
            remedy = "Choose another --label, or leave out --regression if these are classes."
        elif _has_only_gaps(column, options):
            remedy = "Put a number there, or say --skip-incomplete."
        raise table.fault(column, row, f"{said} {remedy}")


def _is_readable(column: Column, options: Options) -> bool:
    return options.decimal in column.readings if options.decimal else bool(column.readings)


def _faulty_rows(column: Column, options: Options) -> np.ndarray:
    """Mark them (rows,). If neither decimal mark fits, the fault lies with those outnumbered."""
    by_mark = (
        np.array([not is_number(text, mark) for text in column.bare])
        for mark in options.decimal or ".,"
    )
    return min(by_mark, key=np.count_nonzero).take(column.codes)


def _has_only_gaps(column: Column, options: Options) -> bool:
    return bool((_faulty_rows(column, options) == column.missing()).all())


def _summary(column: Column, options: Options) -> str:
    noun = "gap" if _has_only_gaps(column, options) else "faulty cell"
    return "text" if column.is_text else counted(_faulty_rows(column, options).sum(), noun)


def _first_fault(table: Table, column: Column, options: Options) -> tuple[int, str]:
    faulty = _faulty_rows(column, options)
    row, others = int(faulty.argmax()), faulty.sum() - 1
    text = column.texts[column.codes[row]]
    if text.lower() in MISSING:
        problem = f"the value is missing ({text!r})" if text else "the cell is empty"
    elif column.is_text:
        return row, f"{text[:40]!r} is text, like the rest of the column."
    elif is_number(column.bare[column.codes[row]]):
        problem = f"{text!r} has the wrong decimal mark"
    else:
        problem = f"{text[:40]!r} is not a number" + (f" in {column.unit}" if column.unit else "")
    more = f", and {others:,} more in this column cannot be read either" if others else ""
    header = " If this row is a header, say --header." if row == 0 and not table.has_header else ""
    return row, f"{problem}{more}.{header}"
