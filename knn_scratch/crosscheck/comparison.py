"""Run several implementations on the same problem and judge every answer."""

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from knn_scratch.core import validation, voting
from knn_scratch.crosscheck.adapters import IMPLEMENTATIONS, KIT
from knn_scratch.crosscheck.implementation import (
    METRICS,
    Answer,
    Implementation,
    Method,
    Run,
    UnavailableError,
)
from knn_scratch.crosscheck.judge import Agreement, Verdict, judge
from knn_scratch.errors import InputError

if TYPE_CHECKING:  # the checker imports this package, and has no use for data sets
    from knn_scratch.datasets import Dataset

# A sample that the slowest implementations finish in seconds.
SAMPLE_CELLS = 10_000 * 784  # training rows x features
SAMPLE_QUERIES = 200


@dataclass(frozen=True)
class Outcome:
    """What one implementation did: a verdict per query, or why it is `unavailable` or `failed`."""

    implementation: Implementation
    version: str = ""
    seconds: float | None = None
    answer: Answer | None = None
    verdicts: list[Verdict] = field(default_factory=list)
    unavailable: str | None = None
    failed: str | None = None

    def queries(self, agreement: Agreement) -> list[int]:
        """Return the numbers of the queries that got this verdict."""
        return [n for n, verdict in enumerate(self.verdicts) if verdict.agreement == agreement]

    def counts(self) -> dict[str, int]:
        """Return how many queries got each verdict, the best verdict first."""
        return {str(agreement): len(self.queries(agreement)) for agreement in Agreement}


@dataclass(frozen=True)
class Comparison:
    """The kit's answer and time, and the outcome of each implementation."""

    expected: Answer
    seconds: float
    outcomes: list[Outcome]

    def objections(self, required: Iterable[str] = ()) -> list[str]:
        """Return every reason not to call this a success; `required` names must have run."""
        required, reasons = set(required), []
        for outcome in self.outcomes:
            name = outcome.implementation.name
            if outcome.failed:
                reasons.append(f"{name} failed")
            elif outcome.queries(Agreement.DIFFERENT):
                reasons.append(f"{name} disagrees with the kit")
            elif outcome.unavailable and name in required:
                reasons.append(f"{name} is required but unavailable")
        if not any(o.implementation.external and not o.unavailable for o in self.outcomes):
            reasons.append("no outside implementation ran, so nothing was cross-checked")
        return reasons


def compare(
    data: ArrayLike,
    labels: Any,
    queries: ArrayLike,
    k: int = 5,
    implementations: Iterable[str | Implementation | Run] = IMPLEMENTATIONS,
    *,
    regression: bool = False,
    metric: str = "euclidean",
    weights: str = "uniform",
) -> Comparison:
    """Judge `implementations` (names, or your own functions) against the kit on every query.

    Your own functions are not told `regression`, `metric` or `weights`, but are judged by them.
    """
    if metric not in METRICS or weights not in voting.WEIGHTS:
        raise InputError(
            f"Cannot compare with metric={metric!r} and weights={weights!r}; "
            f"the metrics are {' and '.join(METRICS)}, the weights {' and '.join(voting.WEIGHTS)}."
        )
    method = Method(regression, metric, weights)
    data = _read_only(validation.as_matrix(data, "data"))
    as_labels = validation.as_targets if regression else validation.as_labels
    labels = _read_only(as_labels(labels, "labels", len(data)))
    if labels.ndim != 1:
        raise InputError(f"labels has shape {labels.shape}; compare one target at a time.")
    queries = _read_only(validation.as_queries(queries, "queries", data.shape[1]))
    k = validation.as_neighbor_count(k, "k", len(data))
    expected, seconds = _timed(lambda: KIT.run(data, labels, queries, k, method))

    def outcome(implementation: Implementation) -> Outcome:
        try:
            version = implementation.load()
        except UnavailableError as error:
            return Outcome(implementation, unavailable=str(error))
        extra = [method] if implementation.takes_method else []
        try:
            answer, seconds = _timed(lambda: implementation.run(data, labels, queries, k, *extra))
            if any(part is not None and len(part) != len(queries) for part in answer):
                raise ValueError(f"it did not give one answer for each of {len(queries)} queries")
            verdicts = [
                judge(
                    data,
                    labels,
                    query,
                    expected.for_query(n),
                    answer.for_query(n),
                    implementation.arithmetic,
                    method,
                )
                for n, query in enumerate(queries)
            ]
        except UnavailableError as error:  # it lacks this method
            return Outcome(implementation, version, unavailable=str(error))
        except (Exception, SystemExit) as error:  # someone else's code: report it and go on
            return Outcome(
                implementation, version, failed=f"{type(error).__name__}: {error}".strip()
            )
        return Outcome(implementation, version, seconds, answer, verdicts)

    return Comparison(expected, seconds, [outcome(resolve(entry)) for entry in implementations])


def quick_sample(
    dataset: "Dataset", train_rows: int | None = None, test_rows: int | None = None, seed: int = 0
) -> "Dataset":
    """Sample `dataset`. A size that is not given is one that takes only seconds to compare."""
    n_rows, n_features = dataset.train_data.shape
    if train_rows is None:
        train_rows = min(n_rows, SAMPLE_CELLS // n_features)
    if test_rows is None:
        test_rows = min(len(dataset.test_data), SAMPLE_QUERIES)
    return dataset.sample(train_rows, test_rows, seed)


def resolve(entry: str | Implementation | Run) -> Implementation:
    """Return the implementation that a name or a function stands for."""
    if isinstance(entry, Implementation):
        return entry
    if callable(entry):
        return Implementation(getattr(entry, "__name__", "function"), entry)
    if entry not in IMPLEMENTATIONS:
        raise InputError(f"No implementation is named {entry!r}; use {', '.join(IMPLEMENTATIONS)}.")
    return IMPLEMENTATIONS[entry]


def _read_only(array: np.ndarray) -> np.ndarray:
    """Return a view through which one implementation cannot change the next one's input."""
    view = array.view()
    view.flags.writeable = False
    return view


def _timed(run: Callable[[], Answer]) -> tuple[Answer, float]:
    start = time.perf_counter()
    answer = Answer(*run())
    return answer, time.perf_counter() - start
