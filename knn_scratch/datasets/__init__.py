"""Data sets by name, or from a user's own files. docs/datasets.md describes them."""

from typing import TYPE_CHECKING, Any

from knn_scratch.datasets import r_digits
from knn_scratch.datasets.catalog import NAMES
from knn_scratch.datasets.dataset import Dataset
from knn_scratch.datasets.loading import load
from knn_scratch.datasets.reading import read_queries
from knn_scratch.userdata.idx import read_idx
from knn_scratch.userdata.options import Options

if TYPE_CHECKING:
    from knn_scratch.userdata.tables.encoder import TableEncoder

__all__ = [
    "NAMES",
    "Dataset",
    "Options",
    "TableEncoder",
    "load",
    "r_digits",
    "read_idx",
    "read_queries",
]


def __getattr__(name: str) -> Any:
    """Import the encoder when it is first used, because it needs pandas, which is slow."""
    if name != "TableEncoder":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from knn_scratch.userdata.tables.encoder import TableEncoder

    return TableEncoder
