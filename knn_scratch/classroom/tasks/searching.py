"""The tasks that search for neighbors, and return them or their label."""

from dataclasses import replace
from functools import partial
from operator import attrgetter
from typing import Any

import numpy as np

from knn_scratch.classroom.running.r_code import DataFrame
from knn_scratch.classroom.tasks import difficulties, forms, inputs, judging, model
from knn_scratch.classroom.tasks.distance_mistakes import MEASURING
from knn_scratch.classroom.tasks.judging import ANY
from knn_scratch.classroom.tasks.search_mistakes import (
    FROM_ONE,
    OFF_BY_ONE_IN_R,
    REPORTING,
    SEARCHING_IN_R,
    SELECTING,
)
from knn_scratch.classroom.tasks.task import (
    FORM,
    Ability,
    Case,
    Check,
    Difficulty,
    Form,
    Mistake,
    Step,
    Task,
    unchanged,
)
from knn_scratch.classroom.tasks.vote_mistakes import VOTERS, VOTING, VOTING_IN_R
from knn_scratch.classroom.tasks.votes import OTHER_WEIGHTS, weighted_leaders

# What a wrong answer says about each ability. With k = 1 there is nothing to select or count,
# and on a line the choice of distance does not matter.


def _distances_at_fault(case: Case, _answer: Any) -> bool:
    return bool(case.k == 1)


def _selection_at_fault(case: Case, _answer: Any) -> bool:
    return case.k > 1 and inputs.on_a_line(case)


def last_step_at_fault(case: Case, answer: Any) -> bool | None:
    """Without the neighbors, a wrong last step cannot be told from a wrong selection."""
    return None if _selection_at_fault(case, answer) else False


DISTANCES = Ability("distances", ["table", "features", "metric"], _distances_at_fault)
NEIGHBORS = Ability("neighbors", ["select"], _selection_at_fault)
_VOTE = Ability("vote", ["voters", "vote"], last_step_at_fault)


def _columns(case: Case) -> Any:
    """Return the samples as R's columns, in a data frame unless the case asks for a matrix."""
    return case.data.T if getattr(case, "as_matrix", False) else DataFrame(case.data.T)


_DATA_FRAME_ASSUMED = Mistake(
    "data frame assumed",
    "The same numbers work as a data frame. sapply() and length() see the columns of a "
    "data frame, but the single cells of a matrix. Use ncol(), apply() or colSums().",
)
_AS_MATRIX = Difficulty(
    lambda drawn: [case.but(as_matrix=True) for case in inputs.ordinary(drawn)[:16:2]],
    lambda case: case.but(as_matrix=False),
    [_DATA_FRAME_ASSUMED],
    control_is_exact=True,
)


def search_task(in_r: bool, ties: list[Difficulty], **parts: Any) -> Task:
    """Return a task with what all searches share. `parts` adds the rest."""
    variables: dict[str, Step] = {name: attrgetter(name) for name in ("data", "labels", "x", "k")}
    checks = [
        Check("a matrix", [_AS_MATRIX], needs="columns") if in_r else difficulties.PIXELS,
        difficulties.FRACTIONS,
        difficulties.realistic_sizes(1200 if in_r else 12_000),
        Check("ties", ties),
        difficulties.EVERY_ROW,
    ]
    return Task(
        variables | ({"columns": _columns} if in_r else {}) | parts.pop("variables", {}),
        ordinary=difficulties.ORDINARY,
        checks=[*checks, *parts.pop("checks", [])],
        mistakes=[*MEASURING, *SELECTING, *SEARCHING_IN_R * in_r, *parts.pop("mistakes")],
        restrictions=[*difficulties.SEARCH_ASSUMED, *parts.pop("restrictions", [])],
        working=model.distances_by_hand,
        from_data=unchanged,
        instead_of_loop=(
            "colSums((m - x)^2) measures every column of a matrix m at once."
            if in_r
            else "data - x subtracts x from every row at once, and is much faster."
        ),
        **parts,
    )


def _counting_from(first_row: int) -> Step:
    return lambda rows, *_: rows + first_row


def neighbors(in_r: bool) -> Task:
    """Return the task of listing the k nearest rows."""
    as_list = (lambda _, value: forms.loose_list(value)) if in_r else (lambda _, value: value)
    return search_task(
        in_r,
        [difficulties.EQUAL_DISTANCES],
        solve=partial(model.neighbors, report=_counting_from(in_r)),
        objection=partial(judging.to_neighbors, first_row=int(in_r)),
        abilities=[DISTANCES, replace(NEIGHBORS, steps=["select", "report"])],
        mistakes=[*REPORTING, OFF_BY_ONE_IN_R if in_r else FROM_ONE],
        forms=[Form(as_list)],
    )


