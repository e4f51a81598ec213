"""The lessons run from top to bottom, as `knn exercises` writes them."""

import os
import subprocess
import sys

import pytest

from knn_scratch.classroom.handout import write_handout

# Jupyter leaves sockets to the garbage collector, so it gets a process of its own.
EXECUTE = """
import sys, nbclient, nbformat
notebook = nbformat.read(sys.argv[1], as_version=4)
nbformat.validate(notebook)
nbformat.write(nbclient.execute(notebook), sys.argv[1])
"""


def executed(path):
    command = [sys.executable, "-c", EXECUTE, path]
    inline = {"MPLBACKEND": "module://matplotlib_inline.backend_inline"}
    subprocess.run(command, cwd=path.parent, env=os.environ | inline, check=True)
    text = path.read_text("utf-8")
    assert '"stderr"' not in text
    return text


@pytest.mark.parametrize(
    ("lesson", "pictures", "printed"),
    [
        pytest.param("1_the_idea", 3, "As given: [2]", marks=pytest.mark.lessons),
        pytest.param("2_digits", 7, "3 - 16 = [243]", marks=pytest.mark.lessons),
        pytest.param("3_radius_and_cost", 3, "Best radius", marks=pytest.mark.lessons),
        pytest.param("4_in_r", 1, "Wrong among the test images: 5", marks=pytest.mark.r),
    ],
)
def test_a_lesson(tmp_path, load, lesson, pictures, printed):
    if lesson == "4_in_r":
        load("r-digits")
    write_handout(tmp_path)
    text = executed(tmp_path / "lessons" / f"{lesson}.ipynb")
    assert printed in text
    assert text.count('"image/png"') == pictures
    assert ("import cv2" in text) == (lesson == "1_the_idea")


@pytest.mark.lessons
def test_checking_a_function_in_a_live_notebook(tmp_path):
    import nbformat

    cells = [
        "from knn_scratch.classroom import check\nFIRST = 99",
        "def helper(labels):\n    return labels[FIRST]",
        "def majority_label(labels):\n    return helper(labels)\ncheck(majority_label)",
    ]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
    nbformat.write(notebook, tmp_path / "work.ipynb")
    assert "its cell, line 2: return labels[FIRST]" in executed(tmp_path / "work.ipynb")
