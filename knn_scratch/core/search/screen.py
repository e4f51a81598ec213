"""Rule rows out with a matrix product, the fastest thing that numpy can do.

A screen works in three steps:
1. Guess k good rows. The farthest of them gives a radius that contains the answer.
2. Sweep over the rows, keeping the pairs whose lower bound is within that radius.
3. Measure the most promising pairs. The radius shrinks, which rules out most of the rest.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from knn_scratch.core.search import bounds
from knn_scratch.core.search.embedding import Embedding
from knn_scratch.core.search.frame import Frame, sample_rows
from knn_scratch.core.search.parallel import CACHE_CELLS, chunks, stop_if_cancelled
from knn_scratch.core.search.shortlist import Shortlist
from knn_scratch.core.search.storage import Table

TILE_CELLS = 8 * CACHE_CELLS
MOST_PAIRS = 2**18  # held at once by one thread


class Pairs(NamedTuple):
    """Candidates, each with a lower bound on its squared distance. All shapes are (pairs,)."""

    query_index: np.ndarray
    rows: np.ndarray
    bound: np.ndarray

    def where(self, keep: np.ndarray) -> "Pairs":
        """Return the pairs marked in `keep`."""
        (kept,) = keep.nonzero()
        return Pairs(self.query_index[kept], self.rows[kept], self.bound[kept])


class Screen:
    """What the screens share. `points` are the training rows as `embedding` maps them."""

    def __init__(self, points: Table, frame: Frame, embedding: Embedding) -> None:
        self.points, self.frame, self.embedding = points, frame, embedding

    def _limit(self, shortlist: Shortlist) -> np.ndarray:
        """Return the highest bound that each query's neighbors can have: (queries,)."""
        with np.errstate(over="ignore"):
            return self.frame.limit(self.embedding.reach(shortlist.radius))

    def _offer_guesses(self, shortlist: Shortlist, guesses: np.ndarray) -> None:
        """Offer `guesses` (queries, any number), other than those that only fill up a leaf."""
        real = guesses < len(self.points)
        shortlist.offer(real.nonzero()[0], guesses[real])

    def _settle(
        self,
        shortlist: Shortlist,
        found: Iterable[Pairs],
        recheck: Callable[[Pairs], Pairs] = lambda pairs: pairs,
    ) -> None:
        """Offer each query its lowest bounds, then whatever the smaller radius still admits.

        `recheck` may raise the bounds of that remainder, to spare measuring them. A radius
        search goes without: most of its pairs are matches, which must be measured anyway.
        """
        for pairs in _bundled(found):
            if shortlist.k:
                first = _lowest(pairs, shortlist.k + 10, len(shortlist.queries))
                shortlist.offer(*pairs.where(first)[:2])
                pairs = pairs.where(
                    ~first & (pairs.bound <= self._limit(shortlist)[pairs.query_index])
                )
                pairs = recheck(pairs)
            shortlist.offer(
                *pairs.where(pairs.bound <= self._limit(shortlist)[pairs.query_index])[:2]
            )


class FullScreen(Screen):
    """Screen on all features. It needs no preparation, and no structure in the data."""

    batch_size = 1024

    def propose(self, shortlist: Shortlist) -> None:
        """Guess from a sample, then sweep, lifting each tile of rows on the way."""
        probes = bounds.as_probes(bounds.lift(self.embedding.points(shortlist.queries), self.frame))
        if shortlist.k:
            self._offer_guesses(shortlist, self._guess(probes, shortlist.k))
        self._settle(shortlist, self._sweep(shortlist, probes))

    def _guess(self, probes: np.ndarray, k: int) -> np.ndarray:
        # Guessing from m rows leaves about k * n / m pairs; a square root balances the two costs.
        pilot = sample_rows(len(self.points), int(3 * (k * len(self.points)) ** 0.5))
        lifted = bounds.lift(self.points[pilot], self.frame)
        parts = chunks(len(probes), TILE_CELLS // len(pilot))
        return np.concatenate([pilot[lowest_columns(probes[part] @ lifted.T, k)] for part in parts])

    def _sweep(self, shortlist: Shortlist, probes: np.ndarray) -> Iterator[Pairs]:
        for rows in chunks(len(self.points), 2 * TILE_CELLS // sum(probes.shape)):
            tile = bounds.lift(self.points[rows], self.frame) @ probes.T
            place, query_index, bound = hits(tile, self._limit(shortlist))
            yield Pairs(query_index, place + rows.start, bound)


def lowest_columns(values: np.ndarray, count: int) -> np.ndarray:
    """Return where each row of `values` has its `count` lowest, in any order: (rows, count)."""
    columns = np.empty((len(values), count), np.intp)
    for part in chunks(len(values), CACHE_CELLS // values.shape[1]):
        columns[part] = np.ascontiguousarray(values[part]).argpartition(count - 1)[:, :count]
    return columns


def hits(tile: np.ndarray, limit: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the row, column and value of each cell of `tile` within its column's `limit`."""
    (cells,) = (tile <= limit).ravel().nonzero()  # far faster in one dimension than in two
    return *np.divmod(cells, len(limit)), tile.take(cells)


def _bundled(found: Iterable[Pairs]) -> Iterator[Pairs]:
    """Join small lots of pairs into large ones, but never hold too many."""
    lots, held = [], 0
    for lot in found:
        stop_if_cancelled()
        lots.append(lot)
        held += len(lot.rows)
        if held > MOST_PAIRS:
            yield Pairs(*map(np.concatenate, zip(*lots, strict=True)))
            lots, held = [], 0
    if held:
        yield Pairs(*map(np.concatenate, zip(*lots, strict=True)))


def _lowest(pairs: Pairs, count: int, n_queries: int) -> np.ndarray:
    """Mark about `count` pairs per query, those with the lowest bounds."""
    # A positive float's bits sort as it does, so one integer sorts by query and then by bound.
    keys = pairs.query_index.astype(np.int64) << 32 | pairs.bound.clip(0).astype(np.float32).view(
        np.uint32
    )
    counts = np.bincount(pairs.query_index, minlength=n_queries)
    last = np.sort(keys)[counts.cumsum() - counts + np.minimum(counts, count) - 1]
    return np.asarray(keys <= last[pairs.query_index])
