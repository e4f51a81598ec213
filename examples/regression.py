"""Regression with five neighbors: equal weights make steps, distance weights meet every point."""

import matplotlib.pyplot as plt

from knn_scratch import KNeighborsRegressor, plots

X = [[1], [2], [3], [4], [5], [6], [7], [6], [5]]
y = [1, 2, 3, 4, 5, 6, 7, 6, 5]

_, axes = plt.subplots(1, 2, figsize=(10, 4), sharey=True, layout="constrained")
for weights, ax in zip(["uniform", "distance"], axes, strict=True):
    model = KNeighborsRegressor(5, weights=weights).fit(X, y)
    plots.regression(model, X, y, span=(0, 8), ax=ax).set_title(f"{weights} weights", size=14)
plt.show()
