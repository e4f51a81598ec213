"""The R port of `my_knn`, and the R package FNN."""

from functools import partial

import numpy as np

from knn_scratch.core import voting
from knn_scratch.crosscheck.adapters import r_session
from knn_scratch.crosscheck.implementation import Answer, Implementation, UnavailableError

# Each returns one row per query: k column numbers, k distances, and the label.
_PORT = """function(train, codes, test, k) {
  found <- get_knn_many(k, train, test)
  cbind(t(found$index), t(found$distance), get_labels(found$index, c(codes)))
}"""
_FNN = """function(train, codes, test, k) {
  found <- FNN::knn(t(train), t(test), factor(codes), k, algorithm = "brute")
  cbind(attr(found, "nn.index"), attr(found, "nn.dist"), as.integer(as.character(found)))
}"""


def _run(
    function: str, data: np.ndarray, labels: np.ndarray, queries: np.ndarray, k: int
) -> Answer:
    # R wants a sample per column, doubles (its integers overflow), and labels that need no locale.
    classes, codes = voting.encode(labels)
    train, test = data.astype(float).T, queries.astype(float).T
    result = r_session.call(function, train, codes.astype(np.int32), test, k)
    rows = result[:, :k].astype(int) - 1  # R counts from 1
    return Answer(rows, result[:, k:-1].copy(), classes[result[:, -1].astype(int)])


def _load_r() -> str:
    return f"R {r_session.call('function() format(getRversion())')[0]}"


def _load_fnn() -> str:
    if not r_session.call('function() requireNamespace("FNN", quietly = TRUE)')[0]:
        raise UnavailableError(
            'The R package FNN is missing. In R, run:\n  install.packages("FNN")'
        )
    version = r_session.call('function() format(packageVersion("FNN"))')[0]
    return f"FNN {version}"


R_PORT = Implementation("r", partial(_run, _PORT), _load_r)
FNN = Implementation("fnn", partial(_run, _FNN), _load_fnn)
