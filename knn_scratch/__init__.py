"""k-nearest neighbors from scratch: exact, fast, and written to be read."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from knn_scratch.core.choosing_k import choose_k
from knn_scratch.core.estimators import (
    KNeighborsClassifier,
    KNeighborsRegressor,
    NearestNeighbors,
    RadiusNeighborsClassifier,
    RadiusNeighborsRegressor,
    kneighbors_graph,
    radius_neighbors_graph,
)
from knn_scratch.core.function import knn

if TYPE_CHECKING:
    from knn_scratch import datasets
    from knn_scratch.saved_models import load_model

__all__ = [
    "KNeighborsClassifier",
    "KNeighborsRegressor",
    "NearestNeighbors",
    "RadiusNeighborsClassifier",
    "RadiusNeighborsRegressor",
    "choose_k",
    "datasets",
    "kneighbors_graph",
    "knn",
    "load_model",
    "radius_neighbors_graph",
]


_LOADED_ON_FIRST_USE = (
    "classroom",
    "crosscheck",
    "datasets",
    "playground",
    "plots",
    "recipes",
    "report",
    "study",
)


def __getattr__(name: str) -> Any:
    """Import a part of the kit when it is first used, so that importing the kit stays quick."""
    if name == "load_model":
        return import_module("knn_scratch.saved_models").load_model
    if name not in _LOADED_ON_FIRST_USE:
        raise AttributeError(f"module 'knn_scratch' has no attribute {name!r}")
    return import_module(f"knn_scratch.{name}")
