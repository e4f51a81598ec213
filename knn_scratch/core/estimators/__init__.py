"""Classes with scikit-learn's names and conventions."""

from knn_scratch.core.estimators.classifiers import KNeighborsClassifier, RadiusNeighborsClassifier
from knn_scratch.core.estimators.neighbors import (
    NearestNeighbors,
    kneighbors_graph,
    radius_neighbors_graph,
)
from knn_scratch.core.estimators.regressors import KNeighborsRegressor, RadiusNeighborsRegressor

__all__ = [
    "KNeighborsClassifier",
    "KNeighborsRegressor",
    "NearestNeighbors",
    "RadiusNeighborsClassifier",
    "RadiusNeighborsRegressor",
    "kneighbors_graph",
    "radius_neighbors_graph",
]
