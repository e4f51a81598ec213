"""`knn exercises`."""

from pathlib import Path

import click


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option("--solutions", is_flag=True, help="Write the solutions instead, for instructors.")
def exercises(folder: Path, solutions: bool) -> None:
    """Write the exercises and lessons into a new folder."""
    from knn_scratch.classroom.handout import write_handout

    write_handout(folder, solutions)
    if solutions:
        click.echo(f"Wrote the solutions to {folder}.")
    else:
        click.echo(f"Wrote the exercises and lessons to {folder}. Start with its README.md.")
