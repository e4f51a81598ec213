"""The R port of `my_knn`, and the R package FNN."""

import numpy as np

from knn_scratch.core import voting
from knn_scratch.crosscheck.adapters import r_session
from knn_scratch.crosscheck.implementation import Answer, Implementation, Method, UnavailableError

# Each returns one row per query: k column numbers, k distances, and the prediction.
_PORT = """function(train, labels, test, k, regression, metric, weights) {
  found <- get_knn_many(k, train, test, metric)
  combine <- if (regression) average else vote
  predicted <- combine(found$index, labels, get_weights(found$distance, weights))
  cbind(t(found$index), t(found$distance), predicted)
}"""
_FNN = """function(train, labels, test, k, regression, ...) {
  if (regression) {
    found <- FNN::get.knnx(t(train), t(test), k, algorithm = "brute")
    means <- FNN::knn.reg(t(train), t(test), c(labels), k, algorithm = "brute")$pred
    return(cbind(found$nn.index, found$nn.dist, means))
  }
  found <- FNN::knn(t(train), t(test), factor(labels), k, algorithm = "brute")
  cbind(attr(found, "nn.index"), attr(found, "nn.dist"), as.integer(as.character(found)))
}"""


def _port(
    data: np.ndarray, labels: np.ndarray, queries: np.ndarray, k: int, method: Method
) -> Answer:
    return call_in_r(_PORT, data, labels, queries, k, method)


def _fnn(
    data: np.ndarray, labels: np.ndarray, queries: np.ndarray, k: int, method: Method
) -> Answer:
    method.require_plain("FNN")
    return call_in_r(_FNN, data, labels, queries, k, method)


def call_in_r(
    function: str, data: np.ndarray, labels: np.ndarray, queries: np.ndarray, k: int, method: Method
) -> Answer:
    """Call an R function that is shaped like those above."""
    # R wants a sample per column, doubles (its integers overflow), and labels that need no locale.
    train, test = data.astype(float).T, queries.astype(float).T
    classes, codes = voting.encode(labels)
    sent = labels.astype(float) if method.regression else codes.astype(np.int32)
    result = r_session.call(function, train, sent, test, k, *method)
    rows = result[:, :k].astype(int) - 1  # R counts from 1
    predicted = result[:, -1].copy() if method.regression else classes[result[:, -1].astype(int)]
    return Answer(rows, result[:, k:-1].copy(), predicted)


def _load_r() -> str:
    return f"R {r_session.call('function() format(getRversion())')[0]}"


def _load_fnn() -> str:
    if not r_session.call('function() requireNamespace("FNN", quietly = TRUE)')[0]:
        raise UnavailableError(
            'The R package FNN is missing. In R, run:\n  install.packages("FNN")'
        )
    version = r_session.call('function() format(packageVersion("FNN"))')[0]
    return f"FNN {version}"


R_PORT = Implementation("r", _port, _load_r, takes_method=True)
FNN = Implementation("fnn", _fnn, _load_fnn, takes_method=True)
