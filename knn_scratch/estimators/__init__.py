"""Classes with scikit-learn's names and conventions."""

from knn_scratch.estimators.classifier import KNeighborsClassifier
from knn_scratch.estimators.neighbors import NearestNeighbors

__all__ = ["KNeighborsClassifier", "NearestNeighbors"]
