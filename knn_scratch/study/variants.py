"""Change one thing at a time: k, the metric or the weights."""

import numpy as np

from knn_scratch.core import metrics, search, voting
from knn_scratch.study.baseline import Baseline, Results

QUICK_METRICS = {"manhattan": metrics.resolve("manhattan"), "cosine": metrics.resolve("cosine")}
SLOW_METRICS = {"L3": metrics.resolve("minkowski", 3), "chebyshev": metrics.resolve("chebyshev")}


def neighbor_count(base: Baseline) -> Results:
    """Report every k and weighting, on held-out training rows and on the test rows."""
    return {
        weights: {
            "chosen": base.best_k[weights],
            "validation": base.validation[weights],
            "test": base.tested[weights],
        }
        for weights in voting.WEIGHTS
    }


def other_metrics(base: Baseline) -> list[Results]:
    """Compare each metric with Euclidean distance, at the same k and on the same test rows."""
    few_rows = base.sample(base.truth, max(100, base.plan.slow_metric_pairs // len(base.train)))
    tests = []
    for name, metric in (QUICK_METRICS | SLOW_METRICS).items():
        rows = few_rows if name in SLOW_METRICS else slice(None)
        found = search.index_for(base.train, metric).nearest(base.test[rows], base.k)
        test = base.compare(base.predicted[rows], base.predict(found, base.k), base.truth[rows])
        tests.append({"metric": name} | test)
    return tests


def weighting(base: Baseline) -> Results:
    """Compare other ways of voting with the plain vote. Each weighting gets its own best k."""

    def against_baseline(k: int, weights: str, ties: str = "smallest") -> Results:
        return base.compare(base.predicted, base.predict(base.found, k, weights, ties), base.truth)

    error = "rmse" if base.regression else "errors"
    plain, weighted = (
        np.array([s[error] for s in base.tested[w]]) for w in ("uniform", "distance")
    )
    ks, best_k = np.arange(1, base.max_k + 1), base.best_k["distance"]
    results = {
        "better_at": ks[weighted < plain].tolist(),
        "worse_at": ks[weighted > plain].tolist(),
        "distance": {"k": best_k} | against_baseline(best_k, "distance"),
        "same_k": against_baseline(base.k, "distance"),
    }
    if base.regression:  # a mean has no ties
        return results
    counts = voting.count(base.found.first(base.k).as_matches(), base.targets, len(base.classes))
    return results | {
        "nearest_tie": against_baseline(base.k, "uniform", ties="nearest"),
        "tied_votes": sum(int(np.sum(count.leaders().sum(axis=1) > 1)) for count in counts),
    }
