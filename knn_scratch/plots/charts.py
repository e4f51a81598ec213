"""Curves and confusion matrices."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import PowerNorm
from numpy.typing import ArrayLike

from knn_scratch.core import validation
from knn_scratch.errors import InputError
from knn_scratch.plots import style
from knn_scratch.study import evaluation

MOST_CLASSES = 15  # whose counts can still be read


def curve(
    x: ArrayLike,
    y: ArrayLike,
    low: ArrayLike | None = None,
    high: ArrayLike | None = None,
    *,
    label: Any = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw `y` against `x`, in a band from `low` to `high`. Call it again to add a curve."""
    ax = style.axes(ax)
    look = style.Look.number(len(ax.lines))
    name = None if label is None else style.as_text(label)
    every = max(1, np.size(x) // 20)
    ax.plot(x, y, color=look.color, marker=look.marker, markevery=every, linewidth=2, label=name)
    if low is not None and high is not None:
        ax.fill_between(x, low, high, color=look.color, alpha=0.15, linewidth=0)
    if name:
        ax.legend(fontsize=style.TEXT_SIZE - 1)
    ax.grid(visible=True, color="0.9")
    ax.set_axisbelow(True)
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def regression(
    model: Any,
    X: ArrayLike,
    y: ArrayLike,
    *,
    span: tuple[float, float] | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw the data `X` (rows, 1) and `y` (rows,), and what the fitted `model` predicts.

    `span` is the range of x to predict; the default is that of the data.
    """
    data = validation.as_matrix(X, "X")
    if data.shape[1] != 1:
        raise InputError(f"X has {data.shape[1]} features; a curve can show only 1.")
    left, right = span or (data.min(), data.max())
    # The data's own x are included, since distance weights make the curve spike exactly there.
    along = np.union1d(np.linspace(left, right, 1000), data[(left <= data) & (data <= right)])
    ax = style.axes(ax)
    size = np.clip(40 / len(data) ** 0.5, 2, 8)  # many large dots would hide the curve
    ax.plot(data, y, "o", color=style.INK, markersize=size, label="data", zorder=3)
    ax.plot(along, model.predict(along[:, None]), color=style.BLUE, lw=2.5, label="prediction")
    ax.legend(fontsize=style.TEXT_SIZE - 1)
    return ax


def confusion(
    actual: Any, predicted: Any, *, times: Sequence[int] | None = None, ax: Axes | None = None
) -> Axes:
    """Count how often each `actual` label (rows,) was taken for each `predicted` one (rows,).

    Only mistakes are colored, so that the diagonal cannot drown them. Of many classes, the most
    confused are shown. `times` (rows,) lets one row stand for several.
    """
    truth = validation.as_labels(actual, "actual", len(actual)).tolist()
    guesses = validation.as_labels(predicted, "predicted", len(truth)).tolist()
    # Text sorts after numbers: a radius model may answer "?" among digits.
    classes = sorted({*truth, *guesses}, key=lambda label: (isinstance(label, str), label))
    code = {label: number for number, label in enumerate(classes)}
    pairs = np.array([[code[label] for label in part] for part in (truth, guesses)], np.intp)
    true_codes, predicted_codes = pairs.repeat(1 if times is None else times, axis=1)
    shown, counts = _most_confused(true_codes, predicted_codes, len(classes))

    ax = style.axes(ax, (6.4, 6))
    mistakes = np.ma.masked_where(np.eye(len(shown), dtype=bool), counts)
    worst = int(mistakes.filled(1).max(initial=1))
    ax.set_facecolor("0.88")  # shows through the diagonal
    ax.imshow(mistakes, cmap="Reds", norm=PowerNorm(0.7, 0, worst))
    size = 1 / style.LETTER_WIDTH / max(2, len(str(counts.max())))
    for row, column in np.argwhere(counts):
        count = counts[row, column]
        color = "white" if row != column and count > worst / 2 else style.INK
        ax.add_artist(style.CellText(column, row, str(count), size, va="center", color=color))
    names = [style.as_text(classes[number], 16) for number in shown]
    slant: dict[str, Any] = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}
    ax.set_xticks(range(len(names)), names, **(slant if max(map(len, names)) > 2 else {}))
    ax.set_yticks(range(len(names)), names)
    ax.set(xlabel="predicted label", ylabel="true label")
    if len(shown) < len(classes):
        title = f"The {len(shown)} most confused of {len(classes):,} classes"
        ax.set_title(title, fontsize=style.TITLE_SIZE)
    return ax


def _most_confused(
    actual: np.ndarray, predicted: np.ndarray, n_classes: int
) -> tuple[list[int], np.ndarray]:
    """Return the class codes of the commonest mistakes, and their counts (actual, predicted)."""
    mistakes = evaluation.confusions(actual, predicted)
    ranked = dict.fromkeys([*(code for each in mistakes for code in each[:2]), *range(n_classes)])
    shown = sorted(list(ranked)[:MOST_CLASSES])
    cells = {(each.actual, each.predicted): each.times for each in mistakes}
    cells |= {(c.label, c.label): c.right for c in evaluation.class_scores(actual, predicted)}
    return shown, np.array([[cells.get((row, column), 0) for column in shown] for row in shown])
