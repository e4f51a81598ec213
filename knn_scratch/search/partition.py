"""A k-d tree: halve the points again and again, so that near points share a leaf."""

import numpy as np


class Partition:
    """A balanced tree, built a whole level at a time.

    `leaves` (leaves, leaf size) holds the points' numbers. The last leaf is filled up
    with numbers past the last point.
    """

    def __init__(self, points: np.ndarray, leaf_size: int) -> None:
        """Split `points` (points, features) until no leaf has more than `leaf_size`."""
        depth = (-(-len(points) // leaf_size) - 1).bit_length()
        leaf_size = -(-len(points) // 2**depth)

        # Points at infinity make all nodes of a level the same size; they end up last.
        columns = np.full((points.shape[1], leaf_size * 2**depth), np.inf, points.dtype)
        columns[:, : len(points)] = points.T
        order = np.arange(columns.shape[1])
        for level in range(depth):
            members = order.reshape(2**level, -1)
            half = members.shape[1] // 2
            some = members[:, :: max(1, half // 32)].clip(max=len(points) - 1)
            widest = points[some].var(axis=1).argmax(axis=1)
            split = columns[widest[:, None], members].argpartition(half)
            order = np.take_along_axis(members, split, axis=1).ravel()
        self.leaves = order.reshape(-1, leaf_size)[: -(-len(points) // leaf_size)]
