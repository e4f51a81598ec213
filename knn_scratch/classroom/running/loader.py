"""Load a student's file lazily: asking for a name runs only the statements that it depends on.

So the experiments around a function, with their plots and missing data files, never run.
"""

import __future__

import ast
import importlib
import linecache
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from knn_scratch.classroom import sources
from knn_scratch.classroom.running.statements import (
    Statement,
    names_in,
    needed_for,
    one_import_each,
)

PACKAGE = "submission"  # starts the `__name__` of each of the student's files


def import_ahead(code: CodeType) -> None:
    """Do the imports inside functions now, so that they do not count toward a call's time."""
    for name in names_in(code, "IMPORT_NAME"):
        with suppress(Exception):
            importlib.import_module(name)


class LazyModule:
    """Fills `module` on demand. `execute` runs a statement; if that fails, the rest still run."""

    def __init__(
        self, name: str, cells: Sequence[sources.Cell], execute: Callable[..., None]
    ) -> None:
        self.execute = execute
        self.waiting: list[Statement] = []
        self.errors: dict[str, BaseException] = {}  # why a name has no value
        for cell in cells:
            if cell.language == "python":
                self._add(cell)
        self.module = ModuleType(f"{PACKAGE}.{name}")
        public = {each.defines for each in self.waiting} - {""}  # for `from ... import *`
        vars(self.module).update(
            __getattr__=self.get, __all__=sorted(public), __file__=f"{name}.py", __lazy__=self
        )
        sys.modules[self.module.__name__] = self.module  # dataclasses look there

    def _add(self, cell: sources.Cell) -> None:
        linecache.cache[cell.title] = (0, None, cell.text.split("\n"), cell.title)
        nodes, broken = sources.parse(cell)
        for node in one_import_each(nodes):
            try:
                tree = ast.Module([node], [])
                code = compile(tree, cell.title, "exec", __future__.annotations.compiler_flag)
            except SyntaxError as error:  # such as a misplaced `return`
                broken.append((ast.unparse(node), error))
                continue
            self.waiting.append(Statement.of(node, code, self.waiting))
        for text, problem in broken:
            self.errors |= dict.fromkeys(sources.functions_named_in(text), problem)

    def get(self, name: str) -> Any:
        """Run whatever `name` depends on, in the file's order, and return its value."""
        if not name.startswith("__"):
            needed = needed_for(name, self.waiting, set(self.errors))
            self.waiting = [each for each in self.waiting if each not in needed]
            for statement in needed:
                import_ahead(statement.code)
                try:
                    self.execute(statement.code, vars(self.module))
                except BaseException as error:
                    self.errors = dict.fromkeys(statement.sets, error) | self.errors
        if name in vars(self.module):
            return vars(self.module)[name]
        raise self.errors.get(name) or AttributeError(f"{name} is not defined at the top level")


class Siblings:
    """Lets `import` find the student's other files in `folder`, and loads them lazily too."""

    def __init__(self, execute: Callable[..., None]) -> None:
        self.execute = execute
        self.folder: Path | None = None

    def find_spec(self, name: str, *_: object, **__: object) -> ModuleSpec | None:
        """Answer for a file or a folder of that name, as `sys.meta_path` expects."""
        if self.folder:
            path = self.folder.joinpath(*name.split("."))
            if (script := sources.or_its_copy(path.with_suffix(".py"))).is_file():
                return ModuleSpec(name, self, origin=str(script))  # type: ignore[arg-type]
            if path.is_dir():
                return ModuleSpec(name, None, is_package=True)
        return None

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        """Read the file."""
        return LazyModule(spec.name, sources.read(Path(str(spec.origin))), self.execute).module

    def exec_module(self, module: ModuleType) -> None:
        """Run nothing yet."""
