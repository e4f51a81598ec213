"""Identical rows tie with each other, so no bound can tell them apart. Search only one of each."""

from typing import NamedTuple

import numpy as np

from knn_scratch.core import copies, storage
from knn_scratch.core.matches import Matches, Neighbors
from knn_scratch.core.parallel import CACHE_CELLS, chunks
from knn_scratch.core.storage import Rows


class Repeats(NamedTuple):
    """Groups of identical rows, numbered in the order of their first rows."""

    first_rows: np.ndarray  # (groups,)
    group: np.ndarray  # (rows,): the group of each row

    @classmethod
    def find(cls, data: Rows) -> "Repeats | None":
        """Group the rows of `data`, or return None if there are too few repeats to save time."""
        # If repeats are common, a sample of a few times sqrt(rows) will contain some.
        some = np.sort(copies.hash_rows(storage.subset(data, _spread_out(len(data)))))
        if np.count_nonzero(some[1:] == some[:-1]) < 3:
            return None
        first = copies.first_copy(data)
        is_first = first == np.arange(len(data))
        return (
            None if is_first.all() else cls(is_first.nonzero()[0], (is_first.cumsum() - 1)[first])
        )


class RepeatedRows:
    """Turns the nearest groups of training rows into the nearest rows."""

    def __init__(self, repeats: Repeats) -> None:
        self.sizes = np.bincount(repeats.group)
        self.starts = self.sizes.cumsum() - self.sizes
        # The rows, group after group, and in row order within each.
        self.members = np.sort(repeats.group << 32 | np.arange(len(repeats.group))) & (2**32 - 1)

    def expand(self, groups: Neighbors, k: int) -> Neighbors:
        """Turn each query's `k` nearest groups (or all, if fewer) into its `k` nearest rows."""
        n_queries = len(groups.rows)
        found = Neighbors(np.empty((n_queries, k)), np.empty((n_queries, k), np.intp))
        for part in chunks(n_queries, CACHE_CELLS // k):
            distances, group = groups.distances[part], groups.rows[part]
            # Groups that are strictly nearer leave fewer places for a group's own rows.
            sizes = self.sizes[group]
            earlier = sizes.cumsum(axis=1) - sizes
            earlier[:, 1:][distances[:, 1:] == distances[:, :-1]] = 0
            places = k - np.maximum.accumulate(earlier, axis=1)
            counts = np.minimum(sizes, places).clip(0).ravel()

            cell = np.arange(group.size).repeat(counts)  # the cell of `group` behind each row
            first_place = self.starts[group.ravel()] - (counts.cumsum() - counts)
            rows = self.members[first_place[cell] + np.arange(len(cell))]
            matches = Matches(cell // group.shape[1], rows, distances.ravel()[cell], len(group))
            found.distances[part], found.rows[part] = matches.in_order(k).as_neighbors()
        return found


def _spread_out(n_rows: int) -> np.ndarray:
    return storage.sample_rows(n_rows, 4 * int(n_rows**0.5))
