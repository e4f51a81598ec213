"""The report's charts. Each draws part of the results on one axes."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import EngFormatter, MaxNLocator
from numpy.typing import ArrayLike

from knn_scratch import plots
from knn_scratch.plots import style
from knn_scratch.study.baseline import Results

MOST_BARS = 12
SCALINGS = {"none": "no scaling", "standard": "standard", "minmax": "min-max"}


class Chart(NamedTuple):
    """The name of a chart's file, what draws it, and its height in inches."""

    name: str
    draw: Callable[[Results, Axes], None]
    height: float = 4.2


def charts_for(results: Results) -> Iterator[Chart]:
    """Yield the charts of the experiments that `results` holds."""
    yield Chart(f"{prefix(results)}-by-k", _by_k)
    yield Chart(f"{prefix(results)}-by-size", _by_size)
    yield Chart("weights", _by_weights)
    if results["training_size"]["growth"]:
        yield Chart("time", partial(_cost, "seconds", "s", "time per query (log scale)"))
        yield Chart("memory", partial(_cost, "bytes", "B", "peak memory (log scale)"))
    if results["regression"]:
        yield Chart("predicted", _predicted, 5.4)
        yield Chart("residuals", _residuals)
    else:
        yield Chart("radius", _by_radius)
        yield Chart("confusion", _confusion, 6)
    bars_height = 1.6 + 0.42 * min(MOST_BARS, results["data"].get("columns", 0))
    if results["scaling"]:
        yield Chart("scaling", _by_scaling)
        yield Chart("distance-shares", _distance_shares, bars_height)
    if results["features"]:
        yield Chart("features", _features, bars_height)
    if results["ladder"]:
        yield Chart("ladder", _ladder)


def measure_name(results: Results) -> str:
    """Return the name of the score that the report goes by."""
    return "RMSE" if results["regression"] else "accuracy"


def prefix(results: Results) -> str:
    """Return how the names of that score's charts start."""
    return measure_name(results).lower()


def _by_k(results: Results, ax: Axes) -> None:
    uniform = results["k"]["uniform"]
    ks = [rate["k"] for rate in uniform["test"]]
    _score_curve(ks, uniform["validation"], "validation", ax)
    _score_curve(ks, uniform["test"], "test", ax)
    _mark_choice(uniform["chosen"], ax)
    _k_along_x(ax)


def _by_weights(results: Results, ax: Axes) -> None:
    for weights, label in (("uniform", "equal weights"), ("distance", "weighted by 1 / distance")):
        rates = results["k"][weights]["test"]
        _score_curve([rate["k"] for rate in rates], rates, label, ax)
    ax.set_ylabel(f"test {measure_name(results)}")
    _k_along_x(ax)


def _by_scaling(results: Results, ax: Axes) -> None:
    for each in results["scaling"]["methods"]:
        _score_curve(
            [score["k"] for score in each["by_k"]], each["by_k"], SCALINGS[each["method"]], ax
        )
    ax.set_ylabel(f"cross-validated {measure_name(results)}")
    _k_along_x(ax)


def _distance_shares(results: Results, ax: Axes) -> None:
    unscaled, standard, _ = (each["shares"] for each in results["scaling"]["methods"])
    names = [name for name in unscaled if name in standard][:MOST_BARS]
    series = {SCALINGS["none"]: unscaled, SCALINGS["standard"]: standard}
    _bars(names, {label: [each[name] for name in names] for label, each in series.items()}, ax)
    ax.set_xlabel("share of the squared distance")
    ax.xaxis.set_major_formatter(_percent)


def _features(results: Results, ax: Axes) -> None:
    columns = results["features"]["columns"][:MOST_BARS]
    unit = 1 if results["regression"] else results["features"]["rows"] / 100
    series = {
        label: [(each[change]["after"] - each[change]["before"]) / unit for each in columns]
        for change, label in (("shuffled", "shuffled"), ("left_out", "left out"))
    }
    _bars([each["name"] for each in columns], series, ax)
    ax.set_xlabel("RMSE added" if results["regression"] else "accuracy lost (percentage points)")
    ax.xaxis.set_major_formatter(_number)


