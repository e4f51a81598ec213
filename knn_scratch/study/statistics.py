"""Scores with their 95% intervals, tests of whether two methods differ, and fits of growth.

scipy.stats takes most of a second to import, so it is imported where it is used. `knn evaluate`
needs only `error_rate`, which is written out for that reason.

Copies of a row are right or wrong together, so they count as one row of evidence. Where a function
takes `copies`, that is how many times the typical row occurs.
"""

import math
from statistics import NormalDist
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from knn_scratch.study.regression import Fit

Z = NormalDist().inv_cdf(0.975)  # 95% of a normal distribution is within Z deviations


def error_rate(errors: int, total: int, copies: float = 1) -> dict[str, Any]:
    """Return the rate with Wilson's 95% interval, which holds even when errors are few.

    >>> rate = error_rate(0, 30)
    >>> rate["rate"], rate["low"], round(rate["high"], 3)
    (0.0, 0.0, 0.114)
    """
    errors, z = int(errors), Z * math.sqrt(copies)
    center = (errors + z**2 / 2) / (total + z**2)
    margin = z * math.sqrt(errors * (total - errors) / total + z**2 / 4) / (total + z**2)
    low, high = center - margin if errors else 0.0, center + margin if errors < total else 1.0
    return {"errors": errors, "total": total, "rate": errors / total, "low": low, "high": high}


def error_size(predicted: np.ndarray, actual: np.ndarray, copies: float = 1) -> dict[str, Any]:
    """Score `predicted` quantities (rows,). `low` and `high` are a 95% interval for the RMSE.

    That is the root of the usual interval for a mean, here the mean of the squared errors.
    """
    from scipy import special

    fit, squares = Fit(actual, predicted), (predicted - actual) ** 2
    margin, n = 0.0, max(2, fit.total / copies)
    if fit.total > 1:
        margin = special.stdtrit(n - 1, 0.975) * squares.std(ddof=1) / math.sqrt(n)
    return {
        "total": fit.total,
        "rmse": fit.rmse,
        "low": math.sqrt(max(0, squares.mean() - margin)),
        "high": math.sqrt(squares.mean() + margin),
        "mae": fit.mae,
        "r2": fit.r2,
    }


def paired(wrong_before: np.ndarray, wrong_after: np.ndarray, copies: float = 1) -> dict[str, Any]:
    """Compare two methods by the rows (rows,) that each got wrong: McNemar's exact test.

    If neither is better, each row on which they differ is a toss of a fair coin.

    >>> paired(np.ones(6, bool), np.zeros(6, bool))
    {'total': 6, 'before': 6, 'after': 0, 'fixed': 6, 'broken': 0, 'p': 0.03125}
    """
    from scipy import special

    fixed = int(np.sum(wrong_before & ~wrong_after))
    broken = int(np.sum(~wrong_before & wrong_after))
    heads, tails = round(fixed / copies), round(broken / copies)
    p = 1.0
    if heads + tails:  # betainc gives the chance that one side wins at least this often
        p = min(1.0, 2 * float(special.betainc(max(heads, tails), min(heads, tails) + 1, 0.5)))
    return {
        "total": len(wrong_before),
        "before": int(wrong_before.sum()),
        "after": int(wrong_after.sum()),
        "fixed": fixed,
        "broken": broken,
        "p": p,
    }


def paired_residuals(before: np.ndarray, after: np.ndarray, copies: float = 1) -> dict[str, Any]:
    """Compare two regressions by their residuals (rows,): a paired t-test of the squares.

    In the result, `before` and `after` are RMSEs. `fixed` counts the rows that came closer.
    """
    from scipy import special

    gains = before**2 - after**2
    # The same neighbors in another order give a mean that differs only by rounding.
    gains[np.isclose(before, after, rtol=1e-9, atol=1e-9 * np.abs(before).max())] = 0
    p, n = 1.0, max(2, len(gains) / copies)
    if np.ptp(gains) > 0:  # without any spread among the gains, the test is undefined
        t = gains.mean() / gains.std(ddof=1) * math.sqrt(n)
        p = float(2 * special.stdtr(n - 1, -abs(t)))
    return {
        "total": len(gains),
        "before": math.sqrt(np.mean(before**2)),
        "after": math.sqrt(np.mean(after**2)),
        "fixed": int(np.sum(gains > 0)),
        "broken": int(np.sum(gains < 0)),
        "p": p,
    }


def growth(sizes: ArrayLike, costs: ArrayLike) -> dict[str, float]:
    """Fit cost = c * size**exponent, and for contrast cost = c * base**size.

    Each `misfit` is the largest factor by which that law misses a measurement.

    >>> fit = growth([1, 2, 4, 8], [3, 12, 48, 192])
    >>> [round(fit[key], 1) for key in ("exponent", "power_misfit", "exponential_misfit")]
    [2.0, 1.0, 1.7]
    """
    x, y = np.asarray(sizes, float), np.log(costs)
    power, exponential = np.polyfit(np.log(x), y, 1), np.polyfit(x, y, 1)
    return {
        "exponent": float(power[0]),
        "power_misfit": math.exp(np.abs(np.polyval(power, np.log(x)) - y).max()),
        "exponential_misfit": math.exp(np.abs(np.polyval(exponential, x) - y).max()),
    }
