"""What `knn()` and the classes accept, and what they give back."""

import datetime
import pickle
import subprocess
import sys
from decimal import Decimal

import numpy as np
import pytest
from hard_data import problems
from hypothesis import given

from knn_scratch import KNeighborsClassifier, NearestNeighbors, knn, reference

POINTS = np.random.default_rng(0).integers(100, size=(2000, 40))
LABELS = np.arange(2000) % 3


@pytest.mark.parametrize(
    "labels",
    [
        ["ten", "nine"],
        [-3, 12],
        [True, False],
        [1.0, 2],
        [2**63 + 1, -1],
        ["a\0", "a"],
        [b"x", b"y"],
        [(1, "b"), (1, "a")],
        [Decimal("1.5"), Decimal(1)],
        [datetime.date(2020, 1, 2), datetime.date(2020, 1, 1)],
    ],
    ids=repr,
)
def test_labels_come_back_as_they_went_in(labels):
    data = [[0], [1]]
    predicted = KNeighborsClassifier(1).fit(data, labels).predict(data).tolist()
    assert repr(predicted) == repr(labels)
    assert repr([knn(data, labels, x, 1)[0] for x in data]) == repr(labels)
    assert knn(data, labels, [0], 2)[0] == min(labels)


def test_an_array_of_labels_keeps_its_dtype_and_may_be_a_column():
    model = KNeighborsClassifier(1).fit([[0], [1]], np.float32([[4], [2]]))
    assert model.predict([[1]]).dtype == np.float32
    assert model.score([[0], [1]], [[4], [3]]) == 0.5


def test_knn_returns_a_tuple_with_a_list_of_ints():
    result = knn(POINTS, LABELS, POINTS[7], np.int64(3))
    assert result == reference.knn(POINTS, LABELS, POINTS[7], 3)
    assert (type(result), type(result[1]), type(result[1][0])) == (tuple, list, int)


def read_only(array):
    array = array.copy()
    array.flags.writeable = False
    return array


FORMS = {
    "lists": np.ndarray.tolist,
    "Fortran order": lambda a: np.asfortranarray(a, dtype=float),
    "strided": lambda a: a.repeat(2, axis=1)[:, ::2],
    "reversed strides": lambda a: a[::-1, ::-1].copy()[::-1, ::-1],
    "read-only": read_only,
    **{
        t: lambda a, t=t: a.astype(t)
        for t in ("u1", "i1", ">i2", "u8", "f2", "f4", ">f8", "g", "O")
    },
}


@pytest.mark.parametrize("form", FORMS)
def test_any_form_of_array_gives_the_same_answer(form):
    convert = FORMS[form]
    expected = NearestNeighbors().fit(POINTS).kneighbors(POINTS[:9])
    found = NearestNeighbors().fit(convert(POINTS)).kneighbors(convert(POINTS[:9]))
    np.testing.assert_array_equal(found, expected)
    assert knn(convert(POINTS), LABELS, convert(POINTS)[0], 5)[1] == expected[1][0].tolist()


def test_booleans_count_as_zero_and_one():
    assert knn([[True, True], [False, True]], ["a", "b"], [False, False], 1) == ("b", [1])


def test_memory_mapped_data(tmp_path):
    np.save(tmp_path / "points.npy", POINTS / 7)
    mapped = np.load(tmp_path / "points.npy", mmap_mode="r")
    expected = reference.knn(POINTS / 7, LABELS, mapped[3], 5)
    assert knn(mapped, LABELS, mapped[3], 5) == expected
    assert NearestNeighbors().fit(mapped).kneighbors(mapped[3:4])[1].tolist() == [expected[1]]


@pytest.mark.parametrize("dtype", [np.uint8, float])
def test_changing_the_arrays_after_fit_changes_nothing(dtype):
    data, labels = POINTS.astype(dtype), LABELS.copy()
    model = KNeighborsClassifier(1).fit(data, labels)
    data[:], labels[:] = 0, 9
    np.testing.assert_array_equal(model.predict(POINTS), LABELS)


@given(problems("heavy ties").filter(lambda problem: len(problem[0]) > 1))
def test_no_query_means_each_row_against_the_others(problem):
    data, _, k = problem
    k = min(k, len(data) - 1)
    found = NearestNeighbors(k).fit(data).kneighbors(return_distance=False)
    for row in range(0, len(data), 1 + len(data) // 10):
        others = np.delete(np.arange(len(data)), row)
        _, places = reference.knn(data[others], others, data[row], k)
        assert found[row].tolist() == others[places].tolist()


def test_a_fitted_model_survives_pickling():
    model = KNeighborsClassifier().fit(POINTS / 255, LABELS)
    expected = model.predict_proba(POINTS / 254)
    copy = pickle.loads(pickle.dumps(model))
    np.testing.assert_array_equal(copy.predict_proba(POINTS / 254), expected)


def test_importing_the_kit_loads_nothing_heavy():
    code = "import sys, knn_scratch.cli; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    heavy = {"cv2", "matplotlib", "pandas", "pooch", "rdata", "rpy2", "scipy", "sklearn", "tqdm"}
    assert not heavy & set(loaded)
