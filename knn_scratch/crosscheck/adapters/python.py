"""The kit itself, its reference, and any function shaped like `knn()`."""

from collections.abc import Callable
from typing import Any

import numpy as np

from knn_scratch import reference
from knn_scratch.core import voting
from knn_scratch.core.search import Index
from knn_scratch.crosscheck.implementation import Answer, Implementation, Run


def from_knn(knn: Callable[[Any, Any, Any, int], tuple[Any, Any]]) -> Run:
    """Adapt a `knn(training_data, training_labels, x, n)` function, which gives no distances."""

    def run(data: np.ndarray, labels: np.ndarray, queries: np.ndarray, k: int) -> Answer:
        predicted, rows = zip(*(knn(data, labels, query, k) for query in queries), strict=True)
        return Answer(rows, None, predicted)

    run.__name__ = getattr(knn, "__name__", "knn")
    return run


def _kit(data: np.ndarray, labels: np.ndarray, queries: np.ndarray, k: int) -> Answer:
    classes, codes = voting.encode(labels)
    found = Index(data).nearest(queries, k)
    winners = voting.winners(found.as_matches(), codes, len(classes))
    return Answer(found.rows, found.distances, classes[winners])


def _reference(data: np.ndarray, labels: np.ndarray, queries: np.ndarray, k: int) -> Answer:
    rows, _, predicted = from_knn(reference.knn)(data, labels, queries, k)
    distances = [reference.distances_to(data[r], x) for r, x in zip(rows, queries, strict=True)]
    return Answer(np.array(rows), np.array(distances), predicted)


KIT = Implementation("numpy", _kit, lambda: f"numpy {np.__version__}", external=False)
REFERENCE = Implementation("reference", _reference, KIT.load, external=False)
