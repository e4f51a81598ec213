"""The benchmark's data. Each function returns training rows and queries."""

from functools import cache
from pathlib import Path

import numpy as np

from knn_scratch import datasets

Problem = tuple[np.ndarray, np.ndarray]
DEBIAN_FASHION_MNIST = Path("/usr/share/datasets/fashion-mnist")


@cache
def images(name: str) -> Problem:
    """Return a data set's images as they are stored."""
    use_debians = name == "fashion-mnist" and DEBIAN_FASHION_MNIST.is_dir()
    dataset = datasets.load(DEBIAN_FASHION_MNIST if use_debians else name)
    return dataset.train_data, dataset.test_data


def scaled(name: str) -> Problem:
    """Return pixels as float64 from 0 to 1."""
    data, queries = images(name)
    return data / 255, queries / 255


def standardized(name: str) -> Problem:
    """Return pixels as float64 with mean 0, which cannot be stored as bytes."""
    data, queries = images(name)
    mean, deviation = data.mean(axis=0), data.std()
    return (data - mean) / deviation, (queries - mean) / deviation


def gaussian(n_rows: int, n_queries: int, n_features: int) -> Problem:
    """Return points with no structure to exploit."""
    points = np.random.default_rng(0).normal(size=(n_rows + n_queries, n_features))
    return points[:n_rows], points[n_rows:]


def clustered(n_rows: int, n_queries: int, n_features: int) -> Problem:
    """Return twenty tight clusters, and queries spread evenly as for a decision region."""
    rng = np.random.default_rng(0)
    centers = rng.random((20, n_features))[rng.integers(20, size=n_rows)]
    return rng.normal(centers, 0.01), rng.random((n_queries, n_features))
