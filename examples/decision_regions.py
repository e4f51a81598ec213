"""How k and the metric change the label that each spot would get."""

import matplotlib.pyplot as plt
import numpy as np

from knn_scratch import KNeighborsClassifier, plots

random = np.random.default_rng(1)
labels = np.repeat([0, 1, 2], 20)
data = np.array([[0, 0], [2.5, 0], [1.2, 2]])[labels] + random.normal(size=(60, 2))

_, rows = plt.subplots(2, 3, figsize=(11, 6.4), sharex=True, sharey=True, layout="compressed")
for k, axes in zip([1, 15], rows, strict=True):
    for metric, ax in zip(["euclidean", "manhattan", "chebyshev"], axes, strict=True):
        model = KNeighborsClassifier(k, metric=metric).fit(data, labels)
        plots.regions(model, data, labels, legend=False, ax=ax)
        ax.set_title(f"k = {k}, {metric}", size=14)
plt.show()
