"""`knn play`."""

import click


@click.command()
@click.option(
    "--points",
    type=click.IntRange(1, 200),
    default=25,
    show_default=True,
    help="How many points to start with.",
)
@click.option(
    "-k", "--k", type=click.IntRange(1, 25), default=3, show_default=True, help="The first k."
)
@click.option("--seed", type=click.IntRange(0), default=0, help="Decides where the points lie.")
def play(points: int, k: int, seed: int) -> None:
    """Drag points in a window; the regions and neighbors follow."""
    from knn_scratch.playground import playground, window  # imports matplotlib

    instead = "knn_scratch.plots.regions and vote draw the same pictures to a file"
    figure = window.new_figure("knn play", (10, 6.6), instead)
    _alive = playground.Playground(figure, points, k, seed)  # matplotlib holds it only weakly
    window.show()
