"""The worker process for Python. messages.py describes what it reads and writes."""

import ast
import builtins
import faulthandler
import gc
import importlib
import inspect
import json
import os
import pickle
import shutil
import signal
import sys
import tempfile
import traceback
import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from decimal import Decimal
from functools import cache, partial
from itertools import islice
from numbers import Real
from pathlib import Path
from queue import SimpleQueue
from threading import Thread
from types import CodeType
from typing import Any, TextIO

import numpy as np
import psutil

from knn_scratch.classroom.calls import LIBRARIES
from knn_scratch.classroom.running import live_function, loader
from knn_scratch.classroom.running.messages import DONE, READY, Request, Target
from knn_scratch.classroom.running.statements import names_in
from knn_scratch.classroom.running.watcher import EndlessLoop, Watcher

MOST_VALUES = 20_000  # in an answer; the largest right one has a tenth of that
LARGEST_WATCHED = 5000  # numbers in an input; watching makes a loop several times as slow
# Once one student has imported one of these, the worker does so ahead of the later students.
SLOW_IMPORTS = (
    "gzip",
    "numpy.ma",
    "numpy.random",
    "statistics",
    "cv2",
    "matplotlib.pyplot",
    "pandas",
    "scipy.spatial",
    "scipy.stats",
    "sklearn",
)

Fields = dict[str, Any]  # those of a Reply

watcher = Watcher()
siblings = loader.Siblings(partial(watcher.call, exec))
modules: dict[int, loader.LazyModule] = {}
functions: dict[int, dict[str, Any]] = {}
targets: dict[int, Target] = {}
last_call = [""]


def main(forks: bool) -> None:
    """Answer requests until the checker ends this process, or is itself ended."""
    folder = Path.cwd()
    requests, signals = os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w")
    # The student's code reads nothing from the checker, and what it prints goes nowhere.
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1, 2):
        os.dup2(nowhere, stream)
    if forks:
        _fork_for_each_student(folder)
    waiting: SimpleQueue[str] = SimpleQueue()
    Thread(target=_listen, args=[requests, waiting, folder], daemon=True).start()
    os.chdir(tempfile.mkdtemp(prefix="work-", dir=folder))
    sys.meta_path.append(siblings)
    vars(builtins)["display"] = print  # notebooks have it without an import
    print(READY, os.getpid(), file=signals, flush=True)
    known = set(sys.modules)
    while waiting.get():
        request = pickle.loads((folder / "request").read_bytes())
        # A last resort, for code that never lets `_listen` run after the checker has gone.
        longest = 600 + request.seconds * len(request.inputs)
        faulthandler.dump_traceback_later(longest, exit=True, file=nowhere)
        with (folder / "replies").open("ab", buffering=0) as replies:
            for fields in _answer(request):
                replies.write(f"{json.dumps(fields)}\n".encode())
        faulthandler.cancel_dump_traceback_later()
        for name in {name for name in SLOW_IMPORTS if name in sys.modules} - known:
            known.add(name)
            (folder / f"import-{name}").touch()
        print(DONE, file=signals, flush=True)


def _fork_for_each_student(folder: Path) -> None:
    """Return in a forked process. Fork again each time the checker has ended the last one."""
    if sys.platform != "win32":
        gc.freeze()  # or each student's first garbage collection would copy all our memory
        while student := os.fork():
            _, status = os.waitpid(student, 0)
            if os.waitstatus_to_exitcode(status) != -signal.SIGKILL:
                os._exit(1)
            for leftover in folder.glob("work-*"):
                shutil.rmtree(leftover, ignore_errors=True)
            for name in SLOW_IMPORTS:
                if (folder / f"import-{name}").exists():
                    with suppress(Exception):
                        importlib.import_module(name)
            gc.freeze()


def _listen(requests: TextIO, waiting: SimpleQueue[str], folder: Path) -> None:
    """Pass requests on. Only the checker can write to this pipe, so it closes when that ends."""
    for line in requests:
        waiting.put(line)
    with suppress(psutil.Error, OSError):
        for child in psutil.Process().children(recursive=True):
            child.kill()
    os.chdir(folder.parent)
    shutil.rmtree(folder, ignore_errors=True)
    os._exit(1)


def _answer(request: Request) -> Iterator[Fields]:
    """Yield a reply for loading the code, and then one for each call."""
    number = request.target_number
    if request.target:
        targets[number] = request.target
    statements, expression = _compiled(request.call)
    given = {*LIBRARIES, *pickle.loads(request.inputs[0])}
    names = {name: None for code in (statements, expression) for name in _free_names(code)}
    assigned = {*names_in(statements, "STORE_NAME"), *names_in(expression, "STORE_NAME")}
    try:
        found = _load(number, [name for name in names if name not in given | assigned])
        libraries = {
            name: importlib.import_module(LIBRARIES[name]) for name in names.keys() & LIBRARIES
        }
    except BaseException as error:
        yield _failure(error)
        return
    yield {"value": number in modules and modules[number].reuses_names}
    if request.call != last_call[0]:
        last_call[0] = request.call
        watcher.forget_uses()
    borrowed = [name for each in found.values() for name in watcher.library_name(each)]
    with warnings.catch_warnings(record=True, action="always") as caught:
        assert caught is not None
        for pickled in request.inputs:
            fields = _call(statements, expression, libraries | found, pickled)
            if uses := [*borrowed, *watcher.new_uses()]:
                fields["uses"], borrowed = uses, []
            if caught:
                fields["warnings"] = sorted({str(each.message)[:200] for each in caught[:20]})
                caught.clear()
            yield fields
            if fields.get("stopped"):
                return


