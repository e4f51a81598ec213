"""Read the code in a student's script or notebook, without running any of it."""

import ast
import codecs
import json
import re
import textwrap
import tokenize
import warnings
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from threading import Lock
from typing import NamedTuple

from knn_scratch.errors import InputError

SUFFIXES = (".py", ".ipynb", ".r", ".rmd", ".qmd")
LARGEST_FILE = 50 * 2**20  # a notebook with many pictures
LONGEST_CODE = 2**20
_MOST_REPAIRS = 200
_MAGIC = re.compile(r"\s*([%!?]|[\w, ]+=\s*[%!]|[\w.]+\?+\s*$)")
_STARTS_STATEMENT = re.compile(r"(?!else\b|elif\b|except\b|finally\b)[\w@%!]")
_COPY_MARKS = re.compile(r"( ?\(\d+\)|-\d+|( -)? [Cc]opy( \d+)?|-Copy\d+)+$")
_CHUNK = re.compile(r"(?ms)^[ \t]*```+ *\{([rR]|python)\b[^\n]*\n(.*?)^[ \t]*```")
_EXPORTED_MAGIC = re.compile(r"(?m)^([ \t]*)get_ipython\(\)\.run_(cell|line)_magic(\(.*\))[ \t]*$")
_WRITES_FILE = re.compile(r"\s*%%(?:writefile|file) +(-a +|--append +)?['\"]?(?:\./)?([^'\"\n]+)")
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
    """Return the code in a script, a notebook, or an R Markdown or Quarto file."""
    suffix = path.suffix.lower()
    if suffix not in SUFFIXES:
        raise InputError(
            f"{path.name} is not a .py, .ipynb, .R, .Rmd or .qmd file; save it as one."
        )
    text = read_text(path)
    if suffix == ".ipynb":
        cells = _notebook_cells(path.name, text)
    elif suffix == ".py":
        cells = _script_cells(path.name, text)
    elif suffix == ".r":
        cells = [Cell(path.name, "r", text)]
    else:
        cells = [
            Cell(f"{path.name}, chunk {number}", language.lower(), textwrap.dedent(code))
            for number, (language, code) in enumerate(_CHUNK.findall(text), 1)
        ]
    if sum(len(cell.text) for cell in cells) > LONGEST_CODE:
        raise InputError(
            f"{path.name} has over {LONGEST_CODE >> 20} MB of code; take out the data."
        )
    return cells


def read_text(path: Path) -> str:
    """Return a file's text. A Python script may declare its encoding, as Python allows."""
    if path.stat().st_size > LARGEST_FILE:
        raise InputError(f"{path.name} is over {LARGEST_FILE >> 20} MB; clear its outputs or data.")
    encoding = "utf-8-sig"
    with path.open("rb") as file:
        if file.peek(2).startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            encoding = "utf-16"
        elif path.suffix.lower() == ".py":
            with suppress(SyntaxError):
                encoding, _ = tokenize.detect_encoding(file.readline)
    # Stray bytes, as from an old Windows editor, can only matter inside comments and strings.
    try:
        text = path.read_text(encoding, errors="replace")
    except (LookupError, UnicodeError) as error:
        raise InputError(f"{path.name} declares {encoding}, which is no text encoding.") from error
    if "\0" in text:
        raise InputError(f"{path.name} is not UTF-8 text; save it again with that encoding.")
    return text


def _notebook_cells(name: str, text: str) -> list[Cell]:
    try:
        notebook = json.loads(text)
        in_r = notebook.get("metadata", {}).get("kernelspec", {}).get("language") == "R"
        return [
            _cell(f"{name}, cell {number}", re.sub(r"\r\n?", "\n", "".join(cell["source"])), in_r)
            for number, cell in enumerate(notebook["cells"], 1)
            if cell["cell_type"] == "code"
        ]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise InputError(f"{name} is not a readable notebook; save it again in Jupyter.") from error


def _cell(title: str, code: str, in_r: bool = False) -> Cell:
    code, has_r_magic = re.subn(r"\A(\s*)%%R\b", r"\1#", code)
    return Cell(title, "r" if in_r or has_r_magic else "python", code)


def _script_cells(name: str, text: str) -> list[Cell]:
    """Return a script as one cell, unless it was exported from a notebook with cell magics."""

    def restored(found: re.Match[str]) -> str:
        indent, kind, arguments = found.groups()
        try:
            magic, line, *body = ast.literal_eval(arguments)
        except (ValueError, SyntaxError, TypeError):
            return found[0]
        if kind == "line":
            return f"{indent}%{magic} {line}"
        return f"\0%%{magic} {line}\n{''.join(body)}\0"  # the text itself holds no \0

    parts = _EXPORTED_MAGIC.sub(restored, text).split("\0")
    if len(parts) == 1:
        return [Cell(name, "python", parts[0])]
    return [_cell(f"{name}, part {number}", code) for number, code in enumerate(parts, 1)]


def written_by(cells: Sequence[Cell], file: str) -> list[Cell]:
    """Return the cells that %%writefile puts into `file`."""
    content: list[Cell] = []
    for cell in cells:
        if (found := _WRITES_FILE.match(cell.text)) and found[2].strip() == file:
            content = [*content, cell] if found[1] else [cell]
    return content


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
    if script := re.match(r"%run +(?:-i +)?(?:\./)?(\w+)(\.py)?\s*$", code):
        return f"{indent}from {script[1]} import *"
    return indent + (code.removeprefix("%time ").lstrip() if code.startswith("%time ") else "pass")


def names_defined_in(text: str) -> list[str]:
    """Return the functions and classes that Python code tries to define, even if it is broken."""
    return re.findall(r"\b(?:def|class) +(\w+)", text)


def is_stub(node: ast.stmt) -> bool:
    """Return whether a statement defines a function that only raises NotImplementedError."""
    if not isinstance(node, ast.FunctionDef):
        return False
    body = node.body[1:] if ast.get_docstring(node) else node.body
    raises = len(body) == 1 and isinstance(body[0], ast.Raise)
    return raises and "NotImplementedError" in ast.unparse(body[0])
