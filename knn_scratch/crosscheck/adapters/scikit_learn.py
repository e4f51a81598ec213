"""scikit-learn's `KNeighborsClassifier` and `KNeighborsRegressor`."""

import numpy as np

from knn_scratch.core import voting
from knn_scratch.crosscheck.implementation import (
    Answer,
    Implementation,
    Method,
    UnavailableError,
    pip,
)
from knn_scratch.crosscheck.rounding import Arithmetic


def _load() -> str:
    try:
        import sklearn.neighbors
    except ImportError as error:
        install = pip("install scikit-learn")
        raise UnavailableError(f"scikit-learn is not installed. Run:\n  {install}") from error
    return f"scikit-learn {sklearn.__version__}"


def _run(
    data: np.ndarray, labels: np.ndarray, queries: np.ndarray, k: int, method: Method
) -> Answer:
    from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

    data, queries = data.astype(float), queries.astype(float)
    settings = {"metric": method.metric, "weights": method.weights}
    if method.regression:
        model = KNeighborsRegressor(k, **settings).fit(data, labels)
        predicted = model.predict(queries)
    else:
        classes, codes = voting.encode(labels)
        model = KNeighborsClassifier(k, **settings).fit(data, codes)
        predicted = classes[model.predict(queries)]
    distances, rows = model.kneighbors(queries)
    return Answer(rows, distances, predicted)


SKLEARN = Implementation("sklearn", _run, _load, Arithmetic(multiplies_out=True), takes_method=True)
