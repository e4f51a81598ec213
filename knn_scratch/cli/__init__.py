"""The `knn` command. Each subcommand parses, calls the library, and prints."""

import io
import sys
from typing import Any

import click

from knn_scratch.cli.check import check
from knn_scratch.cli.compare import compare
from knn_scratch.cli.draw import draw
from knn_scratch.cli.evaluate import evaluate
from knn_scratch.cli.exercises import exercises
from knn_scratch.cli.grade import grade
from knn_scratch.cli.play import play
from knn_scratch.cli.predict import predict
from knn_scratch.cli.study import study
from knn_scratch.errors import InputError


class _Commands(click.Group):
    """Turn the errors that a user can mend into a message and an exit status."""

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # `knn ... | head`: click ends quietly
        except (InputError, OSError) as error:
            click.echo(f"Error: {error}", err=True)
            ctx.exit(2)
        except KeyboardInterrupt:
            click.echo("Interrupted.", err=True)
            ctx.exit(130)


@click.group(
    cls=_Commands,
    commands=[check, compare, draw, evaluate, exercises, grade, play, predict, study],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="knn-scratch")
def main() -> None:
    """Teach and learn k-nearest neighbors. Start with the study command."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # on Windows, a redirected one lacks most letters
        sys.stdout.reconfigure(errors="backslashreplace")
