"""The files of the page, which the server sends and the static site holds."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from jinja2 import Template

WEB = Path(__file__).with_name("web")


def template(name: str) -> "Template":
    """Return a template of `web/`. It escapes every value that is filled in."""
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    loader = FileSystemLoader(WEB)
    return Environment(loader=loader, autoescape=True, undefined=StrictUndefined).get_template(name)


def page_files(settings: dict[str, Any], lessons: Sequence[Any] = ()) -> dict[str, bytes]:
    """Return the content of each file by name. `web/page.js` describes the `settings`."""
    files = {path.name: path.read_bytes() for path in WEB.iterdir() if path.suffix != ".html"}
    index = template("index.html").render(settings=settings, lessons=lessons)
    return files | {"index.html": index.encode()}
