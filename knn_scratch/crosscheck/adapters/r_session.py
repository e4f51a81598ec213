"""Start R inside this process, through rpy2, or say what stands in the way."""

import os
import re
import shutil
import subprocess
import sys
from contextlib import suppress
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from knn_scratch.crosscheck.implementation import UnavailableError, pip
from knn_scratch.resources import bundled

INSTALL_R = {"win32": "winget install RProject.R", "darwin": "brew install r"}.get(
    sys.platform, "sudo apt install r-base"
)


def find_program(name: str) -> str:
    """Return the path of R or Rscript: in R_HOME if set, else on the PATH or in the registry."""
    if home := os.environ.get("R_HOME"):
        folders: list[Path | None] = [Path(home, "bin")]
        problem = f"R_HOME is {home}, which holds no R"
    else:
        folders = [None, *_registered_folders()]  # None is the PATH
        problem = f"{name} is not on the PATH"
    for folder in folders:
        if program := shutil.which(name, path=folder):
            return program
    raise UnavailableError(f"{problem}. Set R_HOME to R's folder, or install R:\n  {INSTALL_R}")


def _registered_folders() -> list[Path]:
    """Return the folders of R's programs on Windows, whose installer leaves the PATH alone."""
    try:
        winreg: Any = import_module("winreg")
    except ModuleNotFoundError:  # not Windows
        return []
    folders = []
    for root in (winreg.HKEY_CURRENT_USER, winreg.HKEY_LOCAL_MACHINE):
        with suppress(OSError), winreg.OpenKey(root, r"Software\R-core\R") as key:
            folders.append(Path(winreg.QueryValueEx(key, "InstallPath")[0], "bin"))
    return folders


def r_version() -> tuple[int, ...]:
    """Return R's (major, minor) version."""
    program = find_program("R")
    banner = subprocess.run([program, "--version"], capture_output=True, text=True, check=False)
    found = re.search(r"(\d+)\.(\d+)\.\d", banner.stdout + banner.stderr)
    if found is None:
        raise UnavailableError(f"{program} does not start. Install R again:\n  {INSTALL_R}")
    return int(found[1]), int(found[2])


def fitting_rpy2(version: tuple[int, ...]) -> str:
    """Return the pip requirement for an rpy2 that works with this version of R."""
    return "rpy2>=3.6" if version >= (4, 5) else "rpy2==3.5.17"


@cache
def start() -> Any:
    """Return an R environment that holds the port's functions."""
    version = r_version()
    install = pip(f'install "{fitting_rpy2(version)}"')
    if find_spec("rpy2") is None:
        raise UnavailableError(f"rpy2 is not installed. Run:\n  {install}")
    os.environ.setdefault("RPY2_CFFI_MODE", "ABI")  # works with an R that it was not built for
    try:
        from rpy2 import robjects
    except Exception as error:  # rpy2 raises ValueError, OSError or cffi's own error
        # rpy2 3.6 comes in three parts, which would be left lying over an older version.
        uninstall = pip("uninstall -y rpy2 rpy2-rinterface rpy2-robjects")
        problem = "is too old for this rpy2" if version < (4, 5) else f"and rpy2 fail ({error})"
        raise UnavailableError(
            f"R {version[0]}.{version[1]} {problem}. Run:\n  {uninstall}\n  {install}"
        ) from error
    with robjects.default_converter.context():
        port = robjects.r["new.env"]()
        for script in sorted((bundled("r_port") / "R").glob("*.R")):
            robjects.r["sys.source"](str(script), envir=port)
    return port


def call(function: str, *arguments: Any) -> Any:
    """Call an R function, given as source code, with numbers and numpy arrays as arguments."""
    port = start()
    from rpy2 import robjects
    from rpy2.robjects import numpy2ri

    with robjects.default_converter.context():
        compiled = robjects.r["eval"](robjects.r["str2expression"](function), envir=port)
    with (robjects.default_converter + numpy2ri.converter).context():
        return compiled(*arguments)
