"""`knn study`."""

import itertools
from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path

import click

from knn_scratch import files
from knn_scratch.cli import common, model
from knn_scratch.datasets import Dataset


@click.command(epilog=common.DATA_HELP)
@common.with_dataset
@click.option(
    "--out",
    metavar="DIR",
    type=click.Path(file_okay=False, path_type=Path),
    help="A new or empty folder.  [default: study, or study-2 if that is taken, and so on]",
)
@click.option("--quick", is_flag=True, help="Study a sample, in a few seconds.")
@click.option("--full", is_flag=True, help="Give the slow experiments more rows; takes minutes.")
@model.regression_option
@common.train_rows_option
@common.test_rows_option
@common.seed_option
def study(
    dataset: Dataset,
    out: Path | None,
    quick: bool,
    full: bool,
    regression: bool | None,
    train_rows: int | None,
    test_rows: int | None,
    seed: int,
) -> None:
    """Investigate k-NN on a data set, and write a report."""
    if quick and full:
        raise click.UsageError("Choose one of --quick and --full.")
    from knn_scratch import report  # imported late so that --help is quick
    from knn_scratch.study import plan, runner

    dataset.sample(train_rows, test_rows, seed)  # refuses impossible sizes
    chosen = plan.QUICK if quick else plan.FULL if full else plan.DEFAULT
    chosen = replace(
        chosen, train_rows=train_rows or chosen.train_rows, test_rows=test_rows or chosen.test_rows
    )
    folder = out or _unused_folder()
    with files.creating(folder) as draft, common.prints_to_stderr():  # checks before the long work
        results, used = runner.run(dataset, chosen, seed, _step)
        click.echo("Drawing the figures", err=True)
        report.write(results, used, draft)

    score, data = results["headline"], results["data"]
    rows = f"{data['train_rows']:,} training rows, {data['test_rows']:,} test rows"
    lines = {"Data": f"{dataset.name}: {rows}"}
    if results["regression"]:
        rmse = report.formats.number(score["rmse"])
        lines["Fit"] = f"R squared {score['r2']:.3f}, RMSE {rmse} at k = {score['k']}"
    else:
        lines["Accuracy"] = (
            f"{1 - score['rate']:.2%} ({score['errors']:,} wrong) at k = {score['k']}"
        )
    for rung in results["ladder"][-1:]:
        wrong = f"{rung['errors']:,} of {rung['total']:,} wrong"
        lines["Recipe"] = f"{1 - rung['rate']:.2%} ({wrong}) with {rung['name']}"
    common.print_lines(lines | {"Report": str(folder / "report.html")})
    if any(each["different"] for each in results["agreement"]["ran"]):
        raise click.ClickException("Another implementation disagrees; see the report.")


def _step(title: str, n_queries: int) -> AbstractContextManager[None]:
    click.echo(title, err=True)  # the bar shows only in a terminal, and then goes away
    return common.progress_bar("", n_queries)


def _unused_folder() -> Path:
    names = itertools.chain(["study"], (f"study-{number}" for number in itertools.count(2)))
    return next(path for path in map(Path, names) if not path.exists())
