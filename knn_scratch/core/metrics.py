"""The table of metrics. An entry says how to measure, and which shortcuts are valid.

To add a metric, add an entry to `METRICS`. With only a name and a formula, it is searched by
measuring every row, so a shortcut that is left out costs time and never gives a wrong answer.
"""

import inspect
from collections.abc import Callable, Mapping
from functools import lru_cache, partial
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from knn_scratch.core import distances, embeddings, validation
from knn_scratch.core.distances import ratio
from knn_scratch.core.embeddings import Embedding
from knn_scratch.core.storage import Rows
from knn_scratch.errors import InputError

MetricChoice = str | Callable[..., float]
DotFormula = Callable[[np.ndarray, np.ndarray, np.ndarray, int], np.ndarray]


class Metric(NamedTuple):
    """One way of measuring. `measure` takes two arrays (..., features) and gives (...)."""

    name: str
    measure: Callable[..., np.ndarray]

    # The shortcuts that the search may take.
    embedding: Callable[[Rows], Embedding] | None = None
    """Makes coordinates in which Euclidean distance gives a lower bound."""
    grows_with_gaps: bool = False
    """A larger gap in one feature never gives a smaller distance, so a k-d tree is valid."""
    combines_gaps: np.ufunc | None = None
    """The distance is the gaps combined by this function, so rounded gaps give a lower bound."""
    from_dots: DotFormula | None = None
    """Gives the distance from a.b, a.a, b.b and the number of features."""
    skips_zeros: bool = False
    """A feature that is zero in both rows does not count, so sparse rows can leave it out.

    `measure` must then accept, as its third argument, the function that adds up its terms.
    """

    # What the rows must be.
    yes_or_no: bool = False
    """Only whether a value is zero counts."""
    allows_nan: bool = False
    check: Callable[[Rows], None] | None = None
    """Raises an error for rows that it cannot measure."""
    function: Callable[..., float] | None = None
    """The user's own function of two rows, if that is what this is."""


EUCLIDEAN = Metric(
    "euclidean",
    distances.euclidean,
    embeddings.unchanged,
    grows_with_gaps=True,
    from_dots=distances.euclidean_from_dots,
    skips_zeros=True,
)
MANHATTAN = Metric(
    "manhattan",
    distances.manhattan,
    embeddings.manhattan,
    grows_with_gaps=True,
    combines_gaps=np.add,
    skips_zeros=True,
)
CHEBYSHEV = Metric(
    "chebyshev",
    distances.chebyshev,
    grows_with_gaps=True,
    combines_gaps=np.maximum,
    skips_zeros=True,
)
COSINE = Metric(
    "cosine",
    distances.cosine,
    embeddings.cosine,
    from_dots=distances.cosine_from_dots,
    skips_zeros=True,
)
# The rows already are distances, so nothing is measured: see search/precomputed.py.
PRECOMPUTED = Metric("precomputed", NotImplemented, check=validation.check_distances)


def _minkowski(p: float = 2, w: Any = None) -> Metric:
    """Return the p-th root of the sum of w * gap ** p."""
    if not isinstance(p, Real) or not p > 0:
        raise InputError(f"p is {p!r}; a Minkowski distance needs a number above 0.")
    p = float(p)
    if w is not None:
        weights = validation.as_feature_values(w, "w", may_be_zero=True)
        scales = weights ** (1 / p) if p < np.inf else np.sign(weights)
        return _with_scaled_features(f"weighted minkowski, p = {p:g}", "w", p, scales)
    return {1: MANHATTAN, 2: EUCLIDEAN, np.inf: CHEBYSHEV}.get(p) or Metric(
        f"minkowski, p = {p:g}",
        partial(distances.minkowski, p=p),
        partial(embeddings.minkowski, p=p) if p > 1 else None,
        grows_with_gaps=p > 1,
        skips_zeros=True,
    )


def _standardized_euclidean(V: Any) -> Metric:
    """Return the Euclidean distance after each feature is divided by its standard deviation."""
    variances = validation.as_feature_values(V, "V", may_be_zero=False)
    return _with_scaled_features("seuclidean", "V", 2, variances**-0.5)


def _with_scaled_features(name: str, parameter: str, p: float, scales: np.ndarray) -> Metric:
    return Metric(
        name,
        partial(distances.minkowski, p=p, scales=scales),
        partial(embeddings.minkowski, p=p, scales=scales) if p >= 1 else None,
        check=partial(validation.check_width, len(scales), parameter),
    )


def _mahalanobis(VI: Any = None, V: Any = None) -> Metric:
    """Return the distance for the covariance matrix `V`, or for its inverse `VI`."""
    if (VI is None) == (V is None):
        raise InputError(
            "mahalanobis needs one of V and VI; give metric_params={'V': np.cov(X, rowvar=False)}."
        )
    name = "V" if VI is None else "VI"
    matrix = validation.as_invertible(V if VI is None else VI, name)
    inverse = np.linalg.inv(matrix) if VI is None else matrix
    inverse = (inverse + inverse.T) / 2  # which gives the same distances
    return Metric(
        "mahalanobis",
        partial(distances.mahalanobis, inverse_covariance=inverse),
        embeddings.whitening(inverse),
        check=partial(validation.check_width, len(inverse), name),
    )


