import pytest

from knn_scratch.spreadsheet import as_text

FORMULAS = ["=A1", "+1", "-1+1", "@a", "\t=1", " =1", "=1\n+1"]
CONVERTED = ["007", "1e5", "3-4", "May 5", "5 May", "TRUE", "1.50", "12:30", "123456789012345678"]
NAMES = ["Ada", "May", "Émile", "Élodie", "李", "o'neil, b", "4711", "20270042"]
LABELS = ["0", "-1", "2.5", "3rd", "7.png", "7: 100%", ""]


@pytest.mark.parametrize("cell", FORMULAS + CONVERTED)
def test_what_a_spreadsheet_would_change_is_marked_as_text(cell):
    assert as_text(cell) == f"'{cell}"


@pytest.mark.parametrize("cell", NAMES + LABELS)
def test_other_text_is_left_alone(cell):
    assert as_text(cell) == cell
