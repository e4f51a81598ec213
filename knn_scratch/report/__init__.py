"""Write a study's results as a folder: report.html, results.json and the figures."""

import base64
import json
from os import PathLike
from pathlib import Path

import jinja2

from knn_scratch import files
from knn_scratch.datasets import Dataset
from knn_scratch.report import charts, figures, formats
from knn_scratch.study.baseline import Results
from knn_scratch.study.runner import upgraded


def write(results: Results, dataset: Dataset, folder: str | PathLike[str]) -> None:
    """Create `folder` from what `study.runner.run` returned, in this or an earlier release."""
    results = upgraded(results)
    pictures = figures.as_png(results, dataset)
    with files.creating(folder) as draft:
        Path(draft, "figures").mkdir(parents=True)
        for name, picture in pictures.items():
            Path(draft, "figures", f"{name}.png").write_bytes(picture)
        # Labels may be dates, and a file's name may not be valid Unicode.
        Path(draft, "results.json").write_text(json.dumps(results, indent=1, default=str), "utf-8")
        Path(draft, "report.html").write_text(page(results, pictures), "utf-8", "replace")


def page(results: Results, pictures: dict[str, bytes]) -> str:
    """Return the report as one page of HTML, with the PNG `pictures` inside it."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__name__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(formats.FILTERS)
    encoded = {name: base64.b64encode(picture).decode() for name, picture in pictures.items()}
    results = upgraded(results)
    environment.globals.update(
        results,
        pictures=encoded,
        row="image" if results["data"]["image_shape"] else "row",
        measure=charts.measure_name(results),
        error="rmse" if results["regression"] else "rate",  # the key of a score's error
        chart_prefix=charts.prefix(results),
        most_bars=charts.MOST_BARS,
    )
    return environment.get_template("report.html").render()