def _voting(in_r: bool, **parts: Any) -> Task:
    weighted = Mistake(
        "weighted vote",
        "Nearer neighbors count for more. Here every neighbor has one vote.",
        "vote",
        [weighted_leaders, *(partial(weighted_leaders, weights=each) for each in OTHER_WEIGHTS)],
    )
    labels = [difficulties.LARGE_LABELS, *[difficulties.WORD_LABELS] * in_r]
    return search_task(
        in_r,
        [difficulties.TIED_VOTES, difficulties.EQUAL_DISTANCES],
        checks=[*labels, *parts.pop("checks", [])],
        mistakes=[*VOTING, VOTERS, weighted, *VOTING_IN_R * in_r, *parts.pop("mistakes", [])],
        restrictions=[difficulties.LABELS_ASSUMED],
        **parts,
    )


def label_and_neighbors(in_r: bool) -> Task:
    """Return the task of giving the pair (label, neighbors)."""
    first_row = int(in_r)

    def search_at_fault(ability: Ability) -> Ability:
        def is_at_fault(case: Case, answer: Any) -> bool | None:
            if answer[1] is not ANY and not judging.to_neighbors(case, answer[1], first_row):
                return False
            return ability.is_at_fault(case, answer)

        return replace(ability, is_at_fault=is_at_fault)

    def vote_at_fault(case: Case, answer: Any) -> bool | None:
        """Judge the label by the code's own neighbors, whether those are right or not."""
        label, rows = answer
        if rows is ANY:
            return last_step_at_fault(case, answer)
        numbers = range(first_row, first_row + len(case.data))
        if label is ANY or not all(type(row) is int and row in numbers for row in rows):
            return False
        return label not in model.leaders(case.labels[np.array(rows) - first_row])

    return _voting(
        in_r,
        solve=partial(model.label_and_neighbors, report=_counting_from(first_row)),
        objection=partial(judging.to_pair, first_row=first_row),
        abilities=[
            search_at_fault(DISTANCES),
            search_at_fault(NEIGHBORS),
            replace(_VOTE, is_at_fault=vote_at_fault),
            Ability(FORM, ["report"]),
        ],
        mistakes=[*REPORTING, OFF_BY_ONE_IN_R if in_r else FROM_ONE],
        forms=forms.pair_forms(in_r),
        form_wanted="The answer must be a pair: (label, neighbors).",
    )


def _queries(case: Case) -> np.ndarray:
    """Return x and two more points without a tie: (3, features). Only x's answer is judged."""
    others = []
    for first, second in zip(case.data[:12], np.roll(case.data[:12], 1, axis=0), strict=True):
        point = ((3.0 * first + second) / 4).astype(case.x.dtype)
        if inputs.clear(case.but(x=point)) and not inputs.has_match(case.but(x=point)):
            others.append(point)
        if len(others) == 2:
            break
    others = [*others, case.x, case.x][:2]
    others.insert(getattr(case, "place_of_x", 0), case.x)
    return np.array(others)


_X_LAST = Difficulty(
    lambda drawn: [case.but(place_of_x=2) for case in inputs.ordinary(drawn)[::2]],
    lambda case: case.but(place_of_x=0),
    [
        Mistake(
            "queries mixed up",
            "The first query gets the right label, but a later one does not. Is a list of "
            "distances or votes carried over from one query to the next?",
        )
    ],
    control_is_exact=True,
)


def label(in_r: bool, has_queries: bool) -> Task:
    """Return the task of giving the label alone: of `x`, or of each row of `queries`."""
    task = _voting(
        in_r,
        variables={"queries": _queries},
        solve=model.classify,
        objection=judging.to_label,
        abilities=[DISTANCES, NEIGHBORS, _VOTE],
        checks=[Check("several queries", [_X_LAST], needs="queries")],
        forms=forms.LABELS_FORMS if has_queries else forms.LABEL_FORMS,
        form_wanted=f"The answer must be one label{' for each query' * has_queries}.",
    )
    if not has_queries:
        return task
    return replace(
        task,
        show=lambda case, _: [model.classify(case.but(x=x)) for x in _queries(case)],
        working=lambda case: (
            f"for the {'last' if getattr(case, 'place_of_x', 0) else 'first'} query "
            f"{model.distances_by_hand(case)}"
        ),
    )
