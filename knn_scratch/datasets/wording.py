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
    """Put a number before a noun that has a regular plural.

    >>> counted(0, "row"), counted(1, "row"), counted(2000, "row")
    ('no rows', '1 row', '2,000 rows')
    """
    return f"{f'{number:,}' if number else 'no'} {noun}{'' if number == 1 else 's'}"
