"""Build and search in each library, on all cores. Each returns distances (queries, k)."""

from collections.abc import Callable
from importlib.util import find_spec

import cv2
import faiss
import numpy as np
import sklearn.neighbors

import knn_scratch

Search = Callable[[np.ndarray, np.ndarray, int], np.ndarray]


def kit(data: np.ndarray, queries: np.ndarray, k: int) -> np.ndarray:
    """Search through the public class, validation and private copy included."""
    return knn_scratch.NearestNeighbors(k).fit(data).kneighbors(queries)[0]


def scikit_learn(data: np.ndarray, queries: np.ndarray, k: int) -> np.ndarray:
    """Let scikit-learn choose its algorithm."""
    model = sklearn.neighbors.NearestNeighbors(n_neighbors=k, n_jobs=-1)
    return model.fit(data).kneighbors(queries)[0]


def intelex(data: np.ndarray, queries: np.ndarray, k: int) -> np.ndarray:
    """Use Intel's accelerated brute force."""
    from sklearnex.neighbors import NearestNeighbors

    return NearestNeighbors(n_neighbors=k, algorithm="brute").fit(data).kneighbors(queries)[0]


def faiss_flat(data: np.ndarray, queries: np.ndarray, k: int, recipe: str = "Flat") -> np.ndarray:
    """Use faiss's brute force, or another of its exact indexes."""
    index = faiss.index_factory(data.shape[1], recipe)
    index.train(data)
    index.add(data)
    return np.sqrt(index.search(queries, k)[0].clip(0))


def faiss_panorama(data: np.ndarray, queries: np.ndarray, k: int) -> np.ndarray:
    """Use faiss's exact index that prunes along principal axes."""
    return faiss_flat(data, queries, k, f"PCA{data.shape[1]},FlatL2Panorama16")


def opencv(data: np.ndarray, queries: np.ndarray, k: int) -> np.ndarray:
    """Use `cv2.ml.KNearest`."""
    model = cv2.ml.KNearest_create()
    model.train(data, cv2.ml.ROW_SAMPLE, np.zeros(len(data), np.float32))
    return np.sqrt(model.findNearest(queries, k)[3])


# name: (search, the dtype that it is given, the fraction of the queries that it answers)
MANY_FEATURES: dict[str, tuple[Search, type, int]] = {
    "scikit-learn": (scikit_learn, np.float32, 1),
    "scikit-learn float64": (scikit_learn, np.float64, 1),
    "faiss flat": (faiss_flat, np.float32, 1),
    "faiss Panorama": (faiss_panorama, np.float32, 1),
    "OpenCV": (opencv, np.float32, 10),
}
if find_spec("sklearnex"):  # it has no build for ARM or macOS
    MANY_FEATURES["intelex"] = (intelex, np.float32, 1)
