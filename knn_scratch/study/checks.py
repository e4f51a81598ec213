"""Can the figures be trusted? Check the data for copies, and the search against others."""

import numpy as np

from knn_scratch import crosscheck
from knn_scratch.study.lab import Lab, Results
from knn_scratch.study.statistics import error_rate

LISTED = 10


def copies(lab: Lab) -> Results:
    """Find repeated rows, identical rows with different labels, and test rows seen in training."""
    n_train = len(lab.train)
    rows = np.concatenate([lab.train, lab.test]) + 0  # adding 0 turns -0.0 into 0.0
    seen: dict[bytes, int] = {}
    original = np.array([seen.setdefault(row.tobytes(), n) for n, row in enumerate(rows)])
    codes = np.concatenate([lab.codes, lab.truth])
    repeated = original[:n_train] != np.arange(n_train)
    leaked = original[n_train:] < n_train
    conflicts = np.unique(original[codes != codes[original]])

    def describe(first: int) -> Results:
        members = np.flatnonzero(original == first)
        return {
            "train_rows": members[members < n_train].tolist(),
            "test_rows": (members[members >= n_train] - n_train).tolist(),
            "labels": [lab.classes[code] for code in np.unique(codes[members])],
        }

    copied = np.unique(original[original != np.arange(len(rows))])
    listed = np.concatenate([conflicts, np.setdiff1d(copied, conflicts)])[:LISTED]
    unseen = lab.wrong[~leaked]
    return {
        "train_repeats": int(repeated.sum()),
        "test_repeats": len(lab.test) - len(np.unique(original[n_train:])),
        "conflicts": len(conflicts),
        "test_in_train": int(leaked.sum()),
        "groups": len(copied),
        "listed": [describe(first) for first in listed],
        "unseen": error_rate(unseen.sum(), len(unseen)) if len(unseen) else None,
        "closest_distance": float(lab.found.distances[:, 0].min()),
        "median_distance": float(np.median(lab.found.distances[:, 0])),
    }


def agreement(lab: Lab) -> Results:
    """Give a sample to every installed implementation, and let the judge compare the answers."""
    most_train, most_test = lab.plan.crosscheck_rows
    train, test = lab.some(lab.codes, most_train), lab.some(lab.truth, most_test)
    k = min(5, len(train))
    outcomes = crosscheck.compare(lab.train[train], lab.codes[train], lab.test[test], k).outcomes
    return {
        "k": k,
        "train_rows": len(train),
        "test_rows": len(test),
        "ran": [
            {"name": each.implementation.name, "version": each.version}
            | {"external": each.implementation.external}
            | {str(kind): len(each.queries(kind)) for kind in crosscheck.Agreement}
            for each in outcomes
            if each.answer
        ],
        "failed": {each.implementation.name: each.failed for each in outcomes if each.failed},
        "unavailable": [each.implementation.name for each in outcomes if each.unavailable],
    }
