import unicodedata

import numpy as np
import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from knn_scratch import datasets
from knn_scratch.errors import InputError
from knn_scratch.userdata.tables import cells

NAMES = ["length", "größe", "kind"]
DATA = [[1.5 + n, (-1) ** n * 0.25 * n] for n in range(12)]
LABELS = ["NA", "007", "Rosé"] * 4
ROWS = [NAMES] + [[*row, label] for row, label in zip(DATA, LABELS, strict=True)]


def text(rows=ROWS, delimiter=","):
    return "".join(delimiter.join(map(str, row)) + "\n" for row in rows)


def changed(row, column, value):
    rows = [list(each) for each in ROWS]
    rows[row][column] = value
    return text(rows)


CLEAN, EUROPEAN = text(), text(delimiter=";").replace(".", ",")


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        path = tmp_path / "table.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return datasets.load(path, **{"hold_out": False, "scale": "none"} | options)

    return read


SAVED = {
    "clean": CLEAN,
    "semicolons and decimal commas": EUROPEAN,
    "tabs": text(delimiter="\t"),
    "tabs and decimal commas": EUROPEAN.replace(";", "\t"),
    "aligned with spaces": "  " + text(delimiter="   ").replace("\n", " \n  "),
    "spaces around cells": text(delimiter=" , "),
    "quoted": text([[f'"{cell}"' for cell in row] for row in ROWS], ", "),
    "quoted decimal commas": text([[f'"{c}"'.replace(".", ",") for c in row] for row in ROWS]),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": text(delimiter="\t").encode("utf-16"),
    "Windows": EUROPEAN.replace("\n", "\r\n").encode("cp1252"),
    "old Mac": CLEAN.replace("\n", "\r"),
    "decomposed accents": unicodedata.normalize("NFD", CLEAN),
    "empty rows": "\n" + CLEAN.replace("\n", "\n\n,,\n"),
    "empty columns": text([["", *row, ""] for row in ROWS]),
    "title": "Wines of 2024\n\n" + CLEAN,
    "padded title": "Wines;;\nExported;2024;\n" + EUROPEAN,
    "title with commas": "Wines, red, white, and others\n" + CLEAN,
    "Excel's hint": "sep=;\n" + EUROPEAN,
    "no header": text(ROWS[1:]),
    "no header, but a title": "Wines\n" + EUROPEAN.split("\n", 1)[1],
    "aligned with tabs": text(delimiter="\t").replace("5\t", "5\t\t", 3),
    "numpy's comment": "# " + CLEAN,
    "pandas' row numbers": text([[n - 1 if n else "", *row] for n, row in enumerate(ROWS)]),
    "label first": text([[row[2], *row[:2]] for row in ROWS]).replace("kind", "class"),
    "units": text([NAMES] + [[f"${a}", f"{b} m2", label] for a, b, label in ROWS[1:]]),
    "units and decimal commas": text(
        [NAMES] + [[f"{a} €", f"{b}%", label] for a, b, label in ROWS[1:]], ";"
    ).replace(".", ","),
    "Orange": text([NAMES, ["c", "continuous", "NA 007"], ["", "", "class"], *ROWS[1:]], "\t"),
    "rows without a label": CLEAN + "3.5,,\n1,2,?\n",
    "typographic minus": CLEAN.replace("-", "\N{MINUS SIGN}"),
}


@pytest.mark.parametrize("way", SAVED)
def test_tables_as_people_save_them(read, way):
    table = read(SAVED[way])
    assert (table.train_data.tolist(), table.train_labels.tolist()) == (DATA, LABELS)
    assert "header" in way or table.feature_names == ("length", "größe")


@settings(max_examples=25)
@given(st.text(st.characters(categories=["Lo", "So"], min_codepoint=256), min_size=1, max_size=4))
def test_utf_8_is_never_taken_for_another_encoding(tmp_path_factory, label):
    path = tmp_path_factory.mktemp("utf8") / "table.csv"
    path.write_text(f"x,label\n1,{label}\n2,other\n", "utf-8")
    read = datasets.load(path, hold_out=False)
    assert read.train_labels[0] == unicodedata.normalize("NFC", label)


