"""How much work a study does. Limits are counts, not seconds, so every computer gets one answer."""

from dataclasses import dataclass

from knn_scratch.datasets import Dataset
from knn_scratch.recipes import RECIPES

ALL = 2**62


@dataclass(frozen=True)
class Plan:
    """The most rows that each part may use."""

    name: str
    train_rows: int = ALL
    test_rows: int = ALL
    slow_metric_pairs: int = 30_000_000  # test rows x training rows
    radius_rows: int = 1000
    column_rows: int = 3000  # for the experiments on a table's columns
    crosscheck_rows: tuple[int, int] = (2000, 100)  # training, test
    recipes: tuple[str, ...] = tuple(RECIPES)


DEFAULT = Plan("default")
QUICK = Plan(
    "quick",
    train_rows=4000,
    test_rows=1000,
    slow_metric_pairs=800_000,
    radius_rows=500,
    column_rows=1000,
    crosscheck_rows=(1000, 30),
    recipes=tuple(RECIPES)[:3],
)
FULL = Plan(
    "full",
    slow_metric_pairs=ALL,
    radius_rows=10_000,
    column_rows=30_000,
    crosscheck_rows=(10_000, 200),
)


def at_most(dataset: Dataset, train_rows: int, test_rows: int, seed: int) -> Dataset:
    """Sample whichever part of `dataset` has more rows than that."""
    return dataset.sample(
        train_rows if train_rows < len(dataset.train_data) else None,
        test_rows if test_rows < len(dataset.test_data) else None,
        seed,
    )
