"""Turn lessons, which are written in Markdown, into the notebooks that students open."""

import re
import shutil
from collections.abc import Iterable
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
        import jupytext  # type: ignore[import-untyped]

        # Without this mark, jupytext would make a cell that runs a block of shell commands or R.
        text = re.sub(r"^(```+ *(?!python\b)\w.*)", r"\1 .noeval", self.text, flags=re.MULTILINE)
        options = {"extension": ".md", "format_name": "markdown", "split_at_heading": True}
        cells = jupytext.reads(text, options).cells
        # A header of settings at the top of the file becomes a "raw" cell, which nobody should see.
        return [(cell.cell_type, cell.source) for cell in cells if cell.cell_type != "raw"]

    def notebook(self, kit: str | None = None) -> str:
        """Return the text of an .ipynb file, which starts with `setup_cell(kit)`."""
        return notebook_text([("code", setup_cell(kit)), *self.cells()])


def notebook_text(cells: Iterable[tuple[str, str]]) -> str:
    """Return the text of an .ipynb file with these cells, each a kind and a source."""
    import nbformat

    v4: Any = nbformat.v4
    makers = {"code": v4.new_code_cell, "markdown": v4.new_markdown_cell, "raw": v4.new_raw_cell}
    # Numbers in place of random ids make two handouts the same.
    made = [makers[kind](source, id=f"cell-{at}") for at, (kind, source) in enumerate(cells)]
    return f"{v4.writes(v4.new_notebook(cells=made, metadata={'kernelspec': KERNEL}))}\n"


def read_lessons(source: Path | None = None) -> list[Lesson]:
    """Return the lessons in the folder `source`, by default the kit's own, in order of name."""
    paths = sorted((source or _own_lessons()).glob("[!.]*.md"))
    return [Lesson(path.stem, _read(path)) for path in paths]


def write_lessons(folder: Path, kit: str | None = None, source: Path | None = None) -> None:
    """Create `folder`, and write the lessons of `source` into it as notebooks.

    A picture or data file goes with them if a lesson names it. R Markdown lessons go into the
    subfolder `R`, beside the R code that they load.
    """
    source = source or _own_lessons()
    lessons = read_lessons(source)
    folder.mkdir()
    for lesson in lessons:
        (folder / f"{lesson.name}.ipynb").write_text(lesson.notebook(kit), "utf-8")

    # Any other file might give an answer away, so it stays behind.
    for path in source.rglob("[!.]*.*"):
        name = path.relative_to(source).as_posix()
        whole_name = re.compile(rf"(?<![\w-]){re.escape(name)}(?![\w-])")
        if path.is_file() and any(whole_name.search(lesson.text) for lesson in lessons):
            _copy(path, folder / name)

    if r_lessons := sorted(source.glob("R/*.Rmd")):
        for path in [*r_lessons, *(bundled("r_port") / "R").glob("*.R")]:
            _copy(path, folder / "R" / path.name)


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


def _read(path: Path) -> str:
    try:
        return path.read_text("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"The lesson {path} is not in UTF-8; save it in that encoding.") from None


def _copy(path: Path, target: Path) -> None:
    """Copy the contents only: an installed file may be read-only, and a student's must not be."""
    target.parent.mkdir(parents=True, exist_ok=True)
    if not target.exists():  # an old notebook must not replace the one just written
        shutil.copyfile(path, target)