def test_another_encoding(read):
    content = "x,label\n1,кот\n2,пёс\n".encode("cp1251")
    assert "`encoding`" in read(content).notes[0]
    assert read(content, encoding="windows-1251").train_labels.tolist() == ["кот", "пёс"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("Title\n\n" + changed(3, 0, "tbd"), "row 6, column 'length'.*`missing='tbd'`"),
        (changed(1, 0, "about 2"), "row 2, column 'length': 'about 2' is not a number"),
        (changed(1, 0, "2 kg"), "row 2.*'2 kg' is not a number"),
        ("a,label\n1 kg,x\n2 kg,y\n900 g,x\n", "row 4.*'900 g' is not a number in kg"),
        ("a,label\n1%,x\n2%,y\n0.03,x\n", "row 4.*'0.03' is not a number in %"),
        ("a;label\n1,659 €;x\n1,729 €;y\n", "could mean 1659 or 1.659"),
        (changed(5, 0, "inf"), "'inf' is not a number"),
        (changed(5, 0, "1_0"), "'1_0' is not a number"),
        (changed(5, 0, "1e999"), "too large"),
        (changed(5, 0, '"5,5"'), "row 6.*decimal mark"),
        (changed(5, 0, "5,5"), "row 6.*too many cells"),
        (CLEAN + text(ROWS[1:]) * 10 + "1,2,3,4\n", "too many cells.*line 134"),
        (changed(5, 2, '"open'), "unclosed quote"),
        (CLEAN + text(ROWS[1:]) + "1,2,rosé\n", "row 26.*elsewhere 'Rosé'"),
        (changed(0, 1, "length"), "several columns named length"),
        (text([NAMES, ["cm", "cm", "text"], *ROWS[1:]]), "rows 1 and 2 both look like headers"),
        ("Wines, red, white\n" + CLEAN, "rows 1 and 2 both look like headers"),
        (text([[0, 1, 2], *ROWS[1:]]), "`header=True` or `header=False`"),
        (text([[2019, 2020, "kind"], *ROWS[1:]]), "`header=True` or `header=False`"),
        (text([NAMES] + [[n, *row] for n, row in enumerate(ROWS[1:])]), "under no heading"),
        (CLEAN + "84,-1.5,Total\n", "row 14.*summary"),
        ("label,a,b\nx,1,2\ny,3\nx,5,6\n", "row 3 has only 2 of the 3 cells"),
        ("label a b\n" + "x 1 2\ny 3 4\ny 3\n" * 3, "row 4 has only 2 of the 3 cells"),
        (CLEAN + CLEAN, "row 14.*'length' is not a number"),
        ("a;label\n1.234;x\n2.500;y\n", "could mean 1.234 or 1234"),
        ('a,label\n"1,234",x\n17,y\n', "could mean 1234 or 1.234"),
        ("", "no rows of data"),
        (text([NAMES]), "no rows of data"),
        (b"PK\3\4\0\0\x81\x8d", "not text"),
    ],
    ids=lambda value: value[-20:] if isinstance(value, str) else "",
)
def test_a_fault_is_named_with_its_place(read, content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)


def test_rows_that_end_before_their_gaps(read):
    assert read("label,a,b\n" + "x,1,2\ny,3\n" * 3).train_data[1].tolist() == [3, 2]


@pytest.mark.parametrize("header", [[NAMES], []])
@pytest.mark.parametrize("first", [["NA", "NA", "NA"], ["?", "?", "NA"], [7, "", "NA"]])
def test_a_first_row_with_gaps_is_data(read, header, first):
    table = read(text([*header, first, *ROWS[1:]]))
    assert table.train_data.tolist() == [[7, -0.125], *DATA]


WORDS = [[sky, wind, "no" if sky == "rain" else "yes"] for sky in ("rain", "sun") for wind in "ab"]


@pytest.mark.parametrize("delimiter", [",", ";", "\t", " ", ", "])
@pytest.mark.parametrize("top", [[], [["sky", "wind", "go"]], [["Walks"], ["sky", "wind", "go"]]])
def test_a_table_of_words_alone(read, delimiter, top):
    table = read(text(top + WORDS * 3, delimiter), label=3)
    assert table.train_labels.tolist() == ["no", "no", "yes", "yes"] * 3
    assert table.train_data[:4].tolist() == [[1, 0, 1, 0], [1, 0, 0, 1], [0, 1, 1, 0], [0, 1, 0, 1]]


