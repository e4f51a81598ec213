"""The exercises, in teaching order. docs/teaching.md shows how to add one."""

from collections.abc import Collection

from knn_scratch.classroom.catalog import (
    choosing_k,
    in_r,
    measuring,
    reading_idx,
    searching,
    votes,
)
from knn_scratch.classroom.exercise import Exercise
from knn_scratch.errors import InputError

EXERCISES = {
    exercise.name: exercise
    for exercise in (
        measuring.DISTANCE,
        searching.NEAREST,
        votes.VOTE,
        searching.KNN,
        measuring.ALL_DISTANCES,
        votes.WEIGHTED_VOTE,
        searching.REGRESSION,
        choosing_k.CHOOSING_K,
        reading_idx.READING_IDX,
        searching.OPENCV,
        in_r.GET_KNN,
        in_r.MY_KNN,
    )
}


def select(only: Collection[str] = (), skip: Collection[str] = ()) -> list[Exercise]:
    """Return the exercises named in `only`, or else all, without those in `skip`."""
    for name in (*only, *skip):
        if name not in EXERCISES:
            raise InputError(f"There is no exercise {name!r}; choose among {', '.join(EXERCISES)}.")
    names = [name for name in EXERCISES if name in (only or EXERCISES) and name not in skip]
    if not names:
        raise InputError("That leaves no exercise; skip fewer.")
    return [EXERCISES[name] for name in names]
