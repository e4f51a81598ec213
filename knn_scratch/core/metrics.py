"""From the `metric` and `p` that a user gives to the function that measures."""

from collections.abc import Callable, Mapping
from functools import partial
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from knn_scratch.core import distances
from knn_scratch.errors import InputError

MetricChoice = str | Callable[..., float]


class Metric(NamedTuple):
    """`measure` is a function of `distances`; `p` is set for the Minkowski family alone."""

    name: str
    measure: Callable[[np.ndarray, np.ndarray], np.ndarray]
    p: float | None = None


EUCLIDEAN = Metric("euclidean", distances.euclidean, 2)
MANHATTAN = Metric("manhattan", distances.manhattan, 1)
CHEBYSHEV = Metric("chebyshev", distances.chebyshev, np.inf)
HAMMING = Metric("hamming", distances.hamming)
COSINE = Metric("cosine", distances.euclidean)  # between unit vectors: see search/cosine.py

_BY_NAME = {metric.name: metric for metric in (EUCLIDEAN, MANHATTAN, CHEBYSHEV, COSINE, HAMMING)}
_ALIASES = {"l2": EUCLIDEAN, "l1": MANHATTAN, "cityblock": MANHATTAN, "infinity": CHEBYSHEV}
_BY_P = {metric.p: metric for metric in (EUCLIDEAN, MANHATTAN, CHEBYSHEV)}
NAMES = (*_BY_NAME, "minkowski")


def resolve(metric: MetricChoice, p: Any = 2, params: Mapping[str, Any] | None = None) -> Metric:
    """Return the metric so named. As in scikit-learn, `p` matters only to "minkowski"."""
    if callable(metric):
        return Metric("function", partial(distances.by_function, partial(metric, **(params or {}))))
    if params and (metric != "minkowski" or set(params) != {"p"}):
        raise InputError(
            f"metric_params {params} do not apply to {metric!r}; pass a function as metric."
        )
    if metric == "minkowski":
        return _minkowski(params["p"] if params else p)
    known = _BY_NAME | _ALIASES
    if not isinstance(metric, str) or metric not in known:
        raise InputError(f"metric is {metric!r}; use a function or one of {', '.join(NAMES)}.")
    return known[metric]


def _minkowski(p: object) -> Metric:
    if not isinstance(p, Real) or not float(p) >= 1:
        raise InputError(f"p is {p!r}; a Minkowski distance needs a number that is at least 1.")
    power = float(p)
    general = Metric(f"minkowski, p = {power:g}", partial(distances.minkowski, p=power), power)
    return _BY_P.get(power, general)
