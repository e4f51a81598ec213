"""`knn grade`."""

from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import click

from knn_scratch import files
from knn_scratch.cli.commands.check import checking_options, interrupted_by_sigterm
from knn_scratch.errors import InputError

if TYPE_CHECKING:
    from knn_scratch.classroom.grading.downloads import Student
    from knn_scratch.classroom.grading.roster import Column, Roster
    from knn_scratch.classroom.grading.run import Assignment

_PATH = click.Path(path_type=Path)


@click.command(
    epilog="DIR is a download from Canvas, Moodle, Blackboard or Brightspace, zipped or not, "
    "or a folder with a script, notebook, zip file or folder for each student."
)
@click.argument(
    "download", metavar="[DIR]", required=False, type=click.Path(exists=True, path_type=Path)
)
@click.option("--out", type=_PATH, default="grades", show_default=True, help="A new folder.")
@checking_options
@click.option(
    "--roster",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="An exported gradebook; a copy of it gets the scores.",
)
@click.option("--column", metavar="TITLE", help="The assignment in the roster.")
@click.option(
    "--due",
    type=click.DateTime(["%Y-%m-%d %H:%M", "%Y-%m-%dT%H:%M"]),
    metavar="TIME",
    help='Mark later work from Blackboard or Brightspace, as in "2027-01-04 23:59".',
)
@click.option(
    "--jobs", type=click.IntRange(1), metavar="N", help="Students at a time.  [default: all cores]"
)
@click.option("--gradescope-zip", type=_PATH, help="Build an autograder to upload; takes no DIR.")
@click.option(
    "--gradescope-results", type=_PATH, help="Grade DIR as one student, into a results.json."
)
def grade(
    download: Path | None,
    out: Path,
    course: Path | None,
    only: list[str],
    skip: list[str],
    seconds: int,
    memory: int,
    roster: Path | None,
    column: str | None,
    due: datetime | None,
    jobs: int | None,
    gradescope_zip: Path | None,
    gradescope_results: Path | None,
) -> None:
    """Grade a whole class, or build a Gradescope autograder."""
    from knn_scratch.classroom.course import load_course
    from knn_scratch.classroom.grading import gradescope, intake
    from knn_scratch.classroom.grading.run import Assignment, CannotCheckError
    from knn_scratch.classroom.handout import verify
    from knn_scratch.classroom.running import Limits
    from knn_scratch.core.parallel import core_count

    if bool(download) == bool(gradescope_zip):
        raise click.UsageError("Give either DIR or --gradescope-zip.")
    if (gradescope_zip or gradescope_results) and (roster or due):
        raise click.UsageError("Gradescope has its own roster and due date; leave them out.")
    if column and not roster:
        raise click.UsageError("--column names an assignment in a gradebook; give --roster too.")

    with interrupted_by_sigterm(), TemporaryDirectory(prefix="knn-") as scratch:
        loaded = load_course(course)
        limits = Limits(seconds, memory)
        assignment = Assignment(loaded, loaded.select(only, skip), limits, Path(scratch))
        try:
            if gradescope_zip:
                gradescope.write_autograder(gradescope_zip, assignment)
                click.echo(
                    f"Wrote {gradescope_zip}. "
                    f"In Gradescope, set the autograder's points to {assignment.points:g}."
                )
            elif download and gradescope_results:
                click.echo(str(gradescope.write_results(gradescope_results, download, assignment)))
            elif download:
                own_files = [path for path in (out, course, roster) if path]
                students = intake.list_students(
                    download, loaded.exercises, assignment.scratch, own_files
                )
                if course is None and not only:  # nobody assigns all of the practice course at once
                    assignment = assignment.as_handed_in(students)
                if not students or not assignment.exercises:
                    raise InputError(
                        f"{download} holds no exercise. Give the folder of submissions, "
                        "and for an assignment of your own, --course."
                    )
                _mark_late(students, due)
                if course:  # if even the solutions lose points here, so would right work
                    verify(loaded, assignment.exercises, with_stubs=False, limits=limits)
                _grade_class(students, assignment, out, roster, column, jobs or core_count())
        except CannotCheckError as error:
            remedy = f"Or leave it out, with --skip {','.join(error.names)}"
            raise InputError(f"{error}\n{remedy}") from error


def _mark_late(students: "list[Student]", due: datetime | None) -> None:
    if due is None:
        return
    if not any(student.handed_in for student in students):
        raise InputError(
            "The names in this download hold no times that can be read, so --due has no use. "
            "Canvas marks late work itself, and Moodle does in its grading worksheet."
        )
    for student in students:
        student.late |= bool(student.handed_in and student.handed_in.replace(second=0) > due)


def _grade_class(
    students: "list[Student]",
    assignment: "Assignment",
    out: Path,
    export: Path | None,
    title: str | None,
    jobs: int,
) -> None:
    from tqdm import tqdm

    from knn_scratch.classroom.grading import gradebook
    from knn_scratch.classroom.grading.roster import Roster

    # A mistake in the roster should show before the grading starts.
    if roster := export and Roster(export):
        column = _choose_column(roster, title, students, assignment)
        matches = roster.match(students)
        for student in students:
            student.late |= roster.is_late(matches.rows.get(student.name))
    with files.creating(out) as draft:
        with assignment.checking(students, jobs) as reports:
            progress = tqdm(reports, "Grading", len(students), leave=False, disable=None)
            rows = gradebook.write(draft, students, progress, assignment)
        summary = gradebook.summary(rows, assignment)
        if roster:
            filled = gradebook.fill_roster(draft, roster, column, matches, rows, assignment.points)
            summary += f"\n\n{filled}"
        (draft / "summary.txt").write_text(f"{summary}\n", "utf-8")
    click.echo(f"{summary}\n\nWrote {out / 'grades.csv'}, and feedback in {out / 'feedback'}.")


def _choose_column(
    roster: "Roster", title: str | None, students: "list[Student]", assignment: "Assignment"
) -> "Column":
    from knn_scratch.classroom.grading.downloads import assignment_title

    if not roster.headings():
        return roster.add_column(title or assignment.course.title, assignment.points)
    titles = [assignment_title(students), assignment.course.title]
    column = (
        roster.column_named(title) if title else roster.likely_column(titles, assignment.points)
    )
    if column is None:
        problem = f"has no assignment {title!r}" if title else "does not tell which to fill in"
        raise InputError(
            f"{roster.path} {problem}. Name one of its assignments with --column:\n  "
            + "\n  ".join(roster.headings())
        )
    return column
