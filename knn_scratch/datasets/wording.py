"""Phrases for notes and messages."""

from collections.abc import Iterable


def listing(items: Iterable[object], most: int = 12) -> str:
    """Join the items with commas, leaving out the middle of a long list.

    >>> listing(range(100), most=4)
    '0, 1, 2, ..., 99'
    """
    texts = [str(item) for item in items]
    return ", ".join(texts if len(texts) <= most else [*texts[:3], "...", texts[-1]])


def counted(number: int, noun: str) -> str:
    """Return a phrase such as "1 row" or "1,500 rows"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
