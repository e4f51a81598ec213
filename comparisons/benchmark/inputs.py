"""The benchmark's fixed data. Each function returns training rows and queries."""

from functools import cache
from pathlib import Path
from typing import Any

import matplotlib.cbook
import numpy as np
import shapes
import sklearn.datasets
from PIL import Image
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer

from knn_scratch import datasets

Problem = tuple[Any, Any]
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


def classroom_table(name: str) -> Problem:
    """Return one of scikit-learn's small tables, with a fifth held out."""
    data, _ = getattr(sklearn.datasets, f"load_{name}")(return_X_y=True)
    held_out = np.arange(len(data)) % 5 == 0
    return data[~held_out], data[held_out]


def pixel_colors() -> Problem:
    """Return 30,000 and 200,000 colors from matplotlib's sample photo."""
    with Image.open(matplotlib.cbook.get_sample_data("grace_hopper.jpg", asfileobj=False)) as photo:
        colors = np.random.default_rng(0).permutation(np.asarray(photo).reshape(-1, 3))
    return colors[:30_000], colors[30_000:230_000]


def tf_idf() -> Problem:
    """Return 10,000 and 2,500 texts of about 150 words, drawn from 50,000 by Zipf's law."""
    rng = np.random.default_rng(0)
    text = np.arange(12_500).repeat(rng.lognormal(4.6, 0.9, 12_500).astype(int))
    word = (50_000 ** rng.random(len(text))).astype(int)
    counts = sparse.csr_matrix((np.ones(len(text)), (text, word)), shape=(12_500, 50_000))
    matrix = TfidfTransformer().fit_transform(counts)
    return matrix[:10_000], matrix[10_000:]


def places() -> Problem:
    """Return latitudes and longitudes in radians, clustered as towns are."""
    data, queries = shapes.Shape(shapes.blobs, 50_000, 20_000, 2).points()
    return data / 15, queries / 15


def drawn(n_rows: int, n_queries: int, width: int, draw: Any) -> Problem:
    """Return the values that `draw(rng, shape)` gives."""
    points = draw(np.random.default_rng(0), (n_rows + n_queries, width))
    return points[:n_rows], points[n_rows:]
