"""A row of 784 numbers, folded back into a picture."""

import matplotlib.pyplot as plt

from knn_scratch import datasets, plots

mnist = datasets.load("mnist")

plots.digit(mnist.train_data[0], f"label: {mnist.train_labels[0]}")
plt.show()
