"""The rows of the benchmark."""

from collections.abc import Callable
from functools import partial

import inputs
import numpy as np
import peers
from race import Entrant, Job

import knn_scratch


def search(name: str, target: str, load: Callable[[], inputs.Problem], k: int = 5) -> Job:
    """Build plus query, with each peer's input converted beforehand."""

    def prepare() -> list[Entrant]:
        data, queries = load()
        entrants = [Entrant("kit", partial(peers.kit, data, queries, k))]
        for peer, (run, dtype, fraction) in peers.MANY_FEATURES.items():
            some = queries[: len(queries) // fraction].astype(dtype)
            entrants.append(Entrant(peer, partial(run, data.astype(dtype), some, k), fraction))
        return entrants

    return Job(name, target, prepare)


def one_call(name: str, target: str, load: Callable[[], inputs.Problem]) -> Job:
    """One `knn()` call against the expression that a textbook would give."""

    def prepare() -> list[Entrant]:
        data, (x, *_) = load()
        labels = np.arange(len(data)) % 10
        return [
            Entrant("kit", lambda: knn_scratch.knn(data, labels, x, 5)[1]),
            Entrant(
                "textbook", lambda: np.linalg.norm(data.astype(float) - x, axis=1).argsort()[:5]
            ),
        ]

    return Job(name, target, prepare)


MNIST = partial(inputs.images, "mnist")
JOBS = [
    search("MNIST", "5x", MNIST),
    search("MNIST / 255", "5x", partial(inputs.scaled, "mnist")),
    search("MNIST standardized", "", partial(inputs.standardized, "mnist")),
    search("Fashion-MNIST", "3.5x", partial(inputs.images, "fashion-mnist")),
    search("Fashion-MNIST / 255", "3.5x", partial(inputs.scaled, "fashion-mnist")),
    search("USPS", "", partial(inputs.images, "usps")),
    search("Gaussian 128-D, 50,000 x 5,000", "1x", partial(inputs.gaussian, 50_000, 5_000, 128)),
    one_call("One knn() call, MNIST", "8x", MNIST),
    one_call("One knn() call, 25 points in 2-D", "100 us", partial(inputs.gaussian, 25, 1, 2)),
]
