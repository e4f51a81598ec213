"""Which digits are taken for which."""

import matplotlib.pyplot as plt

from knn_scratch import KNeighborsClassifier, datasets, plots

mnist = datasets.load("mnist")
model = KNeighborsClassifier(3).fit(mnist.train_data, mnist.train_labels)

plots.confusion(mnist.test_labels, model.predict(mnist.test_data))
plt.show()
