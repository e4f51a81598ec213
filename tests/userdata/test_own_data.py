import csv
import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from PIL import Image

from knn_scratch import KNeighborsRegressor, datasets
from knn_scratch.cli import main
from knn_scratch.core import scaling
from knn_scratch.errors import InputError

RNG = np.random.default_rng(0)
KIND = np.repeat(["cat", "dog"], 50)
SIZE, WEIGHT = ((KIND == "dog") * 5 + RNG.normal(size=(2, 100))).round(2)
PETS = {"size": SIZE, "weight": WEIGHT, "kind": KIND}
INCOME = RNG.uniform(20_000, 90_000, 100).round(2)
DOLLARS = [f"${income:,.0f}" for income in INCOME]
COIN = np.arange(100) % 2
COLOR = np.array(["red", "tan"])[COIN]


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save(PETS, "pets.csv")


def save(columns, name="a.csv", **options):
    pd.DataFrame(columns).to_csv(name, index=False, **options)
    return name


def run(arguments):
    return CliRunner().invoke(main, arguments, catch_exceptions=False)


def as_json(arguments):
    return json.loads(run(f"{arguments} --json").stdout)


def test_the_command_says_what_it_used():
    result = run("evaluate pets.csv")
    assert "Predicting column 'kind' from 2 features: size, weight." in result.stderr
    assert "80 training rows, 20 test rows" in result.stdout


def test_the_split_is_seeded_and_stratified():
    first, again, other = (datasets.load("pets.csv", seed=seed) for seed in (1, 1, 2))
    assert first.test_labels.tolist() == ["cat"] * 10 + ["dog"] * 10
    assert first.test_data.tolist() == again.test_data.tolist() != other.test_data.tolist()
    assert sorted([*first.train_data[:, 0], *first.test_data[:, 0]]) == sorted(SIZE)


