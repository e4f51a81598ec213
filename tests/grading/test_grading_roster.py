"""Filling in the gradebooks that learning platforms export."""

import csv
import io

import pytest

from knn_scratch.classroom.grading.downloads import students_in
from knn_scratch.classroom.grading.roster import Roster
from knn_scratch.errors import InputError

# In each export, @ stands where Zoë's score belongs. Al has handed in nothing.
CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Quiz (7),k-NN (8),Current Score (2027)
,,,,,,Manual Posting,
    Points Possible,,,,,5.00,10.00,(read only)
"O'Doe, Zoë",12,0013,zdoe,A,4.50,@,90.00
"Roe, Al",13,12,aroe,A,EX,,
"Student, Test",99,,5c1f,A,,,
"""
WORKSHEET = """\
Identifier,Full name,Email address,Status,Grade,Maximum Grade,Last modified (grade)
Participant 44,Zoë O'Doe,zdoe@example.edu,Submitted for grading - 2 hours late,@,10.00,-
Participant 45,Al Roe,aroe@example.edu,No submission,,10.00,-
"""
MOODLE = """\
First name,Surname,ID number,Email address,Assignment: k-NN (Real),Course total (Real)
Zoë,O'Doe,,zdoe@example.edu,@,-
Al,Roe,44,aroe@example.edu,-,-
"""
BLACKBOARD = """\
Last Name,First Name,Username,Total [Total Pts: up to 10 Score] |1,k-NN [Total Pts: 10 Score] |2
O'Doe,Zoë,z_doe,,@
Roe,Al,doe,,
"""
BRIGHTSPACE = """\
OrgDefinedId,Last Name,First Name,k-NN Points Grade <Numeric MaxPoints:10 Weight:5>,\
End-of-Line Indicator
#007,O'Doe,Zoë,@,#
#50123,Roe,Al,,#
"""


def students(folder, *names):
    return students_in([folder / name for name in names], lambda uploads: False)


def roster_of(folder, text, encoding="utf-8"):
    (folder / "export.csv").write_bytes(text.encode(encoding))
    return Roster(folder / "export.csv")


def cells(text, delimiter=","):
    return list(csv.reader(io.StringIO(text), delimiter=delimiter))


def filled(roster, work, column=None, possible=10):
    matches = roster.match(work)
    column = column or roster.likely_column([], possible)
    notes = roster.fill(column, matches, {each.name: 7.5 for each in work}, possible)
    roster.write(roster.path.with_name("copy.csv"))
    return roster.path.with_name("copy.csv").read_bytes(), matches, notes


@pytest.mark.parametrize(
    ("delimiter", "encoding"), [(",", "utf-8"), (";", "utf-8-sig"), ("\t", "utf-16")]
)
@pytest.mark.parametrize(
    ("export", "upload"),
    [
        (CANVAS, "odoezoë_LATE_12_871_vote.py"),
        (CANVAS, "ZDoe.py"),
        (WORKSHEET, "Zoë ODoe_44_assignsubmission_file_vote.py"),
        (MOODLE, "Zoe\N{COMBINING DIAERESIS} ODoe_44_assignsubmission_file_vote.py"),
        (MOODLE, "zdoe.ipynb"),
        (BLACKBOARD, "HW_3_z_doe_attempt_2027-01-04-10-00-00_vote.py"),
        (BRIGHTSPACE, "50123-88 - Zoë O'Doe - Jan 4, 2027 1000 AM - vote.py"),
        (BRIGHTSPACE, "50123-88 - 007 - Z Doe - Jan 4, 2027 1000 AM - vote.py"),
        (BRIGHTSPACE, "odoe_zoe.py"),
    ],
)
def test_only_the_score_changes(tmp_path, export, upload, delimiter, encoding):
    saved = io.StringIO()
    csv.writer(saved, delimiter=delimiter).writerows(cells(export.replace(",@", ",")))
    roster = roster_of(tmp_path, saved.getvalue(), encoding)
    copy, matches, notes = filled(roster, students(tmp_path, upload, "stranger.py"))
    assert copy.startswith("".encode(encoding))
    assert cells(copy.decode(encoding), delimiter) == cells(export.replace(",@", ",7.5"))
    assert [str(each).partition(" (")[0] for each in matches.absent] == ["Al Roe"]
    assert matches.unmatched == ["stranger"]
    assert len(notes) == (export is MOODLE)  # which tells no maximum


def test_a_doubtful_match_is_left_to_the_instructor(tmp_path):
    roster = roster_of(tmp_path, BRIGHTSPACE.replace("@", "") + "#9,Roe,Al,,#\n")
    work = students(tmp_path, "1-8 - Al Roe - Jan 4, 2027 1000 AM", "007.py", "Zoe ODoe.py")
    matches = roster.match(work)
    assert (matches.rows, matches.absent) == ({}, [])
    assert matches.unmatched == [
        "007: other work fits Zoë O'Doe (007) as well",
        "Al Roe_1: 2 students fit this name",
        "Zoe ODoe: other work fits Zoë O'Doe (007) as well",
    ]


@pytest.mark.parametrize(
    ("export", "upload"),
    [
        (WORKSHEET, "Group B_44_assignsubmission_file_vote.py"),
        (CANVAS, "odoezoë_77_871_vote.py"),
        (CANVAS, "anon_k4Tz9_871_vote.py"),
    ],
)
def test_a_like_number_or_name_is_not_enough(tmp_path, export, upload):
    assert roster_of(tmp_path, export).match(students(tmp_path, upload)).rows == {}


def test_scores_are_scaled_and_excuses_are_kept(tmp_path):
    roster = roster_of(tmp_path, CANVAS.replace("@", ""))
    work = students(tmp_path, "zdoe.py", "aroe.py")
    copy, _, notes = filled(roster, work, roster.column_named("quiz"))
    assert [row[5] for row in cells(copy.decode())[3:5]] == ["3.75", "EX"]
    assert notes == [
        "The scores were scaled from 10 to its 5 points.",
        "Al Roe (aroe) keeps the mark EX.",
        "Zoë O'Doe (zdoe) had 4.50, and now has 3.75.",
    ]


def test_a_decimal_comma_is_kept(tmp_path):
    export = "Student;ID;Section;HW (1)\nPoints Possible;;;10,00\nDoe, Jo;12;A;\n"
    copy, _, _ = filled(roster_of(tmp_path, export), students(tmp_path, "doejo_12_5_a.py"))
    assert copy.endswith(b"A;7,5\r\n")


def test_no_column_is_guessed(tmp_path):
    roster = roster_of(tmp_path, CANVAS.replace("@", ""))
    assert roster.headings() == ["Quiz", "k-NN"]
    assert roster.likely_column([], 25) is None
    assert roster.likely_column(["KNN"], 25).title == "k-NN"
    assert roster_of(tmp_path, BLACKBOARD.replace("@", "9")).likely_column([], 10) is None


def test_a_new_column_goes_where_the_platform_expects_it(tmp_path):
    roster = roster_of(tmp_path, "Username,End-of-Line Indicator\n#jo,#\n")
    copy, _, _ = filled(roster, students(tmp_path, "jo.py"), roster.add_column("HW", 10))
    assert copy == b"Username,HW Points Grade,End-of-Line Indicator\r\n#jo,7.5,#\r\n"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "not a gradebook"),
        ("height,width\n1,2\n", "not a gradebook"),
        ("PK\3\4\0\0\0", "export the gradebook as CSV"),
        ("Student,ID,Section\n", "lists no students"),
        ('Student,ID,Section\n"Doe, Jo,1,A\nRoe,2,A\n', "line 3"),
        ("Student,ID,Section\nDoe, Jo,1,A\n", "more cells"),
    ],
)
def test_other_files_are_refused(tmp_path, content, cause):
    with pytest.raises(InputError, match=cause):
        roster_of(tmp_path, content)
