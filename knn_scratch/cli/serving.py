"""What `knn play` and `knn draw` share: their options, and running the server."""

from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from knn_scratch.playground.digits import DigitReader

port_option = click.option(
    "--port", type=click.IntRange(0, 65535), default=0, help="[default: any free port]"
)
no_browser_option = click.option(
    "--no-browser", is_flag=True, help="Only print the page's address."
)


def serve(
    settings: dict[str, Any],
    reader: Callable[[], "DigitReader"],
    port: int,
    no_browser: bool,
    fragment: str = "",
    lines: dict[str, str] | None = None,
) -> None:
    """Print the page's address and then `lines`, open the page, and serve it until Ctrl-C."""
    import threading
    import webbrowser

    from knn_scratch.cli import common
    from knn_scratch.playground.server import Server

    with Server(settings, reader, port) as server, suppress(KeyboardInterrupt):
        click.echo(server.address + fragment)
        common.print_lines(lines or {})
        click.echo("The playground is running at that address. Ctrl-C stops it.", err=True)
        if not no_browser:
            # In a thread, because opening some browsers returns only when they are closed.
            address = server.address + fragment
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        server.serve_forever()
