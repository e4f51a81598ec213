"""Points go to separate abilities, and one mistake is charged once."""

import pytest
from classroom_helpers import KNN, checked, lost, saved

from knn_scratch.classroom.course import load_course
from knn_scratch.classroom.stubs import cut_file
from knn_scratch.resources import bundled

EXERCISES = load_course().exercises
VOTE = "np.bincount(training_labels[rows]).argmax()"
MANHATTAN = ("axis=1", "ord=1, axis=1")


def changed(code, *changes):
    for old, new in changes:
        assert old in code
        code = code.replace(old, new)
    return code


@pytest.mark.parametrize(
    ("changes", "checks"),
    [
        ([MANHATTAN], ["distances"]),
        ([("[:n]", "[: n + 1]")], ["neighbors"]),
        ([(VOTE, "training_labels[rows].max()")], ["vote"]),
        ([(f"{VOTE}, rows", f"rows, {VOTE}")], ["form of the answer"]),
        ([MANHATTAN, (", rows\n", "\n")], ["distances", "form of the answer"]),
        ([("[:n]", "[: n + 1]"), (".astype(float)", "")], ["neighbors", "uint8 pixels"]),
    ],
)
def test_each_mistake_costs_its_own_check_and_shows_evidence(tmp_path, runner, changes, checks):
    report = checked(runner, saved(tmp_path / "work.py", changed(KNN, *changes)))
    assert lost(report) == dict.fromkeys(checks, "failed")
    failures = [each.failure for each in report.exercises[0].checks if each.failure]
    assert all(each.input and each.right and len(each.causes) == 1 for each in failures)


@pytest.mark.slow
@pytest.mark.parametrize(
    "answer", [f"{VOTE}, rows", "training_labels[0], rows", "np.bincount(training_labels).argmax()"]
)
def test_code_that_does_no_search_earns_little(tmp_path, runner, answer):
    code = f"{KNN[: KNN.index('    rows')]}    rows = list(range(n))\n    return {answer}"
    report = checked(runner, saved(tmp_path / "work.py", code))
    assert report.score <= 3
    assert lost(report)["ties"] == "not reached"


@pytest.mark.parametrize(
    "code",
    [
        "def all_distances(queries, rows): return [[0] * len(rows)] * len(queries)",
        "def majority_label(labels): return 0",
    ],
)
def test_a_template_that_returns_zeros_earns_nothing(tmp_path, runner, code):
    report = checked(runner, saved(tmp_path / "work.py", code))
    assert (report.score, report.exercises[0].causes) == (0, ["same answer every time"])


def test_checks_that_could_not_run_are_not_reached(tmp_path, runner):
    report = checked(runner, saved(tmp_path / "work.py", changed(KNN, ("argsort", "argsrot"))))
    assert list(lost(report).values()) == ["failed", *["not reached"] * 10]
    assert str(report).count("FAIL") == 1
    assert report.to_review


def with_mistake(folder, file, old, new):
    for path in (bundled("exercises") / "solutions").glob("ex*.py"):
        code = cut_file(path, keep_solution=True)
        saved(folder / path.name, changed(code, (old, new)) if path.name == file else code)
    return folder


def test_a_mistake_is_not_charged_again_in_the_exercises_that_call_it(tmp_path, runner):
    with_mistake(tmp_path, "ex02_nearest.py", "differences**2", "abs(differences)")
    paths = [*tmp_path.glob("ex0[2478]*")]
    report = checked(runner, *paths, exercises=EXERCISES)
    assert [each.name for each in report.exercises if not each.passed] == ["nearest_rows"]
    assert "It calls nearest_rows" in report.exercises[1].advice
    alone = checked(runner, tmp_path / "ex04_knn.py", exercises=EXERCISES)
    assert lost(alone) == {"distances": "failed"}


STATISTICS = "training_data.mean(axis=0), training_data.std(axis=0)"
POOLED = STATISTICS.replace("training_data", "np.r_[training_data, queries]")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("number", "old", "new", "check", "cause"),
    [
        (13, STATISTICS, POOLED, "no leak", "queries leak into the scaling"),
        (13, "(queries - means)", "(queries - queries.mean(0))", "no leak", None),
        (13, "std(axis=0)", "var(axis=0)", "scaling", "wrong divisor"),
        (13, "axis=0", "axis=None", "scaling", "wrong axis"),
        (13, "deviations == 0", "False", "a constant column", "constant column"),
        (
            14,
            "np.unique(training_labels)]",
            "np.unique(votes)]",
            "shares",
            "classes without votes left out",
        ),
        (14, "np.mean(", "np.sum(", "shares", "not a share"),
        (16, "abs(gap) <", "False and 0 <", "nearest row", "far side never searched"),
        (16, "abs(gap) <", "-1 <", "skipping branches", "nothing skipped"),
        (16, "abs(gap) <", "gap <", "skipping branches", "gap keeps its sign"),
        (16, "abs(gap) <", "gap**2 <", "nearest row", "square against distance"),
        (17, "len(kept) == count_before", "True", "several passes", "one pass only"),
        (17, "return kept", "return training_data[kept]", "one pass", "points as rows"),
    ],
)
def test_mistakes_in_the_later_exercises(tmp_path, runner, number, old, new, check, cause):
    (file,) = {each.file for each in EXERCISES if each.file.startswith(f"ex{number}")}
    report = checked(runner, with_mistake(tmp_path, file, old, new) / file, exercises=EXERCISES)
    assert [name for name, status in lost(report).items() if status == "failed"] == [check]
    assert report.exercises[0].causes == ([cause] if cause else [])


def test_a_tree_search_may_measure_a_node_after_its_near_side(tmp_path, runner):
    measure = '        distances[node["row"]] = np.linalg.norm(x - node["point"])\n'
    path = with_mistake(tmp_path, "ex16_kd_tree.py", measure, "") / "ex16_kd_tree.py"
    saved(path, changed(path.read_text(), ("        if abs(gap)", f"{measure}        if abs(gap)")))
    assert checked(runner, path).passed
