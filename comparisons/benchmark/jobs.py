"""The rows of the benchmark."""

from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from typing import Any

import inputs
import numpy as np
import peers
import sklearn.datasets
import sklearn.neighbors
from race import Entrant, Job
from sklearn.model_selection import GridSearchCV, PredefinedSplit

import knn_scratch
from knn_scratch.core.splitting import fold_numbers

Load = Callable[[], inputs.Problem]
# name: (search, the dtype that it is given, the fraction of the queries that it answers)
Rivals = dict[str, tuple[Callable[..., np.ndarray], type, int]]

COSINE: Rivals = {
    "scikit-learn": (peers.scikit_learn, np.float32, 1),
    "faiss flat": (peers.faiss_search, np.float32, 1),
    "faiss Panorama": (partial(peers.faiss_search, recipe=peers.PANORAMA), np.float32, 1),
    "intelex": (peers.intelex, np.float32, 1),
}
EUCLIDEAN: Rivals = COSINE | {"OpenCV": (peers.opencv, np.float32, 5)}
TREES: Rivals = {
    "scikit-learn": (peers.scikit_learn, np.float64, 1),
    "cKDTree": (peers.ckdtree, np.float64, 1),
}


def slow_rivals(fraction: int) -> Rivals:
    """Return the peers for a metric with no matrix product, on which they take minutes."""
    names = ("scikit-learn", "faiss flat", "intelex")
    return {name: (COSINE[name][0], np.float32, fraction) for name in names}


