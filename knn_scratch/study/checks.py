"""Can the scores be trusted? Look for copies and leaks, and ask other implementations."""

import numpy as np

from knn_scratch import crosscheck
from knn_scratch.core.copies import first_copy
from knn_scratch.datasets import Dataset
from knn_scratch.study import evaluation
from knn_scratch.study.baseline import Baseline, Results

LISTED = 10


def copies(base: Baseline) -> Results:
    """Find repeated rows, identical rows with different labels, and test rows seen in training."""
    n_train = len(base.train)
    rows = np.concatenate([base.train, base.test])
    targets = np.concatenate([base.targets, base.truth])
    first, own = first_copy(rows), np.arange(len(rows))
    repeated, in_train = first[:n_train] != own[:n_train], first[n_train:] < n_train
    # A group of identical rows goes by the number of its first row.
    groups = np.unique(first[first != own])
    conflicts = np.unique(first[targets != targets[first]])
    listed = np.concatenate([conflicts, np.setdiff1d(groups, conflicts)])[:LISTED]

    def describe(group: int) -> Results:
        members = np.flatnonzero(first == group)
        train, test = members[members < n_train].tolist(), members[members >= n_train] - n_train
        values = np.unique(targets[members]).tolist()
        return {
            "train_rows": train,
            "test_rows": test.tolist(),
            "train_file_rows": base.file_rows("train", train),
            "test_file_rows": base.file_rows("test", test.tolist()),
            "labels": values if base.regression else [base.classes[code] for code in values],
        }

    unseen = ~in_train
    return {
        "train_repeats": int(repeated.sum()),
        "test_repeats": len(base.test) - len(np.unique(first[n_train:])),
        "conflicts": len(conflicts),
        "test_in_train": int(in_train.sum()),
        "groups": len(groups),
        "by_chance": bool(repeated.any() or in_train.any()) and not _has_copies(base.dataset),
        "listed": [describe(group) for group in listed],
        "unseen": base.score(base.predicted[unseen], base.truth[unseen]) if unseen.any() else None,
        "closest_distance": float(base.found.distances[:, 0].min()),
        "median_distance": float(np.median(base.found.distances[:, 0])),
    }


def _has_copies(dataset: Dataset) -> bool:
    in_training = len(np.unique(dataset.groups)) < len(dataset.groups)
    return in_training or bool(dataset.copied_test_rows.any())


def deciding_column(base: Baseline) -> Results | None:
    """If one column alone nearly decides the label, also score the test rows without it."""
    name = evaluation.deciding_column(base.dataset)
    if name is None:
        return None
    without = Baseline(base.dataset.without(name), base.plan, base.seed)
    return {"name": name, "without": without.tested["uniform"][without.k - 1]}


def agreement(base: Baseline) -> Results:
    """Give a sample to every installed implementation, and let the judge compare the answers."""
    most_train, most_test = base.plan.crosscheck_rows
    train, test = base.sample(base.targets, most_train), base.sample(base.truth, most_test)
    k = min(5, len(train))
    problem = base.train[train], base.targets[train], base.test[test], k
    outcomes = crosscheck.compare(*problem, regression=base.regression).outcomes
    return {
        "k": k,
        "train_rows": len(train),
        "test_rows": len(test),
        "ran": [
            {
                "name": each.implementation.name,
                "version": each.version,
                "external": each.implementation.external,
                **each.counts(),
            }
            for each in outcomes
            if each.answer
        ],
        "failed": {each.implementation.name: each.failed for each in outcomes if each.failed},
        "unavailable": [each.implementation.name for each in outcomes if each.unavailable],
    }
