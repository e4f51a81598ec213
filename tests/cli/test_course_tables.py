import csv
import json
import shlex
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from knn_scratch import KNeighborsClassifier, choose_k, datasets
from knn_scratch.cli import main
from knn_scratch.cli.commands import predict

CASES = Path(__file__).parents[1] / "userdata" / "cases"
RNG = np.random.default_rng(0)


@pytest.fixture(autouse=True)
def _among_the_cases(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(CASES, tmp_path / "cases"))


def run(arguments):
    return CliRunner().invoke(main, arguments, catch_exceptions=False)


def as_json(arguments):
    return json.loads(run(f"{arguments} --json").stdout)


def save(name, **columns):
    pd.DataFrame(columns).to_csv(name, index=False)


@pytest.mark.parametrize(
    ("arguments", "features", "least"),
    [
        ("words.csv --label survived", ["age", "sex"], 0),
        ("bools.csv", ["age", "smoker"], 0),
        ("allwords.csv --label play -k 1", ["outlook", "windy"], 0.9),
        ("one_feature_decides.csv --label class", ["weight", "legs", "length"], 0.9),
        ("inner_diameter.csv", ["id_mm", "length_mm"], 0.95),
        ("three_header_rows.tab", ["width", "height"], 0),
    ],
)
def test_every_real_feature_is_used(arguments, features, least):
    result = as_json(f"evaluate {arguments} --folds 5")
    assert result["features"] == features
    assert result["accuracy"] >= least


def test_copies_stay_on_one_side():
    whole = datasets.load("repeated_rows.csv", hold_out=False)
    assert "Found 210 copied rows among 240" in str(whole.notes)
    for split in [*whole.folds(5), *map(whole.held_out, range(5))]:
        assert not set(map(tuple, split.train_data)) & set(map(tuple, split.test_data))
    assert as_json("evaluate repeated_rows.csv -k auto --folds 5")["accuracy"] < 0.75


def test_copies_do_not_narrow_the_interval():
    low, high = as_json("evaluate repeated_rows.csv")["interval"]
    assert high - low > 0.38  # the 48 test rows are copies of 6


def test_rows_that_are_equal_by_chance_get_their_true_score():
    a, b = RNG.integers(2, size=(2, 200))
    save("xor.csv", a=np.where(a, "yes", "no"), b=b, label=a ^ b)
    result = as_json("evaluate xor.csv --folds 5")
    assert result["accuracy"] == 1
    assert "copied" not in str(result["notes"])


def test_copies_between_a_training_file_and_a_test_file():
    rows = pd.read_csv("repeated_rows.csv").drop_duplicates()
    rows[:20].to_csv("train.csv", index=False)
    rows[10:30].to_csv("test.csv", index=False)
    result = as_json("evaluate train.csv --test test.csv -k 1")
    assert "among the test rows: 10 of 20" in str(result["notes"])
    assert result["without_copies"] == {"total": 10, "accuracy": 1 - result["errors"] / 10}


def test_a_column_that_decides_the_label_is_kept_and_the_score_without_it_is_shown():
    result = as_json("evaluate sign_gives_label.csv --folds 5")
    ignoring = as_json("evaluate sign_gives_label.csv --folds 5 --ignore today")
    assert result["accuracy"] > 0.9 > 0.65 > ignoring["accuracy"]
    assert result["without"] == {"column": "today", "accuracy": ignoring["accuracy"]}
    assert "without 'today'" in run("evaluate sign_gives_label.csv").stdout
    assert "without" not in as_json("evaluate repeated_rows.csv")


def test_the_seed_splits_a_quantity_anew():
    command = "evaluate distinct_targets.csv --label price --regression"
    results = [as_json(f"{command} --seed {seed}") for seed in range(4)]
    assert len({result["r2"] for result in results}) == 4
    assert all(each["interval"][0] < each["r2"] < each["interval"][1] for each in results)


def test_k_is_chosen_inside_each_fold():
    result = as_json("evaluate sign_gives_label.csv -k auto --metric euclidean --folds 3 --seed 2")
    whole = datasets.load("sign_gives_label.csv", hold_out=False, scale="auto")
    scores = []
    for fold, reported in zip(whole.folds(3, seed=2), result["folds"], strict=True):
        k, weights, _ = choose_k(fold.train_data, fold.train_labels, seed=2).best
        model = KNeighborsClassifier(k, weights=weights).fit(fold.train_data, fold.train_labels)
        scores.append(model.score(fold.test_data, fold.test_labels))
        assert (reported["k"], reported["weights"]) == (k, weights)
    assert result["accuracy"] == pytest.approx(np.mean(scores))
    assert result["spread"] == pytest.approx(np.std(scores, ddof=1))
    assert result["total"] == 200


