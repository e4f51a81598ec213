"""Exact neighbor search. Strategies propose rows; `shortlist.py` measures and orders them."""

from knn_scratch.search.index import Index
from knn_scratch.search.parallel import reporting_progress
from knn_scratch.search.shortlist import Neighbors
from knn_scratch.search.storage import snapshot

__all__ = ["Index", "Neighbors", "reporting_progress", "snapshot"]
