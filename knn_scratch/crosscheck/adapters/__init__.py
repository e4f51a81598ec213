"""One small adapter per implementation. None imports its library until it is used."""

from knn_scratch.crosscheck.adapters.opencv import OPENCV
from knn_scratch.crosscheck.adapters.python import KIT, REFERENCE, from_file, from_knn
from knn_scratch.crosscheck.adapters.r import FNN, R_PORT
from knn_scratch.crosscheck.adapters.scikit_learn import SKLEARN

IMPLEMENTATIONS = {each.name: each for each in (REFERENCE, R_PORT, OPENCV, SKLEARN, FNN)}

__all__ = ["IMPLEMENTATIONS", "KIT", "from_file", "from_knn"]
