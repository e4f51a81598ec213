"""`knn exercises`."""

from pathlib import Path

import click

from knn_scratch.cli.commands.check import course_option, interrupted_by_sigterm


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@course_option
@click.option("--notebook", is_flag=True, help="Put the Python exercises into one notebook.")
@click.option("--kit", metavar="ADDRESS", help="The .whl file or address that notebooks install.")
@click.option("--solutions", is_flag=True, help="Write the solutions instead, for instructors.")
def exercises(
    folder: Path, course: Path | None, notebook: bool, kit: str | None, solutions: bool
) -> None:
    """Write the exercises and lessons into a new folder."""
    from knn_scratch.classroom.handout import write_handout

    with interrupted_by_sigterm():
        write_handout(folder, solutions, course, notebook, kit)
    start = " Start with its README.md." if (folder / "README.md").exists() else ""
    click.echo(f"Wrote the solutions to {folder}." if solutions else f"Wrote {folder}.{start}")
