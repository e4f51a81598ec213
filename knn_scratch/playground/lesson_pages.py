"""Turn lessons into web pages that need no script: text, formulas as MathML, and colored code."""

import base64
import json
import os
import re
import zlib
from collections.abc import Sequence
from pathlib import Path
from subprocess import DEVNULL
from tempfile import TemporaryDirectory
from typing import Any

from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from markupsafe import Markup
from mdit_py_plugins.dollarmath import dollarmath_plugin
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from knn_scratch.classroom.lessons import Lesson
from knn_scratch.errors import InputError
from knn_scratch.playground.page import template

WIDGET_CALL = re.compile(r"\bplayground\.(play|draw)\(")
TABS = {"play": "#points", "draw": "#digits"}
WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"
WIDGET_STATE = "application/vnd.jupyter.widget-state+json"


def write(folder: Path, lessons: Sequence[Lesson], kit: str | None, run: bool) -> None:
    """Create `folder`, with a page and a notebook for each lesson. If `run`, show the outputs."""
    folder.mkdir()
    colors = HtmlFormatter().get_token_style_defs("pre.code")  # type: ignore[no-untyped-call]
    (folder / "code.css").write_text("\n".join(colors), "utf-8")
    page = template("lesson.html")
    for position, lesson in enumerate(lessons):
        notebook = lesson.notebook(kit)
        (folder / f"{lesson.name}.ipynb").write_text(notebook, "utf-8")
        content = _executed(notebook, lesson.name) if run else json.loads(notebook)
        widgets = content["metadata"].get("widgets", {}).get(WIDGET_STATE, {}).get("state", {})
        html = page.render(
            lesson=lesson,
            cells=[_cell(cell, widgets) for cell in content["cells"][1:]],  # not the setup cell
            has_outputs=run,
            following=lessons[position + 1 : position + 2],
        )
        (folder / f"{lesson.name}.html").write_text(html, "utf-8")


def render_markdown(text: str) -> Markup:
    """Return `text` as HTML. Any HTML in it stays text.

    >>> print(render_markdown("<b> is *bold*"), end="")
    <p>&lt;b&gt; is <em>bold</em></p>
    """

    def mathml(formula: str, options: dict[str, Any]) -> str:
        # The converter copies the inside of \text{...} into its result as it stands.
        formula = re.sub(r"<(?=[A-Za-z/!?])", "< ", formula)
        return convert(formula, display="block" if options["display_mode"] else "inline")

    parser = MarkdownIt("commonmark", {"html": False}).enable("table")
    parser.use(dollarmath_plugin, renderer=mathml, allow_space=False, double_inline=True)
    return Markup(parser.render(text))


def link_to(scene: dict[str, Any]) -> str:
    """Return the end of an address that opens `scene`, in the form that `web/link.js` reads."""
    packed = zlib.compress(json.dumps(scene, separators=(",", ":")).encode())
    return "#scene=" + base64.urlsafe_b64encode(packed).decode().rstrip("=")


def _cell(cell: dict[str, Any], widgets: dict[str, Any]) -> dict[str, Any]:
    """Return what the template shows of one cell of a notebook."""
    source = "".join(cell["source"])
    if cell["cell_type"] != "code":
        return {"text": render_markdown(source)}
    call = WIDGET_CALL.search(source)
    link = call and TABS[call[1]]
    outputs = []
    for output in cell["outputs"]:
        data = output.get("data") or {"text/plain": output.get("text", "")}
        if WIDGET_VIEW not in data:
            outputs.append(data)
        elif scene := widgets[data[WIDGET_VIEW]["model_id"]]["state"].get("_scene"):
            link = link_to(scene)
    code = Markup(highlight(source, PythonLexer(), HtmlFormatter(nowrap=True)))
    return {"code": code, "outputs": outputs, "link": link}


def _executed(notebook: str, name: str) -> Any:
    """Run the text of a `notebook` in an empty folder, and return it with its outputs."""
    import nbformat
    from nbclient import NotebookClient
    from nbclient.exceptions import CellExecutionError

    client = NotebookClient(nbformat.reads(notebook, 4))  # type: ignore[no-untyped-call]
    # With any other backend that the user has chosen, the figures would be missing.
    environment = os.environ | {"MPLBACKEND": "module://matplotlib_inline.backend_inline"}
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        try:
            return client.execute(cwd=folder, env=environment, stderr=DEVNULL)
        except CellExecutionError as error:
            raise InputError(f"The lesson {name} failed: {error.ename}: {error.evalue}") from error
