"""Fill in the scores in a gradebook exported from Canvas, Moodle, Blackboard or Brightspace."""

import codecs
import csv
import io
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from pathlib import Path
from typing import NamedTuple

from knn_scratch.classroom.grading import matching
from knn_scratch.classroom.grading.downloads import BLACKBOARD, BRIGHTSPACE, CANVAS, MOODLE, Student
from knn_scratch.classroom.grading.matching import Matches, Person, letters
from knn_scratch.errors import InputError
from knn_scratch.userdata.text import read_text

LARGEST_FILE = 20 * 2**20


class Layout(NamedTuple):
    """How a platform lays out its export. Headings are compared in lower case."""

    platform: str
    needs: tuple[str, ...]  # the headings by which the export is recognized
    id_heading: str  # of the column with the ids that the platform also puts in files' names
    assignment: str  # a pattern for the heading of a column of scores
    new_assignment: str = "{title}"


_POINTS = r"(?P<points>[\d.,]+)"
_LAYOUTS = (
    Layout(CANVAS, ("id", "student|lastname"), "id", r"(?P<title>.+) \(\d+\)"),
    Layout(
        BRIGHTSPACE,
        ("username|orgdefinedid", "end-of-line indicator"),
        "",
        rf"(?P<title>.+) Points Grade(?: <Numeric MaxPoints:{_POINTS}.*>)?",
        "{title} Points Grade",
    ),
    Layout(MOODLE, ("identifier", "grade"), "identifier", r"(?P<title>Grade)"),  # the worksheet
    Layout(
        MOODLE,
        ("email address|id number|last downloaded from this course",),
        "",
        r"(?=Assignment:|.* \(Real\))(?!.*(?: total \(Real|\(Percentage|\(Letter)\))"
        r"(?:Assignment: ?)?(?P<title>.+?)(?: \(Real\))?",
    ),
    Layout(
        BLACKBOARD,
        ("username",),
        "username",
        rf"(?P<title>.+) \[Total Pts: {_POINTS}(?: Score)?\](?: ?\|\d+)?",
    ),
)
_LOGINS = (
    "username",
    "sis login id",
    "email address",
    "email",
    "sis user id",
    "student id",
    "id number",
    "orgdefinedid",
)
_EXCUSED = ("ex", "exempt", "n/a")


class Column(NamedTuple):
    """An assignment. `points` is None if the export does not tell how many it is worth."""

    place: int
    title: str
    points: float | None


class Roster:
    """An exported gradebook. The copy keeps every cell but the scores that are filled in."""

    def __init__(self, path: Path) -> None:
        self.path = path
        text, self._encoding = _decode(path)
        self.layout, self._delimiter, rows = _find_table(path, text)
        self._header, *self._body = rows
        self._places = {each.strip().lower(): at for at, each in enumerate(self._header)}
        rows_of_points = (row for row in self._body if "Points Possible" in map(str.strip, row))
        self._points_row = next(rows_of_points, None)
        people = map(self._person, self._body)
        self.people = [person for person in people if person.id or person.logins]
        if not self.people:
            raise InputError(f"{path} lists no students; export the gradebook again.")

    def assignments(self) -> Iterator[Column]:
        """Yield the columns that take a score. Totals, which the platform computes, do not."""
        for index, heading in enumerate(self._header):
            if match := re.fullmatch(self.layout.assignment, heading.strip(), re.IGNORECASE):
                points = match.groupdict().get("points") or ""
                points = points or self._cell(self.people[0].cells, "maximum grade")
                points = self._points_row[index] if self._points_row else points
                if "(" not in points:  # Canvas writes "(read only)"
                    yield Column(index, match["title"], _number(points))

    def column_named(self, title: str) -> Column | None:
        """Return the one assignment that has this title or heading."""
        named = [
            column
            for column in self.assignments()
            if letters(title) in (letters(column.title), letters(self._header[column.place]))
        ]
        return named[0] if len(named) == 1 else None

    def likely_column(self, titles: Sequence[str], points: float) -> Column | None:
        """Return the assignment that is being graded, unless that would be a guess.

        It has one of the `titles`. Or it alone has no scores yet, and either is the only
        assignment or is worth `points`. Moodle's worksheet is for one assignment anyway.
        """
        columns = list(self.assignments())
        if self.layout.id_heading == "identifier":
            return columns[0]
        for title in filter(None, titles):
            if column := self.column_named(title):
                return column
        unscored = [
            column
            for column in columns
            if all(_number(person.cells[column.place]) is None for person in self.people)
        ]
        if len(unscored) == 1 and (len(columns) == 1 or unscored[0].points == points):
            return unscored[0]
        return None

    def headings(self) -> list[str]:
        """Return the assignments as a user can name them: by title, unless two share one."""
        return [
            column.title if self.column_named(column.title) else self._header[column.place]
            for column in self.assignments()
        ]

    def add_column(self, title: str, points: float) -> Column:
        """Add an assignment, which the platform creates during the import."""
        index = self._places.pop("end-of-line indicator", len(self._header))
        self._header.insert(index, self.layout.new_assignment.format(title=title))
        for row in self._body:
            row.insert(index, f"{points:g}" if row is self._points_row else "")
        return Column(index, title, points)

    def match(self, students: Sequence[Student]) -> Matches:
        """Find each student's row. Canvas's own Test Student is not missed."""
        matches = matching.match(students, self.people, self.layout.platform)
        matches.absent = [each for each in matches.absent if "teststudent" not in each.spellings]
        return matches

    def is_late(self, person: Person | None) -> bool:
        """Return whether Moodle's worksheet says so, as in "Submitted - 2 hours late"."""
        return bool(person and re.search(r"\blate\b", self._cell(person.cells, "status")))

    def fill(
        self, column: Column, matches: Matches, scores: Mapping[str, float], possible: float
    ) -> list[str]:
        """Write the scores into the rows, scaled to the column's points. Return what to know."""
        scale = (column.points or possible) / possible
        cells = (row[each.place] for each in self.assignments() for row in self._body)
        decimal_mark = "," if any(re.fullmatch(r"\d+,\d\d?", cell) for cell in cells) else "."
        notes = []
        if column.points is None:
            notes.append(f"The scores are out of {possible:g}; the export tells no maximum.")
        elif scale != 1:
            notes.append(
                f"The scores were scaled from {possible:g} to its {column.points:g} points."
            )
        for name, person in matches.rows.items():
            before, score = person.cells[column.place].strip(), round(scores[name] * scale, 2)
            if before.lower() in _EXCUSED:
                notes.append(f"{person} keeps the mark {before}.")
                continue
            if _number(before) not in (None, score):
                notes.append(f"{person} had {before}, and now has {score:g}.")
            person.cells[column.place] = f"{score:g}".replace(".", decimal_mark)
        return notes

    def write(self, path: Path) -> None:
        """Save the copy, with the export's own separator and encoding."""
        with path.open("w", encoding=self._encoding, newline="") as file:
            csv.writer(file, delimiter=self._delimiter).writerows([self._header, *self._body])

    def _cell(self, row: Sequence[str], headings: str) -> str:
        """Return what stands under the first of some headings, such as "surname|last name"."""
        places = (self._places[each] for each in headings.split("|") if each in self._places)
        return next((row[place].strip() for place in places), "")

    def _person(self, row: list[str]) -> Person:
        last, _, first = self._cell(row, "student|full name").partition(",")
        first = first or self._cell(row, "first name|firstname")
        last = last or self._cell(row, "last name|lastname|surname")
        # Brightspace puts # before an id, and Moodle "Participant".
        logins = [self._cell(row, heading).lstrip("#").lower() for heading in _LOGINS]
        own_id = self._cell(row, self.layout.id_heading) if self.layout.id_heading else ""
        own_id = own_id.lower().removeprefix("participant").strip()
        return Person(row, first.strip(), last.strip(), own_id, list(filter(None, logins)))


