"""Exercise 16: a query in a k-d tree.

Find the point nearest to x without measuring every point. Return the pair (row, measured):
the row number of that point, and a list of the rows whose distance to x you measured.

    tree   a node, which is a dictionary with these keys:
               "row", "point"    a row's number, and its features as a list
               "axis"            the feature on which the node splits
               "left", "right"   the nodes for the smaller and the larger values, or None
    x      a 1-D array: one more point

At each node, measure its point. Then search the side on which x lies. Search the other side only
if the gap from x to the split, along the node's axis, is less than the best distance so far.
There are no ties. Leave the arguments unchanged.

Example: the root is row 0 at [5, 0] and splits on axis 0. Row 1 at [1, 0] is on its left, and
row 2 at [9, 0] on its right. For x = [2, 0] the answer is (1, [0, 1]): the gap to the split is 3,
and row 1 is only 1 away.

Check your work with: knn check ex16_kd_tree.py
"""

import numpy as np


def search_tree(tree, x):
    """Return the row nearest to `x`, and the rows that were measured on the way."""
    # BEGIN SOLUTION
    distances = {}

    def visit(node):
        if node is None:
            return
        distances[node["row"]] = np.linalg.norm(x - node["point"])
        gap = x[node["axis"]] - node["point"][node["axis"]]
        near, far = ("left", "right") if gap < 0 else ("right", "left")
        visit(node[near])
        if abs(gap) < min(distances.values()):
            visit(node[far])

    visit(tree)
    return min(distances, key=distances.get), list(distances)
    # END SOLUTION


# Hints. Read one at a time, when you are stuck.
# 1. Write a helper that visits one node, and calls itself for the children. For None it does
#    nothing.
# 2. Keep the distances in a dictionary by row number, which the helper adds to.
# 3. Decide about the far side after the near side is done: the best distance may have shrunk.
