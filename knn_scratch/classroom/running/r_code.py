"""Write values, and a request to the worker, as R source code."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from knn_scratch.classroom import sources
from knn_scratch.classroom.running.messages import Request, Target
from knn_scratch.errors import InputError


class DataFrame(NamedTuple):
    """A matrix that R is to get as a data frame."""

    values: np.ndarray


def literal(value: Any) -> str:
    """Return R code for a number, a string, a vector, a matrix or a data frame.

    >>> literal(np.array([[1, 2.5], [3, 4]]))
    'matrix(c(1, 2.5, 3, 4), nrow = 2, byrow = TRUE)'
    """
    if isinstance(value, DataFrame):
        return f"as.data.frame({literal(value.values)})"
    if isinstance(value, list | tuple) and any(np.ndim(each) for each in value[:2]):
        return f"list({', '.join(map(literal, value))})"
    if isinstance(value, np.ndarray) and value.ndim == 2:
        return f"matrix({literal(value.ravel())}, nrow = {len(value)}, byrow = TRUE)"
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, list | tuple):
        return f"c({', '.join(map(literal, value))})"
    if isinstance(value, str):  # whatever the text is, it cannot end the string
        return '"' + re.sub(r'[^ -~]|["\\]', _escape, value) + '"'
    if isinstance(value, bool):
        return str(value).upper()
    if value is None or not math.isfinite(value):
        return {"inf": "Inf", "-inf": "-Inf"}.get(str(value), "NA")
    return repr(value).removesuffix(".0")


def _escape(found: re.Match[str]) -> str:
    code = ord(found[0])
    return f"\\U{{{0xFFFD if 0xD800 <= code <= 0xDFFF else code:x}}}"


def named_list(values: dict[str, Any]) -> str:
    """Return R code for a list with names."""
    return _list(f"{literal(name)} = {literal(value)}" for name, value in values.items())


def request(request: Request) -> bytes:
    """Return an R expression that describes a request to worker.R."""
    target = "NULL"
    if request.target:
        cells = _with_sourced(request.target, request.target.cells, {request.target.file})
        listed = _list(
            named_list({"title": cell.title, "lines": cell.text.splitlines()})
            for cell in cells
            if cell.text.strip()
        )
        target = f"list(cells = {listed}, as_first_run = {literal(request.target.as_first_run)})"
    return (
        f"list(number = {request.target_number + 1}, target = {target}, "
        f"call = {literal(request.call)}, seconds = {request.seconds}, "
        f"inputs = {_list(each.decode() for each in request.inputs)})\n"
    ).encode()


def _list(items: Iterable[str]) -> str:
    return "list(" + ",\n".join(items) + ")"


def _with_sourced(
    target: Target, cells: Sequence[sources.Cell], seen: set[str]
) -> Iterator[sources.Cell]:
    """Yield the R cells, each after the student's other files that it calls source() on."""
    for cell in (cell for cell in cells if cell.language == "r"):
        for name in re.findall(r"""^source\(["'](.+?)["']""", cell.text, re.MULTILINE):
            if target.folder and name not in seen:
                seen.add(name)
                with suppress(InputError, OSError):
                    sourced = sources.read(sources.or_its_copy(target.folder / name))
                    yield from _with_sourced(target, sourced, seen)
        yield cell
