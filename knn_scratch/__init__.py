"""k-nearest neighbors from scratch: exact, fast, and written to be read."""

from importlib import import_module
from types import ModuleType

from knn_scratch.core.choosing_k import choose_k
from knn_scratch.core.estimators import (
    KNeighborsClassifier,
    KNeighborsRegressor,
    NearestNeighbors,
    RadiusNeighborsClassifier,
    RadiusNeighborsRegressor,
)
from knn_scratch.core.function import knn

__all__ = [
    "KNeighborsClassifier",
    "KNeighborsRegressor",
    "NearestNeighbors",
    "RadiusNeighborsClassifier",
    "RadiusNeighborsRegressor",
    "choose_k",
    "datasets",
    "knn",
]


_LOADED_ON_FIRST_USE = (
    "classroom",
    "crosscheck",
    "datasets",
    "plots",
    "recipes",
    "report",
    "study",
)


def __getattr__(name: str) -> ModuleType:
    """Import a part of the kit when it is first used, so that importing the kit stays quick."""
    if name not in _LOADED_ON_FIRST_USE:
        raise AttributeError(f"module 'knn_scratch' has no attribute {name!r}")
    return import_module(f"knn_scratch.{name}")