@cache
def _compiled(call: str) -> tuple[CodeType, CodeType]:
    """Return the statements of a call, and the expression at its end."""
    *statements, last = ast.parse(call).body
    assert isinstance(last, ast.Expr)
    return (
        compile(ast.Module(statements, []), "the call", "exec"),
        compile(ast.Expression(last.value), "the call", "eval"),
    )


@cache
def _free_names(code: CodeType) -> list[str]:
    return list(names_in(code, "LOAD_NAME", "LOAD_GLOBAL"))


def _load(number: int, names: list[str]) -> dict[str, Any]:
    """Return what the student's code means by each of `names`, leaving out Python's own."""
    target = targets[number]
    siblings.folder, siblings.cells = target.folder, target.cells
    if target.pickled:
        if number not in functions:
            functions[number], package = live_function.unpack(target.pickled)
            watcher.packages.add(package)
            for function in filter(inspect.isfunction, functions[number].values()):
                loader.import_ahead(function.__code__)
        return functions[number]
    if number not in modules:
        path = Path(target.folder or "", target.file)
        modules[number] = loader.LazyModule(
            path, target.cells, siblings.execute, target.as_first_run
        )
    module = modules[number]
    wanted = [name for name in names if name not in vars(builtins) or name in module.defined]
    return {name: module.get(name) for name in wanted}


def _call(
    statements: CodeType, expression: CodeType, found: dict[str, Any], pickled: bytes
) -> Fields:
    originals, variables = pickle.loads(pickled), pickle.loads(pickled)
    namespace = found | variables

    def evaluate() -> Any:
        exec(statements, namespace)
        return _plain(eval(expression, namespace), [MOST_VALUES])

    size = sum(map(_size, originals.values()))
    watcher.forget_counts()
    try:
        if size > LARGEST_WATCHED:
            value = evaluate()
        else:
            value = watcher.call(evaluate, lines=100_000 + 1000 * size)
        fields = {"value": value, "shown": repr(value)[:500]}
    except BaseException as error:
        fields = _failure(error)
    if "matplotlib.pyplot" in sys.modules:
        sys.modules["matplotlib.pyplot"].close("all")
    if changed := [name for name in originals if _differs(variables[name], originals[name])]:
        fields["changed"] = changed
    if size > 500 and (loop := watcher.busiest_line()):  # else it is no loop over the input
        fields["loop"] = loop
    return fields


def _size(value: Any) -> int:
    if isinstance(value, np.ndarray):
        return value.size
    return len(value) if isinstance(value, bytes | list) else 1


def _differs(value: Any, original: Any) -> bool:
    if isinstance(original, np.ndarray):
        return bool(value.shape != original.shape or value.tobytes() != original.tobytes())
    return value is not original and repr(value) != repr(original)


def _failure(error: BaseException) -> Fields:
    if isinstance(error, NameError) and error.name:  # did the line that defines the name fail?
        *_, (frame, _) = traceback.walk_tb(error.__traceback__)
        errors = getattr(frame.f_globals.get("__lazy__"), "errors", {})
        if (earlier := errors.get(error.name, error)) is not error:
            fields = _failure(earlier)
            return fields | {"error": f"{fields['error']} (so {error.name} has no value)"}
    stopped = isinstance(error, EndlessLoop)
    message = error.msg if isinstance(error, SyntaxError) else str(error).strip()
    text = message if stopped else f"{type(error).__name__}: {message}".removesuffix(": ")
    return {"error": text[:500], "place": watcher.place_of(error)[:500], "stopped": stopped}


def _plain(value: Any, room: list[int]) -> Any:
    """Turn numpy's types and any collection into JSON's types, using up `room[0]` at most."""
    room[0] -= 1
    if hasattr(value, "to_numpy"):  # a table of pandas
        value = value.to_numpy()
    if isinstance(value, np.ndarray | np.generic):
        if value.size > room[0]:
            return f"<array of shape {value.shape}>"
        if value.dtype.kind in "bif" and value.itemsize <= 8:
            room[0] -= value.size
            return value.tolist()
    if hasattr(value, "tolist"):
        value = value.tolist()
    if value is None or (isinstance(value, int) and abs(value) < 2**63):
        return value
    if isinstance(value, str):
        return value[:200]
    if isinstance(value, Real | Decimal) and not isinstance(value, int):
        return float(value)
    if isinstance(value, Mapping):
        pairs = islice(value.items(), max(room[0], 0))
        return {str(_plain(key, room)): _plain(item, room) for key, item in pairs}
    if isinstance(value, Iterable) and not isinstance(value, bytes):
        items = [_plain(item, room) for item in islice(value, MOST_VALUES) if room[0] > 0]
        return tuple(items) if isinstance(value, tuple) else items
    return f"<{type(value).__name__}>"
