"""Write a class's results: a table of scores, feedback for each student, and a summary."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import mean
from typing import NamedTuple

from tabulate import tabulate

from knn_scratch import spreadsheet
from knn_scratch.classroom.grading.downloads import Student
from knn_scratch.classroom.grading.matching import Matches
from knn_scratch.classroom.grading.roster import Column, Roster
from knn_scratch.classroom.grading.run import Assignment
from knn_scratch.classroom.results import Report, printable

FORMAT = 1  # of grades.json; keys may be added, but none changes


class Row(NamedTuple):
    """What the table and the summary need of a report."""

    student: Student
    score: float
    scores: list[float]  # for each exercise
    causes: list[tuple[str, str]]  # each with the name of its exercise
    notes: list[str]


def write(
    folder: Path,
    students: Sequence[Student],
    reports: Iterable[Report],
    assignment: Assignment,
) -> list[Row]:
    """Create `folder`, and write each report as it comes, so that none stays in memory."""
    (folder / "feedback").mkdir(parents=True)
    rows: list[Row] = []
    with (folder / "grades.json").open("w", encoding="utf-8") as everything:
        everything.write(f'{{"format": {FORMAT}, "students": {{')
        for student, file, report in zip(students, _file_names(students), reports, strict=True):
            feedback = f"{printable(student.name)}\n\n{report}\n"
            (folder / "feedback" / file).write_text(feedback, "utf-8")
            record = report.as_json() | {"late": student.late, "feedback": file}
            comma = "," if rows else ""
            everything.write(f"{comma}\n{json.dumps(student.name)}: {json.dumps(record)}")
            rows.append(_row(student, report))
        everything.write("\n}}\n")
    possible, exercises = assignment.points, assignment.exercises
    table: list[list[str | float]] = [
        ["student", "score", "possible", *(each.name for each in exercises), "late", "notes"]
    ]
    for row in rows:
        late, notes = "yes" if row.student.late else "", printable(" ".join(row.notes))
        table.append([printable(row.student.name), row.score, possible, *row.scores, late, notes])
    spreadsheet.write(folder / "grades.csv", table)
    return rows


def _row(student: Student, report: Report) -> Row:
    scores = [result.score for result in report.exercises]
    causes = [(cause, result.name) for result in report.exercises for cause in result.causes]
    notes = list(dict.fromkeys([*report.notes, *report.to_review]))
    return Row(student, report.score, scores, causes, notes)


def _file_names(students: Sequence[Student]) -> Iterable[str]:
    """Yield a file name for each student. They differ even where names ignore case."""
    taken = set()
    for student in students:
        stem = printable(student.name)[:80]
        name, number = f"{stem}.txt", 1
        while name.casefold() in taken:
            number += 1
            name = f"{stem} ({number}).txt"
        taken.add(name.casefold())
        yield name


def summary(rows: Sequence[Row], assignment: Assignment) -> str:
    """Return the scores by exercise, the most common mistakes, and what needs a look by hand."""
    average = mean(row.score for row in rows)
    columns = zip(*(row.scores for row in rows), strict=True)
    by_exercise = [
        (exercise.name, mean(scores), scores.count(exercise.possible))
        for exercise, scores in zip(assignment.exercises, columns, strict=True)
    ]
    notes = [f"{row.student.name}: {note}" for row in rows for note in row.notes]
    parts = [
        f"Students: {len(rows)}. Mean score: {average:.1f} of {assignment.points:g}.",
        tabulate(by_exercise, ["exercise", "mean", "full marks"], floatfmt=".1f"),
        _common_mistakes(rows),
        _listing(
            "Late, with no points taken off", [r.student.name for r in rows if r.student.late]
        ),
        _listing("Look at these by hand", notes),
    ]
    return "\n\n".join(filter(None, parts))


def _common_mistakes(rows: Sequence[Row]) -> str:
    students: Counter[str] = Counter()
    places: dict[str, list[str]] = {}
    for row in rows:
        students.update(dict(row.causes).keys())
        for cause, exercise in row.causes:
            if exercise not in places.setdefault(cause, []):
                places[cause].append(exercise)
    table = [(cause, count, ", ".join(places[cause])) for cause, count in students.most_common(10)]
    headers = ["most common mistakes", "students", "in"]
    return tabulate(table, headers, maxcolwidths=[None, None, 60]) if table else ""


def fill_roster(
    folder: Path,
    roster: Roster,
    column: Column,
    matches: Matches,
    rows: Sequence[Row],
    points: float,
) -> str:
    """Write the copy of an exported gradebook. Return the part of the summary that is about it."""
    notes = roster.fill(column, matches, {row.student.name: row.score for row in rows}, points)
    name = f"filled_{roster.path.name}"
    roster.write(folder / name)
    heading = (
        f"To import into {roster.layout.platform}: {name}. "
        f"{len(matches.rows)} of its {len(roster.people)} students have work for {column.title}."
    )
    absent = [str(person) for person in matches.absent]
    doubt = " that could be matched" if matches.unmatched else ""
    parts = [
        "\n  ".join(map(printable, [heading, *notes])),
        _listing(f"Handed in nothing{doubt}, so their cells are unchanged", absent),
        _listing("Matched nobody in the roster, so enter these by hand", matches.unmatched),
    ]
    return "\n\n".join(filter(None, parts))


def _listing(heading: str, lines: Sequence[str]) -> str:
    """Return a part of the summary, or nothing if there are no lines."""
    return "\n  ".join([f"{heading}:", *map(printable, lines)]) if lines else ""
