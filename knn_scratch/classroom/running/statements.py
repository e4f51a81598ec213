"""Work out which top-level statements of a Python file a name depends on."""

import ast
import builtins
import dis
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from types import CodeType

_IN_PLACE = {"setattr", "shuffle", "fill_diagonal", "copyto", "heapify", "heappush", "insort"}


@dataclass(eq=False)
class Statement:
    """A top-level statement, with the global names that it sets or alters, and that it reads."""

    node: ast.stmt
    code: CodeType
    sets: set[str]
    reads: set[str]
    alters: set[str]  # the globals that change when the function that it defines is called
    alters_arguments: bool = False

    @classmethod
    def of(cls, node: ast.stmt, code: CodeType, earlier: Sequence["Statement"]) -> "Statement":
        """Study a statement, given those before it."""
        sets = {each.argval for each in dis.get_instructions(code) if each.opname == "STORE_NAME"}
        reads = set(names_in(code, "LOAD_NAME", "LOAD_GLOBAL"))
        altered = set(_altered(node, earlier)) - {""}
        if not isinstance(node, ast.FunctionDef | ast.ClassDef):
            return cls(node, code, sets | altered, reads, set())
        for decorator in node.decorator_list:
            sets.update(_altered_by_call(decorator, earlier))
        parameters = {part.arg for part in ast.walk(node) if isinstance(part, ast.arg)} - {"self"}
        local_names = {"self", *parameters, *names_in(code, "STORE_FAST", "STORE_DEREF")}
        alters = (altered - local_names) | set(names_in(code, "STORE_GLOBAL"))
        return cls(node, code, sets, reads, alters, bool(altered & parameters))

    @property
    def is_import(self) -> bool:
        """Whether this is an import statement."""
        return isinstance(self.node, ast.Import | ast.ImportFrom)

    @property
    def is_cheap(self) -> bool:
        """Whether this surely runs no experiment, so that `from ... import *` may ask for it."""
        calls = (part for part in ast.walk(self.node) if isinstance(part, ast.Call))
        is_constant = isinstance(self.node, ast.Assign) and not self.reads and not any(calls)
        imports_numpy = self.is_import and "numpy" in self.code.co_names
        return bool(self.defines) or is_constant or imports_numpy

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


def simple_imports(nodes: Sequence[ast.stmt]) -> Iterator[ast.stmt]:
    """Split `import a, b`, so that b is still there if a is missing. Drop the dot in `from .a`."""
    for node in nodes:
        if isinstance(node, ast.ImportFrom) and node.module:
            for alias in node.names:
                yield ast.copy_location(ast.ImportFrom(node.module, [alias], 0), node)
        elif isinstance(node, ast.Import | ast.ImportFrom):
            yield from (ast.copy_location(ast.Import([alias]), node) for alias in node.names)
        else:
            yield node


def needed_for(
    name: str, statements: Sequence[Statement], broken: set[str], as_first_run: bool
) -> list[Statement]:
    """Return what must run for `name`. `broken` has the functions that do not parse.

    With `as_first_run`, nothing below the definition changes what was set above it.
    """
    functions = {each.defines for each in statements} | broken
    defined_at = max((at for at, each in enumerate(statements) if each.defines == name), default=0)
    set_above = {each for statement in statements[:defined_at] for each in statement.sets} - {name}

    def is_experiment(at: int, each: Statement) -> bool:
        if _adds_method(each.node, functions):
            return False
        is_below = at > defined_at
        calls_it = name in functions and name in each.reads and not each.defines
        # `distance = 0.5` would replace a helper, and a later `max = 0` one of Python's functions.
        taken = functions | vars(builtins).keys() if is_below else functions
        is_assignment = isinstance(each.node, ast.Assign | ast.For)
        replaces_helper = is_assignment and bool(each.sets & taken) and not _wraps(each.node)
        # A later `from library import knn` does not replace the student's own.
        is_import_or_call = isinstance(each.node, ast.ImportFrom | ast.Expr)
        hides_it = is_import_or_call and is_below and name in each.sets & functions
        comes_too_late = as_first_run and is_below and bool(each.sets & set_above)
        return calls_it or replaces_helper or hides_it or (comes_too_late and not each.is_import)

    candidates = [each for at, each in enumerate(statements) if not is_experiment(at, each)]
    wanted, size = {name, "*"}, 0
    while len(wanted) > size:
        size = len(wanted)
        needed = [each for each in candidates if each.sets & wanted]
        wanted.update(*(each.reads for each in needed))
    return needed


def _adds_method(node: ast.stmt, functions: set[str]) -> bool:
    match node:
        case ast.Assign([ast.Attribute(ast.Name(owner))], ast.Name(value)):
            return {owner, value} <= functions  # Classifier.predict = predict
    return False


def _wraps(node: ast.stmt) -> bool:
    match node:
        case ast.Assign([ast.Name(name)], ast.Call(args=[ast.Name(inner), *_])):
            return name == inner  # f = np.vectorize(f)
        case ast.Assign(value=ast.Lambda()):
            return True
    return False


def _altered(node: ast.AST, earlier: Sequence[Statement]) -> Iterator[str]:
    """Yield the names whose values the code may change in place."""
    for part in ast.walk(node):
        match part:
            case ast.Subscript(ctx=ast.Store()) | ast.Attribute(ctx=ast.Store()):
                yield _root(part)  # table[i] = ...
            case ast.Expr(ast.Call(function, [first, *_])) if _works_in_place(function):
                yield _root(first)
            case ast.Expr(ast.Call(ast.Attribute() as method)):  # table.append(...)
                modules = {name for each in earlier if each.is_import for name in each.sets}
                if _root(method) not in modules:  # not plt.show()
                    yield _root(method)
            case ast.Call(ast.Name()):
                yield from _altered_by_call(part, earlier)
            case ast.alias("*"):
                yield "*"


def _works_in_place(function: ast.expr) -> bool:
    return getattr(function, "attr", getattr(function, "id", "")) in _IN_PLACE


def _altered_by_call(call: ast.AST, earlier: Sequence[Statement]) -> Iterator[str]:
    """Yield the globals and the arguments that one of the student's own functions alters."""
    for each in earlier:
        if each.defines and each.defines == _root(call):
            yield from each.alters
            if each.alters_arguments and isinstance(call, ast.Call):
                yield from map(_root, [*call.args, *(keyword.value for keyword in call.keywords)])


def _root(node: ast.AST) -> str:
    while isinstance(node, ast.Subscript | ast.Attribute | ast.Call):
        node = node.func if isinstance(node, ast.Call) else node.value
    return node.id if isinstance(node, ast.Name) else ""
