"""The simplest strategy: measure everything. It is the fastest on small problems."""

from knn_scratch.search.parallel import CACHE_CELLS, chunks
from knn_scratch.search.shortlist import Shortlist


class Exhaustive:
    """Propose every row to every query."""

    def __init__(self, n_features: int) -> None:
        self.batch_size = max(1, min(1024, CACHE_CELLS // 16 // n_features))

    def propose(self, shortlist: Shortlist) -> None:
        """Offer the rows a block at a time."""
        # At least k rows a block, or sorting the shortlist would cost more than measuring.
        block = max(4 * CACHE_CELLS // shortlist.queries.size, shortlist.k)
        for rows in chunks(len(shortlist.data), block):
            shortlist.offer_to_all(rows)
