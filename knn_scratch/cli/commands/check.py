"""`knn check`, and the options that `knn grade` shares with it."""

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from knn_scratch.cli import common
from knn_scratch.errors import InputError

course_option = click.option(
    "--course", metavar="DIR", type=click.Path(path_type=Path), help="A course of your own."
)


def checking_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add --course, --only, --skip, --seconds and --memory."""
    names: dict[str, Any] = {"metavar": "NAMES", "multiple": True, "callback": common.split_names}
    limit: dict[str, Any] = {"metavar": "N", "type": click.IntRange(1), "show_default": True}
    for option in (
        click.option("--memory", default=1024, help="Megabytes for a student's code.", **limit),
        click.option("--seconds", default=3, help="The time for one call.", **limit),
        click.option("--skip", help="Leave out these exercises.", **names),
        click.option("--only", help="Just these exercises, as in knn,parse_idx.", **names),
        course_option,
    ):
        command = option(command)
    return command


@contextmanager
def interrupted_by_sigterm() -> Iterator[None]:
    """Treat SIGTERM as Ctrl-C, so that processes and scratch folders are cleaned up."""
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)


@click.command(epilog="FILE is a .py, .ipynb, .R, .Rmd or .qmd file, or a folder of them.")
@click.argument("file")
@click.option(
    "--call", metavar="EXPR", help='How to run any k-NN, as in "classify(x, data, labels, k)".'
)
@checking_options
@common.json_option
def check(
    file: str,
    call: str | None,
    course: Path | None,
    only: list[str],
    skip: list[str],
    seconds: int,
    memory: int,
    as_json: bool,
) -> None:
    """Check your exercises or any k-NN, and learn what is wrong and why."""
    from knn_scratch import classroom
    from knn_scratch.classroom.own_work import UnknownFormError

    limits = classroom.Limits(seconds, memory)
    try:
        with interrupted_by_sigterm():
            report = classroom.check(file, only, skip, limits, call=call, course=course)
    except UnknownFormError as error:
        remedy = 'Say how to call yours, as in --call "classify(x, data, labels, k)".'
        raise InputError(f"{error} {remedy}") from error
    if as_json:
        common.print_json(report.as_json())
    else:
        click.echo(str(report))
    # With no failure, but a tool missing, the work is neither right nor wrong.
    raise SystemExit(0 if report.passed else 1 if report.score < report.possible else 2)
