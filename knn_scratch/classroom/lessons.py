"""Turn lessons, which are written in Markdown, into the notebooks that students open."""

import re
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from knn_scratch.errors import InputError
from knn_scratch.resources import bundled

KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}

# The kit is not on PyPI, so this cell must never install it by name.
SETUP_CELL = """\
# Run this cell first. It installs the kit where it is missing, as in Colab.
import importlib.util
import subprocess
import sys
from pathlib import Path

KIT = {kit!r}  # the address of the kit, or the path of its .whl file

if importlib.util.find_spec("knn_scratch") is None:
    uploaded = sorted(Path().glob("knn_scratch-*-any.whl"))
    source = str(uploaded[-1]) if uploaded else KIT
    if not (source.endswith(".whl") or "://" in source):
        raise RuntimeError(
            "The kit is not installed. Ask your instructor for its address and set KIT to it, "
            "or put its .whl file beside this notebook. Then run this cell again."
        )
    command = [sys.executable, "-m", "pip", "install", "--quiet", source]
    pip = subprocess.run(command, capture_output=True, text=True)
    if pip.returncode != 0:
        raise RuntimeError(f"Could not install the kit from {{source}}:\\n{{pip.stderr}}")
    importlib.invalidate_caches()"""


@dataclass(frozen=True)
class Lesson:
    """One lesson. Each fenced block of Python in its Markdown `text` is a code cell."""

    name: str
    text: str

    @property
    def title(self) -> str:
        """The first heading, or the name if there is none."""
        heading = re.search(r"^# (.+)$", self.text, flags=re.MULTILINE)
        return heading[1] if heading else self.name

    def cells(self) -> list[tuple[str, str]]:
        """Return each cell's kind, "markdown" or "code", and its source. No setup cell is added."""
        return [(cell.cell_type, cell.source) for cell in _parse(self.text).cells]

    def notebook(self, kit: str | None = None) -> str:
        """Return the text of an .ipynb file, which starts with `setup_cell(kit)`."""
        import nbformat

        notebook = _parse(f"```python\n{setup_cell(kit)}\n```\n\n{self.text}")
        notebook.metadata = {"kernelspec": KERNEL}
        for number, cell in enumerate(notebook.cells):
            cell.id = f"cell-{number}"  # not random, so that two handouts are the same
        return f"{nbformat.writes(notebook)}\n"  # type: ignore[no-untyped-call]


def read_lessons(source: Path | None = None) -> list[Lesson]:
    """Return the lessons in the folder `source`, by default the kit's own, in order of name."""
    paths = sorted((source or _own_lessons()).glob("*.md"))
    return [Lesson(path.stem, path.read_text("utf-8-sig")) for path in paths]


def write_lessons(folder: Path, kit: str | None = None, source: Path | None = None) -> None:
    """Create `folder`, and write the lessons of `source` into it as notebooks.

    R Markdown lessons go into the subfolder `R`, beside the R code that they load.
    """
    source = source or _own_lessons()
    folder.mkdir()
    for lesson in read_lessons(source):
        (folder / f"{lesson.name}.ipynb").write_text(lesson.notebook(kit), "utf-8")
    if r_lessons := sorted(source.glob("R/*.Rmd")):
        (folder / "R").mkdir()
        # Contents only: an installed file may be read-only, and a student's must not be.
        for path in [*r_lessons, *(bundled("r_port") / "R").glob("*.R")]:
            shutil.copyfile(path, folder / "R" / path.name)


def setup_cell(kit: str | None = None) -> str:
    """Return a cell that installs the kit from `kit`, a wheel's path or an address, if need be."""
    if kit and not (kit.endswith(".whl") or "://" in kit):
        raise InputError(
            f"The kit cannot be installed from {kit!r}. Give the path of its .whl file, "
            "or an address that starts with https:// or git+https://."
        )
    return SETUP_CELL.format(kit=kit or "")


def _own_lessons() -> Path:
    return bundled("exercises") / "lessons"


def _parse(markdown: str) -> Any:
    """Return a notebook with a text cell for each section and a code cell for each block."""
    import jupytext  # type: ignore[import-untyped]

    # Without this mark, jupytext would make a cell that runs a block of shell commands or R.
    markdown = re.sub(r"^(```(?!python\b)\w+)$", r"\1 .noeval", markdown, flags=re.MULTILINE)
    options = {"extension": ".md", "format_name": "markdown", "split_at_heading": True}
    return jupytext.reads(markdown, options)
