"""Open a window, or say why that is not possible."""

import matplotlib as mpl
from matplotlib import pyplot
from matplotlib.backend_bases import FigureManagerBase
from matplotlib.figure import Figure

from knn_scratch.errors import InputError


def new_figure(title: str, size: tuple[float, float], instead: str) -> Figure:
    """Return the figure of a new window. `instead` says what to do on a computer without one."""
    no_window = InputError(
        "Cannot open a window. Run this on a desktop computer, or connect with `ssh -X`. "
        "On a desktop, Python lacks a window toolkit: `pip install PySide6`, and unset MPLBACKEND "
        f"if it is set. Without a window, {instead}."
    )
    try:
        with mpl.rc_context({"toolbar": "none"}):  # its zoom and pan would take over the mouse
            figure = pyplot.figure(title, size)
    except ImportError as error:
        raise no_window from error
    if type(figure.canvas.manager) is FigureManagerBase:  # matplotlib fell back on drawing to files
        pyplot.close(figure)
        raise no_window
    return figure


def show() -> None:
    """Run until the window is closed."""
    pyplot.show()
