"""Turn what a user passes into clean arrays, or say exactly what is wrong with it."""

from knn_scratch.core.validation.labels import as_labels, as_row_weights, as_targets
from knn_scratch.core.validation.options import as_neighbor_count, as_radius, as_thread_count
from knn_scratch.core.validation.samples import (
    as_matrix,
    as_point,
    as_queries,
    check_same_columns,
    column_names,
)

__all__ = [
    "as_labels",
    "as_matrix",
    "as_neighbor_count",
    "as_point",
    "as_queries",
    "as_radius",
    "as_row_weights",
    "as_targets",
    "as_thread_count",
    "check_same_columns",
    "column_names",
]
