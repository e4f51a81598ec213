"""Write values, and a child's whole job, as R source code."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from knn_scratch.classroom import sources
from knn_scratch.classroom.running.messages import MARK, Limits, Target, Task
from knn_scratch.errors import InputError


class DataFrame(NamedTuple):
    """A matrix that R is to get as a data frame."""

    values: np.ndarray


def literal(value: Any) -> str:
    """Return R code for a number, a string, a vector, a matrix or a data frame.

    >>> literal(np.array([[1, 2.5], [3, 4]]))
    'cbind(c(1, 3), c(2.5, 4))'
    """
    if isinstance(value, DataFrame):
        return f"as.data.frame({literal(value.values)})"
    if isinstance(value, np.ndarray):
        value = value.T.tolist()
    if isinstance(value, list):
        function = "cbind" if isinstance(value[0], list) else "c"
        return f"{function}({', '.join(map(literal, value))})"
    if isinstance(value, str):  # whatever the text is, it cannot end the string
        return '"' + re.sub(r'[^ -~]|["\\]', _escape, value) + '"'
    return f"{value:.12g}"


def _escape(found: re.Match[str]) -> str:
    code = ord(found[0])
    return f"\\U{{{0xFFFD if 0xD800 <= code <= 0xDFFF else code:x}}}"


def job(tasks: Sequence[Task], limits: Limits) -> str:
    """Return an R expression that describes `tasks` to child.R."""
    targets = list(dict.fromkeys(task.target for task in tasks))

    def described(target: Target) -> str:
        cells = (
            f"list(title = {literal(cell.title)}, lines = {literal(lines)})"
            for cell in _with_sourced(target, target.cells, {target.file})
            if (lines := cell.text.splitlines())
        )
        return f"list(name = {literal(target.name)}, cells = {_list(cells)})"

    def listed(task: Task) -> str:
        calls = _list(_list(map(literal, arguments)) for arguments in task.calls)
        return f"list(target = {targets.index(task.target) + 1}, calls = {calls})"

    return (
        f"list(mark = {literal(MARK)}, seconds = {limits.seconds}, "
        f"targets = {_list(map(described, targets))}, tasks = {_list(map(listed, tasks))})\n"
    )


def _list(items: Iterator[str]) -> str:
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
