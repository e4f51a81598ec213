"""`knn predict`."""

from contextlib import ExitStack
from typing import Any

import click
import numpy as np

from knn_scratch import datasets, files, spreadsheet
from knn_scratch.cli import common, data, model
from knn_scratch.datasets.dataset import Examples
from knn_scratch.errors import InputError
from knn_scratch.userdata.wording import counted

MOST_DRAWN = 12
MOST_PRINTED = 10  # when all are saved


@click.command(epilog=common.DATA_HELP.replace("DATA", "TRAIN").rpartition(" The default")[0])
@click.argument("train")
@click.argument("queries", metavar="QUERY...", nargs=-1, required=True)
@model.options
@click.option("--explain", is_flag=True, help="List each query's neighbors.")
@click.option("--plot", metavar="FILE.png", help=f"Draw the first {MOST_DRAWN} queries' neighbors.")
@click.option("--out", metavar="FILE.csv", help="Also save the predictions as a table.")
@common.json_option
@data.file_options
def predict(
    train: str,
    queries: tuple[str, ...],
    explain: bool,
    plot: str | None,
    out: str | None,
    as_json: bool,
    **given: Any,
) -> None:
    """Label a table's rows, or photos of digits.

    Each QUERY is a table with the training data's features, an .npz file, a picture or a folder
    of pictures. A file given as TRAIN has no rows held out.
    """
    if explain and as_json:
        raise click.UsageError("--explain does not go with --json.")
    if out is not None and not out.lower().endswith(".csv"):
        raise click.UsageError(f"--out writes CSV, which Excel opens; {out!r} must end in .csv.")
    settings = model.Settings(**{name: given.pop(name) for name in model.NAMES})
    dataset = data.load(
        train, regression=settings.regression, hold_out=False, queries=queries[0], **given
    )
    found = [datasets.read_queries(query, dataset, **given) for query in queries]
    rows = np.concatenate([each.data for each in found])
    origins = [origin for each in found for origin in each.origins]
    refused = [reason for each in found for reason in each.refused]
    data.tell(tuple(note for each in found for note in each.notes))
    if not origins:
        raise InputError("\n".join(refused))

    with ExitStack() as outputs:
        plot_path, out_path = (
            outputs.enter_context(files.creating(name)) if name else None for name in (plot, out)
        )
        estimator = settings.build(dataset).fit(dataset.train_data, dataset.train_labels)
        with common.progress_bar("Predicting", len(rows)):
            answers = _answers(estimator, rows, origins, bool(settings.regression))
        answers = _with_ids(answers, found)
        header = [str(dataset.id_name) if key == "id" else key for key in answers[0]]
        if plot_path:
            from knn_scratch.playground import sheet  # imports matplotlib

            sheet.save(estimator, dataset, rows[:MOST_DRAWN], origins[:MOST_DRAWN], plot_path)
        if out_path:
            table = (each.values() if settings.regression else _cells(each) for each in answers)
            spreadsheet.write(out_path, [header, *table])

    if as_json:
        facts = {"data": dataset.name, "notes": dataset.notes} | settings.as_json()
        common.print_json(facts | {"predictions": answers, "refused": refused})
    elif explain:
        for origin, row in zip(origins, rows, strict=True):
            click.echo(f"{origin}\n{estimator.explain(row)}\n")
    else:
        shown = answers[:MOST_PRINTED] if out else answers
        common.print_table(header, map(_cells, shown), ["left"] * len(header))
    if out:
        data.tell((f"Saved {counted(len(answers), 'prediction')} in {out}.",))
    if refused:
        raise InputError("\n".join(refused))


def _answers(
    estimator: Any, rows: np.ndarray, origins: list[str], regression: bool
) -> list[dict[str, Any]]:
    if regression:
        means = zip(origins, estimator.predict(rows).tolist(), strict=True)
        return [{"query": origin, "prediction": mean} for origin, mean in means]
    answers, classes = [], estimator.classes_.tolist()
    for origin, shares in zip(origins, estimator.predict_proba(rows), strict=True):
        # The sort is stable, so a tie goes to the smallest label, as it does in the model.
        leaders = sorted(shares.nonzero()[0].tolist(), key=(-shares).item)
        votes = {classes[code]: shares.item(code) for code in leaders}
        answers.append({"query": origin, "prediction": classes[leaders[0]], "votes": votes})
    return answers


def _with_ids(answers: list[dict[str, Any]], found: list[Examples]) -> list[dict[str, Any]]:
    if not any(each.ids for each in found):
        return answers
    ids = [name for each in found for name in each.ids or [""] * len(each.origins)]
    return [{"id": name} | answer for name, answer in zip(ids, answers, strict=True)]


def _cells(answer: dict[str, Any]) -> list[str]:
    which = [answer[key] for key in ("id", "query") if key in answer]
    if "votes" not in answer:
        return [*which, f"{answer['prediction']:.10g}"]
    shares = list(answer["votes"].values())
    votes = ", ".join(f"{label}: {share:.0%}" for label, share in answer["votes"].items())
    tie = " (a tie)" if shares.count(shares[0]) > 1 else ""
    return [*which, str(answer["prediction"]), votes + tie]
