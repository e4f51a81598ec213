"""Exact neighbor search.

Measuring every training row is slow, and nearly all of them are far from the query. So the
search first computes a cheap *lower bound* on each distance: a number that is never too large.

The *radius* is the distance of the k-th best row so far, and the *limit* is that radius in the
bound's own units. A row whose bound is above the limit cannot be a neighbor. The other rows are
*candidates*, and only they are measured. Bounds are computed a *tile* at a time: a table with
some rows and some queries.

Read the files in this order:

    shortlist.py   measures the candidates, keeps the best, and proves that none was missed
    bounds/        the lower bounds
    scan.py        the simplest strategy: compute a bound for every row
    tree.py        a strategy for few features: a k-d tree, which skips whole boxes of rows
    cells.py       groups similar rows by k-means, and tells which groups are too far away
    clustered.py   a strategy for more features, which skips those groups
    planner.py     picks the bound and the strategy that should be fastest
    small.py       a shortcut for jobs that are too small to be worth planning
    index.py       the entry point: cuts the queries into batches and runs them on all cores

Every strategy gives the same answer, because only the shortlist measures and orders rows.

The other files are helpers. `survey.py` looks at the data for the planner, `partition.py` splits
rows into a tree's leaves, `tiles.py` finds the low values in a tile, `repeats.py` groups identical
rows, `leave_one_out.py` searches the training rows with themselves, and `precomputed.py` takes
distances from the user.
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
