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
        return "\n\n".join([self._summary(), *self._tables("simple")])

    def _repr_html_(self) -> str:
        return "".join([f"<p>{html.escape(self._summary())}</p>", *self._tables("html")])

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

    def _tables(self, style: str) -> list[str]:
        from tabulate import tabulate  # slow to import, and only needed for display

        columns = (self.rows, self.distances, self.labels, self.weights)
        neighbors = [
            [row, f"{distance:.6g}", self._show(label), f"{weight:.4g}"]
            for row, distance, label, weight in zip(
                *(c[:MOST_SHOWN].tolist() for c in columns), strict=True
            )
        ]
        votes = [
            [label, f"{weight:.4g}", f"{weight / self.weights.sum():.1%}"]
            for label, weight in sorted((self.tally or {}).items(), key=lambda vote: -vote[1])
        ]
        tables = [
            (neighbors, ["row", "distance", "target" if self.tally is None else "label", "weight"]),
            (votes, ["label", "total weight", "share"]),
        ]
        return [
            tabulate(rows, headers, style, disable_numparse=True, stralign="right")
            for rows, headers in tables
            if rows
        ]

    def _show(self, value: Any) -> str:
        is_target = self.tally is None
        return ", ".join(f"{number:.6g}" for number in np.ravel(value)) if is_target else str(value)
