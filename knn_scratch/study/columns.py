"""Experiments on a table's columns: how they are scaled, and which of them matter.

Both are cross-validated on training rows, so a user may act on them and still trust the test score.
"""

from collections.abc import Iterable

import numpy as np

from knn_scratch.core import scaling
from knn_scratch.datasets import Dataset
from knn_scratch.study.baseline import Baseline, Results, Split, best, search_folds
from knn_scratch.study.plan import ALL, at_most

MOST_COLUMNS = 100  # each column costs two cross-validations


def feature_scaling(base: Baseline) -> Results:
    """Cross-validate every k with each way of scaling, and compare each way with no scaling."""
    sample = _sample(base)
    methods, predicted = [], {}
    for method in ("none", *scaling.METHODS):
        rescaled = sample.rescaled(method)
        searched = search_folds(base.folds_of(rescaled), base.max_k)
        by_k = base.score_every_k(searched)
        k = best(by_k)["k"]
        predicted[method] = base.predict_every_k(searched)[k - 1]
        methods.append(
            {
                "method": method,
                "k": k,
                "by_k": by_k,
                "test": base.compare(predicted["none"], predicted[method], searched.truth),
                "shares": _largest_shares(rescaled),
            }
        )
    return {"rows": len(sample.train_data), "methods": methods}


def feature_importance(base: Baseline) -> Results | None:
    """Cross-validate with each column shuffled among the held-out rows, and with it left out."""
    if len(base.dataset.columns) > MOST_COLUMNS:
        return None
    sample = _sample(base)
    folds, random = list(base.folds_of(sample)), np.random.default_rng(base.seed)
    truth = np.concatenate([fold.truth for fold in folds])

    def predict(changed_folds: Iterable[Split]) -> np.ndarray:
        return np.asarray(base.predict_every_k(search_folds(changed_folds, base.k))[-1])

    unchanged = predict(folds)
    columns: list[Results] = []
    for name in sample.columns:
        shuffled = predict(_shuffled(fold, name, random) for fold in folds)
        left_out = predict(_left_out(fold, name) for fold in folds)
        columns.append(
            {
                "name": name,
                "shuffled": base.compare(unchanged, shuffled, truth),
                "left_out": base.compare(unchanged, left_out, truth),
            }
        )
    columns.sort(key=lambda column: -column["shuffled"]["after"])
    return {"rows": len(truth), "score": base.score(unchanged, truth), "columns": columns}


def _sample(base: Baseline) -> Dataset:
    return at_most(base.dataset, base.plan.column_rows, ALL, base.seed)


def _largest_shares(dataset: Dataset) -> dict[str, float]:
    """Return the columns' shares of the squared distance between two random rows, largest first."""
    data = dataset.train_data.astype(np.float64)
    # That distance is twice the sum of the variances. Dividing first keeps the squares finite.
    variances = (data / (np.abs(data).max() or 1)).var(axis=0)
    total = variances.sum() or 1
    shares = {name: float(variances[part].sum() / total) for name, part in dataset.columns.items()}
    return dict(sorted(shares.items(), key=lambda item: -item[1])[:MOST_COLUMNS])


def _shuffled(fold: Split, column: str, random: np.random.Generator) -> Split:
    """Give each held-out row the value that a random training row has in `column`."""
    features, test = fold.columns.get(column, slice(0)), fold.test.copy()
    test[:, features] = fold.train[random.integers(len(fold.train), size=len(test)), features]
    return fold._replace(test=test)


def _left_out(fold: Split, column: str) -> Split:
    """Set `column` to 0 everywhere, so that it adds nothing to any distance."""
    features, train, test = fold.columns.get(column, slice(0)), fold.train.copy(), fold.test.copy()
    train[:, features] = test[:, features] = 0
    return fold._replace(train=train, test=test)
