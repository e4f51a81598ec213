"""What the figures share: large type, and colors that never carry a meaning alone."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.text import Text

from knn_scratch.core.explanation import Explanation

# From Paul Tol's color-blind-safe schemes, led by red triangles and blue squares.
RED, BLUE, INK = "#CC3311", "#0077BB", "#222222"
COLORS = (RED, BLUE, "#009988", "#EE9933", "#AA4499", "#33BBEE", "#999933", "#332288", "#EE99AA")
MARKERS = "^soDvPXph<>"  # 11 shapes and 9 colors pair up in 99 ways
TEXT_SIZE, TITLE_SIZE = 13, 14
LETTER_WIDTH = 0.68  # as a share of the type size, with a little to spare


class Look(NamedTuple):
    """How one class or one curve is drawn."""

    color: str
    marker: str

    @classmethod
    def number(cls, n: int) -> "Look":
        """Return the look of the n-th class or curve."""
        return cls(COLORS[n % len(COLORS)], MARKERS[n % len(MARKERS)])


class CellText(Text):
    """Text that shrinks, however large the figure ends up, to keep within its cell of a grid.

    `largest` is the greatest type size that fits, in units of the x axis.
    """

    def __init__(self, x: float, y: float, text: str, largest: float, **settings: Any) -> None:
        super().__init__(x, y, text, ha="center", in_layout=False, clip_on=False, **settings)
        self.largest = largest

    def draw(self, renderer: RendererBase) -> None:
        """Draw at the usual size, or smaller."""
        (left, _), (right, _) = self.get_transform().transform([(0, 0), (self.largest, 0)])
        self.set_fontsize(min(TEXT_SIZE, (right - left) / renderer.points_to_pixels(1)))
        super().draw(renderer)


def looks(classes: Iterable[Any]) -> dict[Any, Look]:
    """Give each class a look, in order, except that "red" is never blue nor "blue" red."""
    in_order = list(classes)
    by_name = {"red": 0, "blue": 1}
    named = {each: by_name[str(each).lower()] for each in in_order if str(each).lower() in by_name}
    free = (n for n in range(len(in_order)) if n not in named.values())
    return {each: Look.number(named[each] if each in named else next(free)) for each in in_order}


def as_text(label: Any, longest: int = 40) -> str:
    r"""Return `label`, shortened if need be, so that matplotlib shows it as it stands.

    >>> print(as_text("$5 to $10"), as_text("Iris versicolor", longest=9))
    \$5 to \$10 Iris…olor
    """
    text = " ".join(str(label).split())
    if len(text) > longest:  # labels often differ only at one end, so cut the middle
        text = f"{text[: longest // 2]}…{text[len(text) - (longest - 1) // 2 :]}"
    # Dollar signs would start a formula, and a legend skips what begins with an underscore.
    return ("\N{ZERO WIDTH SPACE}" if text.startswith("_") else "") + text.replace("$", r"\$")


def axes(ax: Axes | None, size: tuple[float, float] = (6.4, 4.8)) -> Axes:
    """Return `ax`, or the axes of a new figure of `size` inches, set in large type."""
    if ax is None:
        from matplotlib import pyplot  # only now: it starts a window system

        _, ax = pyplot.subplots(figsize=size, layout="compressed")
    ax.tick_params(labelsize=TEXT_SIZE - 1)
    for axis in (ax.xaxis, ax.yaxis):
        axis.label.set_fontsize(TEXT_SIZE)
    return ax


def verdict(explanation: Explanation) -> str:
    """Say in a few words how a classifier's vote came out."""
    winner, voters = as_text(explanation.prediction, 20), len(explanation.rows)
    if voters == 0:
        return f"{winner} (no neighbors)"
    if explanation.tie_rule:
        return f"{winner} (a tie: the {explanation.tie_rule} wins)"
    weight = explanation.weights[explanation.labels == explanation.prediction].sum()
    if (explanation.weights == 1).all():
        return f"{winner} ({weight:.0f} of {voters} vote{'s' * (voters > 1)})"
    return f"{winner} ({weight / explanation.weights.sum():.0%} of the weight)"
