import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hard_data import low_rank
from threadpoolctl import threadpool_info, threadpool_limits

from knn_scratch import NearestNeighbors
from knn_scratch.core import parallel
from knn_scratch.core.search import reporting_progress

DATA = low_rank(np.random.default_rng(0), (6000, 48))


def test_concurrent_calls_agree_and_leave_blas_as_found():
    expected = NearestNeighbors().fit(DATA).kneighbors(DATA[:900])
    shared = NearestNeighbors().fit(DATA)
    with threadpool_limits(3, user_api="blas"):
        before = threadpool_info()
        with ThreadPoolExecutor(6) as pool:
            for found in pool.map(shared.kneighbors, [DATA[:900]] * 12):
                np.testing.assert_array_equal(found, expected)
        assert threadpool_info() == before


@pytest.mark.parametrize("cores", [1, 5])
def test_the_answer_does_not_depend_on_the_core_count(cores):
    expected = NearestNeighbors().fit(DATA).kneighbors(DATA[:900])
    np.testing.assert_array_equal(
        NearestNeighbors(n_jobs=cores).fit(DATA).kneighbors(DATA[:900]), expected
    )


def test_ctrl_c_stops_workers_in_the_middle_of_their_tasks(request):
    # A test run in the background starts with Ctrl-C ignored.
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, previous))
    before = threadpool_info()
    steps = []

    def work(part):
        for step in parallel.chunks(2000, 1):
            steps.append(step)
            threading.Event().wait(0.005)
            if part.start == 0 and step.start == 3:
                signal.raise_signal(signal.SIGINT)

    with pytest.raises(KeyboardInterrupt):
        parallel.for_each(work, [slice(0, 1), slice(1, 2), slice(2, 3)])
    n_steps = len(steps)
    threading.Event().wait(0.05)
    assert len(steps) == n_steps < 2000
    assert threadpool_info() == before


@pytest.mark.parametrize("cores", [1, 2])
def test_numpy_may_be_set_to_raise_on_underflow(cores):
    data = np.random.default_rng(0).normal(size=(5000, 8)) * [1, 1, 1, 1e-25, 1, 1, 1e-30, 1]
    expected = NearestNeighbors().fit(data).kneighbors(data)
    with np.errstate(all="raise"):
        model = NearestNeighbors(n_jobs=cores).fit(data)
        np.testing.assert_array_equal(model.kneighbors(data), expected)
        assert [rows[0] for rows in model.radius_neighbors(data, 0.1)[1]] == list(range(5000))


def test_an_error_in_a_helper_thread_reaches_the_caller_and_ends_the_work():
    started, caller = [], threading.current_thread()

    def work(part):
        started.append(part)
        if threading.current_thread() is not caller:
            raise ValueError("from the helper")
        threading.Event().wait(0.005)

    with parallel.using_threads(2), pytest.raises(ValueError, match="from the helper"):
        parallel.for_each(work, list(parallel.chunks(2000, 1)))
    assert len(started) < 2000


def test_progress_is_reported_only_in_the_callers_thread():
    threads = set()
    with reporting_progress(lambda _: threads.add(threading.current_thread())):
        NearestNeighbors(n_jobs=3).fit(DATA).kneighbors()
    assert threads == {threading.current_thread()}


FORKING = """
import multiprocessing, numpy as np, knn_scratch
data = np.random.default_rng(0).random((5000, 8))
def search(_):
    return int(knn_scratch.NearestNeighbors(n_jobs=2).fit(data).kneighbors(data)[1][:, 0].sum())
first = search(0)
with multiprocessing.get_context("fork").Pool(1) as pool:
    print(first, *pool.map_async(search, [0]).get(60))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks safely")
def test_a_forked_process_gets_its_own_helper_threads():
    done = subprocess.run(
        [sys.executable, "-c", FORKING], capture_output=True, text=True, check=True
    )
    assert done.stdout.split() == [str(sum(range(5000)))] * 2


def test_progress_counts_every_query_once():
    counts = []
    with reporting_progress(counts.append):
        NearestNeighbors().fit(DATA).kneighbors()
    assert sum(counts) == len(DATA)
