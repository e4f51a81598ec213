"""The model that every experiment starts from: Euclidean distance, equal votes, a validated k."""

import time
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from knn_scratch.core import search, validation, voting
from knn_scratch.core.choosing_k import predictions_by_k
from knn_scratch.core.matches import Neighbors
from knn_scratch.core.splitting import stratified_rows
from knn_scratch.datasets import Dataset
from knn_scratch.errors import InputError
from knn_scratch.study import statistics
from knn_scratch.study.plan import Plan

Results = dict[str, Any]
MAX_K = 25
FOLDS = 10
FEWEST_ROWS = 8


class Split(NamedTuple):
    """Rows to learn from, with their `targets`, and rows to predict, with the `truth`.

    Targets and truth are class codes (positions in `Baseline.classes`) or quantities.
    """

    train: np.ndarray
    targets: np.ndarray
    test: np.ndarray
    truth: np.ndarray
    columns: dict[str, slice]  # the features that stand for each of the user's columns


class Searched(NamedTuple):
    """The neighbors `found` for some queries. Their row numbers refer to `targets`."""

    found: Neighbors
    targets: np.ndarray
    truth: np.ndarray


class Baseline:
    """Searches once for the `max_k` nearest rows; every smaller k and every weighting reuses that.

    `found` has the test rows' neighbors, and `held_out` those of the training rows while each is
    held out. `validation` and `tested` map each weighting to a score for every k.
    """

    def __init__(self, dataset: Dataset, plan: Plan, seed: int) -> None:
        self.dataset, self.plan, self.seed = dataset, plan, seed
        self.regression = dataset.regression
        self._classes = np.empty(0) if self.regression else _classes_in(dataset)
        self.classes: list[Any] = self._classes.tolist()
        self.train, self.targets, self.test, self.truth, _ = self.split_of(dataset)
        self._check_size()
        self.copies = float(np.bincount(dataset.groups)[dataset.groups].mean())  # 1 if none
        # An encoder learns from the training rows, so it must be fitted again without the rows
        # that are held out. With no encoder, leaving out one row at a time costs just one search.
        self.n_folds = _fold_count(dataset) if dataset.encoder or dataset.scaler else None

        max_k = min(MAX_K, len(self.train) // 4)
        start = time.perf_counter()
        self.index = search.Index(self.train)
        found = self.index.nearest(self.test, max_k)
        self.search_seconds = time.perf_counter() - start
        self.held_out = self._validate(max_k)
        self.max_k = self.held_out.found.rows.shape[1]  # less, if many rows are held out together
        self.found = found.first(self.max_k)

        tested = Searched(self.found, self.targets, self.truth)
        self.validation = {w: self.score_every_k(self.held_out, w) for w in voting.WEIGHTS}
        self.tested = {w: self.score_every_k(tested, w) for w in voting.WEIGHTS}
        self.best_k = {w: best(scores)["k"] for w, scores in self.validation.items()}
        self.k: int = self.best_k["uniform"]
        self.predicted = self.predict(self.found, self.k)

    def split_of(self, dataset: Dataset) -> Split:
        """Check the arrays of `dataset`, or of a part of it, and turn its labels into codes."""

        def as_targets(labels: np.ndarray, name: str, n_rows: int) -> np.ndarray:
            if self.regression:
                return validation.as_targets(labels, name, n_rows).reshape(n_rows)
            return self._classes.searchsorted(validation.as_labels(labels, name, n_rows))

        train = validation.as_matrix(dataset.train_data, "train_data")
        test = validation.as_queries(dataset.test_data, "test_data", train.shape[1])
        targets = as_targets(dataset.train_labels, "train_labels", len(train))
        truth = as_targets(dataset.test_labels, "test_labels", len(test))
        return Split(train, targets, test, truth, dataset.columns)

    def folds_of(self, dataset: Dataset) -> Iterator[Split]:
        """Split the training rows into folds, with copies together and an encoder for each."""
        return map(self.split_of, dataset.folds(_fold_count(dataset), self.seed))

    def predict(
        self, found: Neighbors, k: int, weights: str = "uniform", ties: str = "smallest"
    ) -> np.ndarray:
        """Return the prediction (queries,) of each query's first `k` training rows."""
        by_k = predictions_by_k(found.first(k), self.targets, weights, ties, self.regression)
        return np.asarray(by_k[-1])

    def predict_every_k(self, searched: Searched, weights: str = "uniform") -> np.ndarray:
        """Return the predictions (k, queries) of the first 1, 2, ..., k neighbors."""
        return predictions_by_k(
            searched.found, searched.targets, weights, regression=self.regression
        )

    def score(self, predicted: np.ndarray, truth: np.ndarray) -> Results:
        """Return the error rate or, in regression, the size of the errors."""
        if self.regression:
            return statistics.error_size(predicted, truth, self.copies)
        return statistics.error_rate(int(np.sum(predicted != truth)), len(truth), self.copies)

    def score_every_k(self, searched: Searched, weights: str = "uniform") -> list[Results]:
        """Return a score for each k from 1 up."""
        by_k = self.predict_every_k(searched, weights)
        return [{"k": k} | self.score(each, searched.truth) for k, each in enumerate(by_k, 1)]

    def compare(self, before: np.ndarray, after: np.ndarray, truth: np.ndarray) -> Results:
        """Test whether two methods' predictions (rows,) for the same rows differ in quality."""
        if self.regression:
            return statistics.paired_residuals(truth - before, truth - after, self.copies)
        return statistics.paired(before != truth, after != truth, self.copies)

    def sample(self, targets: np.ndarray, size: int) -> np.ndarray:
        """Return up to `size` row numbers, with the values in `targets` (rows,) in proportion."""
        return stratified_rows(targets, min(size, len(targets)), self.seed, self.regression)

    def file_rows(self, part: str, rows: Sequence[int]) -> list[int] | None:
        """Return where these "train" or "test" rows stand in the user's table, if there is one."""
        table = self.dataset.train_table if part == "train" else self.dataset.test_table
        return None if table is None else table.index[list(rows)].tolist()

    def _check_size(self) -> None:
        n_values = len(np.unique(self.targets))
        if len(self.train) < FEWEST_ROWS or n_values < 2:
            values = "different targets" if self.regression else "classes"
            raise InputError(
                f"A study needs at least {FEWEST_ROWS} training rows and 2 {values}, but has "
                f"{len(self.train)} and {n_values}; give it more data."
            )

    def _validate(self, max_k: int) -> Searched:
        """Find neighbors for each training row while it is held out with its copies."""
        if self.n_folds:
            return search_folds(self.folds_of(self.dataset), max_k)
        groups = self.dataset.groups
        max_k = min(max_k, len(groups) - int(np.bincount(groups).max()))
        return Searched(
            search.nearest_others(self.index, max_k, groups), self.targets, self.targets
        )


def search_folds(folds: Iterable[Split], max_k: int) -> Searched:
    """Find up to `max_k` neighbors for each fold's test rows, and join the folds end to end."""
    distances, rows, targets, truth = [], [], [], []
    first_row = 0
    for fold in folds:
        max_k = min(max_k, len(fold.train))
        found = search.Index(fold.train).nearest(fold.test, max_k)
        distances.append(found.distances)
        rows.append(first_row + found.rows)
        targets.append(fold.targets)
        truth.append(fold.truth)
        first_row += len(fold.train)
    found = Neighbors(
        np.concatenate([each[:, :max_k] for each in distances]),
        np.concatenate([each[:, :max_k] for each in rows]),
    )
    return Searched(found, np.concatenate(targets), np.concatenate(truth))


def best(scores: list[Results]) -> Results:
    """Return the score with the least error; among equals, the first."""
    return min(scores, key=lambda score: score["rmse" if "rmse" in score else "errors"])


def _fold_count(dataset: Dataset) -> int:
    return min(FOLDS, len(np.unique(dataset.groups)))


def _classes_in(dataset: Dataset) -> np.ndarray:
    train = validation.as_labels(dataset.train_labels, "train_labels", len(dataset.train_data))
    test = validation.as_labels(dataset.test_labels, "test_labels", len(dataset.test_data))
    return voting.encode(np.concatenate([train, test]))[0]
