"""Figures for the classroom. docs/gallery.md shows each one.

Every function draws on one matplotlib `ax`, or on a new figure if none is given, and returns
that axes. None calls `show` or changes matplotlib's settings.
"""

from knn_scratch.plots.charts import confusion, curve, regression
from knn_scratch.plots.pictures import digit, digits, neighbors
from knn_scratch.plots.plane import circle, points, regions, vote
from knn_scratch.plots.style import as_text

__all__ = [
    "as_text",
    "circle",
    "confusion",
    "curve",
    "digit",
    "digits",
    "neighbors",
    "points",
    "regions",
    "regression",
    "vote",
]
