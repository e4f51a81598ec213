"""The one small interface that every implementation is adapted to."""

import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from knn_scratch.crosscheck.rounding import Arithmetic

METRICS = ("euclidean", "manhattan")


class Answer(NamedTuple):
    """Row numbers (queries, k), their distances (queries, k) or None, and labels (queries,).

    In regression, the labels are the predicted numbers.
    """

    rows: Any
    distances: Any
    labels: Any

    def for_query(self, query: int) -> "Answer":
        """Return one query's part: shapes (k,), (k,) or None, and a single label."""
        return Answer(*(None if part is None else part[query] for part in self))


class Method(NamedTuple):
    """Which kind of k-NN is compared. The default is a plain vote by Euclidean distance."""

    regression: bool = False
    metric: str = "euclidean"
    weights: str = "uniform"

    def require_plain(self, name: str) -> None:
        """Refuse, for the implementation so named, any but the default metric and weights."""
        if self != Method(self.regression):
            raise UnavailableError(f"{name} has only Euclidean distance and uniform weights.")


PLAIN = Method()

Run = Callable[..., Answer]
"""`run(data, labels, queries, k)`: shapes (rows, features), (rows,) and (queries, features)."""


class UnavailableError(Exception):
    """An implementation cannot run here; the message says why, and which command fixes it."""


@dataclass(frozen=True)
class Implementation:
    """A way to run k-NN. `load()` readies it and returns its version, or says why it cannot."""

    name: str
    run: Run
    load: Callable[[], str] = lambda: ""
    arithmetic: Arithmetic = field(default_factory=Arithmetic)
    external: bool = True  # False for the kit's own code, which is no independent check
    takes_method: bool = False  # whether `run` takes a `Method` as its fifth argument


def pip(arguments: str) -> str:
    """Return a pip command for the Python that is running."""
    python = f'"{sys.executable}"' if " " in sys.executable else sys.executable
    return f"{python} -m pip {arguments}"
