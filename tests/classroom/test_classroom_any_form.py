"""A k-NN that was written for no course is checked as it is."""

import json

import numpy as np
import pytest
from classroom_helpers import CASES, knn_command, saved

from knn_scratch.classroom import check, recognition
from knn_scratch.classroom.checker import check_submission
from knn_scratch.classroom.submission import CodeFile, Submission

slow = pytest.mark.slow
SEARCH = """\
import numpy as np
from collections import Counter
def one(X, y, q, count):
    d = np.linalg.norm(np.asarray(X, float) - q, axis=1)
    rows = d.argsort()[:count]
    votes = np.asarray(y)[rows]
    return Counter(votes).most_common(1)[0][0]
"""
CLASS = f"""{SEARCH}
class Model:
    def __init__(self, n_neighbors=3): self.k = n_neighbors
    def fit(self, X, y): self.X, self.y = X, y
    def predict(self, X): return [one(self.X, self.y, q, self.k) for q in X]
"""
IN_R = "names(which.max(table(y[order(colSums((t(rows) - z)^2))[1:k]])))"
VOTE = "Counter(votes).most_common(1)[0][0]"
DISTANCE = "np.linalg.norm(np.asarray(X, float) - q, axis=1)"


def recognized(runner, path):
    file = CodeFile.read(path)
    with runner.session(file.target.cells[0].language) as session:
        exercise = recognition.recognize([*file.defined.values()], file.target, session)
    return check_submission(Submission({exercise: file.target}), [exercise], runner).exercises[0]


@pytest.mark.parametrize(
    ("code", "call"),
    [
        (
            "class C:\n  def train(self, X, y): self.d = X, y\n"
            "  def predict(self, X, k=1, num_loops=0): return [one(*self.d, q, k) for q in X]",
            "model = C(); model.train(data, labels); model.predict(queries, k)",
        ),
        (
            "class C:\n  def __init__(self, verbose=False, k=3): self.k = k\n"
            "  def knn_fit(self, X, y): self.d = X, y\n"
            "  def knn_predict(self, x): return one(*self.d, x.reshape(len(self.d[0][0])), self.k)",
            "model = C(k=k); model.knn_fit(data, labels); model.knn_predict(x)",
        ),
        (
            "def classify0(inX, dataSet, labels, k): return one(dataSet, labels, inX, k)",
            "classify0(x, data, labels, k)",
        ),
        ("def f(a, k, b, c): return str(one(c[:, :], a, b, k)), 0.5", "f(labels, k, x, data)"),
        ("def my_knn(a, b, c, t): return one(a, b, c, t)", "my_knn(data, labels, x, k)"),
        (
            "def guess(train, row, num_neighbors):\n"
            "    return one(train[:, :-1], train[:, -1], row[: len(row) - 1], num_neighbors)",
            "guess(np.c_[data, labels], np.r_[x, 0], k)",
        ),
    ],
)
def test_common_forms_are_recognized(tmp_path, runner, code, call):
    result = recognized(runner, saved(tmp_path / "work.py", SEARCH + code))
    assert (result.form, result.score) == (call, 10)


@pytest.mark.r
def test_a_function_in_r_with_and_without_a_call(tmp_path, runner):
    code = f"kNN <- function(m, z, k) {{\nrows <- m[, -ncol(m)]; y <- m[, ncol(m)]\n{IN_R}\n}}"
    result = recognized(runner, saved(tmp_path / "a.R", code))
    assert (result.form, result.score) == ("kNN(cbind(data, labels), x, k)", 10)
    code = f"f <- function(all) with(all, list(label = {IN_R}))"
    call = "f(list(rows = data, y = labels, z = x, k = k))$label"
    assert check(saved(tmp_path / "b.R", code), call=call).passed


