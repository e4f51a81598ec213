"""Draw the kit's lead in every job as one chart."""

from statistics import geometric_mean
from typing import Any

import numpy as np
from matplotlib.figure import Figure

TITLES = {
    "mnist": "60,000 x 10,000 images",
    "mnist-variants": "Other jobs on MNIST",
    "everyday": "Everyday shapes, drawn at random",
    "familiar": "Familiar shapes",
    "awkward": "Awkward inputs, beside scikit-learn",
    "metrics": "Sparse rows and other metrics, beside scikit-learn",
}
AHEAD, BEHIND = "#0072b2", "#d55e00"


def draw(results: dict[str, Any]) -> Figure:
    """Return a panel for each group, with a bar from 1x to each job's lead."""
    groups = {name: results[name]["rows"] for name in TITLES if name in results}
    heights = [len(rows) + 1 for rows in groups.values()]
    figure = Figure(figsize=(10, 1.5 + 0.23 * sum(heights)), layout="constrained")
    panels = figure.subplots(len(groups), sharex=True, height_ratios=heights, squeeze=False)
    for axes, (name, rows) in zip(panels[:, 0], groups.items(), strict=True):
        rows = sorted(rows, key=lambda row: row["lead"])
        leads = np.array([row["lead"] for row in rows])
        colors = np.where(leads >= 1, AHEAD, BEHIND)
        axes.barh([row["job"] for row in rows], leads - 1, left=1, color=colors)
        for place, row in enumerate(rows):
            label = f" {row['lead']:.2g}x {row['fastest_peer']}"
            axes.text(max(row["lead"], 1), place, label, va="center", fontsize=8)
        axes.set_title(
            f"{TITLES[name]}: geometric mean {geometric_mean(leads):.1f}x", loc="left", fontsize=10
        )
        axes.axvline(1, color="black", linewidth=0.8)
        axes.set(xscale="log", xlim=(0.07, 400), ylim=(-0.7, len(rows) - 0.3))
        axes.set_xticks([0.1, 0.3, 1, 3, 10, 30], ["0.1x", "0.3x", "1x", "3x", "10x", "30x"])
        axes.tick_params(labelsize=8, which="both")
        axes.minorticks_off()
    panels[-1, 0].set_xlabel("The fastest exact peer's time divided by the kit's")
    return figure
