"""A pytest plugin that puts the kit's classes in place of scikit-learn's, for its own tests."""

import sklearn.neighbors
import sklearn.neighbors._base

import knn_scratch
from knn_scratch.core.estimators.neighbors import ByCount

for name in set(knn_scratch.__all__) & set(sklearn.neighbors.__all__):
    setattr(sklearn.neighbors, name, getattr(knn_scratch, name))
# One test asks this base class whether a model takes a count or a radius.
sklearn.neighbors._base.KNeighborsMixin = ByCount
