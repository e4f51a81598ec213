"""Exact neighbor search. Strategies propose rows; `shortlist.py` measures and orders them."""

from knn_scratch.core.metrics import COSINE, Metric
from knn_scratch.core.search.cosine import CosineIndex
from knn_scratch.core.search.index import Index
from knn_scratch.core.search.others import nearest_others, others_within
from knn_scratch.core.search.parallel import reporting_progress, using_threads
from knn_scratch.core.search.storage import Table, snapshot

__all__ = [
    "Index",
    "index_for",
    "nearest_others",
    "others_within",
    "reporting_progress",
    "snapshot",
    "using_threads",
]


def index_for(data: Table, metric: Metric) -> Index | CosineIndex:
    """Return an index of `data` (rows, features), which must be valid and must not change."""
    return CosineIndex(data) if metric == COSINE else Index(data, metric)
