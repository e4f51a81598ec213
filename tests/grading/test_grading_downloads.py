"""Whose each file of a download is, and which attempt is the last."""

from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from knn_scratch.classroom.grading.downloads import read_time, students_in
from knn_scratch.errors import InputError


def students(folder, names, rivals=False):
    for name in names:
        (folder / name).mkdir() if name.endswith("/") else (folder / name).touch()
    return students_in(list(folder.iterdir()), lambda uploads: rivals and len(uploads) > 1)


def files(student):
    return [[upload.name for upload in attempt] for attempt in student.attempts]


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (
            [
                "anon_k4Tz9_70211_ex01.py",
                "anon_k4Tz9_70212_ex03.py",
                "LATE_anon_p0Rr2_70213_ex01.py",
                "anon_48213_70214_1_ex01.py",
            ],
            {
                "anon_48213": (False, [["1_ex01.py"]]),
                "anon_k4Tz9": (False, [["ex01.py", "ex03.py"]]),
                "anon_p0Rr2": (True, [["ex01.py"]]),
            },
        ),
        (
            ["doejo_4410_70211_ex01.py", "doejo_4410_70212_ex03.py"],
            {"doejo_4410": (False, [["ex01.py", "ex03.py"]])},
        ),
        (
            ["doejo_12_871_ex01.py", "roeal_LATE_13_873_ex01.py", "poeed_14_text.html"],
            {
                "doejo_12": (False, [["ex01.py"]]),
                "poeed_14": (False, [["poeed_14_text.html"]]),
                "roeal_13": (True, [["ex01.py"]]),
            },
        ),
        (
            ["doejo_12_871_hw_3_2027_v.py", "doejo_15_872_v.py", "de_la_o_late_16_873_v.py"],
            {
                "de_la_o_16": (True, [["v.py"]]),
                "doejo_12": (False, [["hw_3_2027_v.py"]]),
                "doejo_15": (False, [["v.py"]]),
            },
        ),
        (
            [
                "Jo Doe_44_assignsubmission_file/",
                "Jo Doe_44_assignsubmission_onlinetext_/",
                "Jo Doe_45_assignsubmission_file_my_vote.py",
                "Default group_assignsubmission_file/",
            ],
            {
                "Default group": (False, [[""]]),
                "Jo Doe_44": (False, [["", ""]]),
                "Jo Doe_45": (False, [["my_vote.py"]]),
            },
        ),
        (
            [
                "50123-8800 - Jo Doe - Jan 4, 2027 1000 AM - old.py",
                "50123-8800 - Jo Doe - Jan 4, 2027 930 PM - new - Copy.py",
                "50123-8800 - Jo Doe - Dec 31, 2026 1159 PM - oldest.py",
                "50124-8800 - Mary-Kate Roe - Jan 10, 2027 1205 AM/",
                "index.html",
            ],
            {
                "Jo Doe_50123": (False, [["new - Copy.py"], ["old.py"], ["oldest.py"]]),
                "Mary-Kate Roe_50124": (False, [[""]]),
            },
        ),
        (
            [
                "HW 3_jo_attempt_2026-10-01-09-15-00_z.py",
                "HW 3_jo_attempt_2026-10-02-18-40-00_a_attempt_2.py",
            ],
            {"HW 3_jo": (False, [["a_attempt_2.py"], ["z.py"]])},
        ),
        (
            ["ada.py", "ada.R", "j.r.smith/", "index.py"],
            {
                "ada": (False, [["ada.R", "ada.py"]]),
                "index": (False, [["index.py"]]),
                "j.r.smith": (False, [[""]]),
            },
        ),
    ],
)
def test_one_row_for_each_student(tmp_path, names, expected):
    found = students(tmp_path, names)
    sorted_files = {each.name: (each.late, [*map(sorted, files(each))]) for each in found}
    assert sorted_files == expected


@pytest.mark.parametrize(
    ("names", "rivals"),
    [
        (["hw_1_20270042_ada.py", "hw_1_20270043_bo.py"], False),
        (["knn_2027_1001_ada.py", "knn_2027_1002_bo.py"], True),
        (["ada_2027_01_04.py", "bo_2027_01_04.py"], False),
        (["2027_01_ada.py", "2027_01_bo.py"], False),
    ],
)
def test_names_that_only_resemble_those_of_canvas_stay_apart(tmp_path, names, rivals):
    found = students(tmp_path, names, rivals)
    assert [each.name for each in found] == [name.removesuffix(".py") for name in names]


def test_blackboard_usernames_may_hold_underscores(tmp_path):
    names = [f"HW_3_{each}_attempt_2026-10-01-09-15-00.txt" for each in ("jo_doe", "al")]
    al, jo = students(tmp_path, names)
    assert (al.ids, jo.ids) == (["3_al", "al"], ["3_jo_doe", "jo_doe"])


@given(st.datetimes(datetime(2000, 1, 1), datetime(2099, 1, 1)), st.sampled_from(["", ":", "_"]))
def test_brightspace_times_are_read_back(time, colon):
    time = time.replace(second=0, microsecond=0)
    twelve_hours = f"{time:%b} {time.day}, {time.year} {int(f'{time:%I}')}{colon}{time:%M %p}"
    assert read_time(twelve_hours) == read_time(f"{time:%d %B %Y %H}{colon}{time:%M}") == time


def test_attempts_that_cannot_be_put_in_order_are_refused(tmp_path):
    first = "1-2 - Jo Doe - 4 janv. 2027 10 h 00/"
    assert [each.name for each in students(tmp_path, [first])] == ["Jo Doe_1"]
    with pytest.raises(InputError, match="which attempt of Jo Doe_1 is the last"):
        students(tmp_path, ["1-2 - Jo Doe - 30 avr. 2027 10 h 00/"])
