"""Time several implementations on one job, and check that they all did it."""

import time
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

ROUNDS = 3
SHORTEST_TIMING = 0.1  # seconds; a faster job is repeated
SETTLING = 0.15  # seconds; the last entrant's idle threads keep spinning for a while


class Entrant(NamedTuple):
    """`run()` does the job, or the first 1/`fraction` of its queries, and returns the answer."""

    name: str
    run: Callable[[], Any]
    fraction: int = 1


class Job(NamedTuple):
    """`prepare()` loads and converts the data, untimed, and returns the entrants, the kit first."""

    name: str
    prepare: Callable[[], Sequence[Entrant]]


def race(job: Job) -> dict[str, Any]:
    """Return each entrant's best time, and the kit's lead over the fastest of the others.

    The entrants take turns, so that a busy moment does not fall on one alone.
    """
    entrants = job.prepare()
    best = dict.fromkeys((entrant.name for entrant in entrants), np.inf)
    answers = {}
    for round_number in range(ROUNDS):
        for name, run, fraction in entrants:
            _, *peers = best.values()
            is_far_behind = name != "kit" and best[name] > max(0.05, 1.5 * min(peers))
            if round_number == 0 or not is_far_behind:
                seconds, answers[name] = time_one(run)
                best[name] = min(best[name], seconds * fraction)

    ours = np.asarray(answers.pop("kit"))
    # Loose, since peers round to float32; it is here to catch a peer set to the wrong job.
    tolerance = 1e-2 * max(1, np.median(np.abs(ours)))
    for name, theirs in answers.items():
        agreeing = np.isclose(ours[: len(theirs)], theirs, rtol=1e-2, atol=tolerance).mean()
        if agreeing < 0.98:
            raise SystemExit(f"{job.name}: only {agreeing:.1%} of {name}'s answer is the kit's")
    fastest = min(answers, key=best.__getitem__)
    return {
        "job": job.name,
        "lead": float(f"{best[fastest] / best['kit']:.3g}"),
        "fastest_peer": fastest,
        "seconds": {name: float(f"{seconds:.3g}") for name, seconds in best.items()},
        "from_part_of_the_queries": [each.name for each in entrants if each.fraction > 1],
    }


def time_one(run: Callable[[], Any], settling: float = SETTLING) -> tuple[float, Any]:
    """Return the mean time of as many calls as fit in `SHORTEST_TIMING`, and the answer."""
    time.sleep(settling)
    calls, start = 0, time.perf_counter()
    while calls == 0 or time.perf_counter() - start < SHORTEST_TIMING:
        answer = run()
        calls += 1
    return (time.perf_counter() - start) / calls, answer
