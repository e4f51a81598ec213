"""The simplest strategy: measure everything. It suits small problems, and any metric."""

import numpy as np

from knn_scratch.core.search.parallel import CACHE_CELLS, chunks
from knn_scratch.core.search.shortlist import Shortlist


class Exhaustive:
    """Propose every row to every query."""

    def __init__(self, n_rows: int, n_features: int) -> None:
        self.batch_size = max(1, 2 * CACHE_CELLS // (min(n_rows, 256) * n_features))

    def propose(self, shortlist: Shortlist) -> None:
        """Offer the rows a block at a time."""
        everyone = np.arange(len(shortlist.queries))
        # At least k rows a block, or sorting the shortlist would cost more than measuring.
        size = max(4 * CACHE_CELLS // shortlist.queries.size, shortlist.k or 1)
        for block in chunks(len(shortlist.data), size):
            rows = np.arange(block.start, block.stop)
            shortlist.offer_blocks(everyone, rows[None], shortlist.data[block][None])
