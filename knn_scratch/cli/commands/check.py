"""`knn check`, and the options that `knn grade` shares with it."""

from collections.abc import Callable
from typing import Any

import click

from knn_scratch.cli import common


def checking_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add --only, --skip, --seconds and --memory."""
    names: dict[str, Any] = {"metavar": "NAMES", "multiple": True, "callback": common.split_names}
    limit: dict[str, Any] = {"metavar": "N", "type": click.IntRange(1), "show_default": True}
    for option in (
        click.option("--memory", default=1024, help="Megabytes for a student's code.", **limit),
        click.option("--seconds", default=3, help="The time for one call.", **limit),
        click.option("--skip", help="Leave out these exercises.", **names),
        click.option("--only", help="Just these exercises, as in knn,parse_idx.", **names),
    ):
        command = option(command)
    return command


@click.command(epilog="FILE is a .py, .ipynb, .R or .Rmd file, or a folder of them.")
@click.argument("file")
@checking_options
@common.json_option
def check(
    file: str, only: list[str], skip: list[str], seconds: int, memory: int, as_json: bool
) -> None:
    """Check your exercises, and learn what is wrong and why."""
    from knn_scratch import classroom

    report = classroom.check(file, only, skip, classroom.Limits(seconds, memory))
    if as_json:
        common.print_json(report.as_json())
    else:
        click.echo(str(report))
    # With no failure, but a tool missing, the work is neither right nor wrong.
    raise SystemExit(0 if report.passed else 1 if report.score < report.possible else 2)
