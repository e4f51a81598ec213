import pytest

from knn_scratch.spreadsheet import as_text

FORMULAS = ["=A1", "+A1", "-1+1", "@a", "\t=1", " =1", "=1\n+1", "-2+3+cmd|' /C calc'!A0"]
IDS = ["007", "1e5", "3-4", "May 5", "1000000000007", "0001_01", "Émile", "李", "o'neil, b"]
LABELS = ["0", "-1", "+1", "-2.5", "True", "<=50K", ">50K", "+", "-", "A+", "7.png", ""]


@pytest.mark.parametrize("cell", FORMULAS)
def test_a_formula_is_marked_as_text(cell):
    assert as_text(cell) == f"'{cell}"


@pytest.mark.parametrize("cell", IDS + LABELS)
def test_other_text_is_left_alone(cell):
    assert as_text(cell) == cell
