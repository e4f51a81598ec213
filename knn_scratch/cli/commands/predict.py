"""`knn predict`.

Answers are made and written a block of queries at a time, so that memory does not grow with them.
"""

import json
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

import click
import numpy as np

from knn_scratch import datasets, files, spreadsheet
from knn_scratch.cli import common, data, model
from knn_scratch.datasets.dataset import Dataset, Examples
from knn_scratch.errors import InputError
from knn_scratch.userdata import labels
from knn_scratch.userdata.arrays import Place
from knn_scratch.userdata.wording import counted

MOST_PRINTED = 10  # when all are saved
MOST_SIDE_BY_SIDE = 12  # columns of a table that --explain prints across the page
MOST_QUERIES, MOST_SHARES = 2**14, 2**21  # in one block

Answer = dict[str, Any]


class Queries(NamedTuple):
    """The rows of all query files. `ids` has one entry for each, or none if `id_name` is None."""

    files: list[Examples]
    id_name: str | None
    ids: list[str]

    @property
    def origins(self) -> list[str]:
        """Where each row is from."""
        return [origin for file in self.files for origin in file.origins]

    @property
    def places(self) -> list[Place | None]:
        """Where each row is in its picture; None for other rows."""
        return [place for file in self.files for place in file.places or [None] * len(file.origins)]