@pytest.mark.parametrize(
    "column",
    [
        {"Id": RNG.integers(9999, size=100)},
        {"patient_id": np.arange(100) // 4},
        {"No.": np.arange(100) * 7},
        {"anything": RNG.permutation(100) + 1},
        {"pet": [f"pet {n}" for n in range(100)]},
    ],
)
def test_an_id_is_left_out(column):
    result = as_json(f"evaluate {save(column | PETS)}")
    assert (result["features"], result["errors"]) == (["size", "weight"], 0)
    assert re.match("Left out as (an identifier|free text)", result["notes"][1])


@pytest.mark.parametrize("values", [np.arange(1900, 2000), RNG.integers(10**6, 10**7, 100)])
def test_a_possible_id_is_kept_with_a_note(values):
    save({"serial": values} | PETS)
    assert "only identifies the rows, say --ignore serial." in run("evaluate a.csv").stderr
    assert as_json("evaluate a.csv")["features"] == ["serial", "size", "weight"]
    assert as_json("evaluate a.csv --ignore serial,3")["features"] == ["size"]
    assert "identifies" not in run("evaluate a.csv --keep 1").stderr


def test_names_that_only_resemble_an_id():
    names = ["acid", "humid", "NO", "heat index", "width", "id_mm", "id"]
    save(dict.fromkeys(names, SIZE) | {"class_id": np.arange(100) % 2})
    assert datasets.load("a.csv", label="class_id").feature_names == tuple(names)


def test_a_swamping_feature_is_tamed_by_default():
    save({"income": INCOME} | PETS)
    tamed = as_json("evaluate a.csv")
    assert tamed["errors"] == 0
    assert "'income' varies" in tamed["notes"][-1]
    assert as_json("evaluate a.csv --scale none")["errors"] > 5
    with pytest.warns(UserWarning, match="swamp"):
        assert datasets.load("a.csv").train_data.max() > 20_000
    save({"income": [INCOME[0]], "size": [5], "weight": [5]}, "new.csv")
    assert as_json("predict a.csv new.csv")["predictions"][0]["votes"] == {"dog": 1}


@pytest.mark.parametrize("method", scaling.METHODS)
def test_scaling_sees_only_the_training_rows(method):
    save(PETS | {"size": SIZE + 1000}, "far.csv")
    data = datasets.load("pets.csv", test="far.csv", scale=method, trust_scale=True)
    offset, unit = (SIZE.min(), np.ptp(SIZE)) if method == "minmax" else (SIZE.mean(), SIZE.std())
    np.testing.assert_allclose(data.test_data[:, 0], (SIZE + 1000 - offset) / unit)


def test_features_that_are_nearly_constant_do_not_make_a_wide_table_look_swamped():
    data = RNG.uniform(size=(200, 60))
    data[5:, :40] = 0
    assert scaling.spread_ratio(data)[2] < 2
    data[:, -1] *= 100
    assert scaling.spread_ratio(data)[2] > 50


def test_scaling_constant_and_huge_features():
    data = [[0.1, 1e200], [0.1, -1e200], [0.1, 1e200], [0.1, -1e200]]
    np.testing.assert_allclose(scaling.Scaler.fit(data).transform(data)[0], [0, 1], atol=1e-12)


def test_regression():
    save({"size": SIZE, "weight": WEIGHT})
    result = as_json("evaluate a.csv --label weight --regression")
    data = datasets.load("a.csv", label="weight", regression=True)
    model = KNeighborsRegressor().fit(data.train_data, data.train_labels)
    assert result["r2"] == pytest.approx(model.score(data.test_data, data.test_labels))
    answers = as_json("predict a.csv a.csv --label weight --regression --weights distance -k 1")
    assert answers["predictions"][0]["prediction"] == WEIGHT[0]


@pytest.mark.parametrize(
    ("columns", "options", "cause"),
    [
        (
            {"color": KIND[::-1]} | PETS,
            "",
            "with --label; choose among color, size, weight, kind",
        ),
        ({"size": SIZE, "kind": KIND, "price": INCOME}, "", "among size, kind, price"),
        ({"kind": KIND, "size": SIZE, "price": INCOME}, "", "among kind, size, price"),
        ({"survived": COIN} | PETS, "", "among survived, size, weight, kind"),
        ({"size": SIZE, "day": [f"day {n % 80}" for n in range(100)]}, "", "occur only once"),
        ({"size": SIZE, "price": DOLLARS}, "--label price", "Use --regression"),
        ({"a": np.arange(100) % 2, "x": SIZE, "b": np.arange(100) % 3}, "", "among a, x, b"),
        (PETS, "--label knid", "no column 'knid'; choose among size, weight, kind"),
        (PETS, "--label size --ignore kind", "Use --regression"),
        ({"size": SIZE, "target": np.arange(100) % 70 * 2}, "", "Use --regression"),
        ({"x": SIZE, "rooms": np.arange(100) % 3, "type_id": np.arange(100) % 2}, "", "type_id"),
        (PETS, "--label kind --regression", "column 'kind' holds words.*another --label"),
        (PETS, "--ignore size,weight", "no features"),
        (PETS | {"kind": "cat"}, "", "nothing to tell apart"),
        (PETS | {"kind": np.char.upper(KIND)}, "--test pets.csv", "not the training labels"),
        (PETS | {"age": SIZE}, "--label kind --test pets.csv", "lacks the training data's age"),
        (PETS, "--sheet one", "does not apply"),
        (PETS, "--recipe best", "for images"),
        (PETS, "--recipe best -k 3", "-k does not go with --recipe"),
    ],
)
def test_it_asks_rather_than_guesses(columns, options, cause):
    result = run(f"evaluate {save(columns)} {options}")
    assert result.exit_code == 2
    assert re.search(cause, result.stderr)


def test_a_test_file_is_matched_by_name_or_position():
    save({"kind": KIND, "extra": KIND, "Weight": WEIGHT, "size": SIZE}, "named.csv")
    for name in "named.csv", save(PETS, header=False):
        data = datasets.load("pets.csv", test=name)
        np.testing.assert_array_equal(data.test_data, data.train_data)
        np.testing.assert_array_equal(data.test_labels, KIND)
    save({"size": SIZE, "weight": WEIGHT})
    assert "no labels to test against" in run("evaluate pets.csv --test a.csv").stderr


@pytest.mark.slow
def test_predict_labels_rows_with_vote_shares(tmp_path):
    save({"x": [0, 1, 2, 9], "z": [0, 1, 2, 9], "label": ["=1+1", "b", "b", "=1+1"]})
    (tmp_path / "new.csv").write_text("0,0\n\n1.5,1.5\n")
    result = run("predict a.csv new.csv -k 2 --out out.csv --plot votes.png")
    assert "new.csv, row 1  =1+1          =1+1: 50%, b: 50% (a tie)" in result.stdout
    saved = list(csv.reader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines()))
    assert [row[:2] for row in saved[1:]] == [["new.csv, row 1", "'=1+1"], ["new.csv, row 3", "b"]]
    with Image.open("votes.png") as picture:
        assert picture.width > picture.height
    assert "already exists" in run("predict a.csv new.csv -k 2 --out a.csv").stderr
    assert "Prediction: b" in run("predict a.csv new.csv -k 2 --explain").stdout


def test_prices_are_read_without_their_sign():
    save({"size": SIZE, "price": INCOME.round()}, "plain.csv")
    save({"size": SIZE, "price": DOLLARS})
    options = "--label price --regression"
    mae = as_json(f"evaluate plain.csv {options}")["mae"]
    assert f"Error     {mae:,.0f} on average" in run(f"evaluate a.csv {options}").stdout


def test_queries_must_have_the_training_unit():
    save(PETS | {"weight": [f"{weight} kg" for weight in WEIGHT]})
    save({"size": [5], "weight": ["5 lb"]}, "new.csv")
    assert "is in lb, but the training data's has kg" in run("predict a.csv new.csv").stderr


