"""Training is only storing: images, and the label of each."""

import matplotlib.pyplot as plt

from knn_scratch import datasets, plots

few = datasets.load("mnist", labels=[5, 0]).sample(train_rows=8)

plots.digits(few.train_data, few.train_labels)
plt.show()
