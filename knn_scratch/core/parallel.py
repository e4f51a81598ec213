"""Spread work over the cores in small pieces, so that it stays in cache and can be interrupted."""

import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from typing import Any, TypeVar

import numpy as np
from threadpoolctl import ThreadpoolController

CACHE_CELLS = 2**16  # this many float64 values, and a temporary or two, fit in a core's cache

Work = Callable[[slice], int | None]
Item = TypeVar("Item")

MOST_THREADS = 8  # by default; with more, the cores mostly wait for memory

_n_jobs: ContextVar[int | None] = ContextVar("n_jobs", default=None)
# BLAS has one thread setting for the whole process, so callers take turns to change it.
_blas_turn = threading.RLock()
_blas_is_held = ContextVar("blas_is_held", default=False)
# Set only while threads share some work: tells the helpers that their caller has given up.
_cancelled: ContextVar[threading.Event | None] = ContextVar("cancelled", default=None)
_progress: ContextVar[Callable[[int], object]] = ContextVar("progress", default=lambda _: None)


def core_count() -> int:
    """Return how many threads to use: by default, one for each core that this process may use."""
    if sys.platform == "emscripten":  # Python in a browser cannot start threads
        return 1
    cores = (
        len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    )
    n_jobs = _n_jobs.get()
    if n_jobs is None:
        return min(cores, MOST_THREADS)
    return n_jobs if n_jobs > 0 else max(1, cores + 1 + n_jobs)


def stop_if_cancelled() -> None:
    """End this worker thread's task if its caller has failed or been interrupted."""
    cancelled = _cancelled.get()
    if cancelled is not None and cancelled.is_set():
        raise CancelledError


def chunks(total: int, size: int) -> Iterator[slice]:
    """Cut `range(total)` into slices, listening for Ctrl-C between them."""
    size = max(1, size)
    for start in range(0, total, size):
        stop_if_cancelled()
        yield slice(start, min(start + size, total))


def shares(total: int, largest: int) -> list[slice]:
    """Cut `range(total)` into equal slices of at most `largest`, equally many for each core."""
    rounds = -(-total // (largest * core_count()))
    return list(chunks(total, -(-total // (rounds * core_count()))))


def for_each(work: Work, parts: Sequence[slice], threads: bool = True) -> None:
    """Call `work` on every part, using all cores; it may return a count of queries answered.

    numpy releases the interpreter lock while it computes, so threads are enough.
    """
    _keep_freed_memory()
    with single_threaded_blas():
        if threads and len(parts) > 1 and core_count() > 1 and _cancelled.get() is None:
            _share_out(work, parts, min(len(parts), core_count()) - 1)
        else:
            for part in parts:
                report(work(part) or 0)


def _share_out(work: Work, parts: Sequence[slice], n_helpers: int) -> None:
    """Let this thread and `n_helpers` others each take the next part, until none is left."""
    to_do, counts, cancelled = deque(parts), deque[int](), threading.Event()
    listener = _progress.get()

    def take_parts(after_each: Callable[[], None]) -> None:
        try:
            with _setting(_cancelled, cancelled), reporting_progress(lambda _: None):
                for part in _emptying(to_do):
                    counts.append(work(part) or 0)
                    after_each()
        finally:
            to_do.clear()  # after an error, no thread starts another part

    def tell_listener() -> None:  # from this thread only, so that it needs no lock
        for count in _emptying(counts):
            listener(count)

    helpers = [_pool().submit(take_parts, lambda: None) for _ in range(n_helpers)]
    try:
        take_parts(tell_listener)
        for helper in helpers:
            while not wait([helper], timeout=0.1).done:
                pass  # on Windows, a wait with no timeout does not notice Ctrl-C
            helper.result()
        tell_listener()
    except BaseException:
        cancelled.set()
        wait(helpers)
        raise


def _emptying(items: deque[Item]) -> Iterator[Item]:
    """Yield and remove the first item until there is none. Several threads may do this at once."""
    with suppress(IndexError):
        while True:
            yield items.popleft()


@cache
def _pool() -> ThreadPoolExecutor:
    """Return the helper threads. They are kept, since starting them takes about a millisecond."""
    return ThreadPoolExecutor(max_workers=256, thread_name_prefix="knn_scratch")


if hasattr(os, "register_at_fork"):  # a forked process has none of its parent's threads
    os.register_at_fork(after_in_child=_pool.cache_clear)


@contextmanager
def single_threaded_blas() -> Iterator[None]:
    """Keep BLAS's own threads from competing with ours, then restore its settings."""
    if _blas_is_held.get() or _cancelled.get() is not None:  # by this thread, or by its caller
        yield
        return
    with _blas_turn, _setting(_blas_is_held, True), _blas_libraries().limit(limits=1):
        yield


@contextmanager
def unbuffered() -> Iterator[None]:
    """Keep numpy from copying rows of a few hundred values into a buffer, which takes longer."""
    with np.errstate():  # on leaving, this restores the buffer size too
        np.setbufsize(16)
        yield


def report(count: int) -> None:
    """Tell whoever is listening that `count` more queries are answered."""
    _progress.get()(count)


def reporting_progress(callback: Callable[[int], object]) -> AbstractContextManager[None]:
    """Within this block, searches call `callback(count)` as they answer `count` more queries."""
    return _setting(_progress, callback)


def using_threads(n_jobs: int | None) -> AbstractContextManager[None]:
    """Within this block, use `n_jobs` threads: -1 is one per core, -2 one fewer, and so on."""
    return _setting(_n_jobs, n_jobs)


@contextmanager
def _setting(variable: ContextVar[Any], value: object) -> Iterator[None]:
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)


@cache
def _blas_libraries() -> Any:
    return ThreadpoolController().select(user_api="blas")


@cache
def _keep_freed_memory() -> None:
    """Free one large array, which teaches Linux's allocator to keep freed memory.

    Otherwise it gives each tile's memory back to the system, and fetching it again can cost more
    than the arithmetic.
    """
    np.empty(30 * 2**20, np.uint8)
