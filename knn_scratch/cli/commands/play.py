"""`knn play`."""

from functools import cache

import click

from knn_scratch.cli import serving
from knn_scratch.playground.scene import MOST_K, MOST_POINTS


@click.command()
@click.option(
    "--points",
    type=click.IntRange(1, MOST_POINTS),
    default=60,
    show_default=True,
    help="How many points to start with.",
)
@click.option(
    "-k", "--k", type=click.IntRange(1, MOST_K), default=3, show_default=True, help="The first k."
)
@click.option("--seed", type=click.IntRange(0), default=0, help="Decides where the points lie.")
@click.option("--scene", "link", metavar="LINK", help="Start from a link copied from the page.")
@serving.port_option
@serving.no_browser_option
def play(points: int, k: int, seed: int, link: str | None, port: int, no_browser: bool) -> None:
    """Drag points in a browser tab; the regions and neighbors follow."""
    from knn_scratch import datasets
    from knn_scratch.playground import samples
    from knn_scratch.playground.digits import DigitReader

    if link is not None and "#scene=" not in link:
        raise click.BadParameter(
            "it holds no scene; press Copy link on the page, and give all of that link.",
            param_hint="--scene",
        )
    fragment = link[link.index("#scene=") :] if link else ""
    scene = samples.make("blobs", points, seed=seed).changed(k=k)
    # MNIST is loaded only if its tab is opened.
    reader = cache(lambda: DigitReader(datasets.load("mnist")).warmed_up())
    serving.serve({"tab": "points", "scene": scene.as_json()}, reader, port, no_browser, fragment)
