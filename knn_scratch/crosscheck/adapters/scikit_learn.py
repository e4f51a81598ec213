"""scikit-learn's `KNeighborsClassifier`."""

import numpy as np

from knn_scratch.core import voting
from knn_scratch.crosscheck.implementation import Answer, Implementation, UnavailableError, pip
from knn_scratch.crosscheck.rounding import Arithmetic


def _load() -> str:
    try:
        import sklearn.neighbors
    except ImportError as error:
        install = pip("install scikit-learn")
        raise UnavailableError(f"scikit-learn is not installed. Run:\n  {install}") from error
    return f"scikit-learn {sklearn.__version__}"


def _run(data: np.ndarray, labels: np.ndarray, queries: np.ndarray, k: int) -> Answer:
    from sklearn.neighbors import KNeighborsClassifier

    classes, codes = voting.encode(labels)
    model = KNeighborsClassifier(k).fit(data.astype(float), codes)
    distances, rows = model.kneighbors(queries.astype(float))
    return Answer(rows, distances, classes[model.predict(queries.astype(float))])


SKLEARN = Implementation("sklearn", _run, _load, Arithmetic(multiplies_out=True))
