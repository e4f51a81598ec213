"""k-nearest neighbors from scratch: exact, fast, and written to be read."""

from knn_scratch import datasets
from knn_scratch.estimators import KNeighborsClassifier, NearestNeighbors
from knn_scratch.function import knn

__all__ = ["KNeighborsClassifier", "NearestNeighbors", "datasets", "knn"]
