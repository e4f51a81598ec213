"""What every model shares: keeping the training data, checking queries, and pickling."""

import warnings
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from knn_scratch.core import metrics, search, storage, validation
from knn_scratch.core.estimators.conventions import Estimator
from knn_scratch.core.matches import Matches
from knn_scratch.core.metrics import Metric
from knn_scratch.core.storage import Rows, SparseRows
from knn_scratch.errors import InputError

ALGORITHMS = ("auto", "brute", "kd_tree", "ball_tree")
PICKLE_FORMAT = 1

ModelType = TypeVar("ModelType", bound=type)


def public(model_class: ModelType) -> ModelType:
    """Make pickles name the class as `knn_scratch.Name`, which stays valid if its file moves."""
    model_class.__module__ = "knn_scratch"
    return model_class


@dataclass(kw_only=True, eq=False, repr=False)
class Model(Estimator):
    """A private copy of the training rows, ready to be searched.

    `fit` checks its input and puts it into a plain dict, `_training`. `_learn` derives everything
    else from that dict. So a pickle needs only the parameters and that dict.
    """

    metric: metrics.MetricChoice = "minkowski"
    p: float = 2
    metric_params: Mapping[str, Any] | None = None
    n_jobs: int | None = None
    algorithm: str = "auto"
    leaf_size: int = 30  # accepted for scikit-learn's sake; the tree chooses its own

    _DERIVED: ClassVar[tuple[str, ...]] = (
        "_training",
        "_index",
        "_metric",
        "n_samples_fit_",
        "n_features_in_",
    )

    @property
    def feature_names_in_(self) -> np.ndarray:
        """The column names of the data frame given to `fit`."""
        columns = self._training["columns"]
        if not columns or not all(isinstance(name, str) for name in columns):
            raise AttributeError("The training data had no column names.")
        return np.array(columns, object)

    @property
    def effective_metric_(self) -> metrics.MetricChoice:
        """The metric in use. For "minkowski" with p of 1, 2 or infinity, it is the usual name."""
        given: metrics.MetricChoice = self._training["metric"]
        has_usual_name = given == "minkowski" and self._metric.name in metrics.METRICS
        return self._metric.name if has_usual_name else given

    @property
    def effective_metric_params_(self) -> dict[str, Any]:
        """The parameters of `effective_metric_`."""
        params = dict(self._training["metric_params"] or {})
        if self.effective_metric_ == "minkowski":
            return {"p": self._training["p"], "w": None} | params
        return {} if self._training["metric"] == "minkowski" else params

    def __getstate__(self) -> dict[str, Any]:
        parameters = {key: value for key, value in vars(self).items() if key not in self._DERIVED}
        training = getattr(self, "_training", None)
        if training is not None:
            training = training | {"X": storage.as_plain(training["X"])}
        return {"format": PICKLE_FORMAT, "parameters": parameters, "training": training}

    def __setstate__(self, state: dict[str, Any]) -> None:
        if state.get("format") != PICKLE_FORMAT:
            remedy = "upgrade knn-scratch" if "format" in state else "use knn_scratch.load_model"
            raise InputError(f"Another release saved this model; {remedy} to open it.")
        vars(self).update(state["parameters"])
        if (training := state["training"]) is not None:
            self._learn(training | {"X": storage.from_plain(training["X"])})

    def _checked_training(self, X: Any) -> dict[str, Any]:
        """Check `X` and the parameters, and return private copies of what a search needs."""
        metric = metrics.resolve(self.metric, self.p, self.metric_params)
        self._check_algorithm(metric)
        if self.metric == "minkowski" and (self.metric_params or {}).get("p", self.p) != self.p:
            message = f"metric_params gives p too, so p={self.p} is ignored."
            warnings.warn(message, SyntaxWarning, stacklevel=3)
        if isinstance(X, Model):  # as in scikit-learn, X may be a fitted model or one of its trees
            data, columns = X._training["X"], X._training["columns"]
        else:
            given = X.get_arrays()[0] if hasattr(X, "get_arrays") else X
            data, columns = _as_rows(given, metric), validation.column_names(X)
        with search.using_threads(validation.as_thread_count(self.n_jobs)):
            return {
                "X": search.snapshot(data),
                "columns": None if metric is metrics.PRECOMPUTED else columns,
                "metric": self.metric,
                "p": self.p,
                "metric_params": self.metric_params and dict(self.metric_params),
                "algorithm": self.algorithm,
            }

    def _learn(self, training: dict[str, Any]) -> None:
        """Derive the fitted model from `training`."""
        metric = metrics.resolve(training["metric"], training["p"], training["metric_params"])
        self._index = search.index_for(training["X"], metric, training["algorithm"])
        self._training, self._metric = training, metric
        self.n_samples_fit_, self.n_features_in_ = training["X"].shape

    def _check_algorithm(self, metric: Metric) -> None:
        algorithm = self.algorithm
        if algorithm not in ALGORITHMS:
            raise InputError(f"algorithm is {algorithm!r}; use one of {', '.join(ALGORITHMS)}.")
        if algorithm == "ball_tree" and "minkowski" in metric.name and not metric.embedding:
            raise InputError(
                "A ball tree needs the triangle inequality, which fails for p below 1; "
                "leave algorithm as 'auto'."
            )
        if algorithm == "kd_tree" and not metric.grows_with_gaps:
            raise InputError(
                f"A k-d tree cannot search by {metric.name}; leave algorithm as 'auto', "
                "which picks a valid strategy."
            )

    def _queries(self, X: ArrayLike | None) -> Rows | None:
        """Check `X`. None stands for the training rows, each left out of its own result."""
        if not hasattr(self, "_index"):
            raise self._not_fitted()
        if X is None:
            return None
        validation.check_same_columns(X, self._training["columns"])
        queries = _as_rows(X, self._metric, self.n_features_in_, type(self).__name__)
        has_tree = "tree" in self._training["algorithm"] and not isinstance(
            self._index.data, SparseRows
        )
        if has_tree and isinstance(queries, SparseRows):
            raise InputError("A tree needs dense queries; leave algorithm as 'auto'.")
        return queries

    def _one_query(self, x: ArrayLike) -> np.ndarray:
        """Check one sample (features,), and return it as (1, features)."""
        self._queries(None)
        validation.check_same_columns(x, self._training["columns"])
        return validation.as_point(x, "x", self.n_features_in_, self._metric.allows_nan)

    def _matches(self, X: ArrayLike | None) -> Iterator[Matches]:
        """Yield the neighbors behind a prediction, for one block of queries after another."""
        raise NotImplementedError


def _as_rows(X: Any, metric: Metric, n_features: int | None = None, user: str = "") -> Rows:
    """Return `X` as rows that `metric` can measure."""
    rows = validation.as_rows(X, "X", metric.allows_nan, keep_zeros=metric is metrics.PRECOMPUTED)
    if n_features is not None:
        validation.check_same_width(rows, "X", n_features, user)
    if metric.check:
        metric.check(rows)
    return rows
