"""Images are vectors. Every training vector that ends inside a query's circle gets a vote."""

import matplotlib.pyplot as plt
import numpy as np

from knn_scratch import RadiusNeighborsClassifier, plots

RADIUS = 1.3
random = np.random.default_rng(0)
labels = np.repeat([5, 0], 7)
data = np.repeat([[6, 2.2], [6, -2.2]], 7, axis=0) + random.normal(0, 0.9, (14, 2))
model = RadiusNeighborsClassifier(RADIUS).fit(data, labels)

ax = plots.points(data, labels)
for vector in data:
    ax.plot(*np.transpose([(0, 0), vector]), color="0.7", linewidth=0.8)
for query in [(6.2, 2.2), (5.8, -2.2)]:
    plots.circle(query, RADIUS, ax=ax)
    dashed = {"arrowstyle": "-|>", "linestyle": "--", "linewidth": 2.5, "color": "black"}
    ax.annotate("", query, (0, 0), arrowprops=dashed, zorder=4)
    verdict = plots.style.verdict(model.explain(query))
    ax.text(0, 1.3 * query[1], f"query: {verdict}", size=13, va="center")
plt.show()
