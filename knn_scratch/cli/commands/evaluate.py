"""`knn evaluate`."""

from collections import Counter
from collections.abc import Iterable
from copy import copy
from typing import Any, NamedTuple

import click
import numpy as np

from knn_scratch.cli import common, model
from knn_scratch.core import voting
from knn_scratch.core.splitting import originals
from knn_scratch.datasets import NAMES, Dataset
from knn_scratch.study import evaluation, regression
from knn_scratch.study.evaluation import Evaluation
from knn_scratch.study.regression import Fit
from knn_scratch.study.statistics import error_rate
from knn_scratch.userdata.wording import figure, listing

MOST_CLASSES_SHOWN = 30
FEWEST_ROWS_FOR_R2 = 5
WIDE_INTERVAL = 0.1


class Run(NamedTuple):
    """The result of one split. `guesses` (test rows,) holds the commonest training label."""

    settings: model.Settings
    result: Evaluation | Fit
    guesses: np.ndarray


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
@click.option(
    "--folds",
    type=click.IntRange(2),
    metavar="N",
    help="Cross-validate: test on each of N parts of the rows in turn.",
)
@common.train_rows_option
@common.test_rows_option
@common.seed_option
@common.json_option
def evaluate(
    dataset: Dataset,
    folds: int | None,
    train_rows: int | None,
    test_rows: int | None,
    seed: int,
    as_json: bool,
    **choices: Any,
) -> None:
    """Score k-NN on rows that it was not trained on."""
    if folds and (test_rows is not None or model.was_given("test")):
        raise click.UsageError("--folds makes its own test rows; leave out --test and --test-rows.")
    settings, dataset = model.Settings(**choices), dataset.sample(train_rows, test_rows, seed)
    runs = _run(settings, dataset, folds, seed)
    result = _pooled(runs)

    facts: dict[str, Any] = {"data": dataset.name, "train_rows": len(dataset.train_data)}
    facts |= {"notes": dataset.notes} | _shared_settings(runs)
    if dataset.schema:
        features = [column.title for column in dataset.schema.features]
        facts |= {"label": dataset.label_name, "features": features}
    facts |= {"errors": result.errors, "total": result.total, "seconds": result.seconds}
    facts |= _regression_facts(result) if isinstance(result, Fit) else _class_facts(result, runs)
    score_name = "r2" if dataset.regression else "accuracy"
    facts[score_name] = _mean_score(runs)
    facts |= _fold_facts(runs, score_name) if folds else {"interval": _interval(result, dataset)}

    if column := evaluation.deciding_column(dataset):
        score = _mean_score(_run(settings, dataset.without(column), folds, seed))
        facts["without"] = {"column": column, score_name: score}
    may_have_copies = not folds and (dataset.name not in NAMES or model.was_given("test"))
    if may_have_copies and (is_new := ~dataset.copied_test_rows).any() and not is_new.all():
        new = type(result)(result.actual[is_new], result.predicted[is_new], 0)
        facts["without_copies"] = {"total": new.total, score_name: _score(new)}
    if settings.recipe:
        facts |= _published(settings.recipe, dataset.name)

    if as_json:
        common.print_json(facts)
        return
    common.print_lines(_lines(facts, runs))
    if isinstance(result, Evaluation):
        _print_tables(result)


def _run(settings: model.Settings, dataset: Dataset, folds: int | None, seed: int) -> list[Run]:
    """Build, fit and test a model on the data set's own split, or on each fold."""
    runs = []
    for split in dataset.folds(folds, seed) if folds else [dataset]:
        own_settings = copy(settings)
        estimator = own_settings.build(split, seed)
        scoring = regression.evaluate if dataset.regression else evaluation.evaluate
        with common.progress_bar("Predicting", len(split.test_data)):
            result = scoring(estimator, split)
        ((commonest, _),) = Counter(split.train_labels.tolist()).most_common(1)
        runs.append(Run(own_settings, result, np.full(result.total, commonest)))
    return runs


def _pooled(runs: list[Run]) -> Evaluation | Fit:
    """Put the predictions of all runs together."""
    results = [run.result for run in runs]
    return type(results[0])(
        np.concatenate([result.actual for result in results]),
        np.concatenate([result.predicted for result in results]),
        sum(result.seconds for result in results),
    )


def _score(result: Evaluation | Fit) -> float:
    return result.r2 if isinstance(result, Fit) else result.accuracy


def _folds_can_be_scored(runs: list[Run]) -> bool:
    """R squared compares with the spread of the test rows, which a handful of rows lacks."""
    return all(
        isinstance(r.result, Evaluation) or r.result.total >= FEWEST_ROWS_FOR_R2 for r in runs
    )


def _mean_score(runs: list[Run]) -> float:
    if not _folds_can_be_scored(runs):
        return _score(_pooled(runs))
    return float(np.mean([_score(run.result) for run in runs]))


def _interval(result: Evaluation | Fit, dataset: Dataset) -> tuple[float, float]:
    """Return the score's 95% interval. A copy of a test row is no further evidence."""
    n_different = len(originals(dataset.test_groups))
    if isinstance(result, Fit):
        return result.r2_interval(n_different)
    rate = error_rate(round(result.errors * n_different / result.total), n_different)
    return 1 - rate["high"], 1 - rate["low"]


