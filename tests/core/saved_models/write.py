"""Write NAME.pickle: models of the installed release, with its predictions as plain lists.

python write.py NAME
"""

import pickle
import sys
from pathlib import Path

import numpy as np

import knn_scratch as kit
from knn_scratch.recipes import RECIPES, RecipeClassifier

rng = np.random.default_rng(0)
data, queries = rng.random((30, 3)), rng.random((5, 3))
words, amounts = rng.choice(["red", "blue", "green"], 30), rng.random((30, 2))
mnist = kit.datasets.load("mnist").sample(20, 10)
pixels = np.tile(rng.integers(256, size=(30, 3)), (1, 730)) / 255  # large, so stored as bytes

cases = {
    "search": (kit.NearestNeighbors(3, radius=0.4, metric="manhattan").fit(data), queries),
    "cosine": (
        kit.KNeighborsClassifier(3, metric="cosine", ties="nearest").fit(data, words),
        queries,
    ),
    "p=3": (kit.KNeighborsRegressor(4, p=3, weights="distance").fit(data, amounts), queries),
    "radius": (kit.RadiusNeighborsClassifier(0.2, outlier_label="?").fit(data, words), queries),
    "radius mean": (
        kit.RadiusNeighborsRegressor(0.9, weights=np.exp).fit(data, data[:, 0]),
        queries,
    ),
    "function": (kit.KNeighborsClassifier(1, metric=np.dot).fit(data, words), queries),
    "pixels": (kit.KNeighborsClassifier(3).fit(pixels, words), pixels[:1]),
}
for name in RECIPES:
    cases[name] = RecipeClassifier(name).fit(mnist.train_data, mnist.train_labels), mnist.test_data

saved = {"unfitted": kit.KNeighborsRegressor(7), "fitted": {}}
for name, (model, asked) in cases.items():
    methods = [each for each in ("predict", "predict_proba", "kneighbors") if hasattr(model, each)]
    answers = {each: np.array(getattr(model, each)(asked)).tolist() for each in methods}
    saved["fitted"][name] = model, asked, answers
Path(__file__).with_name(f"{sys.argv[1]}.pickle").write_bytes(pickle.dumps(saved))
