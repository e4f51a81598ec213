"""Print a document's results beside those of every implementation that is installed."""

from collections.abc import Callable
from typing import Any

import numpy as np
from tabulate import tabulate

from knn_scratch.crosscheck import Agreement, Answer, compare


class SideBySide:
    """Runs the steps of a document, and remembers what went wrong."""

    def __init__(self) -> None:
        self.problems: list[str] = []
        self.unavailable: dict[str, str] = {}

    def step(
        self,
        title: str,
        problem: tuple[Any, Any, Any, int],
        result: Callable[[Answer], str],
        printed: str,
    ) -> None:
        """Solve `problem` (data, labels, queries, k) everywhere; `result` must give `printed`."""
        comparison = compare(*problem)
        self.problems += [f"{title}: {objection}" for objection in comparison.objections()]
        rows = [["the document", printed, ""], ["numpy", result(comparison.expected), ""]]
        must_match = [rows[1]]
        for outcome in comparison.outcomes:
            name = outcome.implementation.name
            if outcome.answer is None:
                self.unavailable[name] = outcome.unavailable or outcome.failed or ""
                continue
            causes = sorted({f"{v.agreement}: {v.cause}" for v in outcome.verdicts if v.cause})
            answer = Answer(*map(np.asarray, outcome.answer))
            rows.append([name, result(answer), ", ".join(causes) or Agreement.IDENTICAL])
            if not causes:  # another choice among ties may rightly give another result
                must_match.append(rows[-1])
        self.problems += [
            f"{title}: {row[0]} gives {row[1]}" for row in must_match if row[1] != printed
        ]
        table = tabulate(rows, ["", "result", "neighbors"], disable_numparse=True)
        print(f"{title}\n{table}\n")

    def finish(self) -> None:
        """Say what could not run, and exit with status 1 if anything went wrong."""
        for name, reason in self.unavailable.items():
            print(f"{name} did not run. {reason}")
        if self.problems:
            raise SystemExit("\n".join(self.problems))
        print("Every step matches the document.")
