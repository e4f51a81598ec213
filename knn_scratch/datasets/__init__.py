"""Data sets by name, or from a user's own files. docs/datasets.md describes them."""

from knn_scratch.datasets import r_digits
from knn_scratch.datasets.catalog import NAMES, load
from knn_scratch.datasets.dataset import Dataset
from knn_scratch.userdata.idx import read_idx
from knn_scratch.userdata.options import Options
from knn_scratch.userdata.readers import read_queries

__all__ = ["NAMES", "Dataset", "Options", "load", "r_digits", "read_idx", "read_queries"]
