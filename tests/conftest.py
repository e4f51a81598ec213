from functools import cache
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from knn_scratch import datasets
from knn_scratch.errors import DownloadError

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.register_profile("thorough", settings.get_profile("seeded"), max_examples=2000)
settings.load_profile("seeded")

DEBIAN_FASHION_MNIST = Path("/usr/share/datasets/fashion-mnist")


def pytest_ignore_collect(collection_path):
    """Keep --doctest-modules from importing the scripts and students' files in this folder."""
    is_helper = collection_path.suffix == ".py" and not collection_path.name.startswith("test_")
    return is_helper or None


@pytest.fixture(scope="session")
def load():
    """Load a named data set once, or skip the test if it needs a download that fails."""

    @cache
    def attempt(name):
        if name == "fashion-mnist" and DEBIAN_FASHION_MNIST.is_dir():
            return datasets.load(DEBIAN_FASHION_MNIST)
        try:
            return datasets.load(name)
        except DownloadError:
            return None

    def load_or_skip(name):
        return attempt(name) or pytest.skip(
            f"{name} needs a download, which failed; go online or set KNN_SCRATCH_DATA"
        )

    return load_or_skip
