"""What the checker and a worker process tell each other.

The checker writes the file `request` in the worker's folder, and sends a line to its standard
input. The worker appends a line of JSON to the file `replies` once it has loaded the code, and
another after each call. Then it prints DONE. A growing file shows that it is making progress.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from knn_scratch.classroom.sources import Cell

READY = "@@knn-ready"  # followed by the id of the process that will run the next student's code
DONE = "@@knn-done"
LOADING_SECONDS = 30  # the first import of a large library can be slow


class Limits(NamedTuple):
    """The time for one call, and the memory for one student's code."""

    seconds: float = 3
    megabytes: int = 1024


@dataclass(frozen=True, eq=False)
class Target:
    """A student's code: the `cells` of a file, or else a `pickled` function.

    Normally a global name has the last value that the file gives it. With `as_first_run`, it
    keeps the value that it had when the student's function was defined.
    """

    file: str
    cells: Sequence[Cell] = ()
    folder: Path | None = None  # holds other files that it may import
    pickled: bytes = b""
    as_first_run: bool = False


class Request(NamedTuple):
    """Evaluate `call` once for each of `inputs`, which are pickled dictionaries of variables."""

    target_number: int
    target: Target | None  # sent only the first time
    call: str
    inputs: Sequence[bytes]
    seconds: float


class Reply(NamedTuple):
    """What happened in one call."""

    value: Any = None  # of JSON's types only
    shown: str = ""  # the value as the student's language writes it
    error: str = ""
    place: str = ""  # the student's line at which the error arose
    stopped: bool = False  # then the later calls of the request were not made
    warnings: Sequence[str] = ()
    changed: Sequence[str] = ()  # the variables that were modified
    uses: Sequence[str] = ()  # library functions, "global NAME" and "own NAME"; each once
    loop: str = ""  # a line that ran hundreds of times

    @property
    def ran_out_of_time(self) -> bool:
        """Whether the call was stopped for its seconds or its steps."""
        return self.error.startswith(("Stopped: it was still", "Stopped: it gave no answer"))
