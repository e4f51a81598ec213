"""Identical rows tie with each other, so no bound can separate them: search only one of each."""

from dataclasses import dataclass

import numpy as np

from knn_scratch.core.matches import Matches, Neighbors
from knn_scratch.core.search.frame import sample
from knn_scratch.core.search.parallel import CACHE_CELLS, chunks
from knn_scratch.core.search.storage import Table


@dataclass(frozen=True)
class Copies:
    """Groups of identical rows, numbered in order of their first row.

    Group g is `members[starts[g] : starts[g + 1]]`, in row order.
    """

    members: np.ndarray
    starts: np.ndarray

    @classmethod
    def find(cls, data: Table) -> "Copies | None":
        """Group the rows of `data`, or return None if copies are too rare to slow a search."""
        # As with birthdays, a sample the size of a square root reveals any large group.
        some = _fingerprints(sample(data, 4 * int(len(data) ** 0.5)))
        if len(np.unique(some)) == len(some):
            return None
        step = CACHE_CELLS // data.shape[1]
        fingerprints = np.concatenate(
            [_fingerprints(data[part]) for part in chunks(len(data), step)]
        )
        _, first, group = np.unique(fingerprints, return_index=True, return_inverse=True)
        original = first[group]
        for part in chunks(len(data), step):
            # Equal fingerprints are only a hint. A row that differs after all stands alone.
            differs = (data[part] != data[original[part]]).any(axis=1)
            original[part][differs] = part.start + np.flatnonzero(differs)
        members = original.argsort(kind="stable")
        starts = np.flatnonzero(np.diff(original[members], prepend=-1, append=len(data)))
        return cls(members, starts) if len(starts) <= len(data) else None

    @property
    def originals(self) -> np.ndarray:
        """The first row of each group: (groups,)."""
        return np.take(self.members, self.starts[:-1])

    def expand(self, groups: Neighbors, k: int) -> Neighbors:
        """Turn each query's `k` nearest groups (or all, if fewer) into its `k` nearest rows."""
        sizes = np.minimum(np.diff(self.starts), k)
        blocks = chunks(len(groups.rows), CACHE_CELLS // (groups.rows.shape[1] * int(sizes.max())))
        expanded = [self._expand(groups.distances[b], groups.rows[b], sizes, k) for b in blocks]
        return Neighbors(*map(np.concatenate, zip(*expanded, strict=True)))

    def _expand(
        self, distances: np.ndarray, groups: np.ndarray, sizes: np.ndarray, k: int
    ) -> Neighbors:
        counts = sizes[groups].ravel()
        source = np.arange(groups.size).repeat(counts)  # the cell of `groups` behind each row
        place = np.arange(len(source)) - (counts.cumsum() - counts)[source]
        rows = self.members[self.starts[groups.ravel()[source]] + place]
        found = Matches(source // groups.shape[1], rows, distances.ravel()[source], len(groups))
        return found.in_order(k).as_neighbors()


def _fingerprints(rows: np.ndarray) -> np.ndarray:
    """Return a 64-bit hash of each row (rows,); integers wrap around, which is what we want."""
    bits = np.ascontiguousarray(rows).view(f"u{rows.itemsize}")
    if rows.itemsize == 8:  # round floats differ only in their high bits, which products would lose
        bits = bits.view(np.uint32)
    weights = np.random.default_rng(0).integers(2**64, size=bits.shape[1], dtype=np.uint64)
    return np.asarray(np.einsum("ij,j->i", bits, weights))