@pytest.mark.parametrize(
    ("content", "options", "first"),
    [
        ("a;label\n1.234;x\n2.500;y\n", {"decimal": ","}, 1234),
        ("a;label\n1.234;x\n2.500;y\n", {"decimal": "."}, 1.234),
        ("a,label\n1.234,x\n2.500,y\n", {}, 1.234),
        ("a;b;label\n1.234;0,5;x\n2.500;1;y\n", {}, 1234),
        ("a;b;label\n1,234;0,5;x\n2,500;1;y\n", {}, 1.234),
        ('a,label\n"1,234.5",x\n2,y\n', {}, 1234.5),
        ('a,label\n"$399,000",x\n$900,y\n', {}, 399_000),
        ("a;label\n399.000 €;x\n1.000 €;y\n", {}, 399_000),
        ("1.5 cat\n2.5 dog\n", {}, 1.5),
        ("a;label\n1 234,5;x\n2;y\n", {}, 1234.5),
    ],
)
def test_thousands_and_decimals(read, content, options, first):
    assert read(content, **options).train_data[0, 0] == first


@pytest.mark.parametrize(
    ("written", "labels"),
    [
        ("2 10", [2, 10]),
        ("1.0 1 0", [1, 1, 0]),
        (f"{12:.18e} {0:.18e}", [12, 0]),
        ("7 007", ["7", "007"]),
        ("1 NA", ["1", "NA"]),
        ("1 NA 0", [1, 0]),
    ],
)
def test_labels_become_integers_only_if_nothing_is_lost(read, written, labels):
    rows = [["x", "label"], *([0.5, label] for label in written.split())]
    assert read(text(rows)).train_labels.tolist() == labels


@pytest.mark.parametrize("limit", ["LARGEST_FILE", "MOST_CELLS", "MOST_COLUMNS"])
def test_limits_come_before_parsing(read, monkeypatch, limit):
    monkeypatch.setattr(cells, limit, 2)
    monkeypatch.delattr(cells.pd, "read_csv")
    with pytest.raises(InputError, match="the limit is 2"):
        read(CLEAN)


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def test_a_workbook(tmp_path):
    rows = [["Wines"], [], *([None, *row] for row in ROWS)]
    path = workbook(tmp_path / "a.xlsx", notes=[["Read me"]], wines=rows)
    table = datasets.load(path, hold_out=False)
    assert (table.train_data.tolist(), table.train_labels.tolist()) == (DATA, LABELS)
    rows[4][1] = "many"
    workbook(path, first=rows, second=ROWS)
    assert datasets.load(path, sheet="second", hold_out=False).train_data.tolist() == DATA
    for options, cause in ({}, "first, second"), ({"sheet": "first"}, "row 5, column 'length'"):
        with pytest.raises(InputError, match=cause):
            datasets.load(path, **options)
    path.write_text(CLEAN, "utf-8")
    with pytest.raises(InputError, match="cannot be read as a workbook"):
        datasets.load(path)


def test_a_stray_cell_in_the_far_corner_of_a_sheet(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = 1
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(InputError, match="limit"):
        datasets.load(tmp_path / "a.xlsx")


@pytest.mark.parametrize("layout", ["Kaggle", "no header", "label last"])
def test_mnist_as_a_table(read, load, layout):
    mnist = load("mnist").sample(40)
    rows = np.column_stack([mnist.train_labels, mnist.train_data])
    header = [["label", *(f"pixel{n}" for n in range(784))]] * (layout == "Kaggle")
    table = read(text(header + np.roll(rows, -(layout == "label last"), 1).tolist()), scale="auto")
    assert (table.image_shape, table.train_data.dtype) == ((28, 28), np.uint8)
    np.testing.assert_array_equal(np.column_stack([table.train_labels, table.train_data]), rows)


@pytest.mark.parametrize(("cell", "value"), [("255", 255), ("300", 300), ("0.5", 0.5), ("-1", -1)])
@pytest.mark.parametrize("label", ["7", "007"])
def test_a_wide_table_is_read_exactly_whether_or_not_it_holds_bytes(read, cell, value, label):
    rows = [["label", *(f"x{n}" for n in range(70))], [label, *[1] * 69, cell], [8, *[2] * 70]]
    table = read(text(rows))
    assert table.train_data.tolist() == [[1] * 69 + [value], [2] * 70]
    assert str(table.train_labels[0]) == label
