"""Halve the points again and again, so that near points share a leaf: a k-d tree's skeleton."""

import numpy as np


class Partition:
    """A balanced tree, built a whole level at a time.

    Node 1 is the root, and node i has the children 2i and 2i + 1. It sends points whose
    coordinate `axis[i]` is below `threshold[i]` to the first, and those above to the second.

    `leaves` (leaves, leaf size) holds the points' numbers. So that all leaves are equally full,
    a few points get a twin, numbered past the last point; `original` undoes that numbering.
    """

    def __init__(self, points: np.ndarray, leaf_size: int) -> None:
        """Split `points` (points, features) until no leaf has more than `leaf_size`, 2 or more."""
        n_points = len(points)
        self.depth = (-(-n_points // leaf_size) - 1).bit_length()
        n_twins = -n_points % 2**self.depth
        twins = np.arange(n_twins) * n_points // max(n_twins, 1)
        self.original = np.concatenate([np.arange(n_points), twins])
        self.axis = np.zeros(2**self.depth, np.intp)
        self.threshold = np.zeros(2**self.depth, points.dtype)

        columns = np.concatenate([points.T, points[twins].T], axis=1).copy(order="C")
        order = np.arange(columns.shape[1])
        for level in range(self.depth):
            nodes = slice(2**level, 2 ** (level + 1))
            members = order.reshape(2**level, -1)
            size = members.shape[1]
            # Split along the axis on which a few members lie farthest apart.
            some = columns.take(members[:, :: max(min(size // 6, 8), size // 64, 1)].T, axis=1)
            spread = np.abs(some - some.mean(axis=1, keepdims=True)).sum(axis=1)
            self.axis[nodes] = spread.argmax(axis=0)
            keys = columns.take(members + self.axis[nodes, None] * len(order))
            split = keys.argpartition(size // 2) + np.arange(0, len(order), size)[:, None]
            self.threshold[nodes] = keys.take(split[:, size // 2])
            order = order.take(split.ravel())
        self.leaves = order.reshape(2**self.depth, -1)
