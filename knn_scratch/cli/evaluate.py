"""`knn evaluate`."""

import click

from knn_scratch import KNeighborsClassifier, datasets
from knn_scratch.cli import common
from knn_scratch.study import evaluation
from knn_scratch.validation import as_neighbor_count


@click.command(epilog=common.DATA_HELP)
@common.data_argument
@common.k_option
@common.train_rows_option
@common.test_rows_option
@common.seed_option
@common.json_option
def evaluate(
    data: str, k: int, train_rows: int | None, test_rows: int | None, seed: int, as_json: bool
) -> None:
    """Classify a test set; report accuracy, time and confusions."""
    dataset = datasets.load(data).sample(train_rows, test_rows, seed)
    n_train = len(dataset.train_data)
    model = KNeighborsClassifier(as_neighbor_count(k, "k", n_train))
    with common.progress_bar("Classifying", len(dataset.test_data)):
        result = evaluation.evaluate(model, dataset)

    if as_json:
        confusions = [confusion._asdict() for confusion in result.confusions]
        settings = {"data": dataset.name, "k": k, "train_rows": n_train}
        common.print_json(
            settings | vars(result) | {"accuracy": result.accuracy, "confusions": confusions}
        )
        return
    click.echo(f"Data      {dataset.name}: {n_train:,} training rows, {result.total:,} test rows")
    click.echo(f"Model     k = {k}, Euclidean distance")
    click.echo(f"Accuracy  {result.accuracy:.2%} ({result.errors:,} wrong)")
    click.echo(f"Time      {result.seconds:.2f} s to fit and predict")
    if result.confusions:
        click.echo("\nMost confused")
        common.print_table(
            ["true label", "taken for", "times"], result.confusions[:5], ["right"] * 3
        )
