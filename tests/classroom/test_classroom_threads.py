import time
from concurrent.futures import ThreadPoolExecutor

from knn_scratch.classroom.tasks.task import computed_once


def test_threads_that_ask_together_get_the_same_object():
    @computed_once
    def draw(seed):
        time.sleep(0.02)  # lets the other threads ask before this one has finished
        return [seed]

    with ThreadPoolExecutor(4) as pool:
        first, *others = pool.map(draw, [7] * 4)
    assert all(other is first for other in others)