def _for_sets(name: str, formula: Callable[..., np.ndarray]) -> Metric:
    """Return a metric for yes/no rows, from a formula of four counts of features.

    They are those that are yes in both rows, in the first only, in the second only, and in neither.
    """

    def from_dots(ab: np.ndarray, aa: np.ndarray, bb: np.ndarray, n: int) -> np.ndarray:
        return formula(ab, aa - ab, bb - ab, n - aa - bb + ab)

    measure = partial(distances.between_sets, from_dots)
    return Metric(name, measure, from_dots=from_dots, yes_or_no=True)


_FORMULAS_FOR_SETS: dict[str, Callable[..., np.ndarray]] = {
    "jaccard": lambda both, a, b, neither: ratio(a + b, both + a + b),
    "dice": lambda both, a, b, neither: ratio(a + b, 2 * both + a + b),
    "sokalsneath": lambda both, a, b, neither: ratio(2 * (a + b), both + 2 * (a + b)),
    "rogerstanimoto": lambda both, a, b, neither: ratio(2 * (a + b), both + neither + 2 * (a + b)),
    "russellrao": lambda both, a, b, neither: ratio(a + b + neither, both + a + b + neither),
    "yule": lambda both, a, b, neither: ratio(2 * a * b, both * neither + a * b),
}

# A metric that has parameters is a function here, which takes them and returns the metric.
METRICS: dict[str, Metric | Callable[..., Metric]] = {
    "euclidean": EUCLIDEAN,
    "manhattan": MANHATTAN,
    "chebyshev": CHEBYSHEV,
    "cosine": COSINE,
    "hamming": Metric("hamming", distances.hamming, embeddings.hamming),
    "minkowski": _minkowski,
    "sqeuclidean": Metric(
        "sqeuclidean",
        distances.squared_euclidean,
        embeddings.squared_euclidean,
        from_dots=distances.squared_euclidean_from_dots,
        skips_zeros=True,
    ),
    "seuclidean": _standardized_euclidean,
    "mahalanobis": _mahalanobis,
    "correlation": Metric("correlation", distances.correlation, embeddings.correlation),
    "haversine": Metric(
        "haversine", distances.haversine, embeddings.haversine, check=validation.check_places
    ),
    "canberra": Metric("canberra", distances.canberra, skips_zeros=True),
    "braycurtis": Metric("braycurtis", distances.bray_curtis, skips_zeros=True),
    "nan_euclidean": Metric("nan_euclidean", distances.nan_euclidean, allows_nan=True),
    **{name: _for_sets(name, formula) for name, formula in _FORMULAS_FOR_SETS.items()},
    "precomputed": PRECOMPUTED,
}
OTHER_NAMES = {
    "l2": "euclidean",
    "l1": "manhattan",
    "cityblock": "manhattan",
    "infinity": "chebyshev",
    "p": "minkowski",
    "sokalmichener": "rogerstanimoto",
}
# The metrics that need nothing but rows of features, and perhaps `p`.
NAMES = tuple(name for name in METRICS if name not in ("seuclidean", "mahalanobis", "precomputed"))


def resolve(metric: MetricChoice, p: Any = 2, params: Mapping[str, Any] | None = None) -> Metric:
    """Return the metric that a user means. As in scikit-learn, `p` matters only to "minkowski".

    >>> resolve("minkowski", p=1).name
    'manhattan'
    """
    params = dict(params or {})
    if callable(metric):
        function = partial(metric, **params)
        return Metric("function", partial(distances.by_function, function), function=function)
    if hasattr(metric, "pairwise"):  # one of scikit-learn's objects, such as EuclideanDistance64
        kind = type(metric).__name__.partition("Distance")[0].lower()
        if isinstance(METRICS.get(kind), Metric):  # such an object does not show its parameters
            metric = kind
    name = OTHER_NAMES.get(metric, metric) if isinstance(metric, str) else None
    if name not in METRICS:
        raise InputError(f"metric is {metric!r}; use a function or one of {', '.join(METRICS)}.")
    if name == "minkowski":
        params.setdefault("p", p)
    entry = METRICS[name]
    takes = {} if isinstance(entry, Metric) else _parameters(entry)
    if unknown := sorted(params.keys() - takes.keys()):
        raise InputError(
            f"metric_params {unknown} do not apply to {metric!r}, "
            f"which takes {' and '.join(takes) or 'none'}."
        )
    if missing := [key for key, required in takes.items() if required and key not in params]:
        raise InputError(f"{metric} needs {missing[0]}; give it in metric_params.")
    return entry if isinstance(entry, Metric) else entry(**params)


@lru_cache
def _parameters(make: Callable[..., Metric]) -> dict[str, bool]:
    """Return the names of a metric's parameters, and whether each is required."""
    parameters = inspect.signature(make).parameters
    return {name: each.default is each.empty for name, each in parameters.items()}
