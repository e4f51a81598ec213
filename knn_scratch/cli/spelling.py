"""Show the options that a library message names as they are typed on the command line.

The library writes an option as Python takes it, in backticks: `ignore`, or `label='kind'`.
"""

import ast
import re

import click

_OPTION = re.compile(r"""`(?P<name>\w+)(=(?P<value>\w+|'(\\.|[^'\\])*'|"(\\.|[^"\\])*"))?`""")


def respell(message: str, command: click.Command | None = None) -> str:
    """Respell the options that `command` has. By default, that is the one that is running.

    >>> options = [click.Option(["--label"]), click.Option(["--a/--b"])]
    >>> command = click.Command("run", params=options)
    >>> print(respell("Say `label='home town'`, `label` or `a=False`.", command))
    Say --label "home town", --label or --b.
    """
    command = command or click.get_current_context().command
    options = {each.name: each for each in command.params if isinstance(each, click.Option)}

    def as_typed(found: re.Match[str]) -> str:
        option, written = options.get(found["name"]), found["value"]
        if option is None:
            return found[0]
        if written == "False" and option.secondary_opts:
            return option.secondary_opts[0]
        if written is None or option.is_flag:
            return option.opts[0]
        value = (
            written if written.isidentifier() or written.isdigit() else ast.literal_eval(written)
        )
        # Double quotes work in every shell.
        return option.opts[0] + (f" {value}" if re.fullmatch(r"[\w,.]+", value) else f' "{value}"')

    return _OPTION.sub(as_typed, message)
