"""Run every experiment, and gather what results.json holds. docs/study.md lists its keys."""

import os
import platform
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from importlib.metadata import version
from typing import Any

import numpy as np

from knn_scratch.datasets import Dataset
from knn_scratch.recipes import RECIPES
from knn_scratch.study import checks, ladder, mistakes, scaling, variants
from knn_scratch.study.lab import Lab, Results
from knn_scratch.study.plan import DEFAULT, Plan, at_most
from knn_scratch.study.statistics import error_rate

FORMAT_VERSION = 1

Step = Callable[[str, int], AbstractContextManager[Any]]
"""`step(title, queries)` surrounds each part of the work; `queries` is 0 if not known."""

EXPERIMENTS: list[tuple[str, str, Callable[[Lab], Any]]] = [
    ("k", "Scoring every k", variants.neighbor_count),
    ("training_size", "Varying the training size", scaling.training_size),
    ("radius", "Voting within a radius", variants.radius),
    ("metrics", "Trying other metrics", variants.other_metrics),
    ("weighting", "Weighting the votes", variants.weighting),
    ("confusions", "Counting confusions", mistakes.confusions),
    ("certainty", "Counting unanimous votes", mistakes.certainty),
    ("copies", "Looking for copies", checks.copies),
    ("agreement", "Asking other implementations", checks.agreement),
]


def run(
    dataset: Dataset, plan: Plan = DEFAULT, seed: int = 0, step: Step = lambda *_: nullcontext()
) -> tuple[Results, Dataset]:
    """Study `dataset`. Return the results, and the part of it that their row numbers refer to."""
    start = time.perf_counter()
    used = at_most(dataset, plan.train_rows, plan.test_rows, seed)
    with step("Finding neighbors", len(used.train_data) + len(used.test_data)):
        lab = Lab(used, plan, seed)
    results: Results = {
        "format_version": FORMAT_VERSION,
        "plan": plan.name,
        "seed": seed,
        "data": _describe(lab, dataset),
        "headline": {"k": lab.k} | error_rate(lab.wrong.sum(), len(lab.wrong)),
    }
    for key, title, experiment in EXPERIMENTS:
        with step(title, 0):
            results[key] = experiment(lab)
    is_gray_image = used.image_shape is not None and len(used.image_shape) == 2
    results["ladder"] = [_rung(lab, name, step) for name in plan.recipes if is_gray_image]
    results["run"] = {
        "seconds": time.perf_counter() - start,
        "cores": os.cpu_count(),
        "system": f"{platform.system()} {platform.machine()}",
        "versions": {"Python": platform.python_version()}
        | {package: version(package) for package in ("numpy", "knn-scratch")},
    }
    return results, used


def _describe(lab: Lab, whole: Dataset) -> Results:
    sizes = np.bincount(lab.codes, minlength=len(lab.classes))
    return {
        "name": whole.name,
        "notes": list(whole.notes),
        "train_rows": len(lab.train),
        "test_rows": len(lab.test),
        "all_train_rows": len(whole.train_data),
        "all_test_rows": len(whole.test_data),
        "features": lab.train.shape[1],
        "image_shape": whole.image_shape and list(whole.image_shape),
        "classes": lab.classes,
        "class_sizes": sizes.tolist(),
        "commonest": lab.classes[sizes.argmax()],
        "guessing_errors": int(np.sum(lab.truth != sizes.argmax())),
        "unlearnable": int(np.sum(sizes[lab.truth] == 0)),
    }


def _rung(lab: Lab, name: str, step: Step) -> Results:
    with step(f"Recipe {name}", len(lab.test)):
        (rung,) = ladder.climb(lab.dataset, [name])
    return (
        {"name": name, "summary": RECIPES[name].summary, "approximate": rung.approximate}
        | error_rate(rung.errors, rung.total)
        | {"seconds": rung.seconds, "published": rung.published and rung.published._asdict()}
    )
