"""List the functions and classes that code defines, without running any of it."""

import ast
import inspect
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from knn_scratch.classroom import sources

_R_FUNCTION = re.compile(
    r"(?m)^[ \t]*([\w.]+)\s*(?:<<?-|=)\s*(?:function|\\)\s*\(((?:[^()]|\([^()]*\))*)\)"
)
_R_STUB = re.compile(r'\s*\{\s*stop\("Not written yet"\)\s*\}')


class Parameter(NamedTuple):
    """A parameter of a function or method, other than `self`."""

    name: str
    is_required: bool


class Definition(NamedTuple):
    """A top-level name. `parameters` is None if only running the file would tell."""

    name: str
    language: str
    parameters: Sequence[Parameter] | None  # for a class, those of __init__
    methods: Mapping[str, Sequence[Parameter]] | None = None  # None unless it is a class
    is_started: bool = True
    is_alias: bool = False  # an import or an assignment
    has_stub_below: bool = False

    @property
    def parameter_names(self) -> list[str]:
        """The names of the parameters, as far as they are known."""
        return [parameter.name for parameter in self.parameters or ()]


def in_cells(cells: Sequence[sources.Cell]) -> dict[tuple[str, str], Definition]:
    """Return the definition that counts for each language and name.

    That is the last one, but neither a stub nor `knn = something` replaces a student's work.
    """
    found: dict[tuple[str, str], Definition] = {}
    for cell in cells:
        for new in _in_r(cell) if cell.language == "r" else _in_python(cell, found):
            old = found.get(key := (new.language, new.name), new)
            if old.is_started and not old.is_alias and not new.is_started:
                found[key] = old._replace(has_stub_below=True)
            elif old.is_alias or not new.is_alias:
                found[key] = new
    return found


def of_live(thing: Callable[..., Any], name: str) -> Definition:
    """Describe a function or class that already exists, as in a notebook."""

    def parameters(function: Any) -> list[Parameter]:
        with suppress(ValueError, TypeError):  # compiled code has no signature
            return [
                Parameter(each.name, each.default is each.empty)
                for each in inspect.signature(function).parameters.values()
                if each.name != "self" and each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)
            ]
        return []

    members = inspect.getmembers(thing, inspect.isfunction)
    methods = {key: parameters(method) for key, method in members}
    return Definition(
        name, "python", parameters(thing), methods if inspect.isclass(thing) else None
    )


def _in_python(
    cell: sources.Cell, earlier: Mapping[tuple[str, str], Definition]
) -> Iterator[Definition]:
    statements, broken = sources.parse(cell)
    for text, _ in broken:
        names = sources.names_defined_in(text)
        if names and text.startswith("class"):
            yield Definition(names[0], "python", None, dict.fromkeys(names[1:], ()))
        else:
            yield from (Definition(name, "python", _header(name, text)) for name in names)
    for node in statements:  # the list grows
        match node:
            case ast.FunctionDef():
                is_started = not sources.is_stub(node)
                yield Definition(node.name, "python", _parameters(node.args), None, is_started)
            case ast.ClassDef():
                methods: dict[str, Sequence[Parameter]] = {}
                for base in node.bases:
                    if parent := earlier.get(("python", ast.unparse(base))):
                        methods |= parent.methods or {}
                for method in node.body:
                    if isinstance(method, ast.FunctionDef):
                        is_static = "staticmethod" in map(ast.unparse, method.decorator_list)
                        methods[method.name] = _parameters(method.args)[not is_static :]
                yield Definition(
                    node.name, "python", methods.get("__init__", _fields(node)), methods
                )
            case ast.Assign([ast.Name(name)], ast.Lambda(arguments)):
                yield Definition(name, "python", _parameters(arguments))
            case ast.Assign([ast.Name(name)], ast.Name() | ast.Attribute() | ast.Call()):
                yield Definition(name, "python", None, is_alias=True)
            case ast.ImportFrom(names=aliases):
                for alias in aliases:
                    yield Definition(alias.asname or alias.name, "python", None, is_alias=True)
            case ast.If() | ast.Try() | ast.With():
                statements += node.body


def _header(name: str, broken_code: str) -> list[Parameter] | None:
    """Return the parameters of a function whose body does not parse."""
    found = re.search(rf"def +{name}\s*\([^)]*\)", broken_code)
    with suppress(SyntaxError):
        for node in ast.parse(f"{found[0]}: pass").body if found else ():
            if isinstance(node, ast.FunctionDef):
                return _parameters(node.args)
    return None


def _parameters(arguments: ast.arguments) -> list[Parameter]:
    positional = [*arguments.posonlyargs, *arguments.args]
    required = len(positional) - len(arguments.defaults)
    by_keyword = zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True)
    return [
        *(Parameter(each.arg, place < required) for place, each in enumerate(positional)),
        *(Parameter(each.arg, default is None) for each, default in by_keyword),
    ]


def _fields(node: ast.ClassDef) -> list[Parameter]:
    """Return the parameters that a dataclass takes."""
    annotated = [each for each in node.body if isinstance(each, ast.AnnAssign)]
    fields = [Parameter(ast.unparse(each.target), each.value is None) for each in annotated]
    return fields if node.decorator_list else []


def _in_r(cell: sources.Cell) -> Iterator[Definition]:
    code = re.sub(r"#.*", "", cell.text)
    for found in _R_FUNCTION.finditer(code):
        before = code[: found.start()]
        if found[0][0].isspace() and before.count("{") > before.count("}"):
            continue  # a helper inside another function
        listed = [each.partition("=") for each in re.sub(r"\(.*?\)", "", found[2]).split(",")]
        parameters = [Parameter(name.strip(), not equals) for name, equals, _ in listed if name]
        yield Definition(found[1], "r", parameters, None, not _R_STUB.match(code, found.end()))
