"""Options and output that several subcommands share."""

import json
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, redirect_stdout
from typing import Any, TypeVar

import click

from knn_scratch.cli.data import DATA_HELP as DATA_HELP
from knn_scratch.cli.data import with_dataset as with_dataset
from knn_scratch.core.search import reporting_progress

Step = TypeVar("Step")

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
train_rows_option = click.option(
    "--train-rows", type=int, metavar="N", help="Use only N training rows."
)
test_rows_option = click.option("--test-rows", type=int, metavar="N", help="Use only N test rows.")
seed_option = click.option(
    "--seed",
    type=click.IntRange(0),
    default=0,
    show_default=True,
    help="Decides which rows are sampled or held out.",
)


def split_names(
    _context: click.Context, _option: click.Parameter, lists: tuple[str, ...]
) -> list[str]:
    """Gather the names from an option that may be repeated, as in `--only a,b --only c`."""
    return [name.strip() for names in lists for name in names.split(",")]


@contextmanager
def progress_bar(description: str, n_queries: int) -> Iterator[None]:
    """Show the searches inside this block on standard error, if that is a terminal."""
    from tqdm import tqdm  # imported late so that --help is quick

    with (
        tqdm(desc=description, total=n_queries, unit=" rows", leave=False, disable=None) as bar,
        reporting_progress(bar.update),
    ):
        yield


def each_with_progress(description: str, steps: Sequence[Step]) -> Iterable[Step]:
    """Go through `steps`, counting them on standard error if that is a terminal."""
    from tqdm import tqdm

    return tqdm(steps, description, leave=False, disable=None)


def prints_to_stderr() -> AbstractContextManager[Any]:
    """Keep what other people's code prints out of our results."""
    return redirect_stdout(sys.stderr)


def print_lines(lines: dict[str, str]) -> None:
    """Print each text after its heading."""
    for heading, text in lines.items():
        click.echo(f"{heading:<10}{text}")


def print_table(
    headers: Sequence[str], rows: Iterable[Sequence[Any]], align: Sequence[str]
) -> None:
    """Print a table whose cells appear exactly as given."""
    from tabulate import tabulate

    click.echo(tabulate(rows, headers, disable_numparse=True, colalign=align))


def print_json(result: dict[str, Any]) -> None:
    """Print one JSON object."""
    click.echo(json.dumps(result, default=repr))
