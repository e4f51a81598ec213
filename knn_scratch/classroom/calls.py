"""Calls, such as `knn(data, labels, x, k)`, which say how to run a student's code."""

import ast
import builtins
import re
from collections.abc import Collection

from knn_scratch.errors import InputError

LIBRARIES = {"np": "numpy", "pd": "pandas"}  # what a call in Python may use without an import
_TEXT = re.compile(r"""".*?"|'.*?'""")
_NAME_IN_R = re.compile(r"(?<![\w.$@])(?!\d)[\w.]+(?![\w.]|\s*=[^=])")


def names_in(call: str, language: str) -> list[str]:
    """Return the names that a call reads and does not set itself, from left to right.

    >>> names_in("model = KNN(k=k); model.fit(data, labels).predict(x)", "python")
    ['KNN', 'k', 'data', 'labels', 'x']
    """
    if language == "r":
        return list(dict.fromkeys(_NAME_IN_R.findall(_TEXT.sub("", call))))
    try:
        tree = ast.parse(call)
    except SyntaxError as error:
        raise InputError(f"The call {call!r} is not Python: {error.msg}.") from error
    if not tree.body or not isinstance(tree.body[-1], ast.Expr):
        raise InputError(f"The call {call!r} must end with the answer, such as knn(data, ...).")
    nodes = list(ast.walk(tree))
    names = [node for node in nodes if isinstance(node, ast.Name)]
    names.sort(key=lambda name: (name.lineno, name.col_offset))
    own = {name.id for name in names if isinstance(name.ctx, ast.Store)}
    own |= {node.arg for node in nodes if isinstance(node, ast.arg)}
    return list(dict.fromkeys(name.id for name in names if name.id not in own))


def check_names(call: str, language: str, variables: Collection[str], code: str) -> None:
    """Refuse a call that uses none of `variables`, or a name that is nowhere in the `code`."""
    names = names_in(call, language)
    known = {*variables, *LIBRARIES, *vars(builtins), *re.findall(r"\w+", code)}
    unknown = [name for name in names if name not in known and language == "python"]
    if unknown or not set(names) & set(variables):
        problem = f"uses the unknown name {unknown[0]}" if unknown else "passes no input"
        raise InputError(f"The call {call!r} {problem}. It can use {', '.join(variables)}.")
