"""The `knn` command. Each subcommand parses, calls the library, and prints."""

import io
import pkgutil
import sys
from importlib import import_module
from typing import Any

import click

from knn_scratch.cli import commands, spelling
from knn_scratch.errors import InputError


class _Commands(click.Group):
    """The modules of `commands`. Only the one that is run gets imported."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [module.name for module in pkgutil.iter_modules(commands.__path__)]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = getattr(import_module(f"{commands.__name__}.{cmd_name}"), cmd_name)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        """Turn the errors that a user can mend into a message and an exit status."""
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # `knn ... | head`: click ends quietly
        except (InputError, OSError) as error:
            command = self.get_command(ctx, ctx.invoked_subcommand or "")
            click.echo(f"Error: {spelling.respell(str(error), command)}", err=True)
            ctx.exit(2)
        except KeyboardInterrupt:
            click.echo("Interrupted.", err=True)
            ctx.exit(130)


@click.group(
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="knn-scratch")
def main() -> None:
    """Teach and learn k-nearest neighbors. Start with the study command."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # on Windows, a redirected one lacks most letters
        sys.stdout.reconfigure(errors="backslashreplace")
