"""How far a regression's predictions are off, and for which test rows."""

import numpy as np

from knn_scratch.study.baseline import Baseline, Results

MOST_POINTS = 2000  # for the scatter plots
RANGES = 4
EXAMPLES = 5


def residuals(base: Baseline) -> Results:
    """Describe the residuals, true minus predicted: overall, by prediction, and the largest."""
    residual = base.truth - base.predicted
    size = np.abs(residual)
    shown = base.sample(base.truth, MOST_POINTS)
    by_prediction = np.argsort(base.predicted, kind="stable")
    n_ranges = min(RANGES, len(residual) // 10)  # fewer than ten rows say little about a range
    beyond_training = (base.truth < base.targets.min()) | (base.truth > base.targets.max())
    return {
        "points": {
            "actual": base.truth[shown].tolist(),
            "predicted": base.predicted[shown].tolist(),
        },
        "mean": float(residual.mean()),
        "median_size": float(np.median(size)),
        "nine_tenths_size": float(np.quantile(size, 0.9, method="higher")),
        "actual_range": _range(base.truth),
        "predicted_range": _range(base.predicted),
        "beyond_training": int(beyond_training.sum()),
        "by_prediction": [
            {"range": _range(base.predicted[rows]), "mean": float(residual[rows].mean())}
            | base.score(base.predicted[rows], base.truth[rows])
            for rows in (np.array_split(by_prediction, n_ranges) if n_ranges > 1 else [])
        ],
        "largest": [
            _example(base, int(row)) for row in np.argsort(-size, kind="stable")[:EXAMPLES]
        ],
    }


def _example(base: Baseline, row: int) -> Results:
    neighbors = base.found.rows[row, : base.k]
    return {
        "row": row,
        "file_rows": base.file_rows("test", [row]),
        "actual": float(base.truth[row]),
        "predicted": float(base.predicted[row]),
        "neighbors": neighbors.tolist(),
        "neighbor_range": _range(base.targets[neighbors]),
    }


def _range(values: np.ndarray) -> list[float]:
    return [float(values.min()), float(values.max())]
