"""How lessons become notebooks, and the rules that every lesson follows."""

import ast
import json
import os
import re
import subprocess
import sysconfig
import venv
import zipfile
from pathlib import Path

import pytest
from lesson_runs import Text, guide, run_notebook

from knn_scratch.classroom.handout import write_handout
from knn_scratch.classroom.lessons import Lesson, read_lessons, setup_cell, write_lessons
from knn_scratch.core import search
from knn_scratch.errors import InputError

each_lesson = pytest.mark.parametrize("lesson", read_lessons(), ids=lambda lesson: lesson.name)
PUBLIC_MODULES = {"knn_scratch", "knn_scratch.datasets", "knn_scratch.recipes"}


@pytest.fixture(scope="module")
def handout(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lessons") / "handout"
    write_handout(folder)
    return folder


def test_the_handout_has_every_lesson_and_no_output(handout):
    notebooks = sorted((handout / "lessons").glob("*.ipynb"))
    assert [path.name[0] for path in notebooks] == list("12345678")
    assert sorted(path.name[0] for path in (handout / "lessons" / "R").glob("*.Rmd")) == list("124")
    for path in notebooks:
        cells = json.loads(path.read_text("utf-8"))["cells"]
        assert "".join(cells[0]["source"]) == setup_cell()
        assert not any(cell.get("outputs") for cell in cells)


@each_lesson
def test_a_lesson_has_goals_a_formula_something_to_change_and_answers(lesson):
    assert all(part in lesson.text for part in ["**Goals.**", "$$", "# change me", "## Summary"])
    questions = re.findall(r"^\d\. ", lesson.text.split("## Questions")[1], re.M)
    answers = guide(f"Lesson {lesson.name[0]}").markdown
    assert len(questions) >= 5
    assert re.findall(r"^\d\. ", answers, re.M) == questions


@each_lesson
def test_a_lesson_imports_only_public_names(lesson):
    code = ast.parse("\n".join(source for kind, source in lesson.cells() if kind == "code"))
    modules = {node.module for node in ast.walk(code) if isinstance(node, ast.ImportFrom)}
    assert {module for module in modules if module.startswith("knn_scratch")} <= PUBLIC_MODULES
    assert "import knn_scratch" not in lesson.text


def test_the_lessons_set_every_exercise(handout):
    texts = [path.read_text("utf-8") for path in (handout / "lessons").rglob("[0-9]*")]
    named = set(re.findall(r"`(ex\d\d_\w+\.\w+)`", " ".join(texts)))
    assert named == {path.name for path in handout.glob("ex[0-9]*")}


def test_lesson_7_names_files_that_exist():
    bridge = (
        read_lessons()[6].text.split("### From here to the kit's code")[1].split("## Summary")[0]
    )
    names = re.findall(r"`(?!knn_scratch)([\w/]+\.py)`", bridge)
    assert len(names) >= 4
    assert [name for name in names if not (Path(search.__file__).parent / name).exists()] == []


@pytest.mark.parametrize("fence", ["```sh", "``` bash", "```R title='a'"])
def test_only_blocks_of_python_become_code(fence):
    lesson = Lesson(
        "a", f"# Title\n\n{fence}\nls\n```\n\n```python\n# x\n\n\nx = 1\n```\n\n## Next\n"
    )
    assert lesson.title == "Title"
    assert lesson.cells() == [
        ("markdown", f"# Title\n\n{fence} .noeval\nls\n```"),
        ("code", "# x\n\n\nx = 1"),
        ("markdown", "## Next"),
    ]


def test_a_lesson_saved_on_windows_gives_the_same_notebook(tmp_path):
    text = "# Größe\n\n```python\nx = 1\n```\n"
    (tmp_path / "a.md").write_text(text, "utf-8-sig", newline="\r\n")
    write_lessons(tmp_path / "out", source=tmp_path)
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["a.ipynb"]
    assert (tmp_path / "out" / "a.ipynb").read_text("utf-8") == Lesson("a", text).notebook()


def test_a_header_of_settings_is_left_out():
    lesson = Lesson("a", "---\nauthor: me\n---\n\n# Title\n")
    assert lesson.cells() == [("markdown", "# Title")]
    assert "author" not in lesson.notebook()


def test_only_the_files_that_a_lesson_names_go_with_it(tmp_path):
    source = tmp_path / "source"
    (source / "pictures").mkdir(parents=True)
    for name in ["pictures/map.png", "my_data.csv", "data.csv", "answers.ipynb", "a.ipynb"]:
        (source / name).write_text("old")
    (source / "._a.md").write_bytes(b"\0\xff")  # macOS leaves these
    (source / "a.md").write_text("This is a.ipynb. ![](./pictures/map.png) Open `my_data.csv`.")
    write_lessons(out := tmp_path / "out", source=source)
    written = {path.relative_to(out).as_posix() for path in out.rglob("*.*")}
    assert written == {"a.ipynb", "my_data.csv", "pictures/map.png"}
    assert (out / "a.ipynb").read_text("utf-8") != "old"


def test_a_lesson_in_another_encoding_is_refused(tmp_path):
    (tmp_path / "a.md").write_text("# Größe", "cp1252")
    with pytest.raises(InputError, match=r"a\.md is not in UTF-8"):
        read_lessons(tmp_path)


def test_a_false_missing_or_unchecked_claim_is_noticed():
    text = Text("The error is\n5%. It was 9%.\n```python\nprint('7%')\n```\n")
    with pytest.raises(AssertionError, match="does not say"):
        text.says("The error is 6%")
    with pytest.raises(AssertionError, match="contradicts"):
        text.says("The error is 5%", False)
    text.says("The error is 5%")
    assert text.unchecked_percentages() == [". It was 9%"]


def test_the_kit_is_never_installed_by_name():
    with pytest.raises(InputError, match=r"\.whl file"):
        setup_cell("knn-scratch")


def test_the_setup_cell_does_nothing_where_the_kit_is_installed():
    awkward = 'C:\\new\\it\'s "here"\n```\n{x}.whl'
    names = {}
    exec(Lesson("a", f"```python\n{setup_cell(awkward)}\n```\n").cells()[0][1], names)
    assert names["KIT"] == awkward
    assert "pip" not in names


@pytest.mark.lessons
def test_the_setup_cell_installs_the_kit_where_it_is_missing(tmp_path):
    wheel = tmp_path / "knn_scratch-9-py3-none-any.whl"
    with zipfile.ZipFile(wheel, "w") as archive:
        archive.writestr("knn_scratch.py", "print('imported')")
        info = "knn_scratch-9.dist-info"
        archive.writestr(f"{info}/METADATA", "Metadata-Version: 2.1\nName: knn-scratch\nVersion: 9")
        archive.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true")
        archive.writestr(f"{info}/RECORD", "")
    venv.create(tmp_path / "env", with_pip=True)
    scripts = sysconfig.get_path("scripts", "venv", {"base": tmp_path / "env"})

    def run(*arguments, folder=tmp_path / "env"):
        command = [f"{scripts}/python", *arguments]
        offline = os.environ | {"PIP_NO_INDEX": "1", "PYTHONPATH": ""}
        done = subprocess.run(command, cwd=folder, env=offline, capture_output=True, text=True)
        return (done.stdout + done.stderr).strip()

    def run_cell(cell, **options):
        return run("-c", f"{cell}\nimport knn_scratch", **options)

    assert "RuntimeError: The kit is not installed" in run_cell(setup_cell())
    by_name = setup_cell().replace("KIT = ''", "KIT = 'knn-scratch'")
    assert "RuntimeError: The kit is not installed" in run_cell(by_name)
    assert "RuntimeError: Could not install the kit from no.whl" in run_cell(setup_cell("no.whl"))
    assert run_cell(setup_cell(wheel.as_uri())) == "imported"
    assert "Successfully uninstalled" in run("-m", "pip", "uninstall", "--yes", "knn-scratch")
    assert run_cell(setup_cell(), folder=tmp_path) == "imported"


@pytest.mark.lessons
def test_checking_a_function_in_a_live_notebook(tmp_path):
    cells = [
        "from knn_scratch.classroom import check\nFIRST = 99",
        "def helper(labels):\n    return labels[FIRST]",
        "def majority_label(labels):\n    return helper(labels)\ncheck(majority_label)",
    ]
    lesson = Lesson("work", "".join(f"```python\n{cell}\n```\n\n" for cell in cells))
    path = tmp_path / "work.ipynb"
    path.write_text(lesson.notebook(), "utf-8")
    run_notebook(path, figures=0)
    assert "its cell, line 2: return labels[FIRST]" in path.read_text("utf-8")
