"""Time several implementations on one job, and check that they all did it."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

ROUNDS = 3
PATIENCE = 5  # seconds; an entrant slower than this, and twice as slow as another peer, runs once


class Entrant(NamedTuple):
    """`run()` does the job, or the first 1/`fraction` of its queries, and returns the answer."""

    name: str
    run: Callable[[], Any]
    fraction: int = 1


@dataclass(frozen=True)
class Job:
    """`prepare()` loads and converts the data, untimed, and returns the entrants, the kit first."""

    name: str
    target: str
    prepare: Callable[[], Sequence[Entrant]]
    shown_beside: Sequence[str] = field(default=())  # peers that the target does not refer to


class Timing(NamedTuple):
    """The best time of an entrant; `scaled` if it was multiplied up from part of the queries."""

    name: str
    seconds: float
    scaled: bool


def race(job: Job) -> list[Timing]:
    """Time the entrants in turns, so that a busy moment does not fall on one alone."""
    entrants = job.prepare()
    best = dict.fromkeys((entrant.name for entrant in entrants), np.inf)
    answers = {}
    for round_number in range(ROUNDS):
        for name, run, fraction in entrants:
            _, *peers = best.values()
            if round_number == 0 or best[name] < max(PATIENCE, 2 * min(peers)):
                seconds, answers[name] = _time(run)
                best[name] = min(best[name], seconds * fraction)

    ours, *_ = answers.values()
    for name, theirs in answers.items():
        # Loose, since peers round to float32; it is here to catch a peer set to the wrong job.
        agreeing = np.isclose(ours[: len(theirs)], theirs, rtol=1e-2, atol=1e-4).mean()
        if agreeing < 0.98:
            raise SystemExit(f"{job.name}: only {agreeing:.1%} of {name}'s answer is the kit's")
    return [Timing(name, best[name], fraction > 1) for name, _, fraction in entrants]


def _time(run: Callable[[], Any]) -> tuple[float, Any]:
    """Return the mean time of as many calls as fit in a fifth of a second, and the answer."""
    time.sleep(0.3)  # the last entrant's idle threads keep spinning for a while
    calls, start = 0, time.perf_counter()
    while calls == 0 or time.perf_counter() - start < 0.2:
        answer = run()
        calls += 1
    return (time.perf_counter() - start) / calls, answer
