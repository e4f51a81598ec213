"""How the kit's time and memory grow with the input."""

import time
import tracemalloc
from collections.abc import Callable
from functools import partial
from typing import Any

import inputs
import numpy as np
import peers
import shapes

from knn_scratch import RadiusNeighborsRegressor


def _mnist(n_rows: int, repeats: int) -> inputs.Problem:
    data, queries = inputs.images("mnist")
    queries = np.tile(queries, (repeats, 1))
    # Make the copies differ in one pixel, since the kit searches repeated queries only once.
    queries[:, 0] = np.arange(repeats).repeat(len(queries) // repeats)
    return data[:n_rows], queries


def _dense_spot(n_queries: int) -> inputs.Problem:
    """Return points of which a fifth of the rows, and 2% of the queries, lie in one spot."""
    rng = np.random.default_rng(0)
    data, queries = rng.random((50_000, 2)), rng.random((n_queries, 2))
    data[:10_000] *= 1e-3
    queries[-n_queries // 50 :] *= 1e-3
    return data, queries


def _by_radius(data: np.ndarray, queries: np.ndarray) -> np.ndarray:
    return RadiusNeighborsRegressor(0.02).fit(data, data[:, 0]).predict(queries)


def _plane(n_rows: int, n_queries: int) -> inputs.Problem:
    return shapes.Shape(shapes.gaussian, n_rows, n_queries, 2).points()


_nearest = partial(peers.kit, k=5)
CASES = [
    ("MNIST", partial(_mnist, 6000, 1), _nearest),
    ("MNIST", partial(_mnist, 60_000, 1), _nearest),
    ("MNIST", partial(_mnist, 60_000, 10), _nearest),
    ("MNIST standardized", partial(inputs.standardized, "mnist"), _nearest),
    ("Gaussian 2-D", partial(_plane, 10**5, 10**5), _nearest),
    ("Gaussian 2-D", partial(_plane, 10**6, 10**5), _nearest),
    ("Gaussian 2-D", partial(_plane, 10**5, 10**6), _nearest),
    ("Radius prediction, a dense spot", partial(_dense_spot, 30_000), _by_radius),
    ("Radius prediction, a dense spot", partial(_dense_spot, 300_000), _by_radius),
    ("Sparse tf-idf, cosine", inputs.tf_idf, partial(_nearest, metric="cosine")),
    ("The same, scikit-learn", inputs.tf_idf, partial(peers.scikit_learn, k=5, metric="cosine")),
    ("Sparse tf-idf, Euclidean", inputs.tf_idf, _nearest),
    ("The same, scikit-learn", inputs.tf_idf, partial(peers.scikit_learn, k=5, metric="euclidean")),
]


def measure(name: str, load: Callable[[], inputs.Problem], run: Any) -> dict[str, Any]:
    """Search twice: once for time and once, slowed by tracing, for peak memory."""
    data, queries = load()
    start = time.perf_counter()
    run(data, queries)
    seconds = time.perf_counter() - start
    tracemalloc.start()
    run(data, queries)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return {
        "job": f"{name}, {data.shape[0]:,} x {queries.shape[0]:,}",
        "seconds": round(seconds, 2),
        "megabytes": round(peak / 1e6),
    }
