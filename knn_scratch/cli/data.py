"""The DATA argument, and the options that say how to read a user's own files."""

from collections.abc import Callable
from dataclasses import fields, replace
from functools import wraps
from typing import Any

import click

from knn_scratch import datasets
from knn_scratch.cli import spelling
from knn_scratch.userdata.options import DECIMAL_MARKS, PICTURES, SCALES

Command = Callable[..., None]

DATA_HELP = (
    f"DATA is {', '.join(datasets.NAMES)}; a .csv, .tsv, .xlsx or .npz file; a folder of IDX "
    "files; or a folder of pictures with one subfolder for each label. The default is mnist."
)

_FILE_OPTIONS = [
    click.option("--label", metavar="COLUMN", help="The column to predict: a name or a number."),
    click.option("--ignore", metavar="COLUMNS", multiple=True, help="Columns to leave out: a,b."),
    click.option("--keep", metavar="COLUMNS", multiple=True, help="Columns not to leave out."),
    click.option("--missing", metavar="TEXT", multiple=True, help="One more way to write a gap."),
    click.option("--skip-incomplete", is_flag=True, help="Skip rows with gaps; do not fill them."),
    click.option(
        "--scale",
        type=click.Choice(SCALES),
        default="auto",
        help="Rescale the numbers. The default, auto, standardizes beside words, "
        "or if one feature swamps others.",
    ),
    click.option("--trust-scale", is_flag=True, help="Accept new rows on a very different scale."),
    click.option("--header/--no-header", default=None, help="Whether a row names the columns."),
    click.option("--sheet", metavar="NAME", help="The sheet of a workbook."),
    click.option("--decimal", type=click.Choice(DECIMAL_MARKS), help="The decimal mark."),
    click.option("--encoding", metavar="NAME", help="A text file's encoding, such as cp1251."),
    click.option(
        "--pictures",
        type=click.Choice(PICTURES),
        help="Crop and center a folder's pictures as writing, or only resize them.",
    ),
]


def file_options(command: Command) -> Command:
    """Add the options that describe a file."""
    for option in reversed(_FILE_OPTIONS):
        command = option(command)
    return command


def load(source: str, **options: Any) -> datasets.Dataset:
    """Load a data set, and tell on standard error how it was understood."""
    dataset = datasets.load(source, **options)
    dataset = replace(dataset, notes=tuple(map(spelling.respell, dataset.notes)))
    tell(dataset.notes)
    return dataset


def tell(notes: tuple[str, ...]) -> None:
    """Print remarks that are not part of the result."""
    for note in notes:
        click.echo(spelling.respell(note), err=True)


def with_dataset(command: Command) -> Command:
    """Give a command the DATA argument and its options; it receives them loaded, as `dataset`."""

    @wraps(command)
    def loading(data: str, **given: Any) -> None:
        names = given.keys() & {field.name for field in fields(datasets.Options)}
        hold_out = given.get("folds") is None  # each fold holds out its own rows
        dataset = load(data, hold_out=hold_out, **{name: given[name] for name in names})
        # --seed and --regression are the command's own options, which loading obeys too.
        own = given.keys() - (names - {"seed", "regression"})
        command(dataset=dataset, **{name: given[name] for name in own})

    # click lists options in reverse; the command's own should come first in its help.
    own_options = vars(loading).pop("__click_params__", [])
    click.option("--test", metavar="PATH", help="Test on these rows, and hold none out.")(
        file_options(loading)
    )
    vars(loading)["__click_params__"] += own_options
    return click.argument("data", default="mnist")(loading)
