"""Classification by the neighbors' vote."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from knn_scratch import validation, voting
from knn_scratch.estimators.neighbors import NearestNeighbors


class KNeighborsClassifier(NearestNeighbors):
    """Label each query as most of its `n_neighbors` nearest training rows are labeled."""

    def fit(self, X: ArrayLike, y: Any = None) -> Self:
        """Keep private copies of `X` (rows, features) and its labels `y` (rows,)."""
        data = validation.as_matrix(X, "X")
        self.classes_, self._codes = voting.encode(validation.as_labels(y, "y", len(data)))
        self._remember(data)
        return self

    def predict(self, X: ArrayLike | None) -> np.ndarray:
        """Return a label (queries,) for each row of `X`; a tied vote goes to the smallest."""
        winners = voting.winners(self._votes(X), len(self.classes_))
        return np.asarray(self.classes_[winners])

    def predict_proba(self, X: ArrayLike | None) -> np.ndarray:
        """Return each class's share of the vote (queries, classes), in the order of `classes_`."""
        votes = self._votes(X)
        return np.asarray(voting.tally(votes, len(self.classes_)) / votes.shape[1])

    def score(self, X: ArrayLike | None, y: Any) -> float:
        """Return the share of rows of `X` that get their label in `y`."""
        predicted = self.predict(X)
        return float(np.mean(predicted == validation.as_labels(y, "y", len(predicted))))

    def _votes(self, X: ArrayLike | None) -> np.ndarray:
        rows = self._search(X).rows
        return np.asarray(self._codes[rows])
