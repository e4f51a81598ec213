"""Load a student's file lazily: asking for a name runs only the statements that it depends on.

So the experiments around a function, with their plots and missing data files, never run.
"""

import __future__

import ast
import dis
import importlib
import linecache
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any, NamedTuple

from knn_scratch.classroom import sources

PACKAGE = "submission"  # starts the `__name__` of each of the student's files


def names_in(code: CodeType, *operations: str) -> Iterator[str]:
    """Yield the names that these bytecode operations use, in `code` and in its functions."""
    yield from (each.argval for each in dis.get_instructions(code) if each.opname in operations)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from names_in(constant, *operations)


def import_ahead(code: CodeType) -> None:
    """Do the imports inside functions now, so that they do not count toward a call's time."""
    for name in names_in(code, "IMPORT_NAME"):
        with suppress(Exception):
            importlib.import_module(name)


class Statement(NamedTuple):
    """A top-level statement, with the global names that it gives a value and that it needs."""

    node: ast.stmt
    code: CodeType
    sets: set[str]
    reads: set[str]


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
        public = {name for each in self.waiting if _is_definition(each) for name in each.sets}
        vars(self.module).update(
            __getattr__=self.get, __all__=sorted(public), __file__=f"{name}.py", __lazy__=self
        )
        sys.modules[self.module.__name__] = self.module  # dataclasses look there

    def _add(self, cell: sources.Cell) -> None:
        linecache.cache[cell.title] = (0, None, cell.text.split("\n"), cell.title)
        nodes, broken = sources.parse(cell)
        for node in nodes:
            try:
                tree = ast.Module([node], [])
                code = compile(tree, cell.title, "exec", __future__.annotations.compiler_flag)
            except SyntaxError as error:  # such as a misplaced `return`
                broken.append((ast.unparse(node), error))
                continue
            reads = set(names_in(code, "LOAD_NAME", "LOAD_GLOBAL"))
            self.waiting.append(Statement(node, code, self._sets(node, code), reads))
        for text, problem in broken:
            self.errors |= dict.fromkeys(sources.functions_named_in(text), problem)

    def _sets(self, node: ast.stmt, code: CodeType) -> set[str]:
        own_code = dis.get_instructions(code)
        names = {each.argval for each in own_code if each.opname == "STORE_NAME"}
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            return names
        imported = {name for each in self.waiting if _is_import(each) for name in each.sets}
        for part in ast.walk(node):
            match part:
                case ast.Subscript(ctx=ast.Store()) | ast.Attribute(ctx=ast.Store()):
                    names |= _roots(part)  # table[i] = ...
                case ast.Expr(ast.Call(ast.Attribute() as method)):
                    names |= _roots(method) - imported  # table.append(...), but not plt.show()
                case ast.Expr(ast.Call(ast.Name(called))):  # a function that says `global`
                    for each in (each for each in self.waiting if called in each.sets):
                        names.update(names_in(each.code, "STORE_GLOBAL"))
                case ast.alias("*"):
                    names.add("*")
        return names

    def get(self, name: str) -> Any:
        """Run whatever `name` depends on, in the file's order, and return its value."""
        if not name.startswith("__"):
            needed = self._needed_for(name)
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

    def _needed_for(self, name: str) -> list[Statement]:
        candidates = self.waiting
        if name in self.errors or any(_is_definition(s) and name in s.sets for s in candidates):
            # Leave out experiments that call the function, and `knn = SomeLibraryClass()`.
            candidates = [
                s for s in candidates if _is_definition(s) or name not in s.sets | s.reads
            ]
        wanted, size = {name, "*"}, 0
        while len(wanted) > size:
            size = len(wanted)
            needed = [each for each in candidates if each.sets & wanted]
            wanted.update(*(each.reads for each in needed))
        return needed


def _is_definition(statement: Statement) -> bool:
    return isinstance(statement.node, ast.FunctionDef | ast.ClassDef)


def _is_import(statement: Statement) -> bool:
    return isinstance(statement.node, ast.Import | ast.ImportFrom)


def _roots(node: ast.AST) -> set[str]:
    while isinstance(node, ast.Subscript | ast.Attribute):
        node = node.value
    return {node.id} if isinstance(node, ast.Name) else set()


class Siblings:
    """Lets `import` find the student's other files in `folder`, and loads them lazily too."""

    def __init__(self, execute: Callable[..., None]) -> None:
        self.execute = execute
        self.folder: Path | None = None

    def find_spec(self, name: str, *_: object, **__: object) -> ModuleSpec | None:
        """Answer for a file or a folder of that name, as `sys.meta_path` expects."""
        if self.folder:
            path = self.folder.joinpath(*name.split("."))
            if path.with_suffix(".py").is_file():
                return ModuleSpec(name, self, origin=str(path.with_suffix(".py")))  # type: ignore[arg-type]
            if path.is_dir():
                return ModuleSpec(name, None, is_package=True)
        return None

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        """Read the file."""
        return LazyModule(spec.name, sources.read(Path(str(spec.origin))), self.execute).module

    def exec_module(self, module: ModuleType) -> None:
        """Run nothing yet."""
