"""`knn evaluate`."""

from typing import Any

import click

from knn_scratch import KNeighborsClassifier, choose_k, datasets, metrics, voting
from knn_scratch.cli import common
from knn_scratch.study import evaluation
from knn_scratch.validation import as_neighbor_count

FOLDS = 5


def _count_or_auto(text: str) -> int | str:
    if text != "auto" and not text.lstrip("-").isdecimal():
        raise click.BadParameter(f"{text!r} is neither an integer nor 'auto'.")
    return text if text == "auto" else int(text)


@click.command(epilog=common.DATA_HELP)
@common.data_argument
@click.option(
    "-k",
    type=_count_or_auto,
    default="5",
    metavar="N|auto",
    show_default=True,
    help="How many neighbors vote; auto cross-validates on the training rows.",
)
@click.option("--metric", type=click.Choice(metrics.NAMES), help="[default: euclidean]")
@click.option("-p", type=float, help="The power of the Minkowski metric.")
@click.option("--weights", type=click.Choice(voting.WEIGHTS), default="uniform", show_default=True)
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
    data: str,
    k: int | str,
    metric: str | None,
    p: float | None,
    weights: str,
    ties: str,
    train_rows: int | None,
    test_rows: int | None,
    seed: int,
    as_json: bool,
) -> None:
    """Classify a test set; report accuracy, time and confusions."""
    if p is not None and metric not in (None, "minkowski"):
        raise click.UsageError(f"-p applies only to the minkowski metric, not to {metric}.")
    rules: dict[str, Any] = {
        "metric": metric or "minkowski",
        "p": 2 if p is None else p,
        "ties": ties,
    }
    metric_name = metrics.resolve(rules["metric"], rules["p"]).name
    dataset = datasets.load(data).sample(train_rows, test_rows, seed)
    n_train = len(dataset.train_data)

    validated = None
    if k == "auto":
        with common.progress_bar("Choosing k", n_train):
            training = dataset.train_data, dataset.train_labels
            k, _, validated = choose_k(
                *training, folds=FOLDS, weights=[weights], seed=seed, **rules
            ).best
    model = KNeighborsClassifier(as_neighbor_count(k, "k", n_train), weights=weights, **rules)
    with common.progress_bar("Classifying", len(dataset.test_data)):
        result = evaluation.evaluate(model, dataset)

    if as_json:
        common.print_json(
            {"data": dataset.name, "train_rows": n_train, "k": k, "validation_accuracy": validated}
            | {"metric": metric_name, "weights": weights, "ties": ties, "accuracy": result.accuracy}
            | vars(result)
            | {"confusions": [confusion._asdict() for confusion in result.confusions]}
        )
        return
    click.echo(f"Data      {dataset.name}: {n_train:,} training rows, {result.total:,} test rows")
    click.echo(f"Model     k = {k}, {metric_name}, {weights} weights, ties to the {ties} label")
    if validated is not None:
        click.echo(
            f"Chosen    by {FOLDS}-fold cross-validation on the training rows: {validated:.2%}"
        )
    _print_result(result)


def _print_result(result: evaluation.Evaluation) -> None:
    click.echo(f"Accuracy  {result.accuracy:.2%} ({result.errors:,} wrong)")
    click.echo(f"Time      {result.seconds:.2f} s to fit and predict")
    if result.confusions:
        click.echo("\nMost confused")
        common.print_table(
            ["true label", "taken for", "times"], result.confusions[:5], ["right"] * 3
        )
