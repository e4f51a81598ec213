"""Work out which top-level statements of a Python file a name depends on."""

import ast
import builtins
import dis
from collections.abc import Iterator, Sequence
from types import CodeType
from typing import NamedTuple


class Statement(NamedTuple):
    """A top-level statement, with the global names that it sets or alters, and that it reads."""

    node: ast.stmt
    code: CodeType
    sets: set[str]
    reads: set[str]

    @classmethod
    def of(cls, node: ast.stmt, code: CodeType, earlier: Sequence["Statement"]) -> "Statement":
        """Study a statement, given those before it."""
        sets = {each.argval for each in dis.get_instructions(code) if each.opname == "STORE_NAME"}
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            for decorator in node.decorator_list:
                sets.update(_altered_by_call(decorator, earlier))
        else:
            sets.update(_altered(node, earlier))
        return cls(node, code, sets, set(names_in(code, "LOAD_NAME", "LOAD_GLOBAL")))

    @property
    def defines(self) -> str:
        """The name of the function or class that this defines, if it does."""
        return self.node.name if isinstance(self.node, ast.FunctionDef | ast.ClassDef) else ""


def names_in(code: CodeType, *operations: str) -> Iterator[str]:
    """Yield the names that these bytecode operations use, in `code` and in its functions."""
    yield from (each.argval for each in dis.get_instructions(code) if each.opname in operations)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from names_in(constant, *operations)


def one_import_each(nodes: Sequence[ast.stmt]) -> Iterator[ast.stmt]:
    """Split `import a, b`, so that b is still there if a is missing."""
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from (ast.copy_location(ast.Import([alias]), node) for alias in node.names)
        else:
            yield node


def needed_for(name: str, statements: Sequence[Statement], broken: set[str]) -> list[Statement]:
    """Return what must run for `name`. `broken` has the functions that do not parse."""
    functions = {each.defines for each in statements} | broken
    defined_at = max((at for at, each in enumerate(statements) if each.defines == name), default=0)

    def is_experiment(at: int, each: Statement) -> bool:
        """Spot a use of the function, or a later `distance = 0.5` that would replace a helper."""
        taken = functions | vars(builtins).keys() if at > defined_at else functions
        reuses_a_name = isinstance(each.node, ast.Assign | ast.For) and each.sets & taken
        calls_it = name in functions and name in each.reads and not each.defines
        # A later `from library import knn` does not replace the student's own.
        replaces_it = isinstance(each.node, ast.ImportFrom | ast.Expr) and name in each.sets
        hides_it = replaces_it and name in functions and at > defined_at
        return calls_it or hides_it or bool(reuses_a_name and not _makes_function(each.node))

    candidates = [each for at, each in enumerate(statements) if not is_experiment(at, each)]
    wanted, size = {name, "*"}, 0
    while len(wanted) > size:
        size = len(wanted)
        needed = [each for each in candidates if each.sets & wanted]
        wanted.update(*(each.reads for each in needed))
    return needed


def _makes_function(node: ast.stmt) -> bool:
    match node:
        case ast.Assign([ast.Name(name)], ast.Call(args=[ast.Name(inner), *_])):
            return name == inner  # f = np.vectorize(f)
        case ast.Assign(value=ast.Lambda()):
            return True
    return False


def _altered(node: ast.AST, earlier: Sequence[Statement]) -> Iterator[str]:
    for part in ast.walk(node):
        match part:
            case ast.Subscript(ctx=ast.Store()) | ast.Attribute(ctx=ast.Store()):
                yield _root(part)  # table[i] = ...
            case ast.Expr(ast.Call(ast.Attribute() as method)):  # table.append(...)
                imports = (s for s in earlier if isinstance(s.node, ast.Import | ast.ImportFrom))
                if not any(_root(method) in each.sets for each in imports):  # not plt.show()
                    yield _root(method)
            case ast.Expr(ast.Call() as call):
                yield from _altered_by_call(call, earlier)
            case ast.alias("*"):
                yield "*"


def _altered_by_call(call: ast.AST, earlier: Sequence[Statement]) -> Iterator[str]:
    """Yield the globals that one of the student's own functions sets or alters."""
    for at, each in enumerate(earlier):
        if each.defines and each.defines == _root(call):
            yield from names_in(each.code, "STORE_GLOBAL")
            yield from each.reads.intersection(_altered(each.node, earlier[:at]))


def _root(node: ast.AST) -> str:
    while isinstance(node, ast.Subscript | ast.Attribute | ast.Call):
        node = node.func if isinstance(node, ast.Call) else node.value
    return node.id if isinstance(node, ast.Name) else ""