def _decode(path: Path) -> tuple[str, str]:
    """Return a file's text, and the encoding for its copy. Blackboard's .xls is text in UTF-16."""
    if path.stat().st_size > LARGEST_FILE:
        raise InputError(f"{path} is over {LARGEST_FILE >> 20} MB; export just this assignment.")
    try:
        text, _ = read_text(path)
    except InputError as error:
        raise InputError(f"{path} is not a text file; export the gradebook as CSV.") from error
    marks = {codecs.BOM_UTF8: "utf-8-sig", codecs.BOM_UTF16_LE: "utf-16"}
    content = path.read_bytes()
    return text, next((marks[mark] for mark in marks if content.startswith(mark)), "utf-8")


def _find_table(path: Path, text: str) -> tuple[Layout, str, list[list[str]]]:
    """Return the layout, the separator, and the rows from the header on."""
    lines = io.StringIO(text, newline="").readlines()
    # A title may stand above the header.
    for (number, line), delimiter in product(enumerate(lines[:10]), ",;\t"):
        headings = {cell.strip(' "\r\n').lower() for cell in line.split(delimiter)}
        for layout in _LAYOUTS:
            if all(headings & {*choices.split("|")} for choices in layout.needs):
                return layout, delimiter, _read_rows(path, lines, number, delimiter)
    raise InputError(
        f"{path} is not a gradebook from Canvas, Moodle, Blackboard or Brightspace: it has no "
        "columns Student and ID, Email address, Username or OrgDefinedId. "
        "Export it again as CSV, with the platform's language set to English."
    )


def _read_rows(path: Path, lines: list[str], start: int, delimiter: str) -> list[list[str]]:
    """Return the rows that are not empty, each as long as the header."""
    reader = csv.reader(lines[start:], delimiter=delimiter, strict=True)
    rows: list[list[str]] = []
    try:
        for row in reader:
            width = len(rows[0]) if rows else len(row)
            if any(row[width:]):
                raise csv.Error("it has more cells than the header")
            if "".join(row).strip():
                rows.append(row + [""] * (width - len(row)))
    except csv.Error as error:
        raise InputError(
            f"{path} is damaged at line {start + reader.line_num} ({error}); export it again."
        ) from error
    return rows


def _number(cell: str) -> float | None:
    """Read 25, 25.00, 25,00 or 1,000.00. Anything else, such as "-", is no number."""
    if not re.fullmatch(r"-?\d[\d.,]*", cell := cell.strip()):
        return None
    return float(re.sub(r"[.,](?=.*[.,])", "", cell).replace(",", "."))
