"""The child process for Python. It makes the calls in job.pickle and prints what happens."""

import builtins
import copy
import inspect
import json
import os
import pickle
import sys
import traceback
import warnings
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from decimal import Decimal
from functools import cache, partial
from itertools import islice
from numbers import Real
from pathlib import Path
from threading import Thread
from typing import Any

import numpy as np
import psutil

from knn_scratch.classroom.running import loader, parcel
from knn_scratch.classroom.running.messages import MARK, Reply, Target
from knn_scratch.classroom.running.watcher import EndlessLoop, Watcher

MOST_VALUES = 20_000  # in an answer; the largest right one has a tenth of that

watcher = Watcher()
siblings = loader.Siblings(partial(watcher.call, exec))


def main() -> None:
    """Reply once at the start, and then for each task's loading and each of its calls."""
    Thread(target=_end_with, args=[psutil.Process(os.getppid())], daemon=True).start()
    channel = os.fdopen(os.dup(1), "w")  # stays ours if the student replaces sys.stdout
    sys.meta_path.append(siblings)
    vars(builtins)["display"] = print  # notebooks have it without an import

    def send(reply: Reply) -> None:
        with suppress(Exception):
            sys.stdout.flush()
        print(MARK + json.dumps(reply._asdict()), file=channel, flush=True)

    tasks = pickle.loads(Path("job.pickle").read_bytes())
    send(Reply())
    for target, calls in tasks:
        siblings.folder = target.folder
        try:
            function = _load(target)
        except BaseException as error:
            send(_failure(error))
            continue
        send(Reply())
        watcher.seen.clear()
        for arguments in calls:
            send(reply := _call(function, arguments))
            if reply.stopped:
                break


def _end_with(parent: psutil.Process) -> None:
    parent.wait()
    os._exit(1)


@cache
def _load(target: Target) -> Any:
    if not target.pickled:
        module = loader.LazyModule(Path(target.file).stem, target.cells, siblings.execute)
        return module.get(target.name)
    function, package = parcel.unpack(target.pickled)
    watcher.packages.add(package)
    if inspect.isfunction(function):
        loader.import_ahead(function.__code__)
    return function


def _call(function: Callable[..., Any], originals: tuple[Any, ...]) -> Reply:
    arguments = [copy.copy(each) for each in originals]
    lines = 100_000 + 1000 * sum(len(a) if isinstance(a, bytes) else np.size(a) for a in originals)
    watcher.forget_counts()
    with warnings.catch_warnings(record=True, action="default") as caught:
        try:
            value = watcher.call(lambda: _plain(function(*arguments), [MOST_VALUES]), lines=lines)
            reply = Reply(value, repr(value)[:500])
        except BaseException as error:
            reply = _failure(error)
    if "matplotlib.pyplot" in sys.modules:
        sys.modules["matplotlib.pyplot"].close("all")
    return reply._replace(
        warnings=[str(each.message)[:200] for each in (caught or [])[:5]],
        changed=[i for i, each in enumerate(arguments) if not np.array_equal(each, originals[i])],
        uses=sorted({*watcher.new_uses(), *watcher.library_name(function)}),
        loop=watcher.busiest_line(),
    )


def _failure(error: BaseException) -> Reply:
    if isinstance(error, NameError) and error.name:  # did the line that defines the name fail?
        *_, (frame, _) = traceback.walk_tb(error.__traceback__)
        errors = getattr(frame.f_globals.get("__lazy__"), "errors", {})
        if (earlier := errors.get(error.name, error)) is not error:
            reply = _failure(earlier)
            return reply._replace(error=f"{reply.error} (so {error.name} has no value)")
    stopped = isinstance(error, EndlessLoop)
    message = error.msg if isinstance(error, SyntaxError) else str(error).strip()
    text = message if stopped else f"{type(error).__name__}: {message}".removesuffix(": ")
    return Reply(error=text[:500], place=watcher.place_of(error)[:500], stopped=stopped)


def _plain(value: Any, room: list[int]) -> Any:
    """Turn numpy's types and any collection into JSON's types, using up `room[0]` at most."""
    room[0] -= 1
    if isinstance(value, np.ndarray) and value.size > room[0]:
        return f"<array of shape {value.shape}>"
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Real | Decimal) and not isinstance(value, int):
        return float(value)
    if isinstance(value, str):
        return value[:200]
    if value is None or (isinstance(value, int) and abs(value) < 2**63):
        return value
    if isinstance(value, Iterable) and not isinstance(value, Mapping | bytes):
        items = [_plain(item, room) for item in islice(value, MOST_VALUES) if room[0] > 0]
        return tuple(items) if isinstance(value, tuple) else items
    return f"<{type(value).__name__}>"
