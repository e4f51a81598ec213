import json
import subprocess
import sys

import pytest
from click.testing import CliRunner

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
        ("evaluate nowhere", "no data set or folder"),
        ("evaluate -k 0", "k must be at least 1"),
        ("evaluate -k 2.5", "integer"),
        ("evaluate -k 11 --train-rows 10", "only 10"),
        ("evaluate --test-rows 10001", "1 to 10000"),
        ("evaluate --seed -1", "--seed"),
    ],
)
def test_bad_input_exits_with_2_and_a_message(arguments, cause):
    result = CliRunner().invoke(main, arguments)
    assert (result.exit_code, result.stdout) == (2, "")
    assert cause in result.stderr
