"""Which test rows go wrong, and what their neighbors say."""

from collections import Counter

import numpy as np

from knn_scratch.core import voting
from knn_scratch.core.matches import Neighbors
from knn_scratch.study.lab import Lab, Results
from knn_scratch.study.statistics import error_rate

JURY = 5  # the k at which agreement is examined; a chosen k of 1 would always be unanimous
EXAMPLES = 4


def confusions(lab: Lab) -> Results:
    """Count each kind of mistake, most common first, and pick an example of the first few."""
    truth, guesses = lab.truth[lab.wrong].tolist(), lab.predicted[lab.wrong].tolist()
    pairs = Counter(sorted(zip(truth, guesses, strict=True)))
    rows = [
        np.argmax((lab.truth == actual) & (lab.predicted == guess))
        for (actual, guess), _ in pairs.most_common(EXAMPLES)
    ]
    totals = np.bincount(lab.truth)
    missed = np.bincount(lab.truth[lab.wrong], minlength=len(totals))
    right_votes = lab.codes[lab.found.rows[:, : lab.k]] == lab.truth[:, None]
    nearest = lab.found.distances[:, 0]
    return {
        "mistakes": [
            {"actual": lab.classes[actual], "predicted": lab.classes[guess], "times": times}
            | {"reverse": pairs[guess, actual]}
            for (actual, guess), times in pairs.most_common()
        ],
        "by_class": [
            {"label": lab.classes[code]} | error_rate(missed[code], int(totals[code]))
            for code in totals.nonzero()[0]
        ],
        "outvoted": int(np.sum(lab.wrong & right_votes.any(axis=1))),
        "median_distance": {
            name: float(np.median(nearest[which])) if which.any() else None
            for name, which in (("right", ~lab.wrong), ("wrong", lab.wrong))
        },
        "examples": [_example(lab, row, lab.k) for row in rows],
    }


def certainty(lab: Lab) -> Results:
    """Count the test rows whose neighbors were all right, all wrong, or wrong with one voice."""
    jury = min(JURY, lab.max_k)
    kinds = {k: _kinds(lab, k) for k in range(1, lab.max_k + 1)}
    verdicts = lab.vote(lab.found, jury)
    support = np.sum(lab.codes[lab.found.rows[:, :jury]] == verdicts[:, None], axis=1)
    wrong = verdicts != lab.truth
    shown = {
        "all_right": np.flatnonzero(kinds[jury]["all_right"])[: EXAMPLES // 2],
        "none_right": np.flatnonzero(kinds[jury]["none_right"] & (support < jury))[:EXAMPLES],
        "unanimously_wrong": np.flatnonzero(kinds[jury]["unanimously_wrong"])[:EXAMPLES],
    }
    return {
        "k": jury,
        "by_k": [
            {"k": k} | {kind: int(marks.sum()) for kind, marks in kinds[k].items()} for k in kinds
        ],
        "by_support": [
            {"votes": votes} | error_rate(wrong[support == votes].sum(), total)
            for votes, total in sorted(Counter(support.tolist()).items(), reverse=True)
        ],
        "examples": {kind: [_example(lab, row, jury) for row in shown[kind]] for kind in shown},
    }


def _example(lab: Lab, row: int | np.integer, k: int) -> Results:
    """Describe the vote of one test row's `k` neighbors."""
    distances, rows = lab.found.distances[row, :k], lab.found.rows[row, :k]
    matches = Neighbors(distances[None], rows[None]).as_matches()
    (count,) = voting.count(matches, lab.codes, len(lab.classes))
    return {
        "row": int(row),
        "actual": lab.classes[lab.truth[row]],
        "predicted": lab.classes[count.winners()[0]],
        "tied": bool(count.leaders().sum() > 1),
        "neighbors": rows.tolist(),
        "labels": [lab.classes[code] for code in lab.codes[rows]],
        "distances": distances.tolist(),
    }


def _kinds(lab: Lab, k: int) -> dict[str, np.ndarray]:
    """Mark the test rows (rows,) of each kind."""
    votes = lab.codes[lab.found.rows[:, :k]]
    right = votes == lab.truth[:, None]
    none_right = ~right.any(axis=1)
    return {
        "all_right": right.all(axis=1),
        "none_right": none_right,
        "unanimously_wrong": none_right & (votes == votes[:, :1]).all(axis=1),
    }
