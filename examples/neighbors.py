"""The first three test images that k-NN gets wrong, each beside the neighbors that misled it."""

import matplotlib.pyplot as plt
import numpy as np

from knn_scratch import KNeighborsClassifier, datasets, plots

mnist = datasets.load("mnist")
model = KNeighborsClassifier(5).fit(mnist.train_data, mnist.train_labels)
wrong = np.flatnonzero(model.predict(mnist.test_data[:500]) != mnist.test_labels[:500])

_, axes = plt.subplots(3, figsize=(6.4, 5.7), layout="constrained")
for row, ax in zip(wrong[:3], axes, strict=True):
    image, label = mnist.test_data[row], mnist.test_labels[row]
    plots.neighbors(image, mnist.train_data, model.explain(image), truth=label, ax=ax)
plt.show()
