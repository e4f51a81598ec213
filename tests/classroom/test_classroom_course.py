"""A course is a folder, and its handout gives nothing away."""

import json
import re
import tomllib
from pathlib import Path

import numpy as np
import pytest
from classroom_helpers import checked, knn_command, lost, notebook, saved

from knn_scratch.classroom import check, stubs
from knn_scratch.classroom.course import load_course
from knn_scratch.classroom.exercise import Course
from knn_scratch.classroom.lessons import setup_cell

slow = pytest.mark.slow


@pytest.fixture
def course(tmp_path):
    assert knn_command("course", "new", tmp_path / "course").exit_code == 0
    return tmp_path / "course"


def edit(path, old, new):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new, 1))


@slow
def test_the_handout_checks_by_itself_and_holds_no_secret(tmp_path, course):
    saved(course / "solutions" / "notes.py", "# the answers")
    handout = tmp_path / "handout"
    assert knn_command("exercises", handout, "--course", course).exit_code == 0
    files = {path.name: path.read_text() for path in handout.iterdir()}
    assert files.keys() == {"classifier.py", "manhattan.py", "knn-course.json"}
    seed = tomllib.loads((course / "course.toml").read_text())["seed"]
    assert not re.search(f"{seed}|argsort|np.abs|SOLUTION", "".join(files.values()))
    assert list(load_course(handout / "knn-course.json").exercises[1].examples) == ["short points"]

    # This passes what a student can run, but not the hidden checks.
    for name, old, new in [
        ("classifier.py", "distances.", "distances[:999]."),
        ("manhattan.py", "b).", "b)[:9]."),
    ]:
        code = stubs.cut_file(course / "solutions" / name, keep_solution=True)
        saved(handout / name, code.replace(old, new))
    seen, graded = check(handout), check(handout, course=course)
    assert (seen.passed, seen.score) == (True, 21.5)
    assert (graded.score, graded.possible) == (21.5, 25)
    assert list(lost(graded)) == ["realistic sizes", "long points"]
    assert graded.without_hidden().exercises == seen.exercises
    assert "hidden checks" in seen.notes[0]


@slow
def test_a_notebook_handout_works_on_its_own(tmp_path, course, monkeypatch):
    kit = "https://example.org/kit.whl"
    knn_command("exercises", tmp_path / "out", "--course", course, "--notebook", "--kit", kit)
    text = (tmp_path / "out" / "exercises.ipynb").read_text("utf-8")
    alone = saved(
        tmp_path / "a" / "b" / "mine.ipynb",
        text.replace("raise NotImplementedError", "return abs(a - b).sum()"),
    )
    assert [each.score for each in check(alone).exercises] == [0, 2.5]

    monkeypatch.chdir(alone.parent)
    cells = [
        "".join(c["source"])
        for c in json.loads(alone.read_text())["cells"]
        if c["cell_type"] == "code"
    ]
    assert cells[0] == setup_cell(kit)
    namespace = {"__name__": "__main__"}
    for cell in cells[:-1]:
        exec(cell, namespace)
    assert eval(cells[-1], namespace).passed


def test_grading_draws_other_inputs_and_the_text_of_a_course_keeps_them(course):
    def inputs(loaded):
        knn, manhattan = loaded.exercises
        first = manhattan.examples["short points"][-1]["variables"]["a"]
        return knn.task.ordinary.cases(knn.inputs)[-1].data.tolist(), first.tolist()

    private, public = load_course(course), load_course(course, for_students=True)
    assert all(one != other for one, other in zip(inputs(private), inputs(public), strict=True))
    assert inputs(Course.from_text(private.as_text(), "a copy")) == inputs(private)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("points = 20", "ponits = 20", 'exercise 1, key "ponits": .* Did you mean "points"'),
        ("points = 20", 'points = "20"', 'key "points": It must be a number'),
        ("points = 20", "points = -1", 'key "points": It must be above 0'),
        ("points = 20", "points = ", "not valid TOML.*line 14"),
        ('"classifier.py"', '"../course.toml"', 'key "file": There is no file'),
        ('call = "knn(data, labels, x, k)"', "", 'key "call": It is missing'),
        ("knn(data, labels", "knn(data, y_train", 'key "call": .*unknown name y_train'),
        ('"knn(', '"kNN(', 'key "call": It uses no function'),
        ('"label and neighbors"', '"labels"', 'key "task": .*Did you mean "label"'),
        ('["realistic sizes"]', '["sizes"]', 'key "hidden": There is no check "sizes"'),
        ("points = 20", 'skip = ["vote"]', 'key "skip": There is no optional check'),
        ("points = 20", "weights = { vote = 0 }", 'key "weights": It must be above 0'),
        ("points = 20", 'data = "no.csv"', 'key "data": There is no'),
        ("seed =", "# seed =", 'key "seed": Hidden checks need a private seed'),
        ('"manhattan_inputs.py"', '"no.py"', 'exercise 2, key "inputs": There is no Python file'),
    ],
)
def test_a_mistake_in_the_settings_names_the_file_and_key(tmp_path, course, old, new, message):
    edit(course / "course.toml", old, new)
    result = knn_command("exercises", tmp_path / "handout", "--course", course)
    assert result.exit_code == 2
    assert re.search(f"course.toml.*{message}", result.stderr)
    assert not (tmp_path / "handout").exists()


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("solutions/classifier.py", "    # END SOLUTION", "", "classifier.py, line 17: .* no END"),
        (
            "manhattan_inputs.py",
            "random.rand(f",
            "random.rnd(f",
            "inputs.py, line 13: AttributeError",
        ),
        pytest.param(
            "solutions/classifier.py", "[:k]", "[:1]", "(?s)loses points.*fixed k", marks=slow
        ),
        pytest.param(
            "solutions/manhattan.py",
            "    # BEGIN",
            "    return abs(a - b).sum()\n    # BEGIN",
            "The stub already earns 5",
            marks=slow,
        ),
    ],
)
def test_a_mistake_in_the_code_stops_the_handout(tmp_path, course, file, old, new, message):
    edit(course / file, old, new)
    result = knn_command("exercises", tmp_path / "handout", "--course", course)
    assert (result.exit_code, (tmp_path / "handout").exists()) == (2, False)
    assert re.search(message, result.stderr)


