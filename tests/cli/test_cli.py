import json
import subprocess
import sys

import pytest
from click.testing import CliRunner

from knn_scratch import choose_k, datasets
from knn_scratch.cli import main


def test_the_main_job(tmp_path):
    command = [sys.executable, "-m", "knn_scratch", "evaluate"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert "96.88% (312 wrong)" in result.stdout
    assert ["7", "1", "22"] in [line.split() for line in result.stdout.splitlines()]
    assert result.stderr == ""


def test_json_and_fewer_rows():
    arguments = "evaluate -k 1 --train-rows 500 --test-rows 200 --json"
    result = json.loads(CliRunner().invoke(main, arguments).stdout)
    assert (result["k"], result["train_rows"], result["total"]) == (1, 500, 200)
    assert result["errors"] == sum(confusion["times"] for confusion in result["confusions"])
    assert 0.7 < result["accuracy"] < 0.95
    assert result["seconds"] > 0


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("evaluate nowhere", "no data set, file or folder"),
        ("evaluate -k 0", "k must be at least 1"),
        ("evaluate -k 2.5", "integer"),
        ("evaluate -k 11 --train-rows 10", "only 10"),
        ("evaluate --test-rows 10001", "1 to 10000"),
        ("evaluate -p 0", "above 0"),
        ("evaluate -p 3 --metric cosine", "only to the minkowski"),
        ("evaluate -k auto --train-rows 3", "Cannot split 3 rows"),
        ("evaluate --seed -1", "--seed"),
    ],
)
def test_bad_input_exits_with_2_and_a_message(arguments, cause):
    result = CliRunner().invoke(main, arguments)
    assert (result.exit_code, result.stdout) == (2, "")
    assert cause in result.stderr


def test_k_auto_looks_at_the_training_rows_only():
    arguments = "evaluate -k auto --metric cosine --weights distance --train-rows 600 --json"
    few, many = (
        json.loads(CliRunner().invoke(main, f"{arguments} --test-rows {n}").stdout)
        for n in (1, 900)
    )
    part = datasets.load().sample(600)
    best = choose_k(part.train_data, part.train_labels, metric="cosine", weights="distance").best
    for result in (few, many):
        assert (result["k"], result["weights"], result["validation_accuracy"]) == best


SMALL_COMPARISON = ["compare", "--train-rows", "200", "--test-rows", "10"]


def compare_with(tmp_path, source, *options):
    (tmp_path / "mine.py").write_text(source)
    added = ["--only", "reference", "--add", str(tmp_path / "mine.py")]
    return CliRunner().invoke(main, [*SMALL_COMPARISON, *added, *options])


def test_compare_with_nothing_outside_is_no_success():
    result = CliRunner().invoke(main, [*SMALL_COMPARISON, "--only", "reference"])
    assert result.exit_code == 1
    assert "nothing was cross-checked" in result.stdout


def test_compare_with_an_added_function(tmp_path):
    result = compare_with(tmp_path, "from knn_scratch import knn\nprint('noise')", "--json")
    assert result.exit_code == 0
    assert [each["identical"] for each in json.loads(result.stdout)["implementations"]] == [10, 10]


def test_compare_shows_the_first_difference(tmp_path):
    source = "def knn(data, labels, x, n): return labels[0], list(range(n))"
    result = compare_with(tmp_path, source)
    assert result.exit_code == 1
    assert "10 different (wrong neighbor). The first is query 0" in result.stdout
    assert "rows [0, 1, 2, 3, 4]" in result.stdout
    listed = json.loads(compare_with(tmp_path, source, "--json").stdout)["implementations"][1]
    assert [each["query"] for each in listed["not_identical"]] == list(range(10))


@pytest.mark.parametrize(("source", "cause"), [("x = 1", "must define knn"), ("x =", "Syntax")])
def test_compare_refuses_an_unusable_file(tmp_path, source, cause):
    result = compare_with(tmp_path, source)
    assert result.exit_code == 2
    assert cause in result.stderr


def test_compare_fails_when_a_required_implementation_is_missing(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "cv2", None)
    result = compare_with(tmp_path, "from knn_scratch import knn", "--require", "opencv")
    assert result.exit_code == 1
    assert "opencv is required but unavailable" in result.stdout
