"""`knn compare`."""

from collections import Counter
from typing import Any

import click
import numpy as np

from knn_scratch import crosscheck
from knn_scratch.cli import common, model
from knn_scratch.core import voting
from knn_scratch.crosscheck import Agreement, Answer, Comparison
from knn_scratch.crosscheck.adapters import KIT, from_file
from knn_scratch.crosscheck.comparison import Outcome, quick_sample, resolve
from knn_scratch.crosscheck.implementation import METRICS
from knn_scratch.datasets import Dataset


def _names(context: click.Context, option: click.Parameter, lists: tuple[str, ...]) -> list[str]:
    return [resolve(name).name for name in common.split_names(context, option, lists)]


@click.command(epilog=f"NAMES: {', '.join(crosscheck.IMPLEMENTATIONS)}. {common.DATA_HELP}")
@common.with_dataset
@click.option("-k", "--k", default=5, show_default=True, help="How many neighbors vote.")
@click.option("--metric", type=click.Choice(METRICS), default="euclidean", show_default=True)
@click.option("--weights", type=click.Choice(voting.WEIGHTS), default="uniform", show_default=True)
@model.regression_option
@click.option(
    "--require",
    metavar="NAMES",
    multiple=True,
    callback=_names,
    help="Fail unless these can run, as in r,opencv.",
)
@click.option(
    "--only", metavar="NAMES", multiple=True, callback=_names, help="Run and require just these."
)
@click.option(
    "--add",
    metavar="FILE.py",
    multiple=True,
    type=click.Path(exists=True, dir_okay=False),
    help="Also run the knn() function in this file.",
)
@click.option("--all", "everything", is_flag=True, help="Use every row and query, not a sample.")
@common.train_rows_option
@common.test_rows_option
@common.seed_option
@common.json_option
def compare(
    dataset: Dataset,
    k: int,
    metric: str,
    weights: str,
    regression: bool | None,
    require: list[str],
    only: list[str],
    add: tuple[str, ...],
    everything: bool,
    train_rows: int | None,
    test_rows: int | None,
    seed: int,
    as_json: bool,
) -> None:
    """Check that numpy, R, OpenCV and others agree."""
    chosen = [
        resolve(name)
        for name in dict.fromkeys(only + require if only else crosscheck.IMPLEMENTATIONS)
    ]
    take_sample = Dataset.sample if everything else quick_sample
    part = take_sample(dataset, train_rows, test_rows, seed)
    method: dict[str, Any] = {"regression": part.regression, "metric": metric, "weights": weights}

    with common.prints_to_stderr():
        steps = common.each_with_progress("Comparing", chosen + [from_file(path) for path in add])
        result = crosscheck.compare(
            part.train_data, part.train_labels, part.test_data, k, steps, **method
        )
    objections = result.objections(require + only)
    n_train, n_test = len(part.train_data), len(part.test_data)
    if as_json:
        common.print_json(
            {"data": part.name, "k": k, **method, "train_rows": n_train, "total": n_test}
            | {"success": not objections, "objections": objections, "seconds": result.seconds}
            | {"implementations": [_as_json(result, outcome) for outcome in result.outcomes]}
        )
    else:
        task = "Regression" if part.regression else "Classification"
        click.echo(
            f"{part.name}: {n_train:,} of {len(dataset.train_data):,} training rows, "
            f"{n_test:,} of {len(dataset.test_data):,} queries, k = {k}\n"
            f"{task}, {metric} distance, {weights} weights\n"
        )
        _print_table(result)
        for outcome in result.outcomes:
            _print_notes(result, outcome)
        verdict = (
            f"Not confirmed: {'; '.join(objections)}." if objections else "All that ran agree."
        )
        click.echo(f"\n{verdict}")
    raise SystemExit(1 if objections else 0)


def _print_table(result: Comparison) -> None:
    rows = [["numpy (the kit)", KIT.load(), "", "", "", f"{result.seconds:.2f}"]]
    for outcome in result.outcomes:
        name = outcome.implementation.name
        if outcome.seconds is None:
            rows.append([name, "failed" if outcome.failed else "unavailable", "", "", "", ""])
        else:
            counts = [f"{count:,}" for count in outcome.counts().values()]
            rows.append([name, outcome.version, *counts, f"{outcome.seconds:.2f}"])
    headers = ["implementation", "version", *Agreement, "seconds"]
    common.print_table(headers, rows, ["left"] * 2 + ["right"] * 4)


def _print_notes(result: Comparison, outcome: Outcome) -> None:
    """Explain the first query of each cause; --json lists them all."""
    name = outcome.implementation.name
    if outcome.answer is None:
        click.echo(f"\n{name}: {outcome.unavailable or outcome.failed}")
        return
    causes = [verdict.cause for verdict in outcome.verdicts]
    for cause, count in Counter(filter(None, causes)).items():
        query = causes.index(cause)
        verdict = outcome.verdicts[query]
        click.echo(
            f"\n{name}: {count:,} {verdict.agreement} ({cause}). The first is query {query}:"
        )
        click.echo(f"  {verdict.detail}")
        for who, answer in (("the kit", result.expected), (name, outcome.answer)):
            shown = _plain(answer, query)
            click.echo(f"  {who}: rows {shown['rows']}, prediction {shown['label']!r}")


def _as_json(result: Comparison, outcome: Outcome) -> dict[str, Any]:
    return {
        "name": outcome.implementation.name,
        **{key: getattr(outcome, key) for key in ("version", "unavailable", "failed", "seconds")},
        **outcome.counts(),
        "not_identical": [
            {"query": query, **verdict._asdict()}
            | {"expected": _plain(result.expected, query), "given": _plain(outcome.answer, query)}
            for query, verdict in enumerate(outcome.verdicts)
            if outcome.answer and verdict.agreement is not Agreement.IDENTICAL
        ],
    }


def _plain(answer: Answer, query: int) -> dict[str, Any]:
    rows, _, label = answer.for_query(query)
    return {"rows": _builtin(rows), "label": _builtin(label)}


def _builtin(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [_builtin(item) for item in value]
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else value
