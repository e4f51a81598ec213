"""Change one thing at a time: k, the metric, the weights, or a radius in place of k."""

import numpy as np

from knn_scratch.core import metrics, search, voting
from knn_scratch.study.lab import Lab, Results, fewest_errors
from knn_scratch.study.statistics import error_rate, paired

QUICK_METRICS = (metrics.MANHATTAN, metrics.COSINE)
SLOW_METRICS = (metrics.resolve("minkowski", 3)._replace(name="L3"), metrics.CHEBYSHEV)
RADII = 10


def neighbor_count(lab: Lab) -> Results:
    """Report every k and weighting, on held-out training rows and on the test rows."""
    return {
        weights: {
            "chosen": lab.best_k[weights],
            "validation": lab.validation[weights],
            "test": lab.tested[weights],
        }
        for weights in voting.WEIGHTS
    }


def other_metrics(lab: Lab) -> list[Results]:
    """Set each metric against Euclidean distance, at the same k and on the same test rows."""
    few = lab.some(lab.truth, max(100, lab.plan.slow_metric_pairs // len(lab.train)))

    def compare(metric: metrics.Metric) -> Results:
        rows = few if metric in SLOW_METRICS else slice(None)
        found = search.index_for(lab.train, metric).nearest(lab.test[rows], lab.k)
        wrong = lab.vote(found, lab.k) != lab.truth[rows]
        return {"metric": metric.name} | paired(lab.wrong[rows], wrong)

    return [compare(metric) for metric in QUICK_METRICS + SLOW_METRICS]


def weighting(lab: Lab) -> Results:
    """Set other ways of voting against the plain vote. Each weighting gets its own best k."""
    k = lab.best_k["distance"]
    counts = voting.count(lab.found.first(lab.k).as_matches(), lab.codes, len(lab.classes))
    plain, weighted = (lab.tested[weights] for weights in ("uniform", "distance"))
    gains = {a["k"]: a["errors"] - b["errors"] for a, b in zip(plain, weighted, strict=True)}
    return {
        "better_at": [each for each, gain in gains.items() if gain > 0],
        "worse_at": [each for each, gain in gains.items() if gain < 0],
        "distance": {"k": k} | paired(lab.wrong, lab.vote(lab.found, k, "distance") != lab.truth),
        "same_k": paired(lab.wrong, lab.vote(lab.found, lab.k, "distance") != lab.truth),
        "nearest_tie": paired(lab.wrong, lab.vote(lab.found, lab.k, ties="nearest") != lab.truth),
        "tied_votes": sum(int(np.sum(count.leaders().sum(axis=1) > 1)) for count in counts),
    }


def radius(lab: Lab) -> Results:
    """Choose a radius on held-out training rows, then set it against k neighbors."""
    # From a radius that leaves most rows alone, to one that gives nearly all a crowd.
    narrow = np.quantile(lab.held_out.distances[:, 0], 0.25)
    wide = np.quantile(lab.held_out.distances[:, -1], 0.95)
    radii = np.unique([float(f"{r:.3g}") for r in np.linspace(narrow, wide, RADII)])
    rows = lab.some(lab.codes, lab.plan.radius_rows)
    winners, voters = _vote_within(lab, lab.train[rows], radii, own_rows=rows)
    validation = [
        {"radius": float(r), "alone": int(np.sum(crowd == 0))}
        | error_rate(np.sum(verdicts != lab.codes[rows]), len(rows))
        for r, verdicts, crowd in zip(radii, winners, voters, strict=True)
    ]
    chosen = fewest_errors(validation)["radius"]

    rows = lab.some(lab.truth, lab.plan.radius_rows)
    (verdicts,), (crowd,) = _vote_within(lab, lab.test[rows], np.array([chosen]))
    return {
        "validation": validation,
        "chosen": chosen,
        "test": paired(lab.wrong[rows], verdicts != lab.truth[rows]),
        "alone": int(np.sum(crowd == 0)),
        "median_voters": int(np.quantile(crowd, 0.5, method="lower")),
        "most_voters": int(crowd.max()),
    }


def _vote_within(
    lab: Lab, queries: np.ndarray, radii: np.ndarray, own_rows: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Return the winning class, or -1, and the number of voters: each (radii, queries).

    One search at the widest radius serves them all. No query may vote with its `own_rows` entry.
    """
    winners, voters = np.empty((2, len(radii), len(queries)), np.intp)
    first = 0
    for found in lab.index.within(queries, radii.max()):
        block = slice(first, first + found.n_queries)
        others = True if own_rows is None else found.rows != own_rows[block][found.query_index]
        for number, r in enumerate(radii):
            near = found.take(np.flatnonzero(others & (found.distances <= r)))
            winners[number, block] = voting.winners(near, lab.codes, len(lab.classes))
            voters[number, block] = near.counts()
        first = block.stop
    return np.where(voters > 0, winners, -1), voters
