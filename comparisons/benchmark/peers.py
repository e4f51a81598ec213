"""Build and search in each library, on all cores. Each returns distances (queries, k)."""

from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from typing import Any

import cv2
import faiss
import numpy as np
import scipy.spatial
import sklearn.neighbors
from pykdtree.kdtree import KDTree

import knn_scratch

PANORAMA = "PCA{},FlatL2Panorama16"  # faiss's exact index that prunes along principal axes
POWERS = {"euclidean": 2, "manhattan": 1, "chebyshev": np.inf, "p = 3": 3}
Search = Callable[..., np.ndarray]


def for_shape(n_rows: int, n_features: int, metric: str) -> dict[str, tuple[Search, type]]:
    """Return each peer that can do such a job, and the type of number that suits it."""
    peers: dict[str, tuple[Search, type]] = {
        "scikit-learn": (scikit_learn, np.float32 if n_features > 15 else np.float64),
        "faiss": (faiss_search, np.float32),
    }
    has_intelex = find_spec("sklearnex")  # it has no build for ARM or macOS
    if has_intelex:
        peers["intelex"] = intelex, np.float32
    if n_features <= 30:  # beyond that, trees take many times longer than the others
        peers["cKDTree"] = ckdtree, np.float64
        if metric in ("euclidean", "cosine"):
            peers["pykdtree"] = pykdtree, np.float32
        if metric == "euclidean" and has_intelex:
            peers["intelex tree"] = partial(intelex, algorithm="kd_tree"), np.float32
    if n_features >= 256 and n_rows >= 20_000 and metric in ("euclidean", "cosine"):
        peers["faiss Panorama"] = partial(faiss_search, recipe=PANORAMA), np.float32
    return peers


def kit(data: Any, queries: Any, k: int, metric: str = "euclidean", **params: Any) -> np.ndarray:
    """Search through the public class, validation and private copy included."""
    model = knn_scratch.NearestNeighbors(k, **_options(metric, params))
    return model.fit(data).kneighbors(queries)[0]


def scikit_learn(data: Any, queries: Any, k: int, metric: str, **params: Any) -> np.ndarray:
    """Let scikit-learn choose its algorithm."""
    model = sklearn.neighbors.NearestNeighbors(n_neighbors=k, n_jobs=-1, **_options(metric, params))
    return model.fit(data).kneighbors(queries)[0]


def intelex(
    data: np.ndarray, queries: np.ndarray, k: int, metric: str, algorithm: str = "brute"
) -> np.ndarray:
    """Use Intel's accelerated scikit-learn."""
    from sklearnex.neighbors import NearestNeighbors

    options = {"p": POWERS[metric]} if metric in POWERS else {"metric": metric}
    model = NearestNeighbors(n_neighbors=k, algorithm=algorithm, **options)
    return model.fit(data).kneighbors(queries)[0]


def ckdtree(data: np.ndarray, queries: np.ndarray, k: int, metric: str) -> np.ndarray:
    """Use scipy's k-d tree."""
    if metric == "cosine":
        return ckdtree(_units(data), _units(queries), k, "euclidean") ** 2 / 2
    distances = scipy.spatial.cKDTree(data).query(queries, k, p=POWERS[metric], workers=-1)[0]
    return distances.reshape(-1, k)


def pykdtree(data: np.ndarray, queries: np.ndarray, k: int, metric: str) -> np.ndarray:
    """Use pykdtree, a k-d tree for Euclidean distance."""
    if metric == "cosine":
        return pykdtree(_units(data), _units(queries), k, "euclidean") ** 2 / 2
    return KDTree(data).query(queries, k)[0].reshape(-1, k)


def opencv_model(data: np.ndarray) -> Any:
    """Return a trained `cv2.ml.KNearest`."""
    model = cv2.ml.KNearest.create()
    model.train(data, cv2.ml.ROW_SAMPLE, np.zeros(len(data), np.float32))
    return model


def faiss_search(
    data: np.ndarray, queries: np.ndarray, k: int, metric: str, recipe: str = "Flat"
) -> np.ndarray:
    """Use one of faiss's exact indexes."""
    if metric == "cosine":
        return faiss_index(_units(data), recipe).search(_units(queries), k)[0] / 2
    p = POWERS[metric]
    if p == 2:
        return np.sqrt(faiss_index(data, recipe).search(queries, k)[0].clip(0))
    kind = {1: faiss.METRIC_L1, np.inf: faiss.METRIC_Linf}.get(p, faiss.METRIC_Lp)
    found = faiss.knn(queries, data, k, kind, p)[0]
    return found ** (1 / p) if kind == faiss.METRIC_Lp else found


def faiss_index(data: np.ndarray, recipe: str) -> Any:
    """Return a filled Euclidean index."""
    index = faiss.index_factory(data.shape[1], recipe.format(data.shape[1]))
    index.train(data)
    index.add(data)
    return index


def _units(rows: np.ndarray) -> np.ndarray:
    return rows / np.sqrt(np.vecdot(rows, rows)).clip(1e-30)[:, None]


def _options(metric: str, params: dict[str, Any]) -> dict[str, Any]:
    if metric in POWERS:
        return {"p": POWERS[metric]}
    return {"metric": metric, "metric_params": params or None}
