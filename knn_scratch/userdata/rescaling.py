"""Decide whether to scale a user's features, and say what was done."""

from collections.abc import Sequence

import numpy as np

from knn_scratch.core import scaling

# Ratios of standard deviations. A Euclidean distance squares them, so 2 already means 4 to 1.
WORTH_SCALING, WORTH_A_WARNING = 2, 5


def fit_scaler(
    data: np.ndarray, method: str, names: Sequence[str]
) -> tuple[scaling.Scaler | None, tuple[str, ...]]:
    """Fit on `data` (rows, features). "auto" standardizes if one feature swamps others."""
    reason = swamping(data, names, WORTH_SCALING) if method == "auto" else ""
    if method == "none" or (method == "auto" and not reason):
        return None, ()
    note = f"Applied {'standard' if reason else method} scaling, fitted on the training rows"
    if reason:
        return scaling.Scaler.fit(data), (f"{reason} {note} (`scale='none'` turns it off).",)
    return scaling.Scaler.fit(data, method), (f"{note}.",)


def swamping(data: np.ndarray, names: Sequence[str], least_ratio: float) -> str:
    """Return a sentence about the feature of `data` that swamps others, or "" if none does."""
    found = scaling.spread_ratio(data)
    if found is None or found[2] <= least_ratio:
        return ""
    wide, narrow, ratio = found
    return (
        f"{names[wide]!r} varies {ratio:,.{int(ratio < 10)}f} times as much as {names[narrow]!r}, "
        "and would swamp it."
    )
