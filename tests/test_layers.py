"""Imports run one way, and the core stands alone."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

import knn_scratch

PACKAGE = Path(knn_scratch.__file__).parent
# Each part may import from those before it. docs/architecture.md has the same table.
ORDER = [
    "reference",
    "errors",
    "core",
    "files",
    "resources",
    "spreadsheet",
    "saved_models",
    "images",
    "recipes",
    "userdata",
    "datasets",
    "crosscheck",
    "study",
    "classroom",
    "plots",
    "report",
    "playground",
    "cli",
    "__main__",
]
LIBRARIES = {
    "reference": {"numpy"},
    # scipy for a user who asks for a graph, and sklearn when scikit-learn itself asks for tags.
    "core": {"numpy", "threadpoolctl", "scipy", "sklearn"},
    "images": {"numpy"},
    "recipes": {"numpy"},
}


def imports_of(part):
    """Return the full name of everything that a part imports, at any depth."""
    files = [*(PACKAGE / part).rglob("*.py"), *PACKAGE.glob(f"{part}.py")]
    nodes = [node for path in files for node in ast.walk(ast.parse(path.read_bytes()))]
    return {
        f"{node.module}.{alias.name}" if isinstance(node, ast.ImportFrom) else alias.name
        for node in nodes
        if isinstance(node, ast.Import | ast.ImportFrom)
        for alias in node.names
    }


def test_every_part_has_a_place():
    parts = {
        path.relative_to(PACKAGE).parts[0].removesuffix(".py") for path in PACKAGE.rglob("*.py")
    }
    assert parts - {"__init__", "_bundled"} == set(ORDER)


@pytest.mark.parametrize("part", ORDER)
def test_a_part_imports_only_from_those_before_it(part):
    used = {name.split(".")[1] for name in imports_of(part) if name.startswith("knn_scratch.")}
    used = {name if name in ORDER else "core" for name in used}  # the public names are the core's
    assert used <= set(ORDER[: ORDER.index(part) + 1])


@pytest.mark.parametrize("part", LIBRARIES)
def test_the_lowest_parts_need_few_libraries(part):
    used = {name.split(".")[0] for name in imports_of(part)} - {"knn_scratch"}
    assert used - sys.stdlib_module_names <= LIBRARIES[part]


def test_one_call_loads_only_the_core():
    code = (
        "import sys; before = set(sys.modules); import knn_scratch;"
        "knn_scratch.knn([[0]], [0], [0], 1); print(*set(sys.modules) - before)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert {name.split(".")[1] for name in loaded if name.startswith("knn_scratch.")} == {
        "core",
        "errors",
    }
    libraries = {name.split(".")[0] for name in loaded if not name.startswith("_")}
    assert libraries - sys.stdlib_module_names == {"knn_scratch", "numpy", "threadpoolctl"}
