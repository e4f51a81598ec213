"""Cut the solutions out of an instructor's files. The marks are those of nbgrader and Otter."""

import json
import re
from pathlib import Path
from typing import Any

from knn_scratch.classroom import sources
from knn_scratch.errors import InputError

_MARK = re.compile(r"(?i)(\s*)(?:#+|<!--)\s*(BEGIN|END) (SOLUTION|HIDDEN TESTS)\b")
_PLACEHOLDERS = {"python": "raise NotImplementedError", "r": 'stop("Not written yet")'}


def cut(text: str, title: str, language: str, keep_solution: bool = False) -> str:
    """Return code without its marked parts or, with `keep_solution`, without just the marks."""
    kept: list[str] = []
    opened_at = 0
    for number, line in enumerate(text.split("\n"), 1):
        if chunk := re.match(r"\s*```+ *\{(r|python)\b", line):
            language = chunk[1]
        mark = _MARK.match(line)
        if not mark:
            kept += [line] if keep_solution or not opened_at else []
        elif (mark[2].upper() == "BEGIN") == bool(opened_at):
            other = "END" if opened_at else "BEGIN"
            raise InputError(f"{title}, line {number}: an {other} SOLUTION is missing above this.")
        else:
            opened_at = 0 if opened_at else number
            if opened_at and not keep_solution and _is_in_function(kept, mark[1], language):
                kept.append(mark[1] + _PLACEHOLDERS[language])
    if opened_at:
        raise InputError(f"{title}, line {opened_at}: this BEGIN SOLUTION has no END SOLUTION.")
    return re.sub(r"\n{4,}", "\n\n\n", "\n".join(kept))


def _is_in_function(above: list[str], indent: str, language: str) -> bool:
    if language != "python":
        code = re.sub(r"#.*", "", "\n".join(above))
        return language == "r" and code.count("{") > code.count("}")
    for line in reversed(above):
        code = line.lstrip()
        if code and not code.startswith(("#", ")")) and len(line) - len(code) < len(indent):
            if code.startswith("def "):
                return True
            indent = line.removesuffix(code)
    return False


def cut_file(path: Path, keep_solution: bool = False) -> str:
    """Return the text of a script, notebook or document, cut as by `cut`."""
    text = sources.read_text(path)
    if path.suffix.lower() == ".ipynb":
        return json.dumps(_cut_notebook(json.loads(text), path.name, keep_solution), indent=1)
    language = {".py": "python", ".r": "r"}.get(path.suffix.lower(), "text")
    text = re.sub(r"\A(#!.*\n)?#.*coding[:=].*\n", "", text)  # it will be written as UTF-8
    return cut(text, path.name, language, keep_solution)


def _cut_notebook(notebook: dict[str, Any], name: str, keep_solution: bool) -> dict[str, Any]:
    """Drop outputs and the state of widgets too, since they can give answers away."""
    kernel = notebook.get("metadata", {}).get("kernelspec")
    in_r = bool(kernel) and kernel.get("language") == "R"
    cells = []
    for number, cell in enumerate(notebook["cells"], 1):
        is_code = cell["cell_type"] == "code"
        source = "".join(cell["source"])
        language = "r" if in_r or source.startswith("%%R") else "python"
        source = cut(
            source, f"{name}, cell {number}", language if is_code else "text", keep_solution
        )
        unrun: dict[str, Any] = {"outputs": [], "execution_count": None} if is_code else {}
        cells += [cell | {"source": source, "metadata": {}} | unrun] if source.strip() else []
    return notebook | {"cells": cells, "metadata": {"kernelspec": kernel} if kernel else {}}
