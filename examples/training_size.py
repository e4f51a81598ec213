"""Accuracy, time and memory as the training set doubles. Only the axes make it look explosive."""

import timeit
from functools import partial

import matplotlib.pyplot as plt

from knn_scratch import KNeighborsClassifier, datasets, plots, reference
from knn_scratch.study.statistics import error_rate

mnist = datasets.load("mnist")
sizes = [500, 1000, 2000, 4000, 8000, 16000, 32000]
accuracy, low, high, milliseconds, megabytes = [], [], [], [], []
for size in sizes:
    part = mnist.sample(train_rows=size, test_rows=1000)
    predicted = (
        KNeighborsClassifier(3).fit(part.train_data, part.train_labels).predict(part.test_data)
    )
    errors = error_rate((predicted != part.test_labels).sum(), len(predicted))
    accuracy.append(1 - errors["rate"])
    low.append(1 - errors["high"])
    high.append(1 - errors["low"])

    query = partial(reference.knn, part.train_data, part.train_labels, part.test_data[0], 3)
    milliseconds.append(1000 * min(timeit.repeat(query, number=1, repeat=7)))  # the least disturbed
    megabytes.append(part.train_data.nbytes / 1e6)

_, (doubling, even) = plt.subplots(2, 3, figsize=(12, 7), sharey="col", layout="constrained")
for axes, scale in [(doubling, "log"), (even, "linear")]:
    plots.curve(sizes, accuracy, low, high, ax=axes[0]).set_ylabel("accuracy")
    plots.curve(sizes, milliseconds, ax=axes[1]).set_ylabel("textbook query (ms)")
    plots.curve(sizes, megabytes, ax=axes[2]).set_ylabel("stored images (MB)")
    for ax in axes:
        ax.set(xscale=scale, xlabel=f"training images ({scale} scale)")
plt.show()
