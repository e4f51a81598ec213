"""How the report writes numbers."""

from collections import Counter
from collections.abc import Callable
from typing import Any

import numpy as np

from knn_scratch.study.lab import Results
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


def accuracy(rate: Results) -> str:
    """Write the accuracy that goes with an error rate."""
    return percent(1 - rate["rate"], rate["total"])


def accuracy_range(rate: Results) -> str:
    """Write the 95% interval of that accuracy."""
    return " to ".join(percent(1 - rate[end], rate["total"]) for end in ("high", "low"))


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
        accuracy,
        accuracy_range,
        p_value,
        k_is,
        duration,
        tally,
    )
}
