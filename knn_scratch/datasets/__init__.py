"""Data sets by name or from a folder. docs/datasets.md describes them."""

from knn_scratch.datasets import r_digits
from knn_scratch.datasets.catalog import NAMES, load
from knn_scratch.datasets.dataset import Dataset
from knn_scratch.datasets.idx import read_idx

__all__ = ["NAMES", "Dataset", "load", "r_digits", "read_idx"]
