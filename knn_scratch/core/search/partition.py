"""Halve the points again and again, so that near points end up in the same leaf."""

import numpy as np

from knn_scratch.core.parallel import CACHE_CELLS, core_count, for_each


def order_by_group(group: np.ndarray, n_groups: int) -> np.ndarray:
    """Return the positions of `group` (any shape, flattened), in order of their group numbers."""
    # numpy sorts numbers of 8 or 16 bits many times faster, by counting.
    return group.astype(np.min_scalar_type(n_groups)).argsort(axis=None, kind="stable")


class Partition:
    """A balanced binary tree, built a whole level at a time.

    Node 1 is the root, and node i has the children 2i and 2i + 1. A point whose coordinate
    `axis[i]` is below `threshold[i]` goes to the first child, and one above it to the second.

    `leaves` (leaves, leaf size) holds the points' numbers. To make all leaves equally full, some
    points are repeated as padding. Padding is numbered from `len(points)` on, and `original`
    gives the point behind each number.
    """

    def __init__(self, points: np.ndarray, leaf_size: int) -> None:
        """Split `points` (points, axes) until no leaf has more than `leaf_size`, 2 or more."""
        n_points = len(points)
        self.depth = (-(-n_points // leaf_size) - 1).bit_length()
        n_padding = -n_points % 2**self.depth
        repeated = np.arange(n_padding) * n_points // max(n_padding, 1)
        self.original = np.concatenate([np.arange(n_points), repeated])
        self.axis = np.zeros(2**self.depth, np.intp)
        self.threshold = np.zeros(2**self.depth, points.dtype)
        self._columns = np.empty((points.shape[1], len(self.original)), points.dtype)
        self._columns[:, :n_points], self._columns[:, n_points:] = points.T, points[repeated].T

        # Split the top levels first. Below them, each branch is split on its own: it then stays
        # in the cache, and the branches can share the cores.
        order = np.arange(len(self.original))
        n_branches = max(core_count() * (n_points > 20_000), n_points // CACHE_CELLS, 1)
        top = min(self.depth, (n_branches - 1).bit_length())
        self._split(order, node=1, levels=top)
        branches = order.reshape(2**top, -1)
        for_each(
            lambda one: self._split(branches[one.start], 2**top + one.start, self.depth - top),
            [slice(branch, branch + 1) for branch in range(2**top)],
        )
        self.leaves = order.reshape(2**self.depth, -1)
        del self._columns

    def _split(self, order: np.ndarray, node: int, levels: int) -> None:
        """Split `node` some `levels` deep, by rearranging its points' numbers in `order`."""
        for level in range(levels):
            nodes = slice(node << level, (node + 1) << level)
            members = order.reshape(2**level, -1)
            size = members.shape[1]
            # Split along the axis on which a few members lie farthest apart.
            stride = max(min(size // 6, 8), size // 64, 1)
            some = self._columns.take(members[:, ::stride].T, axis=1)  # (axes, few, nodes)
            spread = np.abs(some - some.mean(axis=1, keepdims=True)).sum(axis=1)
            self.axis[nodes] = spread.argmax(axis=0)
            keys = self._columns.take(members + self.axis[nodes, None] * len(self.original))
            halves = keys.argpartition(size // 2)
            halves += np.arange(0, len(order), size)[:, None]
            self.threshold[nodes] = keys.take(halves[:, size // 2])
            order[:] = order.take(halves.ravel())
