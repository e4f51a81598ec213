"""The report's charts. Each draws part of the results on one axes."""

from collections.abc import Callable
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import EngFormatter, MaxNLocator

from knn_scratch import plots
from knn_scratch.plots import style
from knn_scratch.study.lab import Results


def _by_k(results: Results, ax: Axes) -> None:
    uniform = results["k"]["uniform"]
    ks = [rate["k"] for rate in uniform["test"]]
    _accuracy(ks, uniform["validation"], "validation", ax)
    _accuracy(ks, uniform["test"], "test", ax)
    _mark_choice(uniform["chosen"], ax)
    ax.set_xlabel("neighbors (k)")
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5]))


def _by_weights(results: Results, ax: Axes) -> None:
    for weights, label in (("uniform", "equal votes"), ("distance", "weighted by 1 / distance")):
        rates = results["k"][weights]["test"]
        _accuracy([rate["k"] for rate in rates], rates, label, ax)
    ax.set(xlabel="neighbors (k)", ylabel="test accuracy")
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5]))


def _by_size(results: Results, ax: Axes) -> None:
    sizes = results["training_size"]["sizes"]
    for rates in zip(*(size["by_k"] for size in sizes), strict=True):
        _accuracy([size["rows"] for size in sizes], list(rates), f"k = {rates[0]['k']}", ax)
    ax.set_ylabel("test accuracy")
    _sizes_along_x(sizes, ax)


def _cost(kind: str, unit: str, title: str, results: Results, ax: Axes) -> None:
    sizes, fits = results["training_size"]["sizes"], results["training_size"]["growth"]
    for code, name in (("textbook", "textbook code"), ("kit", "knn-scratch")):
        key = f"{code}_{kind}"
        rows, costs = np.transpose([(size["rows"], size[key]) for size in sizes if key in size])
        plots.curve(rows, costs, label=f"{name}: exponent {fits[key]['exponent']:.2f}", ax=ax)
    ax.set(yscale="log", ylabel=title)
    low, high = np.log10(ax.get_ylim())
    if high - low < 2:  # too narrow a range to be sure of two labeled powers of ten
        ax.set_ylim(10 ** np.floor(low), 10 ** np.ceil(high))
    ax.yaxis.set_major_formatter(EngFormatter(unit))
    _sizes_along_x(sizes, ax)


def _by_radius(results: Results, ax: Axes) -> None:
    rates = results["radius"]["validation"]
    radii = [rate["radius"] for rate in rates]
    _accuracy(radii, rates, "correct", ax)
    plots.curve(radii, [r["alone"] / r["total"] for r in rates], label="no neighbors", ax=ax)
    _mark_choice(results["radius"]["chosen"], ax)
    ax.set(xlabel="radius", ylabel="share of held-out training rows", ylim=(-0.02, 1.02))


def _confusion(results: Results, ax: Axes) -> None:
    confusions = results["confusions"]
    right = [(c["label"], c["label"], c["total"] - c["errors"]) for c in confusions["by_class"]]
    wrong = [(m["actual"], m["predicted"], m["times"]) for m in confusions["mistakes"]]
    actual, predicted, times = zip(*right, *wrong, strict=True)
    plots.confusion(actual, predicted, times=times, ax=ax)


def _ladder(results: Results, ax: Axes) -> None:
    rungs, ax = results["ladder"], style.axes(ax)
    rate, low, high = (np.array([rung[key] for rung in rungs]) for key in ("rate", "low", "high"))
    names = [rung["name"] for rung in rungs]
    ax.barh(names, rate, 0.6, xerr=[rate - low, high - rate], color="#9CCAE5", label="knn-scratch")
    published = {r["name"]: r["published"]["error_percent"] / 100 for r in rungs if r["published"]}
    if published:
        marks = list(published.values()), list(published)
        ax.plot(*marks, "D", color=style.RED, markersize=8, label="published")
        ax.legend(fontsize=style.TEXT_SIZE - 1, loc="lower right")
    ax.invert_yaxis()
    ax.set_xlabel("test error rate")
    ax.xaxis.set_major_formatter(_percent)
    ax.spines[["top", "right"]].set_visible(False)


def _accuracy(x: list[float], rates: list[Results], label: str, ax: Axes) -> None:
    y, low, high = ([1 - rate[key] for rate in rates] for key in ("rate", "high", "low"))
    plots.curve(x, y, low, high, label=label, ax=ax).set_ylabel("accuracy")
    ax.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5]))
    ax.yaxis.set_major_formatter(_percent)


def _percent(share: float, _position: float) -> str:
    return f"{100 * share:g}%" if share < 1.0001 else ""


def _mark_choice(x: float, ax: Axes) -> None:
    ax.axvline(x, color=style.INK, linestyle=":", label=f"chosen: {x:g}")
    ax.legend(fontsize=style.TEXT_SIZE - 1)


def _sizes_along_x(sizes: list[Results], ax: Axes) -> None:
    ticks = [size["rows"] for size in sizes][:: -2 if len(sizes) > 6 else 1]
    ax.set(xscale="log", xlabel="training rows (log scale)")
    ax.set_xticks(ticks, [f"{rows:,}" for rows in ticks])
    ax.minorticks_off()


CHARTS: dict[str, Callable[[Results, Axes], None]] = {
    "accuracy-by-k": _by_k,
    "accuracy-by-size": _by_size,
    "time": partial(_cost, "seconds", "s", "time per query (log scale)"),
    "memory": partial(_cost, "bytes", "B", "peak memory (log scale)"),
    "radius": _by_radius,
    "weights": _by_weights,
    "confusion": _confusion,
    "ladder": _ladder,
}
