"""Exercise 10: the same search through OpenCV.

Return (label, neighbors) as in exercise 4, but let cv2.ml.KNearest do the search.
To install OpenCV: pip install "opencv-python>=4.10.0.84,<5"

    training_data     a 2-D array with one point in each row
    training_labels   a 1-D array with a label for each row: whole numbers from 0, of any size
    x                 a 1-D array: the point to classify, which may equal a row
    n                 how many neighbors vote, from 1 to the number of rows

The numbers may be floats or integers, negative, fractions, or uint8 pixels from 0 to 255.
The label is one number, and the neighbors are a flat list of integers, in any order.
Settle ties as you like. Leave the arguments unchanged.

Check your work with: knn check ex10_opencv.py
"""

import cv2
import numpy as np

# BEGIN SOLUTION
from ex03_vote import majority_label

# END SOLUTION


def opencv_knn(training_data, training_labels, x, n):
    """Return the label for `x` and the row numbers of its neighbors, found by OpenCV."""
    # BEGIN SOLUTION
    model = cv2.ml.KNearest_create()
    # OpenCV reports the neighbors' responses, so give each row its own number as one.
    row_numbers = np.arange(len(training_data), dtype=np.float32)
    model.train(training_data.astype(np.float32), cv2.ml.ROW_SAMPLE, row_numbers)
    _, _, found, _ = model.findNearest(x.astype(np.float32).reshape(1, -1), n)
    neighbors = found[0].astype(int).tolist()
    return majority_label(training_labels[neighbors]), neighbors
    # END SOLUTION


# Hints. Read one at a time, when you are stuck.
# 1. Make a model with cv2.ml.KNearest_create(). Call its train(samples, cv2.ml.ROW_SAMPLE,
#    responses), and then its findNearest(queries, n).
# 2. OpenCV wants float32, and a 2-D array even for one query.
# 3. The third result of findNearest holds the neighbors' responses, not their rows. What if
#    each row's response were its own number?