def _predicted(results: Results, ax: Axes) -> None:
    points = results["residuals"]["points"]
    _scatter(points["actual"], points["predicted"], ax)
    limits = min(ax.get_xlim()[0], ax.get_ylim()[0]), max(ax.get_xlim()[1], ax.get_ylim()[1])
    ax.plot(limits, limits, "--", color=style.INK)
    ax.set(xlim=limits, ylim=limits, aspect="equal")
    ax.set(xlabel=f"true {_target(results)}", ylabel=f"predicted {_target(results)}")


def _residuals(results: Results, ax: Axes) -> None:
    points = results["residuals"]["points"]
    _scatter(points["predicted"], np.subtract(points["actual"], points["predicted"]), ax)
    ax.axhline(0, linestyle="--", color=style.INK)
    ax.set(xlabel=f"predicted {_target(results)}", ylabel="residual (true minus predicted)")


def _by_size(results: Results, ax: Axes) -> None:
    sizes = results["training_size"]["sizes"]
    for rates in zip(*(size["by_k"] for size in sizes), strict=True):
        _score_curve([size["rows"] for size in sizes], list(rates), f"k = {rates[0]['k']}", ax)
    ax.set_ylabel(f"test {measure_name(results)}")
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
    _score_curve(radii, rates, "correct", ax)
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


def _score_curve(x: list[float], scores: list[Results], label: str, ax: Axes) -> None:
    """Draw the RMSE, or the accuracy, with its interval."""
    if "rmse" in scores[0]:
        y, low, high = ([score[key] for score in scores] for key in ("rmse", "low", "high"))
        plots.curve(x, y, low, high, label=label, ax=ax).set_ylabel("RMSE")
        ax.yaxis.set_major_formatter(_number)
    else:
        y, low, high = ([1 - score[key] for score in scores] for key in ("rate", "high", "low"))
        plots.curve(x, y, low, high, label=label, ax=ax).set_ylabel("accuracy")
        ax.yaxis.set_major_formatter(_percent)
    ax.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5]))


def _bars(names: list[str], series: dict[str, list[float]], ax: Axes) -> None:
    """Draw two bars for each name, one from each of the `series`."""
    ax, places = style.axes(ax), np.arange(len(names))
    looks = [(-0.2, style.RED, ""), (0.2, style.BLUE, "///")]
    for (label, lengths), (offset, color, hatch) in zip(series.items(), looks, strict=True):
        ax.barh(places + offset, lengths, 0.4, color=color, hatch=hatch, ec="white", label=label)
    ax.set_yticks(places, [style.as_text(name, 24) for name in names])
    ax.set_ylim(len(names) - 0.5, -0.5)
    ax.axvline(0, color=style.INK, linewidth=1)
    ax.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5]))
    above: dict[str, Any] = {
        "loc": "lower center",
        "bbox_to_anchor": (0.5, 1),
        "ncols": 2,
        "frameon": False,
    }
    ax.legend(fontsize=style.TEXT_SIZE - 1, **above)
    ax.spines[["top", "right"]].set_visible(False)


def _scatter(x: list[float], y: ArrayLike, ax: Axes) -> None:
    many = len(x) > 300
    ax = style.axes(ax)
    ax.plot(
        x, y, "o", color=style.BLUE, markersize=4 if many else 6, alpha=0.35 if many else 0.7, mew=0
    )
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5]))
        axis.set_major_formatter(_number)
    ax.spines[["top", "right"]].set_visible(False)


def _target(results: Results) -> str:
    return style.as_text(results["data"]["target"] or "value", 24)


def _number(value: float, _position: float) -> str:
    return f"{value + 0:,.10g}".replace("-", "\N{MINUS SIGN}", 1 if value < 0 else 0)


def _k_along_x(ax: Axes) -> None:
    ax.set_xlabel("neighbors (k)")
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5]))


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
