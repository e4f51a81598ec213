"""Exact neighbor search. Read the files in this order.

Measuring every training row is slow, and nearly all of them are far from the query. So the
search first computes a cheap *lower bound* on each distance: a number that is never too large.
If a row's lower bound is already beyond the k-th neighbor, the row cannot be a neighbor.
The rows that are left are *candidates*, and only they are measured.

    bounds/        the lower bounds. They are computed a *tile* at a time: some rows x some queries
    scan.py        the simplest strategy: compute a bound for every row
    shortlist.py   measures the candidates, keeps the best, and proves that none was missed
    tree.py        a strategy for few features: skip whole boxes of rows
    projected.py   a strategy for many features: skip groups of rows by their principal axes
    planner.py     picks the bound and the strategy that should be fastest
    index.py       the entry point: cuts the queries into batches and runs them on all cores

Every strategy gives the same answer, because only the shortlist measures and orders rows.
"""

from knn_scratch.core.parallel import reporting_progress, using_threads
from knn_scratch.core.search.index import Index, index_for
from knn_scratch.core.search.leave_one_out import nearest_others, others_within
from knn_scratch.core.storage import snapshot

__all__ = [
    "Index",
    "index_for",
    "nearest_others",
    "others_within",
    "reporting_progress",
    "snapshot",
    "using_threads",
]
