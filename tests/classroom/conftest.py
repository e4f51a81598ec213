import pytest

from knn_scratch.classroom.running import Runner


@pytest.fixture(scope="module")
def runner():
    with Runner() as shared:
        yield shared
