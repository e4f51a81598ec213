"""Which test rows get the wrong label, and what their neighbors say."""

from collections import Counter

import numpy as np

from knn_scratch.core import voting
from knn_scratch.core.matches import Neighbors
from knn_scratch.study import evaluation
from knn_scratch.study.baseline import Baseline, Results
from knn_scratch.study.statistics import error_rate

AGREEMENT_K = 5  # not the chosen k, since a k of 1 would always be unanimous
EXAMPLES = 4


def confusions(base: Baseline) -> Results:
    """Count each kind of mistake, most common first, and pick an example of the first few."""
    mistakes = evaluation.confusions(base.truth, base.predicted)
    times = {(actual, predicted): count for actual, predicted, count in mistakes}
    first_rows = [
        np.argmax((base.truth == actual) & (base.predicted == predicted))
        for actual, predicted, _ in mistakes[:EXAMPLES]
    ]
    wrong = base.predicted != base.truth
    right_votes = _votes(base, base.k) == base.truth[:, None]
    nearest = base.found.distances[:, 0]
    return {
        "mistakes": [
            {
                "actual": base.classes[actual],
                "predicted": base.classes[predicted],
                "times": count,
                "reverse": times.get((predicted, actual), 0),
            }
            for actual, predicted, count in mistakes
        ],
        "by_class": [
            {"label": base.classes[each.label]}
            | error_rate(each.total - each.right, each.total, base.copies)
            for each in evaluation.class_scores(base.truth, base.predicted)
            if each.total
        ],
        "outvoted": int(np.sum(wrong & right_votes.any(axis=1))),
        "median_distance": {
            name: float(np.median(nearest[which])) if which.any() else None
            for name, which in (("right", ~wrong), ("wrong", wrong))
        },
        "examples": [_example(base, row, base.k) for row in first_rows],
    }


def certainty(base: Baseline) -> Results:
    """Count the test rows whose neighbors are all right, all wrong, or all the same wrong label."""
    shown_k = min(AGREEMENT_K, base.max_k)
    kinds_by_k = {k: _kinds(base, k) for k in range(1, base.max_k + 1)}
    kinds, predicted = kinds_by_k[shown_k], base.predict(base.found, shown_k)
    support = np.sum(_votes(base, shown_k) == predicted[:, None], axis=1)
    wrong = predicted != base.truth
    examples = {
        "all_right": np.flatnonzero(kinds["all_right"])[: EXAMPLES // 2],
        "none_right": np.flatnonzero(kinds["none_right"] & (support < shown_k))[:EXAMPLES],
        "unanimously_wrong": np.flatnonzero(kinds["unanimously_wrong"])[:EXAMPLES],
    }
    return {
        "k": shown_k,
        "by_k": [
            {"k": k} | {kind: int(marked.sum()) for kind, marked in each.items()}
            for k, each in kinds_by_k.items()
        ],
        "by_support": [
            {"votes": votes} | error_rate(wrong[support == votes].sum(), total, base.copies)
            for votes, total in sorted(Counter(support.tolist()).items(), reverse=True)
        ],
        "examples": {
            kind: [_example(base, row, shown_k) for row in rows] for kind, rows in examples.items()
        },
    }


def _example(base: Baseline, row: int | np.integer, k: int) -> Results:
    """Describe the vote of one test row's `k` neighbors."""
    distances, rows = base.found.distances[row, :k], base.found.rows[row, :k]
    matches = Neighbors(distances[None], rows[None]).as_matches()
    (count,) = voting.count(matches, base.targets, len(base.classes))
    return {
        "row": int(row),
        "file_rows": base.file_rows("test", [int(row)]),
        "actual": base.classes[base.truth[row]],
        "predicted": base.classes[count.winners()[0]],
        "tied": bool(count.leaders().sum() > 1),
        "neighbors": rows.tolist(),
        "labels": [base.classes[code] for code in base.targets[rows]],
        "distances": distances.tolist(),
    }


def _votes(base: Baseline, k: int) -> np.ndarray:
    """Return the classes (test rows, k) of each test row's neighbors."""
    return np.asarray(base.targets[base.found.rows[:, :k]])


def _kinds(base: Baseline, k: int) -> dict[str, np.ndarray]:
    """Mark the test rows (rows,) of each kind."""
    votes = _votes(base, k)
    right = votes == base.truth[:, None]
    none_right = ~right.any(axis=1)
    return {
        "all_right": right.all(axis=1),
        "none_right": none_right,
        "unanimously_wrong": none_right & (votes == votes[:, :1]).all(axis=1),
    }
