"""Watch a student's lines as they run: to end an endless loop, and to see which tools they use."""

import dis
import linecache
import sys
import traceback
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from types import CodeType, FrameType, ModuleType
from typing import Any

import numpy as np

from knn_scratch.classroom.running.loader import PACKAGE

MANY_TIMES = 250


class EndlessLoop(BaseException):
    """Not an Exception, so that a student's `except Exception` lets it through."""


def place(file: str, line: int) -> str:
    """Quote a line of code."""
    title = "its cell" if "ipykernel" in file or "ipython-input" in file else file
    return f"{title}, line {line}: {linecache.getline(file, line).strip()}"


class Watcher:
    """Counts lines, which unlike seconds are the same on a slow or busy computer."""

    def __init__(self) -> None:
        self.packages = {PACKAGE, "__main__"}
        self._counts: dict[CodeType, Counter[int]] = defaultdict(Counter)  # of the last call
        self._globals: dict[CodeType, dict[str, Any]] = {}
        self._called: set[str] = set()  # library functions, in the last call
        self._is_own_module: dict[object, bool] = {}
        self._has_hung: set[CodeType] = set()
        self._reported: set[str] = set()
        self._seen: dict[CodeType, set[int]] = defaultdict(set)

    def _is_students(self, module: object) -> bool:
        return str(module).partition(".")[0] in self.packages

    def _owns(self, frame: FrameType | None) -> bool:
        if frame is None:
            return False
        module = frame.f_globals.get("__name__")
        if module not in self._is_own_module:  # this runs for every call inside numpy
            self._is_own_module[module] = self._is_students(module)
        return self._is_own_module[module]

    def call(self, function: Callable[..., Any], *arguments: Any, lines: int = 300_000) -> Any:
        """Call `function`, and raise EndlessLoop once it has run that many of a student's lines."""
        limit = lines

        def on_call(frame: FrameType, *_: Any) -> Any:
            if not self._owns(frame):
                if self._owns(frame.f_back):
                    self._called.add(f"{frame.f_globals.get('__name__')}.{frame.f_code.co_name}")
                return None
            counts = self._counts[frame.f_code]
            self._globals[frame.f_code] = frame.f_globals
            cost = 20 if frame.f_code in self._has_hung else 1  # it is likely to hang again

            def on_line(frame: FrameType, event: str, _: Any) -> Any:
                nonlocal lines
                if event == "line":
                    counts[frame.f_lineno] += 1
                    if (lines := lines - cost) < 0:
                        self._has_hung.add(frame.f_code)
                        steps = limit // cost
                        raise EndlessLoop(f"Stopped: it was still running after {steps:,} steps.")
                return on_line

            return on_line

        outer = sys.gettrace()
        sys.settrace(on_call)
        try:
            return function(*arguments)
        finally:
            sys.settrace(outer)

    def forget_counts(self) -> None:
        """Start counting afresh."""
        self._counts.clear()
        self._called.clear()

    def forget_uses(self) -> None:
        """Have `new_uses` report again what it has reported before."""
        self._reported.clear()
        self._seen.clear()

    def busiest_line(self) -> str:
        """Quote the first line that ran many times, if there is one."""
        for code, counts in self._counts.items():
            for line, count in counts.items():
                if count >= MANY_TIMES:
                    return place(code.co_filename, line)
        return ""

    def new_uses(self) -> Iterator[str]:
        """Name the library functions called, and what newly run lines refer to."""
        yield from self._called - self._reported  # compiled libraries do not show here
        self._reported |= self._called
        for code, counts in self._counts.items():
            if counts.keys() - self._seen[code]:
                self._seen[code].update(counts)
                yield f"own {code.co_name}"
                names = {
                    each.argval
                    for each in dis.get_instructions(code)
                    if each.opcode in dis.hasname and each.positions
                    if each.positions.lineno in self._seen[code]
                }
                yield from self._look_up(names, self._globals[code])

    def _look_up(self, names: set[str], namespace: dict[str, Any]) -> Iterator[str]:
        found = [namespace.get(name, sys.modules.get(name)) for name in names]
        for name in names:
            if isinstance(namespace.get(name), np.ndarray | list):
                yield f"global {name}"
        modules = set()
        for each in found:  # the list grows, from scipy to scipy.spatial to its KDTree
            if not isinstance(each, ModuleType):
                yield from self.library_name(each)
            elif each not in modules:
                modules.add(each)
                found += [vars(each).get(name) for name in names]

    def library_name(self, thing: Any) -> Iterator[str]:
        """Yield the full name of a library's function, or of the classes behind an object."""
        thing = getattr(thing, "func", thing)  # from functools.partial
        kind = thing if hasattr(thing, "__name__") else type(thing)
        for each in getattr(kind, "__mro__", [kind]):
            if not self._is_students(module := getattr(each, "__module__", "")):
                yield f"{module}.{each.__name__}"

    def place_of(self, error: BaseException) -> str:
        """Quote the last of the student's lines that `error` passed through."""
        if isinstance(error, SyntaxError) and error.filename and error.lineno:
            return place(error.filename, error.lineno)
        frames = reversed(list(traceback.walk_tb(error.__traceback__)))
        for frame, line in frames:
            if self._owns(frame):
                return place(frame.f_code.co_filename, line)
        return ""
