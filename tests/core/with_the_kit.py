"""A pytest plugin that puts the kit's classes in place of scikit-learn's, for its own tests."""

import sklearn.neighbors

import knn_scratch

for name in knn_scratch.__all__:
    if name in sklearn.neighbors.__all__:
        setattr(sklearn.neighbors, name, getattr(knn_scratch, name))