@click.command(epilog=common.DATA_HELP.replace("DATA", "TRAIN").rpartition(" The default")[0])
@click.argument("train")
@click.argument("sources", metavar="QUERY...", nargs=-1, required=True)
@model.options
@click.option("--explain", is_flag=True, help="List each query's neighbors.")
@click.option("--plot", metavar="FILE.png", help="Box a page's digits; draw the first neighbors.")
@click.option("--out", metavar="FILE.csv", help="Save each query's identifier and label.")
@click.option("--votes", is_flag=True, help="With --out, also save each label's share of the vote.")
@click.option(
    "--id",
    "id_name",
    metavar="COLUMN",
    help="The queries' identifier. If they have no such column, they are numbered from 1.",
)
@common.json_option
@data.file_options
def predict(
    train: str,
    sources: tuple[str, ...],
    explain: bool,
    plot: str | None,
    out: str | None,
    votes: bool,
    id_name: str | None,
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
    if votes and (out is None or given["regression"]):
        raise click.UsageError("--votes needs --out, and classes to vote on.")
    settings = model.Settings(**{name: given.pop(name) for name in model.NAMES})
    dataset = data.load(
        train, regression=settings.regression, hold_out=False, queries=sources[0], **given
    )
    found = [datasets.read_queries(source, dataset, **given) for source in sources]
    data.tell(tuple(note for file in found for note in file.notes))
    queries = _identified(found, id_name)
    n_queries = len(queries.origins)
    refused = [reason for file in found for reason in file.refused]
    if not n_queries:
        raise InputError("\n".join(refused))

    with ExitStack() as stack:
        plot_path, out_path = (
            stack.enter_context(files.creating(name)) if name else None for name in (plot, out)
        )
        estimator = settings.build(dataset).fit(dataset.train_data, dataset.train_labels)
        if plot_path:
            _draw(plot_path, estimator, dataset, queries)
        if out_path:
            with common.progress_bar("Predicting", n_queries):
                _save(out_path, _answers(estimator, dataset, queries), dataset, queries, votes)

    if as_json:
        facts = {"data": dataset.name, "notes": dataset.notes} | settings.as_json()
        _print_json(facts | {"refused": refused}, _answers(estimator, dataset, queries))
    elif explain:
        _print_explanations(estimator, dataset, queries)
    else:
        answers = _answers(estimator, dataset, queries, most=MOST_PRINTED if out else n_queries)
        _print_answers(answers, dataset, queries)
    if out:
        data.tell((f"Saved {counted(n_queries, 'prediction')} in {out}.",))
    if refused:
        raise InputError("\n".join(refused))


def _identified(found: list[Examples], id_name: str | None) -> Queries:
    """Take the rows' identifiers from the column `id_name`, or else from one that looks like it."""
    columns = [file.schema and file.schema.identifier for file in found]
    if id_name is not None:
        every = [file.schema.table.columns if file.schema else [] for file in found]
        wanted = id_name.casefold()
        columns = [
            next((c for c in each if wanted in (c.name.casefold(), str(c.number))), None)
            for each in every
        ]
    ids: list[str] = []
    for file, column in zip(found, columns, strict=True):
        ids += column.at(slice(None)) if column else [""] * len(file.origins)
    if first := next(filter(None, columns), None):
        return Queries(found, first.name or "id", ids)
    if id_name is None:
        return Queries(found, None, [])
    data.tell((f"The queries have no column {id_name!r}, so they are numbered from 1.",))
    return Queries(found, id_name, [str(number + 1) for number in range(len(ids))])


def _answers(
    estimator: Any, dataset: Dataset, queries: Queries, most: int | None = None
) -> Iterator[Answer]:
    """Yield the entries of `predictions`, as --json prints them."""
    verdicts = (
        verdict
        for file in queries.files
        for verdict in _verdicts(estimator, file.data[:most], dataset.regression)
    )
    rows = zip(queries.origins[:most], queries.places, verdicts, strict=False)
    for number, (origin, place, verdict) in enumerate(rows):
        identifier = {"id": queries.ids[number]} if queries.ids else {}
        position = {"line": place.line, "box": place.box} if place else {}
        yield identifier | {"query": origin} | position | verdict


def _verdicts(estimator: Any, rows: np.ndarray, regression: bool) -> Iterator[Answer]:
    classes = [] if regression else estimator.classes_.tolist()
    size = max(1, min(MOST_QUERIES, MOST_SHARES // max(1, len(classes))))
    for block in (rows[start : start + size] for start in range(0, len(rows), size)):
        if regression:
            yield from ({"prediction": mean} for mean in estimator.predict(block).tolist())
            continue
        for shares in estimator.predict_proba(block):
            # The sort is stable, so a tie goes to the smallest label, as it does in the model.
            leaders = sorted(shares.nonzero()[0].tolist(), key=shares.item, reverse=True)
            votes = {classes[code]: shares.item(code) for code in leaders}
            yield {"prediction": classes[leaders[0]], "votes": votes}


def _save(
    path: Path, answers: Iterable[Answer], dataset: Dataset, queries: Queries, votes: bool
) -> None:
    """Write the identifier and the label under their own names, as Kaggle takes them."""
    label = dataset.schema.label if dataset.schema else None
    name = label.name if label and label.name else "prediction"
    classes = [] if dataset.regression else np.unique(dataset.train_labels).tolist()
    written = labels.spellings(label.texts) if label and classes else {}  # 1 may have been 1.0
    header = [queries.id_name or "query", name]
    header += [f"{name}={written.get(each, each)}" for each in classes if votes]

    def cells(answer: Answer) -> list[Any]:
        prediction = written.get(answer["prediction"], answer["prediction"])
        shares = [answer["votes"].get(each, 0) for each in classes] if votes else []
        return [answer.get("id", answer["query"]), prediction, *shares]

    texts = chain(header, map(str, classes), queries.ids or queries.origins)
    for_excel = not all(text.isascii() for text in texts)
    spreadsheet.write(path, chain([header], map(cells, answers)), for_excel)


def _draw(path: Path, estimator: Any, dataset: Dataset, queries: Queries) -> None:
    from knn_scratch.plots import sheet  # imports matplotlib

    unit = " (scaled)" if dataset.scaler else ""
    sheet.save(
        path,
        estimator,
        np.concatenate([file.data for file in queries.files]),
        queries.origins,
        dataset.train_data,
        dataset.train_labels,
        image_shape=dataset.image_shape,
        axis_names=[name + unit for name in dataset.feature_names or "xy"],
        places=queries.places,
    )


def _print_json(facts: dict[str, Any], answers: Iterator[Answer]) -> None:
    """Print one JSON object, without ever holding all of its `predictions`."""
    click.echo(json.dumps(facts).removesuffix("}") + ', "predictions": [', nl=False)
    separator = ""
    while block := list(islice(answers, 1000)):
        click.echo(separator + json.dumps(block)[1:-1], nl=False)
        separator = ", "
    click.echo("]}")


def _print_answers(answers: Iterator[Answer], dataset: Dataset, queries: Queries) -> None:
    """Print a table whose widths are known before its rows are."""
    classes = [] if dataset.regression else np.unique(dataset.train_labels).tolist()
    columns = [(queries.id_name, queries.ids)] if queries.id_name else []
    columns += [("query", queries.origins), ("prediction", [str(each) for each in classes])]
    columns += [] if dataset.regression else [("votes", [])]
    widths = [max(len(name) + 2, max(map(len, cells), default=0)) for name, cells in columns]

    def line(cells: list[str]) -> str:
        return "  ".join(map(str.ljust, cells, widths)).rstrip()

    click.echo(line([name for name, _ in columns]))
    click.echo(line(["-" * width for width in widths]))
    while block := list(islice(answers, 1000)):
        click.echo("\n".join(line(_cells(answer)) for answer in block))


def _cells(answer: Answer) -> list[str]:
    which = [answer[key] for key in ("id", "query") if key in answer]
    if "votes" not in answer:
        return [*which, f"{answer['prediction']:.10g}"]
    shares = list(answer["votes"].values())
    votes = ", ".join(f"{label}: {share:.0%}" for label, share in answer["votes"].items())
    tie = " (a tie)" if shares.count(shares[0]) > 1 else ""
    return [*which, str(answer["prediction"]), votes + tie]


def _print_explanations(estimator: Any, dataset: Dataset, queries: Queries) -> None:
    for file in queries.files:
        for place, (origin, row) in enumerate(zip(file.origins, file.data, strict=True)):
            click.echo(origin)
            if file.schema and dataset.columns and dataset.schema:
                _print_as_table_rows(estimator, dataset, file, place)
            else:
                click.echo(estimator.explain(row))
            click.echo()


def _print_as_table_rows(estimator: Any, dataset: Dataset, file: Examples, place: int) -> None:
    """Show one query above its neighbors, each as it is written in its file."""
    training, own = dataset.schema, file.schema
    assert training is not None
    assert own is not None
    explanation = estimator.explain(file.data[place])
    (verdict,) = _verdicts(estimator, file.data[place : place + 1], dataset.regression)
    prediction, *votes = _cells(verdict)
    reason = f"votes for {votes[0]}" if votes else "the weighted mean of the neighbors"
    click.echo(f"Prediction: {prediction}, from {reason}\n")

    shown = [*filter(None, [training.identifier, training.label]), *training.features]
    own_id = [own.identifier.at(slice(place, place + 1))[0] if own.identifier else ""]
    own_cells = own.cells(own.features, own.table.rows[place])
    rows = [["query", "", "", *(own_id if training.identifier else []), "", *own_cells]]
    numbers = dataset.train_raw.index[explanation.rows]
    shares = explanation.weights / explanation.weights.sum()
    for number, distance, share in zip(numbers, explanation.distances, shares, strict=True):
        rows.append(
            [f"row {number}", f"{distance:.4g}", f"{share:.0%}", *training.cells(shown, number)]
        )
    titles = [c.name or ("label" if c is training.label else c.title) for c in shown]
    header = ["", "distance", "weight", *titles]
    if len(shown) > max(MOST_SIDE_BY_SIDE, len(rows)):
        header, *rows = map(list, zip(header, *rows, strict=True))
    common.print_table(header, rows, ["left"] + ["right"] * (len(header) - 1))
