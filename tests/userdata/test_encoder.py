import pickle

import numpy as np
import pandas as pd
import pytest

from knn_scratch import datasets
from knn_scratch.datasets import TableEncoder
from knn_scratch.errors import InputError, NotFittedError

RNG = np.random.default_rng(0)
PEOPLE = pd.DataFrame(
    {
        "PassengerId": RNG.permutation(500)[:40],
        "name": [f"Person {n}" for n in range(40)],
        "age": [np.nan, *range(20, 59)],
        "port": ["S", "C", "S", None] * 10,
        "alone": [True, False] * 20,
        "height": pd.array([150, 190] * 19 + [None, 150], "Int64"),
    }
)


def test_each_kind_of_column():
    encoder = TableEncoder(scale="none").fit(PEOPLE)
    names = ("age", "port=?", "port=C", "port=S", "alone=False", "alone=True", "height")
    assert encoder.feature_names == names
    assert encoder.transform(PEOPLE[:4]).tolist() == [
        [39, 0, 0, 1, 0, 1, 150],
        [20, 0, 1, 0, 1, 0, 190],
        [21, 0, 0, 1, 0, 1, 150],
        [22, 1, 0, 0, 1, 0, 190],
    ]
    assert [note.split(":")[0] for note in encoder.notes] == [
        "Left out as an identifier",
        "Left out as free text",
        "Numbers",
        "Words, each coded as a feature of 0 or 1",
        "Filled with the training median",
        "A gap counts as a word in",
    ]


def test_beside_words_numbers_are_standardized():
    data = TableEncoder().fit_transform(PEOPLE)
    np.testing.assert_allclose(data[:, [0, -1]].std(axis=0), 1)
    assert set(data[:, 1:-1].flat) == {0, 1}


def test_queries_are_matched_by_name_and_never_blocked():
    encoder = pickle.loads(pickle.dumps(TableEncoder(scale="none").fit(PEOPLE)))
    queries = {"height": ["?", "160"], "alone": ["TRUE.", None], "port": ["Q", "NA"], "age": None}
    frame = pd.DataFrame(queries | {"extra": 1})
    assert encoder.transform(frame).tolist() == [[39, 0, 0, 0, 0, 1, 150], [39, 1, 0, 0, 0, 0, 160]]
    assert "port=Q" in encoder.remarks(frame)[-1]
    assert encoder.transform(frame[:0]).shape == (0, 7)


@pytest.mark.parametrize(
    "cells",
    [
        ["0", "1", "2", "3+"] * 10,
        ["1st", "2nd", "3rd", "3rd", "3rd"] * 8,
        ["2", "4", "more"] * 10,
        ["< 100 DM"] * 20 + ["> 1000 DM", "101 - 500 DM", "unknown"],
        pd.Categorical([10, 20, 30] * 10),
    ],
)
def test_a_few_codes_are_words(cells):
    encoder = TableEncoder().fit(pd.DataFrame({"x": cells}))
    assert len(encoder.feature_names) == len(set(cells))
    assert encoder.transform(pd.DataFrame({"x": cells[:1]})).sum() == 1


@pytest.mark.parametrize(
    "cells",
    [
        [1, 2, "three", *[1, 2] * 20],
        [0.5, 1.5, *["unknown"] * 60, *RNG.normal(size=30)],
        [0, 1, *["unknown"] * 6, *[0, 1, 2] * 20],
        ["1 kg", "2 kg", *(f"{n} g" for n in range(15)), *(f"{n} kg" for n in range(20))],
        [0.5, 1.5, np.inf],
        [0.5, 1.5, *(f"({n}.25)" for n in range(20))],
        [0.5, 1.5, *(f"<{n}" for n in range(20))],
    ],
)
def test_a_stray_word_among_numbers_is_never_a_category(cells):
    with pytest.raises(InputError, match=r"row 2, column 'x'.*is not a number"):
        TableEncoder().fit(pd.DataFrame({"x": cells}))


def test_a_column_of_very_many_words_is_never_coded_in_full():
    frame = pd.DataFrame({"word": [f"w{n % 2000}" for n in range(10_000)], "x": 0.5})
    assert TableEncoder().fit(frame).feature_names == ("x",)
    assert len(TableEncoder(keep="word").fit(frame).feature_names) == 101


def test_bad_use():
    with pytest.raises(NotFittedError):
        TableEncoder().transform(PEOPLE)
    with pytest.raises(InputError, match="lacks the training data's port"):
        TableEncoder().fit(PEOPLE).transform(PEOPLE.drop(columns="port"))
    with pytest.raises(InputError, match="no column 'prot'"):
        TableEncoder(ignore="prot").fit(PEOPLE)
    with pytest.raises(InputError, match=r"no features.*`keep`"):
        TableEncoder().fit(PEOPLE[["name"]])


def test_each_fold_learns_from_its_own_training_rows(tmp_path):
    PEOPLE.assign(label=["a", "a", "b", "b"] * 10).to_csv(tmp_path / "a.csv", index=False)
    whole = datasets.load(tmp_path / "a.csv", hold_out=False)
    folds = list(whole.folds(4, seed=1))
    assert sorted(row for fold in folds for row in fold.test_table.index) == list(range(2, 42))
    for fold in [*folds, datasets.load(tmp_path / "a.csv")]:
        train, test = (PEOPLE.age[part.index - 2] for part in (fold.train_table, fold.test_table))
        filled = train.fillna(train.median())
        expected = (test.fillna(train.median()) - filled.mean()) / filled.std(ddof=0)
        np.testing.assert_allclose(fold.test_data[:, 0], expected)


def test_a_data_set_keeps_its_own_rows_in_step(tmp_path):
    PEOPLE.assign(label=["a", "a", "b", "b"] * 10).to_csv(tmp_path / "a.csv", index=False)
    part = datasets.load(tmp_path / "a.csv").sample(20, 4).only(["b"])
    np.testing.assert_array_equal(part.encode(part.train_table), part.train_data)
    assert part.rescaled("none").test_data[:, 0].tolist() == part.test_table.age.tolist()
    assert list(part.without("port").columns) == ["age", "alone", "height"]


@pytest.mark.sklearn
def test_in_a_pipeline():
    from sklearn.model_selection import cross_val_score
    from sklearn.pipeline import make_pipeline

    from knn_scratch import KNeighborsClassifier

    pipeline = make_pipeline(TableEncoder(), KNeighborsClassifier(1))
    assert cross_val_score(pipeline, PEOPLE, PEOPLE.alone, cv=2).min() > 0.9
