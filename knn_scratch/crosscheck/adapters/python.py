"""The kit itself, its reference, and any function shaped like `knn()`."""

import runpy
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from knn_scratch import reference
from knn_scratch.core import metrics, search, voting
from knn_scratch.crosscheck.implementation import Answer, Implementation, Method, Run
from knn_scratch.errors import InputError


def from_knn(knn: Callable[[Any, Any, Any, int], tuple[Any, Any]]) -> Run:
    """Adapt a `knn(training_data, training_labels, x, n)` function, which gives no distances."""

    def run(data: np.ndarray, labels: np.ndarray, queries: np.ndarray, k: int) -> Answer:
        predicted, rows = zip(*(knn(data, labels, query, k) for query in queries), strict=True)
        return Answer(rows, None, predicted)

    run.__name__ = getattr(knn, "__name__", "knn")
    return run


def from_file(path: str) -> Implementation:
    """Run a Python file, and adapt the `knn` function that it defines."""
    sys.path.append(str(Path(path).resolve().parent))  # it may import the files beside it
    try:
        knn = runpy.run_path(path).get("knn")
    except (Exception, SystemExit) as error:
        raise InputError(f"{path} does not run ({type(error).__name__}: {error}).") from error
    if not callable(knn):
        raise InputError(f"{path} must define knn(training_data, training_labels, x, n).")
    return Implementation(path, from_knn(knn))


def _kit(
    data: np.ndarray, labels: np.ndarray, queries: np.ndarray, k: int, method: Method
) -> Answer:
    found = search.index_for(data, metrics.resolve(method.metric)).nearest(queries, k)
    if method.regression:
        means = voting.Poll.of(found.as_matches(), method.weights).average(labels[:, None])
        return Answer(found.rows, found.distances, means[:, 0])
    classes, codes = voting.encode(labels)
    winners = voting.winners(found.as_matches(), codes, len(classes), method.weights)
    return Answer(found.rows, found.distances, classes[winners])


def _reference(
    data: np.ndarray, labels: np.ndarray, queries: np.ndarray, k: int, method: Method
) -> Answer:
    method.require_plain("The reference")
    rows, _, predicted = from_knn(reference.knn)(data, labels, queries, k)
    distances = [reference.distances_to(data[r], x) for r, x in zip(rows, queries, strict=True)]
    if method.regression:
        predicted = labels[np.array(rows)].mean(axis=1)
    return Answer(np.array(rows), np.array(distances), predicted)


KIT = Implementation(
    "numpy", _kit, lambda: f"numpy {np.__version__}", external=False, takes_method=True
)
REFERENCE = Implementation("reference", _reference, KIT.load, external=False, takes_method=True)
