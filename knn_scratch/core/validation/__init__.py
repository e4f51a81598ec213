"""Turn what a user passes into clean arrays, or say exactly what is wrong with it."""

from knn_scratch.core.validation.labels import (
    as_label_columns,
    as_labels,
    as_row_weights,
    as_targets,
    check_classes,
)
from knn_scratch.core.validation.options import (
    as_feature_values,
    as_invertible,
    as_neighbor_count,
    as_radius,
    as_thread_count,
)
from knn_scratch.core.validation.samples import (
    as_matrix,
    as_point,
    as_queries,
    as_rows,
    check_distances,
    check_places,
    check_same_columns,
    check_same_width,
    check_width,
    column_names,
)

__all__ = [
    "as_feature_values",
    "as_invertible",
    "as_label_columns",
    "as_labels",
    "as_matrix",
    "as_neighbor_count",
    "as_point",
    "as_queries",
    "as_radius",
    "as_row_weights",
    "as_rows",
    "as_targets",
    "as_thread_count",
    "check_classes",
    "check_distances",
    "check_places",
    "check_same_columns",
    "check_same_width",
    "check_width",
    "column_names",
]
