"""The first image of each digit. Name a data set, such as r-digits or usps, to see it at 16x16."""

import sys

import matplotlib.pyplot as plt
import numpy as np

from knn_scratch import datasets, plots

dataset = datasets.load(sys.argv[1] if len(sys.argv) > 1 else "mnist")
digits, first_rows = np.unique(dataset.train_labels, return_index=True)

plots.digits(dataset.train_data[first_rows], digits, shape=dataset.image_shape)
plt.show()
