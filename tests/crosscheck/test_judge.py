"""The judge must catch broken implementations and excuse only what it can verify."""

import numpy as np
import pytest
from click.testing import CliRunner

from knn_scratch import reference
from knn_scratch.cli import main
from knn_scratch.crosscheck import Answer, Arithmetic, Implementation, compare, from_knn
from knn_scratch.errors import InputError

RNG = np.random.default_rng(0)
DATA = RNG.integers(256, size=(80, 6), dtype=np.uint8)
LABELS = RNG.integers(3, size=80)
QUERIES = RNG.integers(256, size=(20, 6), dtype=np.uint8)
FLOAT32 = Arithmetic(np.float32)


def by_distance(measure):
    """Make an implementation that is right except, perhaps, in how it measures."""

    def run(data, labels, queries, k):
        distances = measure(queries[:, None], data)
        rows = distances.argsort(kind="stable")[:, :k]
        votes = [np.bincount(labels[each]).argmax() for each in rows]
        return Answer(rows, np.take_along_axis(distances, rows, 1), np.array(votes))

    return run


def straight(a, b, dtype=float):
    return np.sqrt(((a.astype(dtype) - b.astype(dtype)) ** 2).sum(axis=-1), dtype=float)


def spoiled(**changes):
    def run(*problem):
        answer = by_distance(straight)(*problem)
        return answer._replace(**{part: change(answer) for part, change in changes.items()})

    return run


def verdicts(run, problem=(DATA, LABELS, QUERIES, 5), **options):
    (outcome,) = compare(*problem, [Implementation("test", run, **options)]).outcomes
    assert outcome.failed is None
    return {(verdict.agreement, verdict.cause) for verdict in outcome.verdicts}


def test_right_implementations_are_identical():
    for run in (by_distance(straight), from_knn(reference.knn)):
        assert verdicts(run) == {("identical", "")}


@pytest.mark.parametrize("arithmetic", [Arithmetic(), FLOAT32, Arithmetic(multiplies_out=True)])
@pytest.mark.parametrize(
    ("run", "cause"),
    [
        (by_distance(lambda a, b: straight(a, b, np.uint8)), "wrong neighbor"),
        (by_distance(lambda a, b: np.abs(a - b.astype(float)).sum(axis=-1)), "wrong neighbor"),
        (by_distance(lambda a, b: -straight(a, b)), "wrong neighbor"),
        (spoiled(rows=lambda answer: answer.rows[:, ::-1]), "wrong neighbor"),
        (spoiled(rows=lambda answer: answer.rows + 1), "wrong neighbor"),
        (spoiled(rows=lambda answer: answer.rows - 80), "malformed"),
        (spoiled(rows=lambda answer: answer.rows[:, 1:]), "malformed"),
        (spoiled(rows=lambda answer: answer.rows[:, [0, 0, 2, 3, 4]]), "malformed"),
        (spoiled(rows=lambda answer: answer.distances), "malformed"),
        (spoiled(distances=lambda answer: answer.distances[:, :1]), "malformed"),
        (spoiled(distances=lambda answer: answer.distances**2), "wrong distance"),
        (spoiled(distances=lambda answer: answer.distances + 1e-9), "wrong distance"),
        (spoiled(distances=lambda answer: answer.distances * np.nan), "wrong distance"),
        (spoiled(labels=lambda answer: LABELS[answer.rows[:, 0]]), "wrong vote"),
        (spoiled(labels=lambda answer: answer.labels.astype(str)), "wrong vote"),
    ],
)
def test_broken_implementations_are_different(run, cause, arithmetic):
    assert ("different", cause) in verdicts(run, arithmetic=arithmetic)


@pytest.mark.parametrize(
    ("rows", "label", "expected"),
    [
        ([0, 1], 3, ("identical", "")),
        ([0, 1], 9, ("equivalent", "tied vote")),
        ([0, 2], 9, ("equivalent", "equal distances")),
        ([0, 2], 3, ("different", "wrong vote")),  # the kit's label, but not its own neighbors'
        ([1, 2], 3, ("different", "wrong neighbor")),
    ],
)
def test_ties(rows, label, expected):
    problem = [[1], [2], [-2]], [9, 3, 9], [[0]], 2
    assert verdicts(lambda *_: Answer([rows], None, [label]), problem) == {expected}


