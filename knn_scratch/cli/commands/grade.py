"""`knn grade`."""

import json
import os
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from knn_scratch import files
from knn_scratch.cli.commands.check import checking_options
from knn_scratch.errors import InputError

_PATH = click.Path(path_type=Path)


@click.command(epilog="DIR holds a script, notebook, zip file or folder for each student.")
@click.argument(
    "folder",
    metavar="[DIR]",
    required=False,
    type=click.Path(exists=True, file_okay=False, path_type=Path),
)
@click.option("--out", type=_PATH, default="grades", show_default=True, help="A new folder.")
@checking_options
@click.option(
    "--jobs", type=click.IntRange(1), metavar="N", help="Students at a time.  [default: all cores]"
)
@click.option("--gradescope-zip", type=_PATH, help="Build an autograder to upload; takes no DIR.")
@click.option(
    "--gradescope-results", type=_PATH, help="Grade DIR as one student, into a results.json."
)
def grade(
    folder: Path | None,
    out: Path,
    only: list[str],
    skip: list[str],
    seconds: int,
    memory: int,
    jobs: int | None,
    gradescope_zip: Path | None,
    gradescope_results: Path | None,
) -> None:
    """Grade a whole class, or build a Gradescope autograder."""
    from tqdm import tqdm

    from knn_scratch.classroom import Limits, catalog, gradebook, gradescope, grading
    from knn_scratch.classroom.exercise import POINTS

    exercises, limits = catalog.select(only, skip), Limits(seconds, memory)
    scratch = Path(click.get_current_context().with_resource(TemporaryDirectory(prefix="knn-")))
    if gradescope_zip and not folder:
        gradescope.write_autograder(gradescope_zip, exercises)
        points = POINTS * len(exercises)
        click.echo(
            f"Wrote {gradescope_zip}. In Gradescope, set the autograder's points to {points}."
        )
    elif gradescope_zip or not folder:
        raise click.UsageError("Give either DIR or --gradescope-zip.")
    elif gradescope_results:
        with files.creating(gradescope_results) as draft:
            handed_in = grading.work_in([folder.resolve()], exercises, scratch)
            (report,) = grading.grade([handed_in], exercises, limits, 1)
            draft.write_text(json.dumps(gradescope.results(report), indent=1), "utf-8")
        click.echo(str(report))
    else:
        work = grading.collect(folder, exercises, scratch)
        exercises = exercises if only else grading.assigned([*work.values()], exercises)
        if not work or not exercises:
            raise InputError(f"{folder} holds no exercise; give the folder of submissions.")
        with files.creating(out) as draft:
            graded = grading.grade([*work.values()], exercises, limits, jobs or os.cpu_count() or 1)
            progress = tqdm(graded, "Grading", len(work), leave=False, disable=None)
            reports = dict(zip(work, progress, strict=True))
            gradebook.write(draft, reports)
        click.echo(gradebook.summary(reports))
        click.echo(f"\nWrote {out / grading.GRADEBOOK}, and feedback in {out / 'feedback'}.")
