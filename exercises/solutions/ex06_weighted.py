"""Exercise 6: a weighted vote.

Give each neighbor the weight 1 / distance, and return the label with the most weight in all.
If any neighbors are at distance 0, only those vote, once each.

    labels      a 1-D array of the neighbors' labels: whole numbers from 0, of any size
    distances   a 1-D array of their distances: floats from 0 up, nearest first

If several labels share the lead, return any one of them. Leave the arguments unchanged.

Example: for the labels [7, 1, 1] at distances [1, 4, 4], the 7 wins by 1 to 0.5.

Check your work with: knn check ex06_weighted.py
"""

import numpy as np


def weighted_label(labels, distances):
    """Return the label whose neighbors have the most weight."""
    # BEGIN SOLUTION
    exact = distances == 0
    weights = exact if exact.any() else 1 / distances
    return max(np.unique(labels), key=lambda label: weights[labels == label].sum())
    # END SOLUTION


# Hints. Read one at a time, when you are stuck.
# 1. Keep a total for each label, and add each neighbor's weight to its label's total.
# 2. Deal with distance 0 before you divide: (distances == 0).any() tells whether there is one.
# 3. Then the weights are 1 where the distance is 0, and 0 elsewhere.
