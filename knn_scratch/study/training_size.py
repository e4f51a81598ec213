"""Halve the training set again and again, and measure accuracy, time and memory."""

import time
import timeit
import tracemalloc
from collections.abc import Callable

from knn_scratch import reference
from knn_scratch.core import search
from knn_scratch.core.matches import Neighbors
from knn_scratch.study.baseline import Baseline, Results
from knn_scratch.study.statistics import growth

MOST_SIZES = 10
FEWEST_FITTED = 3
TRACED_QUERIES = 500
TEXTBOOK_CELLS = 5 * 10**7  # the textbook code takes 16 bytes a cell, so this is 800 MB
NOISY_CELLS = 5 * 10**6  # a smaller search is so short that one timing of it is unreliable
COSTS = ("textbook_seconds", "kit_seconds", "textbook_bytes", "kit_bytes")


def training_size(base: Baseline) -> Results:
    """Measure each size, smallest first; if the data are large enough, fit how the costs grow."""
    halves = [len(base.train) >> halvings for halvings in reversed(range(MOST_SIZES))]
    sizes = [_measure(base, size) for size in halves if size >= base.max_k]
    # Below this much work, fixed costs hide the growth. Sorting a row costs about 30 features.
    large = [size for size in sizes if size["rows"] * (base.train.shape[1] + 30) >= 30_000]
    fits = {cost: _fit(large, cost) for cost in COSTS} if len(large) >= FEWEST_FITTED else None
    return {"sizes": sizes, "growth": fits}


def _fit(sizes: list[Results], cost: str) -> Results:
    fitted = [size for size in sizes if cost in size]
    rows, costs = [size["rows"] for size in fitted], [size[cost] for size in fitted]
    return {"rows": [rows[0], rows[-1]], "costs": [costs[0], costs[-1]]} | growth(rows, costs)


def _measure(base: Baseline, size: int) -> Results:
    """Seconds are per query. Bytes are the training rows plus the peak that a search adds."""
    rows = base.sample(base.targets, size)
    train, targets = base.train[rows], base.targets[rows]
    if size == len(base.train):
        found, seconds = base.found, base.search_seconds
    else:
        start = time.perf_counter()
        distances, places = search.Index(train).nearest(base.test, base.max_k)
        found, seconds = Neighbors(distances, rows[places]), time.perf_counter() - start

    def textbook() -> None:
        reference.knn(train, targets, base.test[0], base.k)

    def kit() -> None:
        search.Index(train).nearest(base.test[:TRACED_QUERIES], base.max_k)

    measured: Results = {
        "rows": size,
        "by_k": [
            {"k": k} | base.score(base.predict(found, k), base.truth)
            for k in sorted({1, base.k, base.max_k})
        ],
        "stored_bytes": train.nbytes,
        "kit_seconds": seconds / len(base.test),
        "kit_bytes": train.nbytes + _peak_bytes(kit),
    }
    # A line needs a few points, so the smallest sizes are measured however large the data.
    if train.size <= max(TEXTBOOK_CELLS, base.train.size >> (MOST_SIZES - FEWEST_FITTED)):
        # The traced run goes first, so that the timed runs find their memory ready.
        measured["textbook_bytes"] = train.nbytes + _peak_bytes(textbook)
        repeats = 3 if train.size < NOISY_CELLS else 1
        measured["textbook_seconds"] = min(timeit.repeat(textbook, number=1, repeat=repeats))
    return measured


def _peak_bytes(job: Callable[[], None]) -> int:
    tracemalloc.start()  # it slows Python down, so the timings are separate runs
    try:
        job()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
