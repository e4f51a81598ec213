"""Phrases for notes and messages."""

from collections.abc import Iterable

import numpy as np


def listing(items: Iterable[object], most: int = 12) -> str:
    """Join the items with commas, leaving out the middle of a long list.

    >>> listing(range(100), most=4)
    '0, 1, 2, ..., 99'
    """
    texts = [str(item) for item in items]
    return ", ".join(texts if len(texts) <= most else [*texts[:3], "...", texts[-1]])


def option(name: str, value: object) -> str:
    """Write an option as Python takes it. A command shows it in its own spelling.

    >>> print(option("ignore", "age,home town"))
    `ignore='age,home town'`
    """
    return f"`{name}={value!r}`"


def figure(value: float) -> str:
    """Write a number with four digits or more, and no exponent.

    >>> figure(28723.4), figure(0.00001234567), figure(2)
    ('28,723', '0.00001235', '2')
    """
    if abs(value) >= 1000:
        return f"{value:,.0f}"
    return np.format_float_positional(value, precision=4, fractional=False, trim="-")


def counted(number: int, noun: str) -> str:
    """Put a number before a noun that has a regular plural.

    >>> counted(0, "row"), counted(1, "row"), counted(2000, "row")
    ('no rows', '1 row', '2,000 rows')
    """
    return f"{f'{number:,}' if number else 'no'} {noun}{'' if number == 1 else 's'}"
