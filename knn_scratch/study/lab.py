"""What the experiments share: the data, two searches, and the k that validation chose."""

import time
from typing import Any

import numpy as np

from knn_scratch.core import search, validation, voting
from knn_scratch.core.matches import Neighbors
from knn_scratch.core.splitting import stratified_rows
from knn_scratch.datasets import Dataset
from knn_scratch.errors import InputError
from knn_scratch.study.plan import Plan
from knn_scratch.study.statistics import error_rate

Results = dict[str, Any]
MAX_K = 25
FEWEST_ROWS = 8


class Lab:
    """Searches once for the `max_k` nearest rows; every smaller k and every weighting is a recount.

    `found` has the test rows' neighbors, and `held_out` each training row's among the others.
    Labels are handled as codes: positions in `classes`.
    """

    def __init__(self, dataset: Dataset, plan: Plan, seed: int) -> None:
        self.dataset, self.plan, self.seed = dataset, plan, seed
        self.train = validation.as_matrix(dataset.train_data, "train_data")
        self.test = validation.as_queries(dataset.test_data, "test_data", self.train.shape[1])
        labels = [
            validation.as_labels(dataset.train_labels, "train_labels", len(self.train)),
            validation.as_labels(dataset.test_labels, "test_labels", len(self.test)),
        ]
        classes, codes = voting.encode(np.concatenate(labels))
        self.classes: list[Any] = classes.tolist()
        self.codes, self.truth = np.split(codes, [len(self.train)])
        if len(self.train) < FEWEST_ROWS or np.ptp(self.codes) == 0:
            raise InputError(
                f"A study needs at least {FEWEST_ROWS} training rows and 2 classes, but has "
                f"{len(self.train)} and {len(set(self.codes))}; give it more data."
            )
        self.max_k = min(MAX_K, len(self.train) // 4)

        start = time.perf_counter()
        self.index = search.Index(self.train)
        self.found = self.index.nearest(self.test, self.max_k)
        self.search_seconds = time.perf_counter() - start
        self.held_out = search.nearest_others(self.index, self.max_k)

        self.validation = {w: self._by_k(self.held_out, self.codes, w) for w in voting.WEIGHTS}
        self.best_k = {w: fewest_errors(rates)["k"] for w, rates in self.validation.items()}
        self.k: int = self.best_k["uniform"]
        self.tested = {w: self._by_k(self.found, self.truth, w) for w in voting.WEIGHTS}
        self.predicted = self.vote(self.found, self.k)
        self.wrong = self.predicted != self.truth

    def vote(
        self, found: Neighbors, k: int, weights: str = "uniform", ties: str = "smallest"
    ) -> np.ndarray:
        """Return the class (queries,) that each query's first `k` neighbors choose."""
        matches = found.first(k).as_matches()
        return voting.winners(matches, self.codes, len(self.classes), weights, ties)

    def _by_k(self, found: Neighbors, truth: np.ndarray, weights: str) -> list[Results]:
        """Return the error rate for each k from 1 to `max_k`."""
        return [
            {"k": k} | error_rate(np.sum(self.vote(found, k, weights) != truth), len(truth))
            for k in range(1, self.max_k + 1)
        ]

    def some(self, codes: np.ndarray, size: int) -> np.ndarray:
        """Return up to `size` row numbers, with the classes in `codes` (rows,) in proportion."""
        return stratified_rows(codes, min(size, len(codes)), self.seed)


def fewest_errors(rates: list[Results]) -> Results:
    """Return the best of `rates`; among equals, the first."""
    return min(rates, key=lambda rate: rate["errors"])
