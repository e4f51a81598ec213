"""A solution to exercise 10: the same search through OpenCV."""

import cv2
import numpy as np

from ex03_vote import majority_label


def opencv_knn(training_data, training_labels, x, n):
    """Return the label for `x` and the row numbers of its neighbors, found by OpenCV."""
    model = cv2.ml.KNearest_create()
    # OpenCV reports the neighbors' responses, so give each row its own number as one.
    row_numbers = np.arange(len(training_data), dtype=np.float32)
    model.train(training_data.astype(np.float32), cv2.ml.ROW_SAMPLE, row_numbers)
    _, _, found, _ = model.findNearest(x.astype(np.float32).reshape(1, -1), n)
    neighbors = found[0].astype(int).tolist()
    return majority_label(training_labels[neighbors]), neighbors