def test_solutions_are_cut_from_classes_notebooks_and_r(tmp_path):
    def marked(indent):
        return f"{indent}### BEGIN SOLUTION\n{indent}secret\n{indent}### END SOLUTION\n"

    code = f"class A:\n{marked('  ')}  def f(\n    self\n  ):\n    for _ in 'a':\n{marked(' ' * 6)}"
    assert stubs.cut(code, "a.py", "python").endswith(
        "A:\n  def f(\n    self\n  ):\n    for _ in 'a':\n      raise NotImplementedError\n"
    )
    document = saved(tmp_path / "a.Rmd", f"```{{r}}\nf <- function() {{\n{marked('  ')}}}\n```\n")
    assert 'function() {\n  stop("Not written yet")\n}' in stubs.cut_file(document)
    content = json.loads(notebook([f"def f():\n{marked('  ')}"]))
    content["cells"][1]["outputs"] = [{"text": "secret"}]
    text = stubs.cut_file(saved(tmp_path / "a.ipynb", json.dumps(content)))
    assert ("secret" in text, "NotImplementedError" in text) == (False, True)


CS231N = """\
import numpy as np
class KNearestNeighbor:
    def train(self, X, y):
        self.X, self.y = X, y
    def compute_distances_no_loops(self, X):
        # BEGIN SOLUTION
        squared = (X**2).sum(1)[:, None] + (self.X**2).sum(1) - 2 * X @ self.X.T
        return np.sqrt(np.maximum(squared, 0))
        # END SOLUTION
    compute_distances_one_loop = compute_distances_two_loops = compute_distances_no_loops
    def predict(self, X, k=1):
        nearest = self.compute_distances_no_loops(X).argsort()[:, :k]
        return [np.bincount(self.y[rows]).argmax() for rows in nearest]
"""


@slow
def test_the_manuals_example_with_data_of_its_own(tmp_path, runner):
    manual = (Path(__file__).parents[2] / "docs" / "courses.md").read_text("utf-8")
    settings = "seed = 5\n" + re.search(r"```toml\n(.*?)```", manual, re.DOTALL)[1]
    assert len(settings.splitlines()) < 30
    saved(tmp_path / "course.toml", settings)
    solution = saved(tmp_path / "solutions" / "k_nearest_neighbor.py", CS231N)
    random = np.random.default_rng(0)
    np.savez(tmp_path / "images.npz", X=random.integers(256, size=(90, 8, 8)), y=np.arange(90) % 3)
    exercises = load_course(tmp_path).exercises
    assert checked(runner, solution, exercises=exercises).score == 25
    assert not any(each.sample for each in load_course(tmp_path, for_students=True).exercises)

    work = saved(
        tmp_path / "work.py",
        CS231N.replace("nearest = ", "X = X * (X.shape[1] != 64)\n        nearest = "),
    )
    assert lost(checked(runner, work, exercises=exercises)) == {"the course's data": "failed"}


def test_what_students_may_assume(course, runner):
    edit(course / "course.toml", "points = 20", "features = 784\nlabels = [0, 1]")
    solution = course / "solutions" / "classifier.py"
    edit(solution, "- x,", "- x.reshape(784),")
    edit(solution, "np.bincount(labels[neighbors]).argmax()", "int(labels[neighbors].mean() > 0.5)")
    assert checked(runner, solution, exercises=load_course(course).exercises).passed
