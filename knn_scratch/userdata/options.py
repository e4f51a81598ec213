"""What a user can say about their own files."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from os import PathLike

from knn_scratch.core import scaling
from knn_scratch.errors import InputError

SCALES = ("auto", "none", *scaling.METHODS)
DECIMAL_MARKS = (".", ",")
PICTURES = ("writing", "plain")

ColumnNames = str | int | Sequence[str | int]


@dataclass(frozen=True, kw_only=True)
class Options:
    """The keywords of `load`. The commands have options of the same names.

    A column is given by its name, or by its number from 1. None means: see what the file shows.
    """

    label: str | int | None = None
    ignore: ColumnNames = ()
    keep: ColumnNames = ()  # features, although they look like identifiers, free text or the label
    missing: str | Sequence[str] = ()  # more ways to write a gap, such as "unknown" or "-999"
    regression: bool | None = None  # False: the labels are classes, however many
    test: str | PathLike[str] | None = None
    queries: str | PathLike[str] | None = None  # a column that this table lacks may be the label
    skip_incomplete: bool = False  # leave out training and test rows with gaps
    trust_scale: bool = False  # accept test rows and queries however unlike the training rows
    hold_out: bool = True  # False keeps every row for training
    seed: int = 0
    scale: str | None = None
    header: bool | None = None
    sheet: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    pictures: str | None = None

    def __post_init__(self) -> None:
        for name, allowed in {
            "scale": SCALES,
            "decimal": DECIMAL_MARKS,
            "pictures": PICTURES,
        }.items():
            if getattr(self, name) not in (None, *allowed):
                raise InputError(f"{name} is {getattr(self, name)!r}; use one of {allowed}.")

    def for_other_files(self) -> "Options":
        """Drop `sheet` and `header`, which describe the training file alone."""
        return replace(self, sheet=None, header=None if self.header else self.header)

    def refuse(self, names: Sequence[str], source: object) -> None:
        """Object to any of these options, which would have no effect on `source`."""
        for name in names:
            if getattr(self, name) not in (None, ()):
                raise InputError(f"`{name}` does not apply to {source}; leave it out.")
