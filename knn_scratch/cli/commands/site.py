"""`knn site`."""

from importlib.util import find_spec
from pathlib import Path

import click


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option(
    "--pyodide",
    metavar="FOLDER|URL",
    help="Copy Pyodide into the site from a folder, or load it from this address. "
    "[default: Pyodide's own, on cdn.jsdelivr.net]",
)
@click.option(
    "--images",
    type=click.IntRange(100, 60_000),
    default=10_000,
    show_default=True,
    help="How many MNIST images a drawing is compared with.",
)
@click.option(
    "--lessons",
    "source",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="A folder of Markdown lessons, in place of the kit's own.",
)
@click.option("--run-lessons", is_flag=True, help="Run the lessons, and show their outputs too.")
@click.option("--kit", metavar="URL", help="Where the lessons' notebooks install the kit from.")
def site(
    folder: Path,
    pyodide: str | None,
    images: int,
    source: Path | None,
    run_lessons: bool,
    kit: str | None,
) -> None:
    """Write the playground and the lessons as a static website."""
    from knn_scratch.classroom.lessons import read_lessons
    from knn_scratch.playground.static_site import PYODIDE_ADDRESS, write_site

    if run_lessons and not (find_spec("nbclient") and find_spec("ipykernel")):
        raise click.UsageError("--run-lessons needs Jupyter: pip install nbclient ipykernel")
    lessons = read_lessons(source)
    if not lessons:
        raise click.BadParameter(f"{source} holds no .md files.", param_hint="--lessons")
    if run_lessons:
        click.echo("Running the lessons, which may take a few minutes.", err=True)
    pyodide = pyodide or PYODIDE_ADDRESS
    is_address = pyodide.startswith(("https://", "http://"))
    write_site(folder, lessons, pyodide if is_address else Path(pyodide), images, kit, run_lessons)

    click.echo(f"Wrote the site to {folder}. Put all of that folder on any web host.")
    if is_address:
        click.echo(f"Visitors get Python from {pyodide}; --pyodide FOLDER puts it in the site.")
    click.echo(f'To try it here: python -m http.server --bind 127.0.0.1 --directory "{folder}"')
