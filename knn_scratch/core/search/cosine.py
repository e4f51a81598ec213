"""Cosine distance is Euclidean distance between unit vectors, squared and halved."""

from collections.abc import Iterator

import numpy as np

from knn_scratch.core.distances import euclidean, unit_vectors
from knn_scratch.core.matches import Matches, Neighbors
from knn_scratch.core.search.index import Index
from knn_scratch.core.search.parallel import CACHE_CELLS, chunks, for_each
from knn_scratch.core.search.storage import Computed, Table


class CosineIndex:
    """An `Index` for cosine distance."""

    def __init__(self, data: Table) -> None:
        self.data = data
        self._units = Index(_unit_rows(data))

    def __reduce__(self) -> tuple[type["CosineIndex"], tuple[Table]]:
        return CosineIndex, (self.data,)

    def nearest(self, queries: Table, k: int) -> Neighbors:
        """Return the `k` nearest rows to each of `queries` (queries, features)."""
        chords, rows = self._units.nearest(_unit_rows(queries), k)
        return Neighbors(chords**2 / 2, rows)

    def within(self, queries: Table, radius: float) -> Iterator[Matches]:
        """Yield the rows within `radius` of each query, for one block of queries after another."""
        generous = (2 * radius) ** 0.5 * (1 + 1e-12) + 1e-150
        for found in self._units.within(_unit_rows(queries), generous):
            distances = found.distances**2 / 2
            yield found._replace(distances=distances).take(np.flatnonzero(distances <= radius))


def _unit_rows(data: Table) -> Table:
    n_rows, n_features = data.shape
    origin, lengths = np.zeros(n_features, np.uint8), np.empty(n_rows)

    def measure(rows: slice) -> None:
        lengths[rows] = euclidean(data[rows], origin)

    for_each(measure, list(chunks(n_rows, 8 * CACHE_CELLS // n_features)))
    shape = (n_rows, n_features + 1)
    return Computed(shape, np.dtype(float), lambda rows: unit_vectors(data[rows], lengths[rows]))
