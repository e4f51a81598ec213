"""Red triangles, blue squares, and a newcomer that its three nearest neighbors vote on."""

import matplotlib.pyplot as plt
import numpy as np

from knn_scratch import KNeighborsClassifier, plots

random = np.random.default_rng(0)
data = random.integers(0, 100, (25, 2))
labels = random.choice(["red", "blue"], 25)
newcomer = [66, 36]

model = KNeighborsClassifier(3).fit(data, labels)

_, (before, after) = plt.subplots(1, 2, figsize=(10, 4.6), layout="compressed")
plots.points(data, labels, legend=False, ax=before).set_title("The training data", size=14)
plots.vote(data, labels, newcomer, model.explain(newcomer), ax=after)
plt.show()
