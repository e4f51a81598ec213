"""The `knn` command. Each subcommand parses, calls the library, and prints."""

from typing import Any

import click

from knn_scratch.cli.compare import compare
from knn_scratch.cli.evaluate import evaluate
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
    commands=[evaluate, compare],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="knn-scratch")
def main() -> None:
    """Teach and learn k-nearest neighbors. Start with the evaluate command."""
