"""A sample of MNIST: twelve ways to write each digit."""

import matplotlib.pyplot as plt
import numpy as np

from knn_scratch import datasets, plots

mnist = datasets.load("mnist")
images = [mnist.train_data[mnist.train_labels == digit][:12] for digit in range(10)]

plots.digits(np.concatenate(images), columns=12)
plt.show()
