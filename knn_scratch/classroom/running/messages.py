"""What is sent to a child process, and what comes back."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from knn_scratch.classroom.sources import Cell

MARK = "@@knn-reply "  # starts a line of JSON, amid whatever the student prints


class Limits(NamedTuple):
    """The time for one call, the memory of a child, and what one call may print."""

    seconds: float = 3
    megabytes: int = 1024
    output: int = 2**22


@dataclass(frozen=True, eq=False)
class Target:
    """The function `name` in the `cells` of a file, or else a `pickled` function."""

    file: str
    name: str
    cells: Sequence[Cell] = ()
    folder: Path | None = None  # holds other files that it may import
    pickled: bytes = b""


class Task(NamedTuple):
    """Calls to make. If one has to be stopped, the later ones are not made."""

    target: Target
    calls: Sequence[tuple[Any, ...]]


class Reply(NamedTuple):
    """What happened in one call."""

    value: Any = None  # of JSON's types only
    shown: str = ""  # the value as the student's language writes it
    error: str = ""
    place: str = ""  # the student's line at which the error arose
    stopped: bool = False
    warnings: Sequence[str] = ()
    changed: Sequence[int] = ()  # the positions of arguments that were modified
    uses: Sequence[str] = ()  # library functions and global data; each is in at least one reply
    loop: str = ""  # a line that ran hundreds of times
