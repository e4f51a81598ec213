"""Run every experiment, and gather what results.json holds. docs/study.md lists its keys."""

import platform
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from importlib.metadata import version
from typing import Any, NamedTuple

import numpy as np

from knn_scratch.core.parallel import core_count
from knn_scratch.datasets import Dataset
from knn_scratch.errors import InputError
from knn_scratch.recipes import RECIPES
from knn_scratch.recipes.together import Timed
from knn_scratch.study import checks, columns, ladder, mistakes, variants
from knn_scratch.study.baseline import Baseline, Results
from knn_scratch.study.plan import DEFAULT, Plan, at_most
from knn_scratch.study.radius import radius
from knn_scratch.study.residuals import residuals
from knn_scratch.study.statistics import error_rate
from knn_scratch.study.training_size import training_size

FORMAT_VERSION = 2

Step = Callable[[str, int], AbstractContextManager[Any]]
"""`step(title, queries)` surrounds each part of the work; `queries` is 0 if not known."""


class Experiment(NamedTuple):
    """What `run` returns is stored under `key`. It is None where the experiment does not apply."""

    key: str
    title: str
    run: Callable[[Baseline], Any]
    applies: Callable[[Dataset], bool] = lambda _: True


def _has_classes(dataset: Dataset) -> bool:
    return not dataset.regression


def _has_columns(dataset: Dataset) -> bool:
    return len(dataset.columns) > 1


EXPERIMENTS = [
    Experiment("k", "Scoring every k", variants.neighbor_count),
    Experiment("residuals", "Measuring the residuals", residuals, lambda d: d.regression),
    Experiment("scaling", "Scaling the features", columns.feature_scaling, _has_columns),
    Experiment("features", "Changing each column", columns.feature_importance, _has_columns),
    Experiment("deciding_column", "Looking for leaks", checks.deciding_column, _has_columns),
    Experiment("training_size", "Varying the training size", training_size),
    Experiment("radius", "Voting within a radius", radius, _has_classes),
    Experiment("metrics", "Trying other metrics", variants.other_metrics),
    Experiment("weighting", "Weighting the neighbors", variants.weighting),
    Experiment("confusions", "Counting confusions", mistakes.confusions, _has_classes),
    Experiment("certainty", "Counting unanimous votes", mistakes.certainty, _has_classes),
    Experiment("copies", "Looking for copies", checks.copies),
    Experiment("agreement", "Asking other implementations", checks.agreement),
]


def run(
    dataset: Dataset, plan: Plan = DEFAULT, seed: int = 0, step: Step = lambda *_: nullcontext()
) -> tuple[Results, Dataset]:
    """Study `dataset`. Return the results, and the part of it that their row numbers refer to."""
    start = time.perf_counter()
    used = at_most(dataset, plan.train_rows, plan.test_rows, seed)
    with step("Finding neighbors", len(used.train_data) + len(used.test_data)):
        base = Baseline(used, plan, seed)
    results: Results = {
        "format_version": FORMAT_VERSION,
        "regression": base.regression,
        "plan": plan.name,
        "seed": seed,
        "folds": base.n_folds,
        "data": _describe(base, dataset),
        "headline": base.tested["uniform"][base.k - 1],
    }
    for experiment in EXPERIMENTS:
        results[experiment.key] = None
        if experiment.applies(used):
            with step(experiment.title, 0):
                results[experiment.key] = experiment.run(base)
    has_recipes = len(used.image_shape or ()) == 2 and not base.regression  # gray images
    results["ladder"] = _ladder(base, step) if has_recipes else []
    results["run"] = {
        "seconds": time.perf_counter() - start,
        "cores": core_count(),
        "system": f"{platform.system()} {platform.machine()}",
        "versions": {"Python": platform.python_version()}
        | {package: version(package) for package in ("numpy", "knn-scratch")},
    }
    return results, used


def upgraded(results: Results) -> Results:
    """Return the contents of a results.json from this or an earlier release in today's format."""
    found = results.get("format_version")
    if found == 1:  # always classification, validated by leaving out one row at a time
        added = dict.fromkeys(["folds", "residuals", "scaling", "features", "deciding_column"])
        return results | added | {"format_version": 2, "regression": False}
    if found != FORMAT_VERSION:
        raise InputError(
            f"These results are in format {found!r}, and this release reads 1 to {FORMAT_VERSION}. "
            "Upgrade knn-scratch, or run the study again."
        )
    return results


def _describe(base: Baseline, whole: Dataset) -> Results:
    described = {
        "name": whole.name,
        "notes": list(whole.notes),
        "train_rows": len(base.train),
        "test_rows": len(base.test),
        "all_train_rows": len(whole.train_data),
        "all_test_rows": len(whole.test_data),
        "features": base.train.shape[1],
        "columns": len(base.dataset.columns),
        "image_shape": whole.image_shape and list(whole.image_shape),
    }
    if base.regression:
        mean = float(base.targets.mean())
        return described | {
            "target": whole.label_name,
            "target_range": [float(base.targets.min()), float(base.targets.max())],
            "target_mean": mean,
            "guessing": base.score(np.full(len(base.truth), mean), base.truth),
        }
    sizes = np.bincount(base.targets, minlength=len(base.classes))
    return described | {
        "classes": base.classes,
        "class_sizes": sizes.tolist(),
        "commonest": base.classes[sizes.argmax()],
        "guessing_errors": int(np.sum(base.truth != sizes.argmax())),
        "unlearnable": int(np.sum(sizes[base.truth] == 0)),
    }


def _ladder(base: Baseline, step: Step) -> list[Results]:
    rungs = ladder.climb(base.dataset, base.plan.recipes, Timed(base.found, base.search_seconds))
    results = []
    for name in base.plan.recipes:
        with step(f"Recipe {name}", len(base.test)):
            rung = next(rungs)
        results.append(
            {"name": name, "summary": RECIPES[name].summary, "approximate": rung.approximate}
            | error_rate(rung.errors, rung.total)
            | {"seconds": rung.seconds, "published": rung.published and rung.published._asdict()}
        )
    return results
