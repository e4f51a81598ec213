"""How the report writes numbers."""

from collections import Counter
from collections.abc import Callable
from pathlib import PureWindowsPath
from typing import Any

import numpy as np

from knn_scratch.study.baseline import Results
from knn_scratch.userdata.wording import counted


def number(value: float, digits: int = 3) -> str:
    """Write a count in full, and a measurement to so many significant digits.

    >>> number(60000), number(1536.2), number(0.012345), number(2.5e-9)
    ('60,000', '1,536', '0.0123', '2.5e-09')
    """
    whole = isinstance(value, int) or 10**digits - 0.5 <= abs(value) < 1e9
    return f"{value:,.0f}" if whole else f"{value:.{digits}g}"


def times(count: int) -> str:
    """Say how often."""
    return {0: "never", 1: "once", 2: "twice"}.get(count, f"{count:,} times")


def percent(share: float, total: int = 10_000) -> str:
    """Write a share of `total` rows, with no more decimals than so many rows can support.

    >>> percent(0.0295), percent(1 / 3, total=30)
    ('2.95%', '33%')
    """
    return f"{share:.{np.searchsorted([100, 1000], total)}%}"


def share(part: float) -> str:
    """Write a share that is no count of rows, without rounding it up to the whole.

    >>> share(0.75), share(0.9999)
    ('75%', 'over 99%')
    """
    return "over 99%" if 0.99 < part < 1 else f"{part:.0%}"


def score(scored: Results) -> str:
    """Write the RMSE, or the accuracy that goes with an error rate."""
    if "rmse" in scored:
        return number(scored["rmse"])
    return percent(1 - scored["rate"], scored["total"])


def score_range(scored: Results) -> str:
    """Write the 95% interval of that score."""
    if "rmse" in scored:
        return f"{number(scored['low'])} to {number(scored['high'])}"
    return " to ".join(percent(1 - scored[end], scored["total"]) for end in ("high", "low"))


def outcome(test: Results, n_tests: int = 1) -> str:
    """Say how a paired test came out. Each of several tests needs a smaller p (Bonferroni)."""
    if test["p"] >= 0.05:
        return "not clearly better or worse"
    direction = "better" if test["after"] < test["before"] else "worse"
    return direction if test["p"] < 0.05 / n_tests else f"perhaps {direction}"


def clearly(columns: list[Results], change: str, direction: str) -> list[Results]:
    """Return the columns for which that `change` makes the score clearly "better" or "worse"."""
    return [each for each in columns if outcome(each[change], len(columns)) == direction]


def without_folders(name: str) -> str:
    r"""Shorten a path from any system to its last part, for a title.

    >>> without_folders(r"C:\Users\ada\iris.csv"), without_folders("photos/digits/")
    ('iris.csv', 'digits')
    """
    return PureWindowsPath(name).name or name


def first_upper(text: str) -> str:
    """Start with a capital letter and, unlike Jinja's `capitalize`, leave the rest alone."""
    return text[:1].upper() + text[1:]


def p_value(p: float) -> str:
    """Write "p = 0.25", or "p < 0.001"."""
    return _unbroken("p < 0.001" if p < 0.001 else f"p = {p:.2g}")


def k_is(k: int) -> str:
    """Write "k = 3"."""
    return _unbroken(f"k = {k}")


def duration(seconds: float) -> str:
    """Write a time in the unit that suits it.

    >>> duration(0.0421), duration(2410.0)
    ('42 ms', '40 minutes')
    """
    units = [(7200, 3600, "hours"), (120, 60, "minutes"), (1, 1, "s"), (1e-3, 1e-3, "ms")]
    size, unit = next(((s, u) for least, s, u in units if seconds >= least), (1e-6, "µs"))
    return f"{number(seconds / size, 2)} {unit}"


def tally(labels: list[Any]) -> list[tuple[Any, int]]:
    """Count each label, most common first."""
    return Counter(labels).most_common()


def _unbroken(text: str) -> str:
    return text.replace(" ", "\N{NO-BREAK SPACE}")


FILTERS: dict[str, Callable[..., Any]] = {
    each.__name__: each
    for each in (
        number,
        counted,
        times,
        percent,
        share,
        score,
        score_range,
        outcome,
        clearly,
        without_folders,
        first_upper,
        p_value,
        k_is,
        duration,
        tally,
    )
}
