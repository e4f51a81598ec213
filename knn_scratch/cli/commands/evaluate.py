"""`knn evaluate`."""

from collections import Counter
from typing import Any

import click

from knn_scratch.cli import common, model
from knn_scratch.core import voting
from knn_scratch.datasets import Dataset
from knn_scratch.recipes import RECIPES
from knn_scratch.study import evaluation, regression
from knn_scratch.userdata.wording import figure


@click.command(epilog=common.DATA_HELP)
@common.with_dataset
@model.options
@click.option(
    "--ties",
    type=click.Choice(voting.TIE_RULES),
    default="smallest",
    show_default=True,
    help="Which label wins a tied vote.",
)
@common.train_rows_option
@common.test_rows_option
@common.seed_option
@common.json_option
def evaluate(
    dataset: Dataset,
    train_rows: int | None,
    test_rows: int | None,
    seed: int,
    as_json: bool,
    **choices: Any,
) -> None:
    """Classify a test set; report accuracy, time and confusions."""
    settings, dataset = model.Settings(**choices), dataset.sample(train_rows, test_rows, seed)
    estimator = settings.build(dataset, seed)
    n_train, n_test = len(dataset.train_data), len(dataset.test_data)
    lines = {"Data": f"{dataset.name}: {n_train:,} training rows, {n_test:,} test rows"}
    lines |= settings.lines()
    facts = {"data": dataset.name, "train_rows": n_train, "notes": dataset.notes}
    facts |= settings.as_json()
    if dataset.schema:
        facts["label"] = dataset.schema.names[dataset.schema.label]
        facts["features"] = dataset.feature_names

    confusions = []
    with common.progress_bar("Predicting", n_test):
        if settings.regression:
            fit = regression.evaluate(estimator, dataset)
            facts |= vars(fit)
            lines["Error"] = f"{figure(fit.mae)} on average, {figure(fit.rmse)} root mean square"
            lines["R squared"] = f"{fit.r2:.3f} (1 is perfect, 0 no better than the mean)"
        else:
            result = evaluation.evaluate(estimator, dataset)
            confusions = result.confusions
            facts |= {n: getattr(result, n) for n in ("errors", "total", "seconds", "accuracy")}
            facts["confusions"] = [confusion._asdict() for confusion in confusions]
            lines["Accuracy"] = f"{result.accuracy:.2%} ({result.errors:,} wrong)"
            commonest = Counter(dataset.train_labels.tolist()).most_common(1)[0][0]
            facts["baseline"] = baseline = float((dataset.test_labels == commonest).mean())
            if result.accuracy <= baseline:
                lines["Baseline"] = (
                    f"{baseline:.2%} by always answering {commonest}; the model does no better"
                )
    if settings.recipe and (published := RECIPES[settings.recipe].published.get(dataset.name)):
        facts["published"] = published._asdict()
        lines["Published"] = (
            f"{100 - published.error_percent:.2f}% on the whole data set, "
            f"for a method of this kind ({published.citation})"
        )
    lines["Time"] = f"{facts['seconds']:.2f} s to fit and predict"

    if as_json:
        common.print_json(facts)
        return
    common.print_lines(lines)
    if confusions:
        click.echo("\nMost confused")
        common.print_table(["true label", "taken for", "times"], confusions[:5], ["right"] * 3)
