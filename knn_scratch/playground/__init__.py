"""The playground: points to drag and digits to draw, in a browser tab or in a notebook.

The page in `web/` only draws. All that it shows comes from `protocol.answer`, which it reaches
through `server.py` (`knn play`), `widget.py` (notebooks) or Pyodide (`static_site.py`).
Pyodide has numpy alone, so this file imports everything else late.
"""

from typing import TYPE_CHECKING, Any

from numpy.typing import ArrayLike

from knn_scratch.errors import InputError

if TYPE_CHECKING:
    from knn_scratch.datasets import Dataset
    from knn_scratch.playground.widget import DigitsWidget, PointsWidget

__all__ = ["draw", "play"]


def play(
    X: ArrayLike | str = "blobs",
    y: Any = None,
    *,
    k: int = 3,
    radius: float | None = None,
    metric: str = "euclidean",
    weights: str = "uniform",
    stretch: float = 1.0,
    query: ArrayLike | None = None,
    n_points: int = 60,
    seed: int = 0,
) -> "PointsWidget":
    """Return a notebook widget with points to drag.

    `X` (rows, 2) with labels `y` shows classification, and `X` (rows,) or (rows, 1) with numbers
    `y` shows regression. `X` may also name a ready-made set, which `n_points` and `seed` vary:
    blobs, moons, rings, noisy, wave, step or line.

    A `radius` takes the place of `k`. The second feature is multiplied by `stretch` before
    distances are measured. `query` is where the star starts.
    """
    from knn_scratch.playground import samples
    from knn_scratch.playground.scene import Scene
    from knn_scratch.playground.widget import PointsWidget

    if isinstance(X, str) and y is not None:
        raise InputError(f"{X!r} names a ready-made set, which has its own labels; leave out y.")
    scene = samples.make(X, n_points, seed=seed) if isinstance(X, str) else Scene.of(X, y)
    scene = scene.changed(k=k, radius=radius, metric=metric, weights=weights, stretch=stretch)
    return PointsWidget(scene if query is None else scene.with_query(query))


def draw(dataset: "Dataset | None" = None) -> "DigitsWidget":
    """Return a notebook widget to draw on, with plain k-NN and the recipe "best" side by side.

    `dataset` holds images of handwriting, and is MNIST by default.
    """
    from knn_scratch import datasets
    from knn_scratch.playground.digits import DigitReader
    from knn_scratch.playground.widget import DigitsWidget

    return DigitsWidget(DigitReader(dataset or datasets.load("mnist")).warmed_up())
