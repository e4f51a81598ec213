"""k-nearest neighbors from scratch: exact, fast, and written to be read."""

from knn_scratch import datasets
from knn_scratch.estimators import (
    KNeighborsClassifier,
    KNeighborsRegressor,
    NearestNeighbors,
    RadiusNeighborsClassifier,
    RadiusNeighborsRegressor,
)
from knn_scratch.function import knn
from knn_scratch.study.selection import choose_k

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
