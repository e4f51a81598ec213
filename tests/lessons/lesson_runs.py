"""Run a lesson as a student would, and compare what its text says with what it computed."""

import json
import os
import pickle
import re
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np

GUIDE = Path(__file__).parents[2] / "docs" / "teaching.md"

# Jupyter leaves sockets to the garbage collector, so it gets a process of its own.
EXECUTE = """
import sys, nbclient, nbformat
notebook = nbformat.read(sys.argv[1], as_version=4)
nbformat.validate(notebook)
notebook.cells.append(nbformat.v4.new_code_cell(sys.argv[2]))
nbformat.write(nbclient.execute(notebook), sys.argv[1])
"""

# One pickle for each variable, since some, such as widgets, cannot be pickled.
SAVE_VARIABLES = """
import cloudpickle as _cloudpickle, contextlib as _contextlib
_saved = {}
for _name in get_ipython().run_line_magic("who_ls", ""):
    with _contextlib.suppress(Exception):
        _saved[_name] = _cloudpickle.dumps(globals()[_name])
Path("variables.pickle").write_bytes(_cloudpickle.dumps(_saved))
"""

KNIT = """
options(warn = 2)
arguments <- commandArgs(TRUE)
rmarkdown::render(arguments[1], quiet = TRUE, envir = globalenv())
values <- eval(parse(text = arguments[2]))
jsonlite::write_json(values, "values.json", digits = NA, auto_unbox = TRUE)
"""


class Text:
    """Prose whose claims a test checks one by one."""

    def __init__(self, markdown):
        self.markdown = markdown
        self.prose = " ".join(re.sub(r"^```.*?^```$", "", markdown, flags=re.M | re.S).split())
        self.unchecked = self.prose

    def says(self, claim, is_true=True):
        """Assert that the text makes this claim, and that the claim is true.

        A claim about a number is an f-string that takes the number from the lesson's output.
        """
        __tracebackhide__ = True
        assert claim in self.prose, f"The text does not say: {claim}"
        assert is_true, f"The output contradicts: {claim}"
        self.unchecked = self.unchecked.replace(claim, "")

    def unchecked_percentages(self):
        """Return the percentages that no claim has covered, except those that pose a question."""
        return re.findall(r".{0,40}\d%", self.unchecked.split("## Questions")[0])


def guide(heading):
    """Return one section of the instructor's guide."""
    sections = re.split(r"^#+ (.+)\n", GUIDE.read_text("utf-8"), flags=re.M)
    return Text(sections[sections.index(heading) + 1])


class Variables:
    """A notebook's variables after its last cell, as attributes."""

    def __init__(self, path):
        self._pickles = pickle.loads(path.read_bytes())

    def __getattr__(self, name):
        setattr(self, name, pickle.loads(self._pickles[name]))
        return getattr(self, name)


def run_notebook(path, figures):
    """Return the notebook's text and variables. It must draw so many figures, and not warn."""
    settings = {
        "MPLBACKEND": "module://matplotlib_inline.backend_inline",
        "OPENBLAS_NUM_THREADS": "1",  # its threads wait for each other on a busy machine
    }
    command = [sys.executable, "-c", EXECUTE, path, SAVE_VARIABLES]
    subprocess.run(command, cwd=path.parent, env=os.environ | settings, check=True)

    cells = json.loads(path.read_text("utf-8"))["cells"]
    outputs = [output for cell in cells for output in cell.get("outputs", [])]
    assert [output for output in outputs if output.get("name") == "stderr"] == []
    assert sum("image/png" in output.get("data", {}) for output in outputs) == figures
    prose = ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "markdown"]
    return Text("\n".join(prose)), Variables(path.parent / "variables.pickle")


def knit(path, figures, **expressions):
    """Return the document's text, and the values of some R expressions after its last chunk."""
    values = ", ".join(f"{name} = {code}" for name, code in expressions.items())
    (path.parent / "knit.R").write_text(KNIT, "utf-8")
    command = [shutil.which("Rscript") or "Rscript", "knit.R", path.name, f"list({values})"]
    done = subprocess.run(command, cwd=path.parent, capture_output=True, text=True)
    # A new pandoc remarks on the options that rmarkdown gives it. That is no fault of a lesson.
    messages = [line for line in done.stderr.splitlines() if "Deprecated: --" not in line]
    assert (done.returncode, messages) == (0, []), done.stderr

    page = path.with_suffix(".html").read_text("utf-8")
    assert len(re.findall(r'<img [^>]*src="data:image/png', page)) == figures
    assert "## Warning" not in page
    assert "<math" in page
    found = json.loads((path.parent / "values.json").read_text("utf-8"))
    arrays = {name: np.array(value)[()] for name, value in found.items()}
    return Text(path.read_text("utf-8")), SimpleNamespace(**arrays)


def rises(values):
    return bool(np.all(np.diff(values) > 0))
