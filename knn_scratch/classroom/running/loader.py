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
    simple_imports,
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
        self,
        path: Path,
        cells: Sequence[sources.Cell],
        execute: Callable[..., None],
        as_first_run: bool = False,
    ) -> None:
        self.execute, self.as_first_run = execute, as_first_run
        self.statements: list[Statement] = []
        self.has_run: set[Statement] = set()
        self.asked_for: set[str] = set()
        self.errors: dict[str, BaseException] = {}  # why a name has no value
        self.reuses_names = False  # whether `as_first_run` would make a difference
        for cell in cells:
            if cell.language == "python":
                self._add(cell)
        self.defined = {each.defines for each in self.statements} - {""}
        self.module = ModuleType(f"{PACKAGE}.{path.stem}")
        names = {name for each in self.statements if each.is_cheap for name in each.sets}
        vars(self.module).update(
            __getattr__=self.get,
            __all__=sorted(name for name in names if not name.startswith(("_", "*"))),
            __file__=str(path),
            __lazy__=self,
        )
        sys.modules[self.module.__name__] = self.module  # dataclasses look there

    def _add(self, cell: sources.Cell) -> None:
        linecache.cache[cell.title] = (0, None, cell.text.split("\n"), cell.title)
        nodes, broken = sources.parse(cell)
        for node in simple_imports(nodes):
            try:
                tree = ast.Module([node], [])
                code = compile(tree, cell.title, "exec", __future__.annotations.compiler_flag)
            except SyntaxError as error:  # such as a misplaced `return`
                broken.append((ast.unparse(node), error))
                continue
            statement = Statement.of(node, code, self.statements)
            is_written = any(each.defines == statement.defines for each in self.statements)
            if not (sources.is_stub(node) and is_written):  # a stub never replaces work
                self.statements.append(statement)
        for text, problem in broken:
            self.errors |= dict.fromkeys(sources.names_defined_in(text), problem)

    def get(self, name: str) -> Any:
        """Run whatever `name` depends on, in the file's order, and return its value."""
        if not name.startswith("__") and name not in self.asked_for:
            self.asked_for.add(name)
            broken = set(self.errors)
            at_the_end = needed_for(name, self.statements, broken, as_first_run=False)
            at_first = needed_for(name, self.statements, broken, as_first_run=True)
            self.reuses_names |= at_first != at_the_end
            self._run(at_first if self.as_first_run else at_the_end)
        if name in vars(self.module):
            return vars(self.module)[name]
        raise self.errors.get(name) or AttributeError(f"{name} is not defined at the top level")

    def _run(self, needed: list[Statement]) -> None:
        for statement in (each for each in needed if each not in self.has_run):
            self.has_run.add(statement)
            import_ahead(statement.code)
            try:
                self.execute(statement.code, vars(self.module))
            except BaseException as error:
                self.errors = dict.fromkeys(statement.sets, error) | self.errors


class Siblings:
    """Lets `import` find the student's other files, and loads them lazily too.

    They lie in `folder` or one level below it, or one of a notebook's `cells` writes them.
    """

    def __init__(self, execute: Callable[..., None]) -> None:
        self.execute = execute
        self.folder: Path | None = None
        self.cells: Sequence[sources.Cell] = ()

    def find_spec(self, name: str, *_: object, **__: object) -> ModuleSpec | None:
        """Answer for a file or a folder of that name, as `sys.meta_path` expects."""
        if not self.folder:
            return None
        relative = name.replace(".", "/")
        if written := sources.written_by(self.cells, f"{relative}.py"):
            return self._spec(name, self.folder / f"{relative}.py", written)
        script = sources.or_its_copy(self.folder / f"{relative}.py")
        package = self.folder / relative / "__init__.py"
        for path in (script, package, *sorted(self.folder.glob(f"*/{relative}.py"))):
            if path.is_file():
                return self._spec(name, path, sources.read(path), is_package=path is package)
        return ModuleSpec(name, None, is_package=True) if package.parent.is_dir() else None

    def _spec(
        self, name: str, path: Path, cells: Sequence[sources.Cell], is_package: bool = False
    ) -> ModuleSpec:
        loader: Any = self
        return ModuleSpec(name, loader, origin=str(path), loader_state=cells, is_package=is_package)

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        """Return a module that is still empty."""
        return LazyModule(Path(str(spec.origin)), spec.loader_state, self.execute).module

    def exec_module(self, module: ModuleType) -> None:
        """Run nothing yet."""