def search(
    name: str, target: str, load: Load, rivals: Rivals = EUCLIDEAN, k: int = 5, **metric: Any
) -> Job:
    """Build plus query, with each peer's input converted beforehand."""

    def prepare() -> list[Entrant]:
        data, queries = load()
        entrants = [Entrant("kit", partial(peers.kit, data, queries, k, **metric))]
        for peer, (run, dtype, fraction) in rivals.items():
            if peer != "intelex" or find_spec("sklearnex"):  # it has no build for ARM or macOS
                problem = data.astype(dtype), queries[: len(queries) // fraction].astype(dtype), k
                entrants.append(Entrant(peer, partial(run, *problem, **metric), fraction))
        return entrants

    return Job(name, target, prepare, shown_beside=["cKDTree"])


def few_features(n_rows: int, n_queries: int, n_features: int, kind: str = "gaussian") -> Job:
    """Search in a few dimensions, beside the k-d trees."""
    name = f"{kind.capitalize()} {n_features}-D, {n_rows:,} x {n_queries:,}"
    load = partial(getattr(inputs, kind), n_rows, n_queries, n_features)
    return search(name, "1x" if kind == "gaussian" else "", load, TREES)


def one_call(load: Load) -> list[Entrant]:
    """One `knn()` call against the expression that a textbook would give."""
    data, (x, *_) = load()
    labels = np.arange(len(data)) % 10
    return [
        Entrant("kit", lambda: knn_scratch.knn(data, labels, x, 5)[1]),
        Entrant("textbook", lambda: np.linalg.norm(data.astype(float) - x, axis=1).argsort()[:5]),
    ]


def one_at_a_time() -> list[Entrant]:
    """Ask models that are already fitted about 500 images, one call each."""
    data, queries = MNIST()
    ours, theirs = knn_scratch.NearestNeighbors().fit(data), peers.opencv_model(np.float32(data))
    singles = queries[:500, None]
    floats = singles.astype(np.float32)
    return [
        Entrant("kit", lambda: np.array([ours.kneighbors(x)[0] for x in singles])),
        Entrant("OpenCV", lambda: np.sqrt([theirs.findNearest(x, 5)[3] for x in floats])),
    ]


def radius_search(radius: float = 1200) -> list[Entrant]:
    """Count each query's neighbors. At this radius they average about 160."""
    data, queries = MNIST()
    floats = np.float32(data), np.float32(queries)

    def with_class(model: Any, data: np.ndarray, queries: np.ndarray) -> list[int]:
        return [len(rows) for rows in model.fit(data).radius_neighbors(queries, radius)[1]]

    def with_faiss(recipe: str) -> np.ndarray:
        return np.diff(peers.faiss_index(floats[0], recipe).range_search(floats[1], radius**2)[0])

    return [
        Entrant("kit", partial(with_class, knn_scratch.NearestNeighbors(), data, queries)),
        Entrant("scikit-learn", partial(with_class, sklearn.neighbors.NearestNeighbors(), *floats)),
        Entrant("faiss flat", partial(with_faiss, "Flat")),
        Entrant("faiss Panorama", partial(with_faiss, peers.PANORAMA)),
    ]


def choosing_k() -> list[Entrant]:
    """Score k from 1 to 25 on the same five folds of 10,000 images."""
    mnist = knn_scratch.datasets.load("mnist").sample(10_000)
    data, floats, labels = mnist.train_data, np.float32(mnist.train_data), mnist.train_labels
    grid = GridSearchCV(
        sklearn.neighbors.KNeighborsClassifier(),
        {"n_neighbors": range(1, 26)},
        cv=PredefinedSplit(fold_numbers(labels, 5, seed=0)),
        n_jobs=-1,
        refit=False,
    )
    return [
        Entrant("kit", lambda: knn_scratch.choose_k(data, labels).accuracy["uniform"]),
        Entrant("GridSearchCV", lambda: grid.fit(floats, labels).cv_results_["mean_test_score"]),
    ]


def iris() -> list[Entrant]:
    """Fit on 100 flowers and predict the other 50."""
    data, labels = sklearn.datasets.load_iris(return_X_y=True)
    test = np.arange(150) % 3 == 0

    def run(model: type) -> np.ndarray:
        return model().fit(data[~test], labels[~test]).predict(data[test])

    return [
        Entrant("kit", partial(run, knn_scratch.KNeighborsClassifier)),
        Entrant("scikit-learn", partial(run, sklearn.neighbors.KNeighborsClassifier)),
    ]


MNIST = partial(inputs.images, "mnist")
TABLE = partial(inputs.gaussian, 40_000, 2_000, 20)
JOBS = [
    search("MNIST", "5x", MNIST),
    search("MNIST / 255", "5x", partial(inputs.scaled, "mnist")),
    search("MNIST standardized", "", partial(inputs.standardized, "mnist")),
    search("Fashion-MNIST", "3.5x", partial(inputs.images, "fashion-mnist")),
    search("Fashion-MNIST / 255", "3.5x", partial(inputs.scaled, "fashion-mnist")),
    search("USPS", "", partial(inputs.images, "usps")),
    search("Gaussian 128-D, 50,000 x 5,000", "1x", partial(inputs.gaussian, 50_000, 5_000, 128)),
    search("MNIST, k = 100", "2x", MNIST, k=100),
    search("MNIST, cosine", "4x", MNIST, COSINE, metric="cosine"),
    search("MNIST, Manhattan", "4x", MNIST, slow_rivals(20), p=1),
    search("MNIST, p = 3", "4x", MNIST, slow_rivals(200), p=3),
    search("MNIST, Chebyshev", "1x", MNIST, slow_rivals(20), p=np.inf),
    search("Gaussian 20-D, Manhattan", "", TABLE, slow_rivals(1), p=1),
    search("Gaussian 20-D, Chebyshev", "", TABLE, slow_rivals(1), p=np.inf),
    Job("MNIST, radius 1200", "3x", radius_search),
    Job("Choosing k, 10,000 images", "30x", choosing_k),
    few_features(200, 250_000, 2),
    few_features(100_000, 100_000, 2),
    few_features(100_000, 100_000, 2, "clustered"),
    few_features(1_000_000, 100_000, 3),
    few_features(100_000, 10_000, 8),
    few_features(10_000, 10_000, 16),
    Job("Iris, fit and predict", "3x", iris),
    Job("500 single queries, fitted MNIST", "3x", one_at_a_time),
    Job("One knn() call, MNIST", "8x", partial(one_call, MNIST)),
    Job(
        "One knn() call, 25 points", "100 us", partial(one_call, partial(inputs.gaussian, 25, 1, 2))
    ),
]