@pytest.mark.parametrize("folds", [5, 13])
def test_regression_with_folds(folds):
    command = f"evaluate distinct_targets.csv --label price --regression -k auto --folds {folds}"
    assert as_json(command)["r2"] > 0.5
    assert ("too small" in run(command).stdout) == (folds == 13)


def test_precision_recall_and_the_interval():
    save("train.csv", x=[0, 10, 20], label=["a", "b", "c"])
    save("test.csv", x=[1, 2, 9, 11], label=["a", "b", "b", "c"])
    result = as_json("evaluate train.csv --test test.csv -k 1")
    assert [list(each.values()) for each in result["classes"]] == [
        ["a", 1, 0.5, 1],
        ["b", 2, 0.5, 0.5],
        ["c", 1, None, 0],
    ]
    assert result["interval"] == pytest.approx([0.15, 0.85], abs=0.001)


def test_a_gap_does_not_block_an_answer():
    assert len(as_json("predict gap_train.csv gap_query.csv")["predictions"]) == 3


def test_a_query_without_a_header_may_have_a_gap_too():
    Path("new.csv").write_text(",20\n")
    (answer,) = as_json("predict gap_train.csv new.csv")["predictions"]
    with_header = as_json("predict gap_train.csv gap_query.csv")["predictions"][1]
    assert answer["votes"] == with_header["votes"]


def test_the_remedy_for_a_stray_word_works():
    Path("a.csv").write_text(Path("gap_train.csv").read_text().replace("59,49", "not known,49"))
    message = run("evaluate a.csv").stderr
    assert "row 2, column 'age': 'not known' is not a number" in message
    remedy = message.split(" say ")[1].split(" if ")[0]
    assert run(["evaluate", "a.csv", *shlex.split(remedy)]).exit_code == 0


@pytest.mark.parametrize(
    "labels", [("True", "False"), ("<=50K", ">50K"), ("+", "-"), ("1.0", "0.0")]
)
def test_out_has_the_id_and_the_label_as_they_are_written(labels):
    save("train.csv", Id=["01", "02"], x=[0, 9], Class=labels)
    save("new.csv", Id=["007", "1000000000007"], x=[8, 1])
    run("predict train.csv new.csv -k 1 --out out.csv")
    expected = f"Id,Class\r\n007,{labels[1]}\r\n1000000000007,{labels[0]}\r\n"
    assert Path("out.csv").read_bytes() == expected.encode()


def test_vote_shares_and_row_numbers_on_request():
    run("predict gap_train.csv gap_query.csv --out out.csv --votes --id ImageId")
    header, *rows = csv.reader(Path("out.csv").read_text().splitlines())
    assert header == ["ImageId", "label", "label=a", "label=b"]
    answers = as_json("predict gap_train.csv gap_query.csv")["predictions"]
    for number, (row, answer) in enumerate(zip(rows, answers, strict=True), start=1):
        shares = [str(answer["votes"].get(label, 0)) for label in "ab"]
        assert row == [str(number), answer["prediction"], *shares]


def test_answers_do_not_depend_on_the_size_of_a_block(monkeypatch):
    command = "predict sign_gives_label.csv sign_gives_label.csv sign_gives_label.csv"
    at_once = as_json(command)
    monkeypatch.setattr(predict, "MOST_SHARES", 14)
    assert as_json(command) == at_once
    assert len(at_once["predictions"]) == 400


def test_a_table_of_pixels_with_a_gap():
    pixels = {f"pixel{n}": [10 * n, 200, 10 * n] for n in range(4)}
    save("train.csv", label=[1, 2, 1], **pixels)
    save("new.csv", **{name: ["?" if name == "pixel3" else 190] for name in pixels})
    assert as_json("predict train.csv new.csv -k 1")["predictions"][0]["prediction"] == 2
    save("train.csv", label=[1, 2, 1], **pixels | {"pixel0": [0, "", 4]})
    dataset = datasets.load("train.csv", hold_out=False, scale="auto")
    assert (dataset.image_shape, dataset.train_data[1].tolist()) == ((2, 2), [2, 200, 200, 200])


def test_explain_shows_the_users_own_rows():
    save("train.csv", id=[7, 8], price=["$1,200.50", "$90"], town=["Ely", "Rye"], label=["a", "b"])
    save("new.csv", town=["Rye"], price=["?"])
    lines = run("predict train.csv new.csv -k 2 --explain").stdout.splitlines()
    assert [line.split() for line in lines[5:8]] == [
        ["query", "?", "Rye"],
        ["row", "3", "1", "50%", "8", "b", "$90", "Rye"],
        ["row", "2", "1.732", "50%", "7", "a", "$1,200.50", "Ely"],
    ]