def test_rounding_is_an_excuse_only_for_arithmetic_that_rounds():
    in_float32 = by_distance(lambda a, b: straight(a, b, np.float32))
    problem = [[4096, 1], [4096, 0]], [0, 1], [[0, 0]], 1
    assert verdicts(in_float32, problem, arithmetic=FLOAT32) == {("equivalent", "rounding")}
    assert verdicts(in_float32, problem) == {("different", "wrong neighbor")}


@pytest.mark.parametrize(
    "data", [[[4095, 1], [4095, 0]], [[1.001, 0], [1, 0]], [[2e30, 0], [1e30, 0]]]
)
def test_what_float32_rounding_does_not_excuse(data):
    problem = data, [0, 0], [[0, 0]], 1
    found = verdicts(lambda *_: Answer([[0]], None, [0]), problem, arithmetic=FLOAT32)
    assert found == {("different", "wrong neighbor")}


@pytest.mark.parametrize(
    ("run", "reason"),
    [
        (lambda *_: 1 / 0, "ZeroDivisionError"),
        (lambda data, *_: data.fill(0), "read-only"),
        (spoiled(labels=lambda answer: answer.labels[:-1]), "one answer for each"),
    ],
)
def test_a_failure_is_reported_and_the_others_still_run(run, reason):
    comparison = compare(DATA, LABELS, QUERIES, 5, [run, "reference"])
    assert reason in comparison.outcomes[0].failed
    assert len(comparison.outcomes[1].queries("identical")) == 20
    assert comparison.objections() == [f"{run.__name__} failed"]


def verdict_on(answer, data, labels, arithmetic=FLOAT32, **method):
    given = Implementation("test", lambda *_: answer, arithmetic=arithmetic)
    (outcome,) = compare(
        data, labels, [[0] * len(data[0])], len(answer.rows[0]), [given], **method
    ).outcomes
    return outcome.verdicts[0][:2]


@pytest.mark.parametrize(
    ("weights", "predicted", "expected"),
    [
        ("uniform", 30.0, ("identical", "")),
        ("uniform", 30.000002, ("equivalent", "rounded mean")),
        ("uniform", 30.001, ("different", "wrong mean")),
        ("uniform", 20.0, ("different", "wrong mean")),
        ("uniform", np.nan, ("different", "wrong mean")),
        ("uniform", "30.0", ("different", "wrong mean")),
        ("distance", 20.000001, ("equivalent", "rounded mean")),
        ("distance", 30.0, ("different", "wrong mean")),
    ],
)
def test_means(weights, predicted, expected):
    answer = Answer([[0, 1]], None, [predicted])
    assert verdict_on(answer, [[1], [3]], [10, 50], regression=True, weights=weights) == expected


@pytest.mark.parametrize(
    ("far", "label", "expected"),
    [
        (4, "near", ("identical", "")),
        (4, "far", ("different", "wrong vote")),
        (2, "near", ("equivalent", "tied vote")),
        (2 + 1e-9, "far", ("equivalent", "rounded weights")),
    ],
)
def test_weighted_votes(far, label, expected):
    answer, labels = Answer([[0, 1, 2]], None, [label]), ["near", "far", "far"]
    assert verdict_on(answer, [[1], [far], [far]], labels, weights="distance") == expected


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        ([[3, 3], [5, 0]], ("different", "wrong neighbor")),  # nearest only by Euclidean distance
        ([[2**24, 1], [2**24, 0]], ("equivalent", "rounding")),
        ([[2**23, 1], [2**23, 0]], ("different", "wrong neighbor")),
    ],
)
def test_manhattan_neighbors(data, expected):
    assert verdict_on(Answer([[0]], None, [0]), data, [0, 0], metric="manhattan") == expected


def test_an_unknown_name():
    with pytest.raises(InputError, match="use reference, r, opencv"):
        compare(DATA, LABELS, QUERIES, 5, ["cv"])


def test_an_added_file_may_import_its_neighbors(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path / "unused")  # so that the path is restored afterward
    (tmp_path / "earlier_exercise.py").write_text("from knn_scratch import knn")
    (tmp_path / "mine.py").write_text("from earlier_exercise import knn")
    command = ["compare", "--train-rows", "50", "--test-rows", "2", "--only", "reference"]
    result = CliRunner().invoke(main, [*command, "--add", str(tmp_path / "mine.py")])
    assert result.exit_code == 0, result.output
