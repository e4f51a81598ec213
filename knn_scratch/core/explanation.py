"""Why a model made one prediction, in a form that prints well in a terminal and a notebook."""

import html
from dataclasses import dataclass
from typing import Any

import numpy as np

MOST_SHOWN = 25  # a wide radius can take in thousands


@dataclass(frozen=True, eq=False, repr=False)
class Explanation:
    """The arrays have one entry per neighbor, nearest first.

    `labels` holds a regressor's targets. Only a classifier has a `tally`, the weight behind
    each label, and a `tie_rule`, which is set if the vote was a tie.
    """

    prediction: Any
    rows: np.ndarray
    distances: np.ndarray
    weights: np.ndarray
    labels: np.ndarray
    tally: dict[Any, float] | None = None
    tie_rule: str | None = None

    def __repr__(self) -> str:
        return "\n\n".join([self._summary(), *map(_as_text, self._tables())])

    def _repr_html_(self) -> str:
        return "".join([f"<p>{html.escape(self._summary())}</p>", *map(_as_html, self._tables())])

    def _summary(self) -> str:
        if len(self.rows) == 0:
            reason = "no training row is within the radius"
        elif self.tally is None:
            reason = "the weighted mean of the neighbors' targets"
        elif self.tie_rule:
            reason = f"a tie, given to the {self.tie_rule} of the tied labels"
        else:
            reason = "the label with the most weight"
        more = f" The nearest {MOST_SHOWN} of {len(self.rows):,} neighbors follow."
        summary = f"Prediction: {self._show(self.prediction)} ({reason})."
        return summary + more if len(self.rows) > MOST_SHOWN else summary

    def _tables(self) -> list[list[list[str]]]:
        """Return the table of neighbors and that of votes, each with its header first."""
        columns = (self.rows, self.distances, self.labels, self.weights)
        neighbors = [
            [str(row), f"{distance:.6g}", self._show(label), f"{weight:.4g}"]
            for row, distance, label, weight in zip(
                *(c[:MOST_SHOWN].tolist() for c in columns), strict=True
            )
        ]
        votes = [
            [str(label), f"{weight:.4g}", f"{weight / self.weights.sum():.1%}"]
            for label, weight in sorted((self.tally or {}).items(), key=lambda vote: -vote[1])
        ]
        value = "target" if self.tally is None else "label"
        tables = [
            [["row", "distance", value, "weight"], *neighbors],
            [["label", "total weight", "share"], *votes],
        ]
        return [table for table in tables if len(table) > 1]

    def _show(self, value: Any) -> str:
        is_target = self.tally is None
        return ", ".join(f"{number:.6g}" for number in np.ravel(value)) if is_target else str(value)


def _as_text(table: list[list[str]]) -> str:
    """Return `table` with its columns aligned on the right, and a rule under the header."""
    header, *rows = table
    widths = [max(len(name) + 2, *map(len, cells)) for name, *cells in zip(*table, strict=True)]
    rule = ["-" * width for width in widths]
    return "\n".join("  ".join(map(str.rjust, row, widths)) for row in [header, rule, *rows])


def _as_html(table: list[list[str]]) -> str:
    def line(tag: str, cells: list[str]) -> str:
        return f"<tr>{''.join(f'<{tag}>{html.escape(cell)}</{tag}>' for cell in cells)}</tr>"

    header, *rows = table
    return f"<table>{line('th', header)}{''.join(line('td', row) for row in rows)}</table>"
