"""Read the code in a student's script or notebook, without running any of it."""

import ast
import codecs
import json
import re
import warnings
from collections.abc import Iterator
from pathlib import Path
from threading import Lock
from typing import NamedTuple

from knn_scratch.errors import InputError

SUFFIXES = (".py", ".ipynb", ".r", ".rmd")
LARGEST_FILE = 50 * 2**20  # a notebook with many pictures
LONGEST_CODE = 2**20
_MOST_REPAIRS = 200
_MAGIC = re.compile(r"\s*([%!?]|[\w, ]+=\s*[%!]|[\w.]+\?+\s*$)")
_STARTS_STATEMENT = re.compile(r"(?!else\b|elif\b|except\b|finally\b)[\w@%!]")
_COPY_MARKS = re.compile(r"( ?\(\d+\)|-\d+|( -)? [Cc]opy( \d+)?|-Copy\d+)+$")
_R_CHUNK = re.compile(r"^[ \t]*```+ *\{r\b[^\n]*(.*?)^[ \t]*```", re.MULTILINE | re.DOTALL)
_PARSING = Lock()  # warning filters belong to the whole process


class Cell(NamedTuple):
    """A script or one cell of a notebook. Messages call it by its `title`."""

    title: str
    language: str
    text: str


def original_name(path: Path) -> str:
    """Return a file's name without the marks that a second download or upload adds.

    >>> [original_name(Path(name)) for name in ["vote (1).py", "vote-2.py", "vote - Copy.py"]]
    ['vote.py', 'vote.py', 'vote.py']
    """
    return _COPY_MARKS.sub("", path.stem) + path.suffix


def or_its_copy(path: Path) -> Path:
    """Return `path` or, if that is missing, the last of its copies."""
    copies = (each for each in path.parent.glob("*") if original_name(each) == path.name)
    return path if path.is_file() else max(copies, default=path)


def read(path: Path) -> list[Cell]:
    """Return the code in a script, a notebook or an R Markdown file."""
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(f"{path.name} is not a .py, .ipynb, .R or .Rmd file; save it as one.")
    if path.stat().st_size > LARGEST_FILE:
        raise InputError(f"{path.name} is over {LARGEST_FILE >> 20} MB; clear its outputs or data.")
    is_wide = path.read_bytes().startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    # Stray bytes, as from an old Windows editor, can only matter inside comments and strings.
    text = path.read_text("utf-16" if is_wide else "utf-8-sig", errors="replace")
    if "\0" in text:
        raise InputError(f"{path.name} is not UTF-8 text; save it again with that encoding.")
    if path.suffix.lower() == ".ipynb":
        cells = list(_notebook_cells(path.name, text))
    elif path.suffix.lower() == ".rmd":
        chunks = enumerate(_R_CHUNK.findall(text), 1)
        cells = [Cell(f"{path.name}, chunk {number}", "r", code[1:]) for number, code in chunks]
    else:
        cells = [Cell(path.name, "python" if path.suffix.lower() == ".py" else "r", text)]
    if sum(len(cell.text) for cell in cells) > LONGEST_CODE:
        raise InputError(
            f"{path.name} has over {LONGEST_CODE >> 20} MB of code; take out the data."
        )
    return cells


def _notebook_cells(name: str, text: str) -> Iterator[Cell]:
    try:
        notebook = json.loads(text)
        in_r = notebook.get("metadata", {}).get("kernelspec", {}).get("language") == "R"
        for number, cell in enumerate(notebook["cells"], 1):
            if cell["cell_type"] == "code":
                code = re.sub(r"\r\n?", "\n", "".join(cell["source"]))
                code, r_magic = re.subn(r"\A(\s*)%%R\b", r"\1#", code)
                yield Cell(f"{name}, cell {number}", "r" if in_r or r_magic else "python", code)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise InputError(f"{name} is not a readable notebook; save it again in Jupyter.") from error


def parse(cell: Cell) -> tuple[list[ast.stmt], list[tuple[str, SyntaxError]]]:
    """Return a Python cell's statements, and the text and error of each that does not parse.

    Notebook magics are left out. Line numbers stay as they are in the cell.
    """
    lines = cell.text.split("\n")
    broken: list[tuple[str, SyntaxError]] = []
    for _ in range(_MOST_REPAIRS):
        try:
            with _PARSING, warnings.catch_warnings(action="ignore"):
                return ast.parse("\n".join(lines), cell.title).body, broken
        except (RecursionError, MemoryError):
            break
        except SyntaxError as error:
            at = min(error.lineno or 1, len(lines)) - 1
            if _MAGIC.match(lines[at]):
                lines[at] = _without_magic(lines[at])
                continue
            starts = [i for i, line in enumerate(lines) if _STARTS_STATEMENT.match(line)]
            if error.msg.startswith("expected an indented block") and at in starts[1:]:
                at -= 1  # the fault lies with the statement before
            first = max((i for i in starts if i <= at), default=0)
            last = min((i for i in starts if i > at), default=len(lines))
            broken.append(("\n".join(lines[first:last]), error))
            lines[first:last] = [""] * (last - first)
    return [], [*broken, (cell.text, SyntaxError("this is not Python", (cell.title, 1, 1, "")))]


def _without_magic(line: str) -> str:
    code = line.lstrip()
    indent = line.removesuffix(code)
    if code.startswith("%pylab"):
        return f"{indent}from pylab import *; import numpy as np"
    return indent + (code.removeprefix("%time ").lstrip() if code.startswith("%time ") else "pass")


def functions_named_in(text: str) -> list[str]:
    """Return the functions that Python code sets out to define, even if it does not parse."""
    return re.findall(r"\bdef +(\w+)", text)
