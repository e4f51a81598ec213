"""The problems that the kit can pose, judge and diagnose. A course's exercises borrow them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from knn_scratch.classroom.tasks import averaging, measuring, searching, votes
from knn_scratch.classroom.tasks.choosing_k import CHOOSING_K
from knn_scratch.classroom.tasks.condensing import CONDENSING
from knn_scratch.classroom.tasks.judging import same
from knn_scratch.classroom.tasks.kd_tree import KD_TREE
from knn_scratch.classroom.tasks.reading_idx import READING_IDX
from knn_scratch.classroom.tasks.scaling import SCALING
from knn_scratch.classroom.tasks.task import Case, Check, Difficulty, Task, computed_once

_IN_BOTH_LANGUAGES: dict[str, Callable[[bool], Task]] = {
    "distance": lambda _: measuring.DISTANCE,
    "all distances": lambda _: measuring.ALL_DISTANCES,
    "neighbors": searching.neighbors,
    "vote": votes.vote,
    "label and neighbors": searching.label_and_neighbors,
    "regression": averaging.regression,
    "probabilities": averaging.probabilities,
}
_ONLY_IN_PYTHON = {
    "weighted vote": votes.WEIGHTED_VOTE,
    "choosing k": CHOOSING_K,
    "scaling": SCALING,
    "k-d tree": KD_TREE,
    "condensing": CONDENSING,
    "idx": READING_IDX,
}


def names(language: str) -> list[str]:
    """Return the names of the tasks that can be done in a language."""
    return ["label", *_IN_BOTH_LANGUAGES, *(_ONLY_IN_PYTHON if language == "python" else ())]


@computed_once
def built_in(name: str, language: str, has_queries: bool) -> Task:
    """Return one of `names`. `has_queries` says whether the call uses the variable `queries`."""
    in_r = language == "r"
    if name in _ONLY_IN_PYTHON:
        return _ONLY_IN_PYTHON[name]
    task = searching.label(in_r, has_queries) if name == "label" else _IN_BOTH_LANGUAGES[name](in_r)
    if not in_r:
        return task
    # R has no uint8, and it passes copies.
    checks = [check for check in task.checks if check.name != "uint8 pixels"]
    return replace(task, checks=checks, guards_inputs=False)


def from_examples(examples: Mapping[str, Sequence[Mapping[str, Any]]]) -> Task:
    """Return a task whose right answers are an instructor's.

    `examples` has a list for each check. An example has `variables` and the `answer` to them.
    """

    def check(name: str) -> Check:
        cases = [Case(**example) for example in examples[name]]
        return Check(name, [Difficulty(lambda _: cases)])

    def variable(name: str) -> Callable[[Case], Any]:
        return lambda case: case.variables[name]

    used = [name for each in examples.values() for name in each[0]["variables"]]
    return Task(
        {name: variable(name) for name in used},
        lambda case: case.answer,
        lambda case, answer: "" if same(answer, case.answer) else "This is not the right answer.",
        Difficulty(lambda _: []),
        abilities=[],
        checks=list(map(check, examples)),
        guards_inputs=False,
    )
