"""Write a class's results: a table of scores, feedback for each student, and a summary."""

import json
from collections import Counter, defaultdict
from pathlib import Path
from statistics import mean

from tabulate import tabulate

from knn_scratch import spreadsheet
from knn_scratch.classroom.exercise import POINTS
from knn_scratch.classroom.grading import GRADEBOOK
from knn_scratch.classroom.results import FORMAT, Report, printable


def write(folder: Path, reports: dict[str, Report]) -> None:
    """Create `folder` and fill it."""
    (folder / "feedback").mkdir(parents=True)
    names = [result.name for result in next(iter(reports.values())).exercises]
    table: list[list[str | float]] = [["student", "score", "possible", *names, "notes"]]
    for student, report in reports.items():
        scores = [report.score, report.possible, *(each.score for each in report.exercises)]
        table.append([printable(student), *scores, printable(" ".join(report.notes))])
    spreadsheet.write(folder / GRADEBOOK, table)
    for student, report in reports.items():
        (folder / "feedback" / f"{student}.txt").write_text(f"{report}\n", "utf-8")
    (folder / "summary.txt").write_text(f"{summary(reports)}\n", "utf-8")
    students = {student: report.as_json() for student, report in reports.items()}
    (folder / "grades.json").write_text(json.dumps({"format": FORMAT, "students": students}))


def summary(reports: dict[str, Report]) -> str:
    """Return the scores by exercise, the most common mistakes, and what needs a look by hand."""
    scores: dict[str, list[int]] = defaultdict(list)
    mistakes = []
    for student, report in reports.items():
        for result in report.exercises:
            scores[result.name].append(result.score)
            mistakes += [(cause, student, result.name) for cause in result.causes]
    average = mean(report.score for report in reports.values())
    by_exercise = [(name, mean(each), each.count(POINTS)) for name, each in scores.items()]
    parts = [
        f"Students: {len(reports)}. Mean score: {average:.1f} of {POINTS * len(scores)}.",
        tabulate(by_exercise, ["exercise", "mean", "full marks"], floatfmt=".1f"),
    ]
    if mistakes:
        students = Counter(cause for cause, _ in dict.fromkeys(each[:2] for each in mistakes))
        rows = [
            (cause, count, ", ".join(dict.fromkeys(at for of, _, at in mistakes if of == cause)))
            for cause, count in students.most_common(10)
        ]
        headers = ["most common mistakes", "students", "in"]
        parts.append(tabulate(rows, headers, maxcolwidths=[None, None, 60]))
    notes = [f"  {name}: {note}" for name, report in reports.items() for note in report.notes]
    if notes:
        parts.append("\n".join(["Look at these by hand:", *map(printable, notes)]))
    return "\n\n".join(parts)
