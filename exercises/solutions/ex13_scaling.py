"""Exercise 13: scaling without a leak.

Standardize each column: subtract its mean, and divide by its standard deviation (np.std).
Learn both numbers from the training rows alone, and use them for the queries too.
Return the pair (scaled_training_data, scaled_queries).

    training_data   a 2-D array of floats or integers, with one point in each row
    queries         another, with as many columns

If a column of the training rows is constant, divide it by 1. Leave the arguments unchanged.

Example: the rows [[1], [5]] have mean 3 and deviation 2. With the queries [[9]], the answer is
([[-1], [1]], [[3]]).

Check your work with: knn check ex13_scaling.py
"""

import numpy as np


def standardize(training_data, queries):
    """Return both tables, scaled by the means and deviations of `training_data`."""
    # BEGIN SOLUTION
    means, deviations = training_data.mean(axis=0), training_data.std(axis=0)
    deviations = np.where(deviations == 0, 1, deviations)
    return (training_data - means) / deviations, (queries - means) / deviations
    # END SOLUTION


# Hints. Read one at a time, when you are stuck.
# 1. .mean(axis=0) gives one number for each column.
# 2. The queries stand for data that you have not seen yet. They must not change any number
#    that the model keeps.
# 3. np.where(condition, a, b) takes a where the condition holds, and b elsewhere.
