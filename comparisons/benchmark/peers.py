"""Build and search in each library, on all cores. Each returns distances (queries, k)."""

from typing import Any

import cv2
import faiss
import numpy as np
import scipy.spatial
import sklearn.neighbors

import knn_scratch

PANORAMA = "PCA{},FlatL2Panorama16"  # faiss's exact index that prunes along principal axes


def kit(data: np.ndarray, queries: np.ndarray, k: int, **metric: Any) -> np.ndarray:
    """Search through the public class, validation and private copy included."""
    return knn_scratch.NearestNeighbors(k, **metric).fit(data).kneighbors(queries)[0]


def scikit_learn(data: np.ndarray, queries: np.ndarray, k: int, **metric: Any) -> np.ndarray:
    """Let scikit-learn choose its algorithm."""
    model = sklearn.neighbors.NearestNeighbors(n_neighbors=k, n_jobs=-1, **metric)
    return model.fit(data).kneighbors(queries)[0]


def intelex(data: np.ndarray, queries: np.ndarray, k: int, **metric: Any) -> np.ndarray:
    """Use Intel's accelerated brute force."""
    from sklearnex.neighbors import NearestNeighbors

    model = NearestNeighbors(n_neighbors=k, algorithm="brute", **metric)
    return model.fit(data).kneighbors(queries)[0]


def ckdtree(data: np.ndarray, queries: np.ndarray, k: int) -> np.ndarray:
    """Use scipy's k-d tree."""
    return scipy.spatial.cKDTree(data).query(queries, k, workers=-1)[0]


def opencv(data: np.ndarray, queries: np.ndarray, k: int) -> np.ndarray:
    """Use `cv2.ml.KNearest`."""
    return np.sqrt(opencv_model(data).findNearest(queries, k)[3])


def opencv_model(data: np.ndarray) -> Any:
    """Return a trained `cv2.ml.KNearest`."""
    model = cv2.ml.KNearest.create()
    model.train(data, cv2.ml.ROW_SAMPLE, np.zeros(len(data), np.float32))
    return model


def faiss_search(
    data: np.ndarray,
    queries: np.ndarray,
    k: int,
    recipe: str = "Flat",
    metric: str = "minkowski",
    p: float = 2,
) -> np.ndarray:
    """Use one of faiss's exact indexes."""
    if metric == "cosine":
        data, queries = data.copy(), queries.copy()
        faiss.normalize_L2(data)
        faiss.normalize_L2(queries)
        return faiss_index(data, recipe).search(queries, k)[0] / 2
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
