"""Exercise 3: the vote.

Return the label that occurs most often.

    labels   a 1-D array of the neighbors' labels, 1 or more, nearest first

Labels may be whole numbers of any size, or words. If several labels share the lead, return
any one of them. Leave the argument unchanged.

Example: among [7, 1, 1] the winner is 1.

Check your work with: knn check ex03_vote.py
"""

import numpy as np


def majority_label(labels):
    """Return the most frequent of `labels`."""
    # BEGIN SOLUTION
    candidates, votes = np.unique(labels, return_counts=True)
    return candidates[votes.argmax()]
    # END SOLUTION


# Hints. Read one at a time, when you are stuck.
# 1. A label is a name. Its size means nothing; only how often it occurs does.
# 2. Count with a dictionary, collections.Counter, or np.unique(labels, return_counts=True).
# 3. argmax gives the position of the largest count. Which label is at that position?
