"""Check the planner: time every strategy that it could have chosen, and compare its choice."""

import time
from collections.abc import Hashable
from functools import partial
from typing import Any
from unittest import mock

import peers
import race
from shapes import Shape

from knn_scratch.core.search.planner import Option, Planner
from knn_scratch.core.search.survey import Job

HOPELESS = 15  # an option that is estimated to take this many times the best is not timed


def check(shape: Shape) -> dict[str, Any]:
    """Return the time with the planner's own choice, and with each option forced."""
    search = partial(peers.kit, *shape.points(), shape.k, shape.metric)
    all_options, estimates = Planner.options, {}

    def recording(planner: Planner, job: Job) -> dict[Hashable, Option]:
        options = all_options(planner, job)
        estimates.update({name: planner.total(option) for name, option in options.items()})
        return options

    def only(name: Hashable, planner: Planner, job: Job) -> dict[Hashable, Option]:
        return {name: all_options(planner, job)[name]}

    with mock.patch.object(Planner, "options", recording):
        search()
    time.sleep(race.SETTLING)  # making the data left BLAS's threads spinning
    seconds = {"chosen": _best_time(search)}
    for name, estimate in estimates.items():
        if estimate < HOPELESS * min(estimates.values()):
            with mock.patch.object(Planner, "options", lambda *call, name=name: only(name, *call)):
                seconds[name if isinstance(name, str) else name[0]] = _best_time(search)
    return {
        "job": str(shape),
        "over_the_best": round(seconds["chosen"] / min(seconds.values()), 2),
        "seconds": {name: float(f"{each:.3g}") for name, each in seconds.items()},
    }


def _best_time(run: Any) -> float:
    return min(race.time_one(run, settling=0)[0] for _ in range(2))
