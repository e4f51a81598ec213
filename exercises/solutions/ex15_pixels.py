"""Exercise 15: k-nearest neighbors on pixels.

Return (label, neighbors) as in exercise 4. This time the numbers may also be uint8 pixels from
0 to 255, as MNIST stores them.

    training_data     a 2-D array with one image in each row
    training_labels   a 1-D array with a label for each row: whole numbers from 0, of any size
    x                 a 1-D array: the image to classify, which may equal a row
    n                 how many neighbors vote, from 1 to the number of rows

Settle ties as you like. Leave the arguments unchanged.

Example: for the uint8 rows [[16], [3]] with labels [7, 1], x = [0] and n = 1, the answer
is (1, [1]).

Check your work with: knn check ex15_pixels.py
"""

import numpy as np

# BEGIN SOLUTION
from ex04_knn import knn

# END SOLUTION


def knn_pixels(training_data, training_labels, x, n):
    """Return the label for the image `x`, and the row numbers of its `n` nearest neighbors."""
    # BEGIN SOLUTION
    # In uint8, 3 - 16 is 243: convert before subtracting.
    return knn(training_data.astype(np.float64), training_labels, x.astype(np.float64), n)
    # END SOLUTION


# Hints. Read one at a time, when you are stuck.
# 1. Try your knn from exercise 4 on the example.
# 2. Try np.uint8([3]) - np.uint8([16]), and np.uint8([16]) ** 2. What should you convert first,
#    and to what?
