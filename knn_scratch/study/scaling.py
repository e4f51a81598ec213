"""Halve the training set again and again, and measure accuracy, time and memory."""

import time
import tracemalloc
from collections.abc import Callable

import numpy as np

from knn_scratch import reference
from knn_scratch.core import search
from knn_scratch.core.matches import Neighbors
from knn_scratch.study.lab import Lab, Results
from knn_scratch.study.statistics import error_rate, growth

MOST_SIZES = 10
FEWEST_FITTED = 3
TRACED_QUERIES = 500
TEXTBOOK_CELLS = 5 * 10**7  # the textbook code takes 16 bytes for each: spare a laptop more
COSTS = ("textbook_seconds", "kit_seconds", "textbook_bytes", "kit_bytes")


def training_size(lab: Lab) -> Results:
    """Measure each size, smallest first; if the data are large enough, fit how the costs grow."""
    halves = [len(lab.train) >> halvings for halvings in reversed(range(MOST_SIZES))]
    sizes = [_measure(lab, size) for size in halves if size >= lab.max_k]
    # Below this much work, fixed costs hide the growth. Sorting a row costs about 30 features.
    large = [size for size in sizes if size["rows"] * (lab.train.shape[1] + 30) >= 30_000]
    fits = {cost: _fit(large, cost) for cost in COSTS} if len(large) >= FEWEST_FITTED else None
    return {"sizes": sizes, "growth": fits}


def _fit(sizes: list[Results], cost: str) -> Results:
    fitted = [size for size in sizes if cost in size]
    rows, costs = [size["rows"] for size in fitted], [size[cost] for size in fitted]
    return {"rows": [rows[0], rows[-1]], "costs": [costs[0], costs[-1]]} | growth(rows, costs)


def _measure(lab: Lab, size: int) -> Results:
    """Seconds are per query. Bytes are the training rows plus the peak that a search adds."""
    rows = lab.some(lab.codes, size)
    train, codes = lab.train[rows], lab.codes[rows]
    if size == len(lab.train):
        found, seconds = lab.found, lab.search_seconds
    else:
        start = time.perf_counter()
        distances, places = search.Index(train).nearest(lab.test, lab.max_k)
        found, seconds = Neighbors(distances, rows[places]), time.perf_counter() - start

    def textbook() -> None:
        reference.knn(train, codes, lab.test[0], lab.k)

    def kit() -> None:
        search.Index(train).nearest(lab.test[:TRACED_QUERIES], lab.max_k)

    measured: Results = {
        "rows": size,
        "by_k": [
            {"k": k} | error_rate(np.sum(lab.vote(found, k) != lab.truth), len(lab.truth))
            for k in sorted({1, lab.k, lab.max_k})
        ],
        "stored_bytes": train.nbytes,
        "kit_seconds": seconds / len(lab.test),
        "kit_bytes": train.nbytes + _peak_bytes(kit),
    }
    # A line needs a few points, so the smallest sizes are measured however large the data.
    if train.size <= max(TEXTBOOK_CELLS, lab.train.size >> (MOST_SIZES - FEWEST_FITTED)):
        measured["textbook_seconds"] = min(_seconds(textbook) for _ in range(3))
        measured["textbook_bytes"] = train.nbytes + _peak_bytes(textbook)
    return measured


def _seconds(job: Callable[[], None]) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def _peak_bytes(job: Callable[[], None]) -> int:
    tracemalloc.start()  # it slows Python down, so the timings are separate runs
    try:
        job()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
