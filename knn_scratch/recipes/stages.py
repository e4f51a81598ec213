"""The stages of a recipe: redraw the images, sketch them, and measure each query's shortlist."""

from collections.abc import Callable
from functools import partial

import numpy as np

from knn_scratch.core.matches import Neighbors
from knn_scratch.core.parallel import CACHE_CELLS, chunks, for_each, report, single_threaded_blas
from knn_scratch.images import pixels
from knn_scratch.images.distortion import distortion_distances
from knn_scratch.images.edges import directions

Step = Callable[[np.ndarray], np.ndarray]
Measure = Callable[[np.ndarray, np.ndarray], np.ndarray]

CANDIDATES_AT_ONCE = 2**15  # their edge directions take at most 200 MB, and usually a third of that


def redrawn(prepare: Step | None, images: np.ndarray, dark_ink: bool) -> np.ndarray:
    """Turn `images` (n, height, width, colors) into prepared bytes (n, height, width)."""

    def redraw(some: np.ndarray) -> np.ndarray:
        ink = pixels.as_ink(some, dark_ink)
        return pixels.as_bytes(prepare(ink) if prepare else ink)

    return _as_bytes_in_parts(redraw, images)


def sketched(sketch: Step | None, images: np.ndarray) -> np.ndarray:
    """Return the rows (n, features) by which the prepared `images` are shortlisted."""
    return (_as_bytes_in_parts(sketch, images) if sketch else images).reshape(len(images), -1)


def measured(
    measure: Measure,
    shortlists: Neighbors,
    queries: np.ndarray,
    images: np.ndarray,
    k: int,
    codes: np.ndarray | None = None,
) -> Neighbors:
    """Measure `queries` against their `shortlists` of training `images`, and keep the `k` nearest.

    If the images' class `codes` are given, only the vote is wanted. A shortlist of one class
    then keeps its distances, since it gives the same label in any order.
    """
    rows, distances = shortlists.rows, shortlists.distances.copy()
    needed = np.arange(len(rows))
    if codes is not None:
        needed = np.flatnonzero(np.ptp(codes[rows], axis=1))
        # Queries of one class have many candidates in common, so take them together.
        needed = needed[codes[rows[needed, 0]].argsort(kind="stable")]
    report(len(rows) - len(needed))
    for batch in chunks(len(needed), CANDIDATES_AT_ONCE // rows.shape[1]):
        some = needed[batch]
        distances[some] = _measure_batch(measure, queries[some], images, rows[some])
    return Neighbors(distances, rows).as_matches().in_order(k).as_neighbors()


def _measure_batch(
    measure: Measure, queries: np.ndarray, images: np.ndarray, rows: np.ndarray
) -> np.ndarray:
    """Return the distances to the `rows` (queries, candidates) of `images`, in that shape."""
    if len(queries) > 1 and _compares_directions(measure):
        # Finding an image's edge directions takes longer than comparing them, so do it only once.
        distinct, places = np.unique(rows, return_inverse=True)
        images, rows = _as_bytes_in_parts(directions, images[distinct]), places.reshape(rows.shape)
        queries = _as_bytes_in_parts(directions, queries)
        measure = partial(measure, describe=np.asarray)  # type: ignore[call-arg]
    distances = np.empty(rows.shape)

    def measure_some(part: slice) -> int:
        for query in range(part.start, part.stop):
            distances[query] = measure(queries[query], images[rows[query]])
        return len(rows[part])

    _in_parts(measure_some, len(rows), 8)
    return distances


def _compares_directions(measure: Measure) -> bool:
    return (
        isinstance(measure, partial)
        and measure.func is distortion_distances
        and measure.keywords.get("describe") is directions
    )


def _as_bytes_in_parts(step: Step, images: np.ndarray) -> np.ndarray:
    """Apply `step` to a few images at a time, on all cores."""
    results = np.empty((len(images), *step(images[:1]).shape[1:]), np.uint8)

    def apply(part: slice) -> None:
        results[part] = step(images[part])

    _in_parts(apply, len(images), 2 * CACHE_CELLS // images[0].size)
    return results


def _in_parts(work: Callable[[slice], int | None], total: int, size: int) -> None:
    with single_threaded_blas():  # even for one part: BLAS rounds differently on several threads
        for_each(work, list(chunks(total, size)))
