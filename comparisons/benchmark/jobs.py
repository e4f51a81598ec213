"""The benchmark's jobs, in groups."""

from collections.abc import Callable
from functools import partial
from typing import Any

import inputs
import numpy as np
import peers
import shapes
import sklearn.neighbors
from race import Entrant, Job
from shapes import Shape
from sklearn.model_selection import PredefinedSplit

import knn_scratch
from knn_scratch.core.splitting import fold_numbers

Load = Callable[[], inputs.Problem]
MNIST = partial(inputs.images, "mnist")


def search(name: str, load: Load, k: int = 5, metric: str = "euclidean", fraction: int = 1) -> Job:
    """Build and search, beside every peer that applies. Their input is converted beforehand.

    A slow peer answers only 1 / `fraction` of the queries.
    """

    def prepare() -> list[Entrant]:
        data, queries = load()
        entrants = [Entrant("kit", partial(peers.kit, data, queries, k, metric))]
        for peer, (run, dtype) in peers.for_shape(*data.shape, metric).items():
            problem = data.astype(dtype), queries[: len(queries) // fraction].astype(dtype)
            entrants.append(Entrant(peer, partial(run, *problem, k, metric), fraction))
        return entrants

    return Job(name, prepare)


def of_shape(shape: Shape) -> Job:
    """Search generated data."""
    return search(str(shape), shape.points, shape.k, shape.metric)


def beside_scikit_learn(name: str, load: Load, k: int = 5, metric: str = "euclidean") -> Job:
    """Give the kit and scikit-learn the same input."""

    def prepare() -> list[Entrant]:
        data, queries = load()
        params = {"VI": np.linalg.inv(np.cov(data.T))} if metric == "mahalanobis" else {}
        return [
            Entrant(name, partial(run, data, queries, k, metric, **params))
            for name, run in [("kit", peers.kit), ("scikit-learn", peers.scikit_learn)]
        ]

    return Job(name, prepare)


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


def radius_search(load: Load, radius: float, with_faiss: bool = False) -> list[Entrant]:
    """Count each query's neighbors."""
    data, queries = load()
    floats = np.float32(data), np.float32(queries)

    def by_class(model: Any, data: np.ndarray, queries: np.ndarray) -> list[int]:
        found = model.fit(data).radius_neighbors(queries, radius, sort_results=True)
        return [len(rows) for rows in found[1]]

    def by_faiss(recipe: str) -> np.ndarray:
        return np.diff(peers.faiss_index(floats[0], recipe).range_search(floats[1], radius**2)[0])

    theirs = sklearn.neighbors.NearestNeighbors(n_jobs=-1)
    entrants = [
        Entrant("kit", partial(by_class, knn_scratch.NearestNeighbors(), data, queries)),
        Entrant("scikit-learn", partial(by_class, theirs, *floats)),
    ]
    faiss_recipes = {"faiss": "Flat", "faiss Panorama": peers.PANORAMA} if with_faiss else {}
    return entrants + [Entrant(name, partial(by_faiss, how)) for name, how in faiss_recipes.items()]


def choosing_k() -> list[Entrant]:
    """Score k from 1 to 25 on the same five folds of 10,000 images."""
    mnist = knn_scratch.datasets.load("mnist").sample(10_000)
    data, floats, labels = mnist.train_data, np.float32(mnist.train_data), mnist.train_labels

    def with_cached_graph() -> np.ndarray:
        """Use scikit-learn's best way: keep each fold's graph, and vote for each k."""
        graph = sklearn.neighbors.KNeighborsTransformer(n_neighbors=25)
        vote = sklearn.neighbors.KNeighborsClassifier(metric="precomputed")
        folds = PredefinedSplit(fold_numbers(labels, 5, seed=0))
        scores = []
        for train, test in folds.split():
            vote.fit(graph.fit_transform(floats[train]), labels[train])
            asked = graph.transform(floats[test])
            scores.append(
                [vote.set_params(n_neighbors=k).score(asked, labels[test]) for k in range(1, 26)]
            )
        return np.mean(scores, axis=0)

    return [
        Entrant("kit", lambda: knn_scratch.choose_k(data, labels).accuracy["uniform"]),
        Entrant("KNeighborsTransformer", with_cached_graph),
    ]


def _sentinel(rng: np.random.Generator, shape: tuple[int, int]) -> np.ndarray:
    return np.where(rng.random(shape) < 0.02, 99999, rng.normal(size=shape))


def _rare_ones(rng: np.random.Generator, shape: tuple[int, int]) -> np.ndarray:
    """Return about two ones a row, and at least one: scikit-learn measures empty rows otherwise."""
    chance = rng.random(shape)
    return 1.0 * (chance <= np.maximum(0.002, chance.min(axis=1, keepdims=True)))


def _far_queries() -> inputs.Problem:
    data, queries = Shape(shapes.gaussian, 20_000, 4000, 30).points()
    return data, queries + 1e5


def _drawn(n_rows: int, n_queries: int, width: int, draw: Any) -> Load:
    return partial(inputs.drawn, n_rows, n_queries, width, draw)


def groups(seed: int) -> dict[str, list[Job]]:
    """Return all the jobs. `seed` draws the everyday shapes."""
    fashion = partial(inputs.images, "fashion-mnist")
    small_integers = _drawn(10_000, 10_000, 16, lambda rng, shape: rng.integers(16, size=shape))
    digits = _drawn(100_000, 20_000, 3, lambda rng, shape: rng.integers(10, size=shape))
    rare_ones = _drawn(10_000, 2000, 1000, _rare_ones)
    bits = _drawn(10_000, 2000, 30, lambda rng, shape: rng.integers(2, size=shape))
    cauchy = _drawn(20_000, 2000, 20, lambda rng, shape: rng.standard_cauchy(shape))
    table = Shape(shapes.correlated, 20_000, 4000, 20).points
    small_table = Shape(shapes.gaussian, 8000, 1000, 20).points
    return {
        "everyday": [of_shape(shape) for shape in shapes.everyday(seed)],
        "mnist": [
            search("MNIST", MNIST),
            search("Fashion-MNIST", fashion),
        ],
        "mnist-variants": [
            search("MNIST / 255", partial(inputs.scaled, "mnist")),
            search("MNIST, k = 100", MNIST, k=100),
            search("MNIST, cosine", MNIST, metric="cosine"),
            search("MNIST, Manhattan", MNIST, metric="manhattan", fraction=40),
            Job("MNIST, radius 1200", partial(radius_search, MNIST, 1200, with_faiss=True)),
            Job("MNIST, 500 single queries", one_at_a_time),
            Job("MNIST, one knn() call", partial(one_call, MNIST)),
            Job("Choosing k, 10,000 images", choosing_k),
        ],
        "familiar": [
            search("Breast cancer, 455 x 114", partial(inputs.classroom_table, "breast_cancer")),
            search("8x8 digits, 1,437 x 360", partial(inputs.classroom_table, "digits")),
            search("MNIST, 5,000 x 1,000", lambda: (MNIST()[0][:5000], MNIST()[1][:1000])),
            search("USPS", partial(inputs.images, "usps")),
            search("Pixel colors, 30,000 x 200,000", inputs.pixel_colors),
            search("16 small integers, Manhattan", small_integers, metric="manhattan"),
            of_shape(Shape(shapes.gaussian, 200, 250_000, 2)),
            of_shape(Shape(shapes.gaussian, 100_000, 100_000, 2)),
            of_shape(Shape(shapes.gaussian, 60_000, 15_000, 6)),
            of_shape(Shape(shapes.gaussian, 50_000, 5000, 128)),
            of_shape(Shape(shapes.one_hot, 20_000, 5000, 64)),
            of_shape(Shape(shapes.correlated, 20_000, 2000, 384, 10, "cosine", float32=True)),
            Job(
                "One knn() call, 25 points",
                partial(one_call, Shape(shapes.gaussian, 25, 1, 2).points),
            ),
        ],
        "awkward": [
            beside_scikit_learn("Three digits 0-9, k = 100", digits, k=100),
            beside_scikit_learn("50,000 features", Shape(shapes.gaussian, 500, 125, 50_000).points),
            beside_scikit_learn("Queries far outside", _far_queries),
            beside_scikit_learn("Rare ones, cosine", rare_ones, metric="cosine"),
            beside_scikit_learn(
                "Sentinel, Manhattan", _drawn(20_000, 2000, 20, _sentinel), 5, "manhattan"
            ),
            beside_scikit_learn("Cauchy, Manhattan", cauchy, metric="manhattan"),
            beside_scikit_learn("0 and 1, Chebyshev", bits, metric="chebyshev"),
            beside_scikit_learn("k a quarter of the rows", small_table, k=2000),
            Job("A radius around everything", partial(radius_search, small_table, 100)),
        ],
        "metrics": [
            beside_scikit_learn("Sparse tf-idf, cosine", inputs.tf_idf, metric="cosine"),
            beside_scikit_learn("Sparse tf-idf, Euclidean", inputs.tf_idf),
            beside_scikit_learn("Haversine", inputs.places, metric="haversine"),
            beside_scikit_learn("Mahalanobis", small_table, metric="mahalanobis"),
            beside_scikit_learn("Correlation", table, metric="correlation"),
        ],
    }