def _shared_settings(runs: list[Run]) -> dict[str, Any]:
    """Return the settings, with None for those that differ from fold to fold."""
    first, *others = (run.settings.as_json() for run in runs)
    return {
        name: value if all(other[name] == value for other in others) else None
        for name, value in first.items()
    }


def _fold_facts(runs: list[Run], score_name: str) -> dict[str, Any]:
    scores = [_score(run.result) for run in runs]
    return {
        "spread": float(np.std(scores, ddof=1)) if _folds_can_be_scored(runs) else None,
        "folds": [
            settings.as_json() | {"errors": result.errors, "total": result.total, score_name: score}
            for (settings, result, _), score in zip(runs, scores, strict=True)
        ],
    }


def _regression_facts(result: Fit) -> dict[str, Any]:
    return {"mae": result.mae, "rmse": result.rmse}


def _class_facts(result: Evaluation, runs: list[Run]) -> dict[str, Any]:
    return {
        "baseline": float(np.mean(np.concatenate([run.guesses for run in runs]) == result.actual)),
        "confusions": [confusion._asdict() for confusion in result.confusions],
        "classes": [
            {"label": c.label, "total": c.total, "precision": c.precision, "recall": c.recall}
            for c in evaluation.class_scores(result.actual, result.predicted)
        ],
    }


def _published(recipe: str, dataset_name: str) -> dict[str, Any]:
    from knn_scratch.recipes import RECIPES

    published = RECIPES[recipe].published.get(dataset_name)
    return {"published": published._asdict()} if published else {}


def _lines(facts: dict[str, Any], runs: list[Run]) -> dict[str, str]:
    """Put the facts in words, by heading."""
    score_name, form = ("r2", "{:.3f}") if "r2" in facts else ("accuracy", "{:.2%}")
    show, score = form.format, facts[score_name]
    rows = f"{facts['train_rows']:,} training rows, {facts['total']:,} test rows"
    if "folds" in facts:
        rows = f"{facts['total']:,} rows in {len(runs)} folds"
    lines = {"Data": f"{facts['data']}: {rows}"} | _model_lines(runs)

    if score_name == "r2":
        mae, rmse = figure(facts["mae"]), figure(facts["rmse"])
        lines["Error"] = f"{mae} on average, {rmse} root mean square"
        lines["R squared"] = f"{show(score)} (1 is perfect, 0 no better than the mean)"
    else:
        lines["Accuracy"] = f"{show(score)} ({facts['errors']:,} wrong)"
    if "interval" in facts:
        low, high = facts["interval"]
        hint = "; --folds 5 gives a steadier score" * (high - low > WIDE_INTERVAL)
        lines["Interval"] = f"{show(low)} to {show(high)}, with 95% confidence{hint}"
    elif facts["spread"] is None:
        lines["Folds"] = "too small to score one by one, so all predictions are scored together"
    else:
        scores = [fold[score_name] for fold in facts["folds"]]
        lines["Folds"] = (
            f"{show(min(scores))} to {show(max(scores))} around that mean, "
            f"with a standard deviation of {show(facts['spread'])}"
        )

    if score <= facts.get("baseline", -np.inf) + 1e-12:
        guess = _either(run.guesses[0] for run in runs)
        lines["Baseline"] = (
            f"{show(facts['baseline'])} by always answering {guess}; the model does no better"
        )
    if without := facts.get("without"):
        lines["Without"] = (
            f"{show(without[score_name])} without {without['column']!r}, which alone nearly "
            "decides the label. Will it be known for new rows?"
        )
    if new := facts.get("without_copies"):
        lines["New rows"] = (
            f"{show(new[score_name])} on the {new['total']:,} test rows "
            "that are not copies of training rows"
        )
    if published := facts.get("published"):
        lines["Published"] = (
            f"{100 - published['error_percent']:.2f}% on the whole data set, "
            f"for a method of this kind ({published['citation']})"
        )
    return lines | {"Time": f"{facts['seconds']:.2f} s to fit and predict"}


def _model_lines(runs: list[Run]) -> dict[str, str]:
    if len(runs) == 1 or runs[0].settings.validated is None:
        return runs[0].settings.lines()
    chosen = [run.settings.as_json() for run in runs]
    ks = listing(each["k"] for each in chosen)
    metric, weights = (_either(each[name] for each in chosen) for name in ("metric", "weights"))
    return {
        "Model": f"k = {ks}; {metric}; {weights} weights",
        "Chosen": f"in each fold, by {model.FOLDS}-fold cross-validation on its training rows",
    }


def _either(values: Iterable[Any]) -> str:
    return " or ".join(dict.fromkeys(map(str, values)))


def _print_tables(result: Evaluation) -> None:
    def percent(share: float | None) -> str:
        return "-" if share is None else f"{share:.1%}"

    scores = evaluation.class_scores(result.actual, result.predicted)
    click.echo()
    if len(scores) > MOST_CLASSES_SHOWN:
        click.echo(f"The {MOST_CLASSES_SHOWN} largest of {len(scores):,} classes; --json has all")
        scores = sorted(scores, key=lambda each: -each.total)[:MOST_CLASSES_SHOWN]
    common.print_table(
        ["label", "test rows", "precision", "recall"],
        [[c.label, f"{c.total:,}", percent(c.precision), percent(c.recall)] for c in scores],
        ["right"] * 4,
    )
    if confusions := result.confusions:
        click.echo("\nMost confused")
        common.print_table(["true label", "taken for", "times"], confusions[:5], ["right"] * 3)
