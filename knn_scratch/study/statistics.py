"""How sure a count lets us be."""

import math
from statistics import NormalDist
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

Z = NormalDist().inv_cdf(0.975)  # 95% of a normal distribution is within Z deviations


def error_rate(errors: int, total: int) -> dict[str, Any]:
    """Return the rate with Wilson's 95% interval, which holds even when errors are few.

    >>> rate = error_rate(0, 30)
    >>> rate["rate"], rate["low"], round(rate["high"], 3)
    (0.0, 0.0, 0.114)
    """
    errors = int(errors)
    center = (errors + Z**2 / 2) / (total + Z**2)
    margin = Z * math.sqrt(errors * (total - errors) / total + Z**2 / 4) / (total + Z**2)
    low, high = center - margin if errors else 0.0, center + margin if errors < total else 1.0
    return {"errors": errors, "total": total, "rate": errors / total, "low": low, "high": high}


def paired(wrong_before: np.ndarray, wrong_after: np.ndarray) -> dict[str, Any]:
    """Compare two methods by the rows (rows,) that each got wrong: McNemar's exact test.

    If neither is better, each row on which they differ is a toss of a fair coin.

    >>> paired(np.ones(6, bool), np.zeros(6, bool))
    {'total': 6, 'before': 6, 'after': 0, 'fixed': 6, 'broken': 0, 'p': 0.03125}
    """
    fixed = int(np.sum(wrong_before & ~wrong_after))
    broken = int(np.sum(~wrong_before & wrong_after))
    tosses, ways, tail = fixed + broken, 1, 0
    for heads in range(min(fixed, broken) + 1):
        tail += ways
        ways = ways * (tosses - heads) // (heads + 1)
    return {
        "total": len(wrong_before),
        "before": int(wrong_before.sum()),
        "after": int(wrong_after.sum()),
        "fixed": fixed,
        "broken": broken,
        "p": min(1.0, 2 * tail / 2**tosses),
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
