"""Draw one query's way through the search, with counts taken from a run on MNIST."""

from collections import Counter
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
from matplotlib.figure import Figure

from knn_scratch import NearestNeighbors, datasets
from knn_scratch.core.search.clustered import Clustered
from knn_scratch.core.search.shortlist import Shortlist

K = 5
mnist = datasets.load("mnist")
totals: Counter[str] = Counter()
tiles, offer, measure = Clustered._tiles, Shortlist.offer, Shortlist._measure


def counting_tiles(strategy: Clustered, table: Any, queries: np.ndarray, visits: np.ndarray) -> Any:
    """Count the coarse and the fine bounds that are computed."""
    kind = "coarse" if table is strategy.cells.table else "fine"
    totals[kind] += int(strategy.cells.sizes[visits // len(queries)].sum())
    return tiles(strategy, table, queries, visits)


def counting_offer(shortlist: Shortlist, *candidates: np.ndarray) -> None:
    """Count the pairs whose fine bound passes."""
    totals.update(candidates=len(candidates[0]))
    offer(shortlist, *candidates)


def counting_measure(shortlist: Shortlist, query_index: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Count the pairs that are measured."""
    totals.update(measured=len(rows))
    return measure(shortlist, query_index, rows)


with (
    mock.patch.object(Clustered, "_tiles", counting_tiles),
    mock.patch.object(Shortlist, "offer", counting_offer),
    mock.patch.object(Shortlist, "_measure", counting_measure),
):
    model = NearestNeighbors(K, n_jobs=1).fit(mnist.train_data)
    model.kneighbors(mnist.test_data)
mean = {name: total / len(mnist.test_data) for name, total in totals.items()}

steps = [
    ("All training images", 60_000, "k-means has grouped them into cells."),
    (
        "In cells within reach",
        mean["coarse"],
        "Each gets a coarse bound, from a few principal axes.",
    ),
    ("In cells that are left", mean["fine"], "Each gets a fine bound, from more axes."),
    ("Candidates", mean["candidates"], "Their fine bound is within the radius."),
    ("Measured", mean["measured"], "Lowest bounds first, so the radius shrinks."),
    ("Neighbors", K, "Ordered by distance, then row. They vote."),
]
figure = Figure(figsize=(9, 3.6), layout="constrained")
axes = figure.subplots()
names, counts, notes = zip(*steps, strict=True)
bars = axes.barh(names, counts, color="#56b4e9", log=True)
axes.bar_label(
    bars, [f"{c:,.0f}   {note}" for c, note in zip(counts, notes, strict=True)], padding=4
)
axes.set(
    xlim=(1, 1e13), xticks=[], title=f"Rows left at each step, for an average MNIST query (k = {K})"
)
axes.set_xlabel("The bars are on a logarithmic scale.", loc="left")
axes.invert_yaxis()
axes.minorticks_off()
axes.spines[["top", "right", "bottom"]].set_visible(False)
figure.savefig(Path(__file__).with_suffix(".png"), dpi=110)
