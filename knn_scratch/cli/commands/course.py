"""`knn course`."""

from pathlib import Path

import click


@click.group()
def course() -> None:
    """Make an assignment of your own, and see how it is graded."""


@course.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
def new(folder: Path) -> None:
    """Write a small working course into a new folder."""
    from knn_scratch.classroom.course import SETTINGS, write_new_course

    write_new_course(folder)
    click.echo(f"Wrote a course to {folder}. Start with its {SETTINGS}, and keep it private.")


@course.command()
@click.argument("folder", metavar="[DIR]", required=False, type=click.Path(path_type=Path))
def show(folder: Path | None) -> None:
    """List the checks and points of a course, by default the kit's own."""
    from knn_scratch.classroom.course import load_course
    from knn_scratch.classroom.handout import verify
    from knn_scratch.classroom.results import total

    shown = load_course(folder)
    for exercise in shown.exercises:
        click.echo(f"{exercise.name} ({exercise.file}): {exercise.possible} points")
        for name, points in exercise.points.items():
            click.echo(f"  {points:>5}  {name}{', hidden' * (name in exercise.hidden)}")
    click.echo(f"Total: {total(exercise.possible for exercise in shown.exercises)} points")
    if folder:
        verify(shown)
