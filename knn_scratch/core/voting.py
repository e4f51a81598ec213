"""From neighbors to a prediction: their weights, and the tally behind each vote and average."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from knn_scratch.core.matches import Matches
from knn_scratch.errors import InputError

Weights = str | Callable[[np.ndarray], Any] | None
WEIGHTS = ("uniform", "distance")
TIE_RULES = ("smallest", "nearest")


class Poll(NamedTuple):
    """The voters: each query's neighbors, nearest first, and the weight of each (pairs,)."""

    matches: Matches
    weights: np.ndarray

    @classmethod
    def of(cls, matches: Matches, weights: Weights = "uniform") -> "Poll":
        """Weigh neighbors equally, by 1 / distance, or by a user's function of the distances."""
        if callable(weights):
            return cls(matches, _without_infinities(matches, _by_function(weights, matches)))
        check_rules(weights)
        if weights != "distance":
            return cls(matches, np.ones(len(matches.rows)))
        with np.errstate(divide="ignore", over="ignore"):
            inverse = 1 / matches.distances
        # A query that is infinitely far from all its neighbors still gets a vote.
        return cls(matches, _without_infinities(matches, np.maximum(inverse, 1e-300)))

    def tally(self, choice: np.ndarray | int = 0, n_choices: int = 1) -> np.ndarray:
        """Add up the weight behind each `choice` (pairs,), giving (queries, choices)."""
        cells = self.matches.query_index * n_choices + choice
        totals = np.bincount(cells, self.weights, self.matches.n_queries * n_choices)
        return totals.reshape(-1, n_choices).astype(np.float64, copy=False)

    def average(self, targets: np.ndarray) -> np.ndarray:
        """Return each query's weighted mean of `targets` (rows, outputs), or NaN if it has none."""
        total = self.tally()
        # Scaling by a power of two changes no digits, and keeps the products from overflowing.
        total, exponent = np.frexp(total)
        weights = np.ldexp(self.weights, -exponent[self.matches.query_index, 0])
        columns = targets[self.matches.rows].T
        sums = np.hstack([Poll(self.matches, weights * column).tally() for column in columns])
        return np.asarray(sums / np.where(total > 0, total, np.nan))


class Count(NamedTuple):
    """A counted vote: `totals` (queries, classes) is the weight that each class got in `poll`."""

    poll: Poll
    choices: np.ndarray  # (pairs,): each neighbor's class
    totals: np.ndarray

    def leaders(self) -> np.ndarray:
        """Mark the classes that have the most weight, if they have any: (queries, classes)."""
        return np.asarray(
            (self.totals == self.totals.max(axis=1, keepdims=True)) & (self.totals > 0)
        )

    def winners(self, ties: str = "smallest") -> np.ndarray:
        """Return each query's class (queries,).

        A tie goes to the "smallest" label, or to the tied class with the "nearest" neighbor.
        """
        winners: np.ndarray = self.totals.argmax(axis=1)  # the first of equals
        if ties != "smallest":
            check_rules(ties=ties)
            query_index = self.poll.matches.query_index
            (for_a_leader,) = self.leaders()[query_index, self.choices].nonzero()
            nearest = for_a_leader[np.diff(query_index[for_a_leader], prepend=-1) > 0]
            winners[query_index[nearest]] = self.choices[nearest]
        return winners


def count(
    matches: Matches, codes: np.ndarray, n_classes: int, weights: Weights = "uniform"
) -> Iterator[Count]:
    """Count the votes of `matches`, where training row i is of class `codes[i]`.

    This goes a block of queries at a time: with many classes, all the totals would be huge.
    """
    for block in matches.in_blocks(max(1, 2**20 // n_classes)):
        poll, choices = Poll.of(block, weights), codes[block.rows]
        yield Count(poll, choices, poll.tally(choices, n_classes))


def winners(
    matches: Matches,
    codes: np.ndarray,
    n_classes: int,
    weights: Weights = "uniform",
    ties: str = "smallest",
) -> np.ndarray:
    """Return the winning class of every query: (queries,)."""
    return np.concatenate(
        [each.winners(ties) for each in count(matches, codes, n_classes, weights)]
    )


def encode(labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the sorted distinct labels (classes,) and each label's position among them (rows,)."""
    try:
        in_order = np.sort(labels)  # for a few labels, this is much faster than np.unique
        is_new = np.ones(len(labels), bool)
        is_new[1:] = in_order[1:] != in_order[:-1]
        classes = in_order[is_new]
        return classes, classes.searchsorted(labels)
    except TypeError as error:
        raise InputError(
            f"The labels cannot be sorted ({error}); give every row a label of the same type."
        ) from error


def check_rules(weights: Weights = "uniform", ties: str = "smallest") -> None:
    """Refuse a weighting or a tie rule that does not exist."""
    if not (
        weights is None or callable(weights) or (isinstance(weights, str) and weights in WEIGHTS)
    ):
        raise InputError(f"weights is {weights!r}; use 'uniform', 'distance' or a function.")
    if ties not in TIE_RULES:
        raise InputError(f"ties is {ties!r}; use 'smallest' or 'nearest'.")


def _without_infinities(matches: Matches, weights: np.ndarray) -> np.ndarray:
    """Let neighbors of infinite weight, such as 1 / 0, share their query's whole vote equally."""
    infinite = weights > 1e300
    if not infinite.any():
        return weights
    has_infinite = np.bincount(matches.query_index[infinite], minlength=matches.n_queries) > 0
    return np.where(has_infinite[matches.query_index], infinite, weights)


def _by_function(function: Callable[[np.ndarray], Any], matches: Matches) -> np.ndarray:
    """Call `function` on distances (queries, k), or on each query's (1, any number)."""
    counts, distances = matches.counts(), matches.distances.copy()
    if counts.min() == counts.max():
        tables = [distances.reshape(len(counts), counts[0])]
    else:
        tables = [row[None] for row in matches.split(distances)]
    weights = [np.empty(0)]
    for table in filter(np.size, tables):
        with np.errstate(divide="ignore", over="ignore"):
            found = np.asarray(function(table), np.float64)
        if found.shape != table.shape:
            raise InputError(
                f"The weights have shape {found.shape}; give one per distance: {table.shape}."
            )
        if not found.min() >= 0:
            raise InputError(f"A weight is {found.min()}; weights must be numbers that are >= 0.")
        if not found.any(axis=1).all():
            raise InputError(
                "All of a query's neighbors got weight 0; let the weights fall off more slowly."
            )
        weights.append(found.ravel())
    return np.concatenate(weights)