def test_the_training_file_settles_the_decimal_mark():
    Path("de.csv").write_text("size;grams;label\n4,5;1.100;cat\n6,5;1.200;dog\n")
    Path("new.csv").write_text("size;grams\n5;1.150\n")
    data = datasets.load("de.csv", scale="none", hold_out=False)
    assert datasets.read_queries("new.csv", data).data.tolist() == [[5, 1150]]


@pytest.mark.parametrize("copy", ["target", "kind_id"])
def test_a_copy_of_the_label_is_no_feature(copy):
    save(PETS | {copy: (KIND == "dog") * 7})
    result = as_json("evaluate a.csv --label kind")
    assert result["features"] == ["size", "weight"]
    assert "a copy of the label" in result["notes"][1]
    assert as_json(f"evaluate a.csv --label kind --keep {copy}")["features"][-1] == copy


def test_a_copy_of_a_quantity_is_no_feature_unless_it_is_the_only_one():
    save({"size": SIZE, "price_eur": INCOME * 0.9, "price": INCOME})
    command = "evaluate a.csv --label price --regression"
    assert as_json(command)["features"] == ["size"]
    assert as_json(f"{command} --ignore size")["features"] == ["price_eur"]


def test_incomplete_rows_are_skipped_but_never_a_query():
    save(PETS | {"size": ["NA", *SIZE[1:]], "kind": [*KIND[:-1], ""]})
    data = datasets.load("a.csv", test="a.csv", skip_incomplete=True)
    assert data.train_data[:, 0].tolist() == data.test_data[:, 0].tolist() == SIZE[1:-1].tolist()
    assert "Left out 1 row with no label, of 100 in a.csv: 101." in data.notes
    assert "Left out 1 row with a gap, of 99 in a.csv: 2." in data.notes
    assert len(as_json("predict pets.csv a.csv --skip-incomplete")["predictions"]) == 100


def test_a_kaggle_pair():
    features = {"rooms": np.arange(100) % 3, "size": SIZE}
    save({"PetId": np.arange(100), "Sold": COIN} | features)
    save({"PetId": np.arange(100) + 500} | features, "new.csv")
    result = run("predict a.csv new.csv --out out.csv --k 1 --ignore rooms")
    assert "Predicting column 'Sold'" in result.stderr
    assert len(result.stdout.splitlines()) == 12
    saved = pd.read_csv("out.csv")
    assert saved["PetId"].tolist() == list(range(500, 600))
    assert (saved["Sold"] == COIN).mean() > 0.8
    save({"Sold": COIN, "color": COLOR[np.arange(100) // 2], "size": SIZE})
    save({"color": COIN, "size": SIZE}, "new.csv")
    assert "--label Sold" in run("predict a.csv new.csv --label color").stderr


def test_out_must_be_csv():
    result = run("predict nowhere.csv nowhere.csv --out b.xlsx")
    assert (result.exit_code, "must end in .csv" in result.stderr) == (2, True)


def test_a_useless_model_is_shown_beside_the_commonest_label():
    assert "Baseline" not in run("evaluate pets.csv").stdout
    save({"size": INCOME, "label": np.where(np.arange(100) % 10, "no", "yes")})
    assert "Baseline  90.00% by always answering no" in run("evaluate a.csv -k 40").stdout


def test_a_name_in_capitals():
    assert datasets.load("MNIST").name == "mnist"


def test_a_recipe_says_that_it_is_approximate_and_what_others_report():
    output = run("evaluate --recipe tangent --train-rows 300 --test-rows 20").stdout
    assert "approximate" in output
    assert "Published 98.90%" in output


IMAGES, LABELS = RNG.integers(256, size=(10, 4, 3), dtype=np.uint8), np.arange(10) % 2


def test_npz_layouts():
    np.savez("keras.npz", x_train=IMAGES, y_train=LABELS, x_test=IMAGES[:3], y_test=LABELS[:3])
    keras = datasets.load("keras.npz")
    assert (keras.image_shape, keras.test_labels.tolist()) == ((4, 3), [0, 1, 0])
    np.testing.assert_array_equal(keras.train_data, IMAGES.reshape(10, 12))
    np.savez_compressed("a.npz", X=IMAGES[..., None], y=np.array([b"no", b"yes"])[LABELS])
    assert datasets.load("a.npz").test_labels.tolist() in (["no", "yes"], ["yes", "no"])
    answers = as_json("predict a.npz keras.npz -k 1")["predictions"]
    assert [each["prediction"] for each in answers] == ["no", "yes", "no"]


@pytest.mark.parametrize(
    ("arrays", "cause"),
    [
        ({"X": IMAGES, "y": LABELS.astype(object)}, "unsafe to load"),
        ({"a": IMAGES, "b": LABELS}, "holds the arrays a, b"),
        ({"X": IMAGES, "y": LABELS[:9]}, "9 labels for 10 rows"),
        ({"X": np.where(IMAGES > 9, 1, np.nan), "y": LABELS}, "NaN at index"),
    ],
)
def test_a_bad_npz(arrays, cause):
    np.savez("a.npz", **arrays)
    with pytest.raises(InputError, match=cause):
        datasets.load("a.npz")
