"""pyproject.toml declares what the code imports, and the wheel holds every file."""

import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest

import knn_scratch
from knn_scratch.resources import bundled

ROOT = Path(__file__).parents[1]
PACKAGE = Path(knn_scratch.__file__).parent
# The kit works without these, and says how to install one when it is needed.
OPTIONAL = {"cv2", "nbclient", "rpy2", "sklearn"}


def imported_modules():
    for path in (ROOT / "knn_scratch").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and node.level == 0:
                yield node.module


def test_the_dependencies_are_the_libraries_that_the_code_imports():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    declared = {re.match(r"[\w-]+", requirement)[0] for requirement in project["dependencies"]}
    modules = {name.partition(".")[0] for name in imported_modules()}
    modules -= {"knn_scratch", *sys.stdlib_module_names, *OPTIONAL}
    distributions = packages_distributions()
    imported = {distributions.get(module, [module])[0] for module in modules}
    assert {name.lower().replace("_", "-") for name in imported} == declared


@pytest.mark.parametrize("folder", ["knn_scratch", "data", "exercises", "r_port"])
def test_every_file_is_installed(folder):
    installed = PACKAGE if folder == "knn_scratch" else bundled(folder)
    paths = [path.relative_to(ROOT / folder) for path in (ROOT / folder).rglob("*")]
    wanted = [path for path in paths if not re.search(r"(^|/)(\.|__pycache__)", path.as_posix())]
    assert wanted
    assert [path for path in wanted if not (installed / path).exists()] == []
