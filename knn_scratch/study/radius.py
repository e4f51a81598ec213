"""Let every row within a radius vote, in place of the k nearest."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from knn_scratch.core import search, voting
from knn_scratch.core.matches import Matches
from knn_scratch.study.baseline import Baseline, Results, best

RADII = 10
NO_CLASS = -1  # the prediction for a row with no neighbors


class Block(NamedTuple):
    """Some queries' neighbors, the training rows' classes, and the queries' true classes."""

    found: Iterable[Matches]
    targets: np.ndarray
    truth: np.ndarray


def radius(base: Baseline) -> Results:
    """Choose a radius on held-out training rows, then compare it with k neighbors."""
    # From a radius that leaves most rows without a neighbor, to one that gives nearly all many.
    narrow = np.quantile(base.held_out.found.distances[:, 0], 0.25)
    wide = np.quantile(base.held_out.found.distances[:, -1], 0.95)
    radii = np.unique([float(f"{r:.3g}") for r in np.linspace(narrow, wide, RADII)])
    blocks = _held_out_within(base, radii.max())
    winners, voters, truth = _vote_within(blocks, radii, len(base.classes))
    validation = [
        {"radius": float(r), "alone": int(np.sum(n_voters == 0))} | base.score(predicted, truth)
        for r, predicted, n_voters in zip(radii, winners, voters, strict=True)
    ]
    chosen = best(validation)["radius"]

    rows = base.sample(base.truth, base.plan.radius_rows)
    tested = Block(base.index.within(base.test[rows], chosen), base.targets, base.truth[rows])
    (predicted,), (n_voters,), truth = _vote_within([tested], np.array([chosen]), len(base.classes))
    return {
        "validation": validation,
        "chosen": chosen,
        "test": base.compare(base.predicted[rows], predicted, truth),
        "alone": int(np.sum(n_voters == 0)),
        "median_voters": int(np.quantile(n_voters, 0.5, method="lower")),
        "most_voters": int(n_voters.max()),
    }


def _held_out_within(base: Baseline, radius: float) -> Iterator[Block]:
    """Search around a sample of the training rows, each while it is held out."""
    if base.n_folds:
        for fold in base.folds_of(base.dataset):
            rows = base.sample(fold.truth, max(1, base.plan.radius_rows // base.n_folds))
            found = search.Index(fold.train).within(fold.test[rows], radius)
            yield Block(found, fold.targets, fold.truth[rows])
    else:
        rows = base.sample(base.targets, base.plan.radius_rows)
        found = search.others_within(base.index, radius, rows, base.dataset.groups)
        yield Block(found, base.targets, base.targets[rows])


def _vote_within(
    blocks: Iterable[Block], radii: np.ndarray, n_classes: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the winners and the numbers of voters, each (radii, queries), and the true classes.

    The neighbors in `blocks` were found at the widest radius, so they serve all the others.
    """
    winners, voters, truth = [], [], []
    for block in blocks:
        truth.append(block.truth)
        for found in block.found:
            by_radius = [found.where(found.distances <= r) for r in radii]
            winners.append([voting.winners(near, block.targets, n_classes) for near in by_radius])
            voters.append([near.counts() for near in by_radius])
    n_voters = np.hstack(voters)
    return np.where(n_voters > 0, np.hstack(winners), NO_CLASS), n_voters, np.concatenate(truth)