@slow
@pytest.mark.parametrize(
    ("old", "new", "causes"),
    [
        ("[:count]", "[: count + 1]", ["too many neighbors"]),
        ("[:count]", "[:5]", ["fixed k"]),
        (
            VOTE,
            "max(set(votes), key=lambda y: sum(1 / (d[rows][votes == y] + 1e-9)))",
            ["weighted vote"],
        ),
        (VOTE, "int(sum(votes == 1) > sum(votes == 0))", ["fixed labels"]),
        (
            DISTANCE,
            "np.sqrt(sum((X[:, j] - 1.0 * q[j]) ** 2 for j in range(4)))",
            ["only some features"],
        ),
        (
            DISTANCE,
            "np.sqrt(((X := X * 1.0) * X).sum(1) + (q := q * 1.0) @ q - 2 * X @ q)",
            ["root of a negative"],
        ),
        (
            "d.argsort()",
            "[row for _, row in sorted({e: i for i, e in enumerate(d)}.items())]",
            ["equal distances"],
        ),
        ("d.argsort()", "xrange(len(d))", ["Python 2"]),
        ("for q in X]", "for q in np.cumsum(X, axis=0)]", ["queries mixed up"]),
        (DISTANCE, f"np.sin({DISTANCE})", []),
    ],
)
def test_the_true_cause_or_none_is_named_from_labels_alone(tmp_path, runner, old, new, causes):
    assert old in CLASS
    result = recognized(runner, saved(tmp_path / "work.py", CLASS.replace(old, new)))
    assert (result.passed, result.causes) == (False, causes)


@slow
def test_a_mistake_is_found_in_code_that_also_knows_only_two_labels(tmp_path, runner):
    code = CLASS.replace(VOTE, "int(sum(votes == 1) > sum(votes == 0))")
    result = recognized(runner, saved(tmp_path / "work.py", code.replace("axis=1", "1, axis=1")))
    assert result.causes == ["wrong metric", "fixed labels"]


@slow
def test_a_syntax_error_is_named_wherever_it_is(tmp_path):
    code = "def classify0(inX, dataSet, labels, k):\n    return dataSet \N{EN DASH} inX"
    assert check(saved(tmp_path / "a.py", code)).exercises[0].causes == ["syntax error"]
    report = check(saved(tmp_path / "b.py", f"{CLASS}def main():\n    print 'done'"))
    assert report.passed
    assert "Python cannot run b.py as a whole: line 14" in report.notes[1]


@slow
@pytest.mark.parametrize(
    "code",
    [
        "def knn_of(unused, z, k, sorted_labels):\n    return max(sorted_labels[:k, 0])",
        "def testknn(k, sigma, p):\n    return open('data/train.csv')",
    ],
)
def test_a_function_is_not_failed_on_a_wrong_guess(tmp_path, code):
    result = knn_command("check", saved(tmp_path / "work.py", code))
    assert result.exit_code == 2
    assert "--call" in result.stderr


def test_the_report_names_the_form():
    result = knn_command("check", CASES / "fit_predict_class.py")
    assert result.exit_code == 0
    assert "model = Neighbors(k); model.fit(data, labels); model.predict(queries)" in result.stdout


def test_with_a_call_a_label_alone_is_a_full_answer():
    call = "knn(data, labels, x, k)"
    result = knn_command("check", CASES / "label_only.py", "--call", call, "--json")
    (exercise,) = json.loads(result.stdout)["exercises"]
    assert (result.exit_code, exercise["score"], exercise["form"]) == (0, 10, call)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("knn(data, labels, x, k", "is not Python"),
        ("y = knn(data, labels, x, k)", "must end with the answer"),
        ("nkk(data, labels, x, k)", "no function or class that the code defines"),
        ("knn(data, lables, x, k)", "unknown name lables"),
        ("knn()", "passes no input"),
    ],
)
def test_a_bad_call_is_not_the_codes_failure(call, message):
    result = knn_command("check", CASES / "label_only.py", "--call", call)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


@slow
def test_a_class_in_a_notebook():
    class Nearest:
        def fit(self, rows, labels):
            self.rows, self.labels = rows * 1.0, labels

        def predict(self, queries, k):
            order = np.linalg.norm(self.rows - queries[:, None], axis=2).argsort()
            return [np.bincount(self.labels[rows[:k]]).argmax() for rows in order]

    assert check(Nearest).passed
